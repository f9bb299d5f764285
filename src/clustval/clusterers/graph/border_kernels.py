"""What lies along the border between two clusters of a neighbour graph, as the clusters merge.

Each function is given the rows that have just joined a cluster, and looks again only at the
borders that they alter. It finds a border by walking the smaller of its two clusters.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.compile import kernel

OUTSIDE, WAITING = -1, -2  # the labels of a row in no cluster, and of one yet to join its first


class Rings(NamedTuple):
    """Clusters, each named after one of its rows."""

    labels: Ints
    sizes: Ints  # by name
    successors: Ints  # links the rows of each cluster into a ring
    marks: Bools  # scratch: which rows are in `noted`; all False between calls
    noted: Ints  # scratch: a set of rows in the making


class Lists(NamedTuple):
    """The neighbours of row p are `targets[offsets[p]:offsets[p + 1]]`."""

    offsets: Ints
    targets: Ints


@kernel
def members(successors: Ints, cluster: int, size: int) -> Ints:
    rows, row = np.empty(size, np.int64), cluster
    for place in range(size):
        rows[place], row = row, successors[row]
    return rows


@kernel
def shared_neighbors(graph: Lists, first: Ints, second: Ints) -> Ints:
    """Count the neighbours that each row of `first` shares with the same row of `second`."""
    offsets, targets = graph
    counts, seen = np.zeros(len(first), np.int64), np.full(len(offsets), -1)
    for pair in range(len(first)):
        for edge in range(offsets[first[pair]], offsets[first[pair] + 1]):
            seen[targets[edge]] = pair
        for edge in range(offsets[second[pair]], offsets[second[pair] + 1]):
            counts[pair] += seen[targets[edge]] == pair
    return counts


@kernel
def fronts(
    graph: Lists, mutual: Lists, reverse: Lists, groups: Rings, joined: Ints
) -> tuple[Ints, Ints, Ints]:
    """Return the clusters across the altered borders, and two runs of rows for each, with bounds.

    A run is one side's *front*: its rows that have a mutual neighbour on the other side, and their
    neighbours on their own side.
    """
    labels, sizes, successors, marks, noted = groups
    cluster, count = labels[joined[0]], 0
    for row in joined:
        count = _note(row, marks, noted, count)
        count = _note_neighbors(reverse, row, labels, cluster, marks, noted, count)
    others = _clusters_around(mutual, _take(marks, noted, count), groups, cluster)
    rows, bounds = np.empty(512, np.int64), np.zeros(2 * len(others) + 1, np.int64)
    for place, other in enumerate(others):
        small, large = _by_size(sizes, cluster, other)
        count, row = 0, small
        for _ in range(sizes[small]):
            for edge in range(mutual.offsets[row], mutual.offsets[row + 1]):
                if labels[mutual.targets[edge]] == large:
                    count = _note(row, marks, noted, count)
                    count = _note(mutual.targets[edge], marks, noted, count)
            row = successors[row]
        for contact in range(count):
            row = noted[contact]
            count = _note_neighbors(graph, row, labels, labels[row], marks, noted, count)
        low = bounds[2 * place]
        high = bounds[2 * place + 2] = low + count
        if high > len(rows):
            rows = np.concatenate((rows, np.empty(high, np.int64)))
        for entry in range(count):  # one side fills the space from below, the other from above
            row = noted[entry]
            marks[row], is_small = False, labels[row] == small
            rows[low if is_small else high - 1] = row
            low, high = low + is_small, high - (not is_small)
        bounds[2 * place + 1] = low
    return others, rows[: bounds[-1]], bounds


@kernel
def mean_distances(values: Floats, rows: Ints, bounds: Ints, is_squared: bool) -> Floats:
    """Return the mean Euclidean distance, or squared distance, between each two runs of rows."""
    means = np.empty(len(bounds) // 2)
    for pair in range(len(means)):
        start, middle, stop = bounds[2 * pair], bounds[2 * pair + 1], bounds[2 * pair + 2]
        width = stop - middle
        columns = np.empty((values.shape[1], width))
        squares, totals = np.empty(width), np.zeros(width)
        for j in range(width):
            for axis in range(values.shape[1]):
                columns[axis, j] = values[rows[middle + j], axis]
        for row in rows[start:middle]:
            squares[:] = 0.0
            for axis in range(values.shape[1]):
                x = values[row, axis]
                for j in range(width):
                    squares[j] += (x - columns[axis, j]) ** 2
            for j in range(width):
                totals[j] += squares[j] if is_squared else math.sqrt(squares[j])
        means[pair] = totals.sum() / ((middle - start) * width)
    return means


@kernel
def pivot_gaps(graph: Lists, lengths: Floats, groups: Rings, joined: Ints) -> tuple[Ints, Floats]:
    """Return the clusters that share a pivot, a row in no cluster, with `joined`, and their gaps.

    The gap is the larger of the two sides' gaps, or infinite if neither side has one.
    """
    labels, sizes, successors, _, _ = groups
    cluster = labels[joined[0]]
    others = _clusters_around(graph, _pivots_around(graph, joined, groups), groups, cluster)
    gaps = np.empty(len(others))
    for place, other in enumerate(others):
        small, large = _by_size(sizes, cluster, other)
        pivots, shared = _pivots_around(graph, members(successors, small, sizes[small]), groups), 0
        for pivot in pivots:
            for edge in range(graph.offsets[pivot], graph.offsets[pivot + 1]):
                if labels[graph.targets[edge]] == large:
                    pivots[shared] = pivot
                    shared += 1
                    break
        gap = -1.0
        for side in (small, large):
            gap = max(gap, _side_gap(graph, lengths, groups, pivots[:shared], side))
        gaps[place] = gap if gap >= 0 else np.inf
    return others, gaps


@kernel
def _side_gap(graph: Lists, lengths: Floats, groups: Rings, pivots: Ints, side: int) -> float:
    """Compare the edges from the pivots to a cluster with those that lead on, or give -1."""
    (offsets, targets), (labels, _, _, marks, noted) = graph, groups
    count, outer, n_outer, inner, n_inner = 0, 0.0, 0, 0.0, 0
    for pivot in pivots:
        for edge in range(offsets[pivot], offsets[pivot + 1]):
            if labels[targets[edge]] == side:
                outer, n_outer = outer + lengths[edge], n_outer + 1
                count = _note(targets[edge], marks, noted, count)
    for row in noted[:count]:
        for edge in range(offsets[row], offsets[row + 1]):
            if labels[targets[edge]] == side and not marks[targets[edge]]:
                inner, n_inner = inner + lengths[edge], n_inner + 1
    _take(marks, noted, count)
    return abs(outer / n_outer - inner / n_inner) if n_inner else -1.0


@kernel
def _pivots_around(graph: Lists, rows: Ints, groups: Rings) -> Ints:
    labels, _, _, marks, noted = groups
    count = 0
    for row in rows:
        count = _note_neighbors(graph, row, labels, OUTSIDE, marks, noted, count)
    return _take(marks, noted, count)


@kernel
def _clusters_around(graph: Lists, rows: Ints, groups: Rings, own: int) -> Ints:
    (offsets, targets), (labels, _, _, marks, noted) = graph, groups
    count = 0
    for row in rows:
        for edge in range(offsets[row], offsets[row + 1]):
            label = labels[targets[edge]]
            if label != own and label >= 0:
                count = _note(label, marks, noted, count)
    return _take(marks, noted, count)


@kernel
def _by_size(sizes: Ints, one: int, other: int) -> tuple[int, int]:
    return (one, other) if sizes[one] <= sizes[other] else (other, one)


@kernel
def _note_neighbors(
    graph: Lists, row: int, labels: Ints, label: int, marks: Bools, noted: Ints, count: int
) -> int:
    """Note a row's neighbours that have this label, without a branch."""
    offsets, targets = graph
    for edge in range(offsets[row], offsets[row + 1]):
        other = noted[count] = targets[edge]
        is_new = (labels[other] == label) & ~marks[other]
        marks[other] |= is_new
        count += is_new
    return count


@kernel
def _note(row: int, marks: Bools, noted: Ints, count: int) -> int:
    """Add a row to the first `count` of `noted` unless it is there, and return the new count."""
    noted[count], is_new, marks[row] = row, not marks[row], True
    return count + is_new


@kernel
def _take(marks: Bools, noted: Ints, count: int) -> Ints:
    """Return the noted rows, and clear their marks."""
    for place in range(count):
        marks[noted[place]] = False
    return noted[:count].copy()
