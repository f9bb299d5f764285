"""k-means++ seeding, and Lloyd's rounds with Hamerly's (2010) bounds, which skip settled rows."""

import math

import numpy as np

from clustval.data.storage.sparse_kernels import Packed
from clustval.geometry.distances.center_kernels import square_to_center
from clustval.geometry.distances.nearest_center_kernels import (
    BATCH,
    FIRST,
    GROUP,
    NEAREST,
    SECOND,
    by_products,
    by_subtracting,
    group_squares,
)
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, kernel, summing_kernel
from clustval.runtime.simd import LANES, smaller, store

UPPER, LOWER = range(2)  # a row's bounds on the distance to its own centre, and to any other
FEW_COLUMNS = 48  # up to here, seeding runs across rows instead of columns


@inner_step
def squares_to_rows(values: Floats, columns: Floats, picks: Ints, out: Floats) -> None:
    """Fill out[j, i], from row picks[j] to row i.

    Few columns also come transposed, and then they and `out` have room for a whole last group.
    """
    n, d = values.shape
    for i in range(n if d > FEW_COLUMNS else 0):
        for j in range(len(picks)):
            out[j, i] = square_to_center(values, i, values, picks[j])
    for i in range(0, 0 if d > FEW_COLUMNS else n, GROUP):
        for j in range(len(picks)):
            left, right = group_squares(columns, i, values, picks[j])
            store(out, (j, i), left)
            store(out, (j, i + LANES), right)


@inner_step
def _first_above(rising: Floats, value: float) -> int:
    """Or else the last. `np.searchsorted` would take longer to compile than its caller."""
    low, high = 0, len(rising) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if rising[middle] > value else (middle + 1, high)
    return low


@summing_kernel
def add_seeds(
    values: Floats, columns: Floats, weights: Floats, draws: Floats, nearest: Floats, seeds: Ints
) -> None:
    """Choose a row for each entry of `seeds`: the best of those that a row of `draws` picks.

    `nearest` is each row's squared distance to the seeds so far. A seed is -1 if no row is left.
    """
    n = len(values)
    cumulative, trials = np.empty(n), np.empty((draws.shape[1], n + GROUP))
    picks = np.empty(len(trials), np.int64)
    for step in range(len(seeds)):
        total = 0.0
        for i in range(n):
            total += weights[i] * nearest[i]
            cumulative[i] = total
        seeds[step], least, best = -1, np.inf, 0
        if total == 0:
            continue
        for j in range(len(picks)):
            picks[j] = _first_above(cumulative, draws[step, j] * total)
        squares_to_rows(values, columns, picks, trials)
        for j in range(len(picks)):
            cost = 0.0
            for i in range(n):
                cost += weights[i] * smaller(trials[j, i], nearest[i])
            if cost < least:
                seeds[step], least, best = picks[j], cost, j
        for i in range(n):
            nearest[i] = smaller(nearest[i], trials[best, i])


@summing_kernel
def assign(
    values: Floats,
    weights: Floats,
    centers: Floats,
    moves: Floats,
    labels: Ints,
    bounds: Floats,
    sums: Floats,
    wide: bool | None,
) -> int:
    """Move rows to their nearest centre, after the centres moved by `moves`. Return how many did.

    bounds[i] holds an upper bound on the distance to the own centre and a lower one for all others.
    `sums` gains the change in each cluster's sum of rows and, in its last column, in its size.
    """
    n_moved, found = 0, np.empty((3, max(min(BATCH, len(values)), len(centers)) + GROUP))
    doubtful = np.arange(len(values))
    if labels[0] >= 0:  # not the first round
        _two_nearest(centers, np.arange(len(centers)), centers, found, wide)
        count = _find_doubtful(values, centers, moves, found[SECOND], labels, bounds, doubtful)
        doubtful = doubtful[:count]
    for start in range(0, len(doubtful), BATCH):
        batch = doubtful[start : start + BATCH]
        _two_nearest(values, batch, centers, found, wide)
        for j in range(len(batch)):
            found[FIRST, j], found[SECOND, j] = (
                math.sqrt(found[FIRST, j]),
                math.sqrt(found[SECOND, j]),
            )
        for j in range(len(batch)):
            row = batch[j]
            bounds[row, UPPER], bounds[row, LOWER] = found[FIRST, j], found[SECOND, j]
            n_moved += move_row(values, row, weights[row], labels, int(found[NEAREST, j]), sums)
    return n_moved


@summing_kernel
def _two_nearest(
    values: Floats, picks: Ints, centers: Floats, found: Floats, wide: bool | None
) -> None:
    if wide is None:  # a type of its own, so that only one method is compiled
        by_subtracting(values, picks, centers, found)
    else:
        by_products(values, picks, centers, found)


@inner_step
def move_row(values: Floats, row: int, weight: float, labels: Ints, new: int, sums: Floats) -> bool:
    """Put a row in a cluster, and return whether it was in another."""
    old = int(labels[row])
    if new != old:
        labels[row] = new
        _add_row(values, row, weight, sums, new)
        if old >= 0:
            _add_row(values, row, -weight, sums, old)
    return new != old


@inner_step
def _add_row(values: Floats, row: int, weight: float, sums: Floats, cluster: int) -> None:
    sums[np.uint64(cluster), values.shape[1]] += weight
    for axis in range(values.shape[1]):
        sums[np.uint64(cluster), axis] += weight * values[np.uint64(row), axis]


@inner_step
def _find_doubtful(
    values: Floats,
    centers: Floats,
    moves: Floats,
    gaps: Floats,
    labels: Ints,
    bounds: Floats,
    rows: Ints,
) -> int:
    """Update the bounds, and list the rows whose own centre they do not prove nearest.

    A row within half the gap to the next centre, given squared, cannot be nearer to another. Rows
    are listed by adding a comparison to the count, since a branch could not be predicted.
    """
    farthest_move, n_suspect, n_doubtful = 0.0, 0, 0
    for cluster in range(len(moves)):
        farthest_move, gaps[cluster] = max(farthest_move, moves[cluster]), math.sqrt(gaps[cluster])
    for i in range(len(values)):
        own = np.uint64(labels[i])
        upper, lower = bounds[i, UPPER] + moves[own], bounds[i, LOWER] - farthest_move
        bounds[i, UPPER], bounds[i, LOWER], rows[np.uint64(n_suspect)] = upper, lower, i
        n_suspect += upper > max(lower, gaps[own] / 2)
    for place in range(n_suspect):
        row = rows[place]
        upper = math.sqrt(square_to_center(values, row, centers, labels[row]))
        bounds[row, UPPER], rows[np.uint64(n_doubtful)] = upper, row
        n_doubtful += upper > max(bounds[row, LOWER], gaps[np.uint64(labels[row])] / 2)
    return n_doubtful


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
    wide: bool | None,
    rounds: int,
    settled: int,
) -> bool:
    """Run up to `rounds` rounds. Return whether one moved no more than `settled` rows."""
    for _ in range(rounds):
        n_moved = assign(values, weights, centers, moves, labels, bounds, sums, wide)
        recenter(sums, centers, moves)
        if n_moved <= settled:
            return True
    return False


@kernel
def add_sparse_rows(rows: Packed, labels: Ints, weights: Floats, sums: Floats) -> None:
    """Add each row, times its weight, to its cluster's dense line of `sums`."""
    starts, places, values = rows
    for i in range(len(labels)):
        for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            sums[np.uint64(labels[i]), np.uint64(places[entry])] += weights[i] * values[entry]
