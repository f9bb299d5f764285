"""k-means++ seeding, and Lloyd's rounds with Hamerly's (2010) bounds, which skip settled rows."""

import math

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import summing_kernel

FEW_COLUMNS = 12  # up to here, vector registers run across rows instead of columns
BATCH = 256  # rows that meet the centres together; fewer if they are long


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
        _squares_by_column(point, columns, out)


@summing_kernel
def _squares_by_column(point: Floats, columns: Floats, out: Floats) -> None:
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
    d, n_moved = values.shape[1], 0
    doubtful = _doubtful_rows(values, centers, moves, labels, bounds)
    size = BATCH if d <= FEW_COLUMNS else BATCH // 16
    for start in range(0, len(doubtful), size):
        batch = doubtful[start : start + size]
        nearest, first, second = _two_nearest(values, batch, centers)
        for j in range(len(batch)):
            i = batch[j]
            old, new = labels[i], nearest[j]
            bounds[i, 0], bounds[i, 1] = math.sqrt(first[j]), math.sqrt(second[j])
            if new != old:
                labels[i], n_moved = new, n_moved + 1
                for cluster, weight in ((new, weights[i]), (old, -weights[i])):
                    if cluster >= 0:
                        sums[cluster, d] += weight
                        for axis in range(d):
                            sums[cluster, axis] += weight * values[i, axis]
    return n_moved


@summing_kernel
def _doubtful_rows(
    values: Floats, centers: Floats, moves: Floats, labels: Ints, bounds: Floats
) -> Ints:
    """Update the bounds, and return the rows whose own centre they do not prove nearest.

    Rows are listed by adding a comparison to the count, since a branch could not be predicted.
    """
    rows = np.arange(len(values))
    if labels[0] < 0:  # the first round
        return rows
    # A row within half the way to the next centre cannot be nearer to another.
    _, _, safe = _two_nearest(centers, np.arange(len(centers)), centers)
    farthest_move, n_suspect, n_doubtful = 0.0, 0, 0
    for cluster in range(len(centers)):
        safe[cluster] = math.sqrt(safe[cluster]) / 2
        farthest_move = max(farthest_move, moves[cluster])
    for i in range(len(values)):
        own = np.uint64(labels[i])
        upper, lower = bounds[i, 0] + moves[own], bounds[i, 1] - farthest_move
        bounds[i, 0], bounds[i, 1], rows[n_suspect] = upper, lower, i
        n_suspect += upper > max(lower, safe[own])
    for place in range(n_suspect):
        i = rows[place]
        upper = math.sqrt(_square(values, i, centers, labels[i]))
        bounds[i, 0], rows[n_doubtful] = upper, i
        n_doubtful += upper > max(bounds[i, 1], safe[labels[i]])
    return rows[:n_doubtful]


@summing_kernel
def _two_nearest(values: Floats, batch: Ints, centers: Floats) -> tuple[Ints, Floats, Floats]:
    """Return each row's nearest centre, and its squared distances to that and to the next."""
    count, d = len(batch), values.shape[1]
    columns = np.empty((d if d <= FEW_COLUMNS else 0, count))
    for axis in range(len(columns)):
        for j in range(count):
            columns[axis, j] = values[np.uint64(batch[j]), axis]
    nearest, squared = np.empty(count, np.int64), np.empty(count)
    first, second = np.empty(count), np.empty(count)
    for j in range(count):
        nearest[j], first[j], second[j] = 0, np.inf, np.inf
    for cluster in range(len(centers)):
        if d <= FEW_COLUMNS:
            _squares_by_column(centers[cluster], columns, squared)
        else:
            for j in range(count):
                squared[j] = _square(values, batch[j], centers, cluster)
        for j in range(count):
            square, least = squared[j], first[j]
            nearest[j] = max(nearest[j], cluster * (square < least))
            first[j], second[j] = min(least, square), min(second[j], max(least, square))
    return nearest, first, second


@summing_kernel
def _square(values: Floats, row: int, centers: Floats, cluster: int) -> float:
    square = 0.0
    for axis in range(values.shape[1]):  # unsigned indices skip the test for wrapping
        square += (values[np.uint64(row), axis] - centers[np.uint64(cluster), axis]) ** 2
    return square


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
