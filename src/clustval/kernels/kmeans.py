"""k-means++ seeding, and Lloyd's rounds with Hamerly's (2010) bounds, which skip settled rows."""

import math

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import summing_kernel

FEW_COLUMNS = 12  # up to here, vector registers run across rows or centres instead of columns


@summing_kernel
def squared_distances(point: Floats, rows: Floats, columns: Floats, out: Floats) -> None:
    """Fill the squared distances to `rows`, which with few columns also come transposed."""
    if len(point) > FEW_COLUMNS:
        for i in range(len(out)):
            squared = 0.0
            for axis in range(len(point)):
                squared += (rows[i, axis] - point[axis]) ** 2
            out[i] = squared
    else:
        for i in range(len(out)):
            out[i] = (columns[0, i] - point[0]) ** 2
        for axis in range(1, len(point)):
            coordinate = point[axis]
            for i in range(len(out)):
                out[i] += (columns[axis, i] - coordinate) ** 2


@summing_kernel
def add_seeds(
    values: Floats, columns: Floats, weights: Floats, draws: Floats, nearest: Floats, seeds: Ints
) -> None:
    """Choose a row for each entry of `seeds`: the best of those that a row of `draws` picks.

    `nearest` is each row's squared distance to the seeds so far. A seed is -1 if no row is left.
    """
    n = len(values)
    cumulative, trial, best = np.empty(n), np.empty(n), np.empty(n)
    for step in range(len(seeds)):
        total = 0.0
        for i in range(n):
            total += weights[i] * nearest[i]
            cumulative[i] = total
        seeds[step], least = -1, np.inf
        if total == 0:
            continue
        for draw in draws[step]:
            row = min(np.searchsorted(cumulative, draw * total, side="right"), n - 1)
            squared_distances(values[row], values, columns, trial)
            cost = 0.0
            for i in range(n):
                trial[i] = min(trial[i], nearest[i])
                cost += weights[i] * trial[i]
            if cost < least:
                seeds[step], least, best, trial = row, cost, trial, best
        for i in range(n):
            nearest[i] = best[i]


@summing_kernel
def assign(
    values: Floats,
    weights: Floats,
    centers: Floats,
    moves: Floats,
    labels: Ints,
    bounds: Floats,
    sums: Floats,
) -> int:
    """Move rows to their nearest centre, after the centres moved by `moves`. Return how many did.

    bounds[i] holds an upper bound on the distance to the own centre and a lower one for all others.
    `sums` gains the change in each cluster's sum of rows and, in its last column, in its size.
    """
    k, d = centers.shape
    columns, squared, safe = np.ascontiguousarray(centers.T), np.empty(k), np.empty(k)
    for cluster in range(k):
        squared_distances(centers[cluster], centers, columns, squared)
        squared[cluster] = np.inf
        safe[cluster] = math.sqrt(squared.min()) / 2
    farthest_move, n_moved = moves.max(), 0
    for i in range(len(values)):
        old = labels[i]
        if old >= 0:
            bounds[i, 0] += moves[old]
            bounds[i, 1] -= farthest_move
            limit = max(bounds[i, 1], safe[old])
            if bounds[i, 0] <= limit:
                continue
            own = 0.0
            for axis in range(d):
                own += (values[i, axis] - centers[old, axis]) ** 2
            bounds[i, 0] = math.sqrt(own)
            if bounds[i, 0] <= limit:
                continue
        squared_distances(values[i], centers, columns, squared)
        new, first, second = 0, np.inf, np.inf
        for cluster in range(k):
            if squared[cluster] < second:
                second = max(first, squared[cluster])
                if squared[cluster] < first:
                    new, first = cluster, squared[cluster]
        bounds[i, 0], bounds[i, 1] = math.sqrt(first), math.sqrt(second)
        if new != old:
            labels[i], n_moved = new, n_moved + 1
            for cluster, weight in ((new, weights[i]), (old, -weights[i])):
                if cluster >= 0:
                    sums[cluster, d] += weight
                    for axis in range(d):
                        sums[cluster, axis] += weight * values[i, axis]
    return n_moved


@summing_kernel
def recenter(sums: Floats, centers: Floats, moves: Floats) -> None:
    """Put each centre at its cluster's mean, and note how far it went. An empty one stays."""
    k, d = centers.shape
    for cluster in range(k):
        squared = 0.0
        for axis in range(d if sums[cluster, d] > 0 else 0):
            mean = sums[cluster, axis] / sums[cluster, d]
            squared += (mean - centers[cluster, axis]) ** 2
            centers[cluster, axis] = mean
        moves[cluster] = math.sqrt(squared)


@summing_kernel
def lloyd_rounds(
    values: Floats,
    weights: Floats,
    centers: Floats,
    moves: Floats,
    labels: Ints,
    bounds: Floats,
    sums: Floats,
    rounds: int,
    settled: int,
) -> bool:
    """Run up to `rounds` rounds. Return whether one moved no more than `settled` rows."""
    for _ in range(rounds):
        n_moved = assign(values, weights, centers, moves, labels, bounds, sums)
        recenter(sums, centers, moves)
        if n_moved <= settled:
            return True
    return False
