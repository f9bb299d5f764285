"""Hierarchies on the neighbour graph: along ridges of density, and by the strength of links."""

import numpy as np

from clustval.geometry.union_find import root
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel

# What is known of a connected piece: its size, its lowest level and the sum of its levels.
SIZE, FLOOR, TOTAL = 0, 1, 2
# What is known of the saddle where two pieces meet, for the lesser of them.
SMALLER_SIZE, DEPTH, VOLUME, MEAN_DEPTH = 0, 1, 2, 3
# What is known of a cluster's basin: the ridges left inside it, and its lowest way out.
BASIN = (
    *("ridge depth", "ridge volume", "ridge significance", "middle ridge"),
    *("share below exit", "volume below exit"),
    *("exit over floor", "exit over mean", "exit over both floors", "exit over both means"),
)
RIDGE_DEPTH, RIDGE_VOLUME, RIDGE_SIGNIFICANCE, MIDDLE_RIDGE, SHARE_BELOW, VOLUME_BELOW = range(6)
OVER_FLOOR, OVER_MEAN, OVER_BOTH_FLOORS, OVER_BOTH_MEANS = range(6, 10)
SMALLEST_PIECE, MIDDLE_SHARE = 3, 0.1  # behind any ridge that counts, and behind a middle one


@kernel
def flood(
    first: Ints,
    second: Ints,
    heights: Floats,
    levels: Floats,
    labels: Ints,
    joined: Ints,
    saddles: Floats,
) -> int:
    """Raise the water through edges sorted by height, joining only rows of the same label.

    A row's level is minus its log density, so clusters are basins. Fill, for each edge that joins
    two pieces, its number and its saddle, and return how many there are.
    """
    n = len(levels)
    parents, pieces = np.arange(n), np.empty((n, 3))
    for row in range(n):
        pieces[row, SIZE], pieces[row, FLOOR], pieces[row, TOTAL] = 1.0, levels[row], levels[row]
    count = 0
    for edge in range(len(first)):
        if labels[first[edge]] != labels[second[edge]]:
            continue
        a, b = root(parents, first[edge]), root(parents, second[edge])
        if a == b:
            continue
        if pieces[a, SIZE] < pieces[b, SIZE]:
            a, b = b, a
        height = heights[edge]
        volume_a = height * pieces[a, SIZE] - pieces[a, TOTAL]
        volume_b = height * pieces[b, SIZE] - pieces[b, TOTAL]
        joined[count] = edge
        saddles[count, SMALLER_SIZE] = pieces[b, SIZE]
        saddles[count, DEPTH] = height - max(pieces[a, FLOOR], pieces[b, FLOOR])
        saddles[count, VOLUME] = min(volume_a, volume_b)
        saddles[count, MEAN_DEPTH] = min(volume_a / pieces[a, SIZE], volume_b / pieces[b, SIZE])
        count += 1
        parents[b] = a
        pieces[a, SIZE] += pieces[b, SIZE]
        pieces[a, FLOOR] = min(pieces[a, FLOOR], pieces[b, FLOOR])
        pieces[a, TOTAL] += pieces[b, TOTAL]
    return count


@kernel
def basins(
    first: Ints,
    second: Ints,
    heights: Floats,
    levels: Floats,
    labels: Ints,
    sizes: Floats,
    out: Floats,
) -> None:
    """Fill a row of BASIN for each cluster into `out`, which starts at zero."""
    n, k = len(levels), len(sizes)
    joined, saddles = np.empty(n, np.int64), np.empty((n, 4))
    floors, means = np.full(k, np.inf), np.zeros(k)
    exits, beyond = np.full(k, np.inf), np.arange(k)
    for row in range(n):
        floors[labels[row]] = min(floors[labels[row]], levels[row])
        means[labels[row]] += levels[row] / sizes[labels[row]]
    for edge in range(len(first) - 1, -1, -1):
        a, b = labels[first[edge]], labels[second[edge]]
        if a != b:
            exits[a], exits[b], beyond[a], beyond[b] = heights[edge], heights[edge], b, a
    for step in range(flood(first, second, heights, levels, labels, joined, saddles)):
        smaller = saddles[step, SMALLER_SIZE]
        if smaller < SMALLEST_PIECE:
            continue
        cluster = labels[first[joined[step]]]
        out[cluster, RIDGE_DEPTH] = max(out[cluster, RIDGE_DEPTH], saddles[step, DEPTH])
        out[cluster, RIDGE_VOLUME] = max(
            out[cluster, RIDGE_VOLUME], saddles[step, VOLUME] / sizes[cluster]
        )
        out[cluster, RIDGE_SIGNIFICANCE] = max(
            out[cluster, RIDGE_SIGNIFICANCE], saddles[step, MEAN_DEPTH] * np.log(smaller)
        )
        if smaller >= MIDDLE_SHARE * sizes[cluster]:
            out[cluster, MIDDLE_RIDGE] = max(out[cluster, MIDDLE_RIDGE], saddles[step, MEAN_DEPTH])
    for row in range(n):
        cluster = labels[row]
        if levels[row] < exits[cluster]:
            out[cluster, SHARE_BELOW] += 1 / sizes[cluster]
            out[cluster, VOLUME_BELOW] += (exits[cluster] - levels[row]) / sizes[cluster]
    for cluster in range(k):
        other = beyond[cluster]
        out[cluster, OVER_FLOOR] = exits[cluster] - floors[cluster]
        out[cluster, OVER_MEAN] = exits[cluster] - means[cluster]
        out[cluster, OVER_BOTH_FLOORS] = exits[cluster] - max(floors[cluster], floors[other])
        out[cluster, OVER_BOTH_MEANS] = exits[cluster] - max(means[cluster], means[other])


@kernel
def links(
    first: Ints, second: Ints, strengths: Floats, labels: Ints, table: Floats, pieces: Floats
) -> None:
    """Sum the edges' strengths for each two clusters, and size each cluster's connected pieces.

    Both outputs start at zero; `pieces` gets a size at one row of each piece.
    """
    parents = np.arange(len(labels))
    for edge in range(len(first)):
        a, b = labels[first[edge]], labels[second[edge]]
        table[a, b] += strengths[edge]
        table[b, a] += strengths[edge]
        if a == b:
            parents[root(parents, first[edge])] = root(parents, second[edge])
    for row in range(len(labels)):
        pieces[root(parents, row)] += 1


@kernel
def agglomerate(
    first: Ints,
    second: Ints,
    strengths: Floats,
    powers: Floats,
    careful: int,
    merged: Ints,
    weaknesses: Floats,
) -> None:
    """Merge the groups of a connected graph whose link is strongest for their sizes.

    A link counts strength / (smaller size ** powers[0] * larger size ** powers[1]). Above `careful`
    groups, all pairs that prefer each other merge at once. The three edge arrays are overwritten.
    Each merge fills a column of `merged` with a row of each group, and minus the log of its link.
    """
    n, n_edges, count = len(weaknesses) + 1, len(first), 0
    parents, log_sizes = np.arange(n), np.zeros(n)
    best, best_merit = np.empty(n, np.int64), np.empty(n)
    heads, following, slots = np.full(n, -1), np.empty(n_edges, np.int64), np.full(n, -1)
    merits = np.empty(n_edges)
    while n_edges:
        for edge in range(n_edges):
            a, b = first[edge], second[edge]
            smaller, larger = min(log_sizes[a], log_sizes[b]), max(log_sizes[a], log_sizes[b])
            merits[edge] = np.log(strengths[edge]) - powers[0] * smaller - powers[1] * larger
            best_merit[a] = best_merit[b] = -np.inf
        strongest = 0
        for edge in range(n_edges):
            for group in (first[edge], second[edge]):
                if merits[edge] > best_merit[group]:
                    best[group], best_merit[group] = edge, merits[edge]
            if merits[edge] > merits[strongest]:
                strongest = edge
        for edge in range(n_edges):
            a, b = first[edge], second[edge]
            if edge == strongest or (n - count > careful and best[a] == edge == best[b]):
                merged[0, count], merged[1, count], weaknesses[count] = a, b, -merits[edge]
                parents[b] = a
                log_sizes[a] = np.logaddexp(log_sizes[a], log_sizes[b])
                count += 1
        # Add up the edges that now join the same two groups, going through them by first group.
        for edge in range(n_edges):
            a, b = parents[first[edge]], parents[second[edge]]
            first[edge], second[edge] = min(a, b), max(a, b)
            following[edge], heads[first[edge]] = heads[first[edge]], edge
        for start in range(n_edges):
            group = first[start]
            edge, heads[group] = heads[group], -1
            while edge >= 0:
                twin = slots[second[edge]]
                if twin > edge and first[twin] == group and second[twin] == second[edge]:
                    strengths[twin] += strengths[edge]
                    strengths[edge] = 0.0
                else:
                    slots[second[edge]] = edge
                edge = following[edge]
        kept = 0
        for edge in range(n_edges):
            slots[second[edge]] = -1
            if first[edge] != second[edge] and strengths[edge] > 0:
                first[kept], second[kept] = first[edge], second[edge]
                strengths[kept] = strengths[edge]
                kept += 1
        n_edges = kept


@kernel
def spread_labels(first: Ints, second: Ints, labels: Ints) -> None:
    """Label each row marked -1 by its lowest path to a labelled one. Edges come lowest first."""
    parents = np.arange(len(labels))
    for edge in range(len(first)):
        a, b = root(parents, first[edge]), root(parents, second[edge])
        if labels[a] < 0:
            parents[a] = b
        elif labels[b] < 0:
            parents[b] = a
    for row in range(len(labels)):
        labels[row] = labels[root(parents, row)]


@kernel
def vote(neighbors: Ints, labels: Ints, n_clusters: int, rounds: int) -> None:
    """Let each row in turn take the most common label among its neighbours, the nearer the more."""
    votes = np.zeros(n_clusters)
    for _ in range(rounds):
        for row in range(len(labels)):
            winner = labels[row]
            for rank in range(neighbors.shape[1]):
                label = labels[neighbors[row, rank]]
                votes[label] += 1 / (rank + 4)
                if votes[label] > votes[winner]:
                    winner = label
            for rank in range(neighbors.shape[1]):
                votes[labels[neighbors[row, rank]]] = 0.0
            labels[row] = winner


@kernel
def assemble(members: Ints, bounds: Ints, order: Ints, max_overlap: float, labels: Ints) -> None:
    """Give each cluster in turn its rows that are still marked -1, if that is nearly all of them.

    Cluster c has the rows members[bounds[c]:bounds[c + 1]].
    """
    count = 0
    for cluster in order:
        rows = members[bounds[cluster] : bounds[cluster + 1]]
        spare = int(max_overlap * len(rows))
        for row in rows:
            spare -= labels[row] >= 0
            if spare < 0:
                break
        if spare >= 0:
            for row in rows:
                labels[row] = count if labels[row] < 0 else labels[row]
            count += 1
