"""The seeds and rounds of k-means on hundreds of columns, mostly in float32.

There every centre is nearly as far as the nearest, so one bound for all others skips few rows, and
each row keeps a bound for each centre (Elkan, 2003). Distances come from `SquareBounds`, in its
unit. Where those leave doubt, float64 decides, so the rounds are exactly Lloyd's.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.lloyd_kernels import move_row, recenter
from clustval.data.dataset import Dataset, cached_on_data
from clustval.geometry.distances.center_kernels import square_to_center
from clustval.geometry.distances.lower_bounds import SquareBounds
from clustval.geometry.distances.product_kernels import TOGETHER
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, summing_kernel
from clustval.runtime.simd import larger, smaller
from clustval.runtime.threads import blocks, stop_if_abandoned

MIN_COLUMNS, MIN_CELLS = 192, 2**19
BLOCK_CELLS = 2**16
# Past this share of the centres in doubt, and so many more, one matrix product is quicker.
RENEWAL_SHARE, RENEWAL_COUNT = 0.2, 1


class _Lifted(NamedTuple):
    """The product of a row and a centre is a lower bound, which `margins` make an upper one."""

    rows: Floats
    row_margins: Floats
    centers: Floats
    center_margins: Floats


def is_wide(data: Dataset, k: int) -> bool:
    """With no more centres than columns, the bounds take no more memory than the rows."""
    n, d = data.points.values.shape
    return d >= max(MIN_COLUMNS, k) and n * d > MIN_CELLS


def add_wide_seeds(data: Dataset, draws: Floats, seeds: Ints) -> None:
    """Like `lloyd_kernels.add_seeds`, but the trials of a step are compared by their bounds."""
    values, bounds = data.points.values, _square_bounds(data)
    nearest, hopeful = np.full(len(values), np.inf), np.arange(len(values))
    products = np.empty((len(values), draws.shape[1] + TOGETHER), np.float32)
    for step in range(1, len(seeds)):
        stop_if_abandoned()
        _approach(values, hopeful, seeds[step - 1], nearest)
        cumulative = (nearest * data.weights).cumsum()
        if cumulative[-1] == 0:
            return
        rows = cumulative[:-1].searchsorted(draws[step] * cumulative[-1], side="right")
        _bound_trials(bounds.lifted, bounds.lift_queries(values[rows]), products)
        trials, held = products[:, : len(rows)].T, nearest / bounds.extent**2
        best = (np.minimum(trials, held, order="C") @ data.weights).argmin()
        seeds[step], hopeful = rows[best], np.flatnonzero(trials[best] < held)


def wide_labels(data: Dataset, centers: Floats, rounds: int, settled: int) -> Ints:
    """Move the centres, in place, until a round moves no more than `settled` rows."""
    values, bounds = data.points.values, _square_bounds(data)
    (n, d), k, row_margins = values.shape, len(centers), bounds.margins(bounds.lifted[:, -2])
    labels, upper, lower = np.full(n, -1), np.empty(n), np.empty((n, k))
    moves, sums, n_doubts = np.zeros(k), np.zeros((k, d + 1)), math.inf
    for _ in range(rounds):
        stop_if_abandoned()
        queries = bounds.lift_queries(centers)
        lifted = _Lifted(bounds.lifted, row_margins, queries, bounds.margins(queries[:, -1]))
        is_renewed = n_doubts > n * (RENEWAL_SHARE * k + RENEWAL_COUNT)
        for rows in blocks(n if is_renewed else 0, BLOCK_CELLS // k):
            _renew(lifted.rows[rows] @ queries.T, rows.start, lifted, upper, lower)
        state = labels, upper, lower, sums
        n_moved = _assign(values, data.weights, centers, lifted, is_renewed, *state)
        recenter(sums, centers, moves)
        if n_moved <= settled:
            break
        n_doubts = _loosen(moves / bounds.extent, labels, upper, lower)
    return labels


@cached_on_data
def _square_bounds(data: Dataset) -> SquareBounds:
    values = data.points.values
    return SquareBounds(values, np.array([[values.min()], [values.max()]]))


@summing_kernel
def _approach(values: Floats, rows: Ints, seed: int, nearest: Floats) -> None:
    for row in rows:
        nearest[row] = min(nearest[row], square_to_center(values, row, values, seed))


@summing_kernel
def _renew(squares: Floats, first: int, lifted: _Lifted, upper: Floats, lower: Floats) -> None:
    """Set the lower bounds, and the upper one on the distance to the nearest centre."""
    for i in range(first, first + len(squares)):
        line, out, least = squares[i - first], lower[i], np.inf
        for cluster in range(len(line)):
            out[cluster] = math.sqrt(larger(line[cluster], 0.0))
        for cluster in range(len(line)):
            least = smaller(least, line[cluster] + lifted.center_margins[cluster])
        upper[i] = math.sqrt(least + lifted.row_margins[i])


@summing_kernel
def _loosen(moves: Floats, labels: Ints, upper: Floats, lower: Floats) -> int:
    """Allow for the centres' moves, and count the distances that may then have to be measured."""
    total = 0
    for i in range(len(labels)):
        bound, count = upper[i] + moves[labels[i]], 0
        for cluster in range(len(moves)):
            lower[i, cluster] -= moves[cluster]
            count += lower[i, cluster] <= bound
        upper[i] = bound
        total += count if count > 1 else 0
    return total


@summing_kernel
def _assign(
    values: Floats,
    weights: Floats,
    centers: Floats,
    lifted: _Lifted,
    is_renewed: bool,
    labels: Ints,
    upper: Floats,
    lower: Floats,
    sums: Floats,
) -> int:
    """Move each row to its nearest centre, the first of equals. Return how many moved."""
    n_moved, rivals = 0, np.zeros(len(centers) + TOGETHER, np.int64)
    squares = np.empty(len(rivals), np.float32)
    for i in range(len(values)):
        count, bound = 0, upper[i]
        for cluster in range(len(centers)):
            count += lower[i, cluster] <= bound
        if count == 1 and not is_renewed:
            continue
        count = 0
        for cluster in range(len(centers)):
            rivals[np.uint64(count)] = cluster
            count += lower[i, cluster] <= bound
        if not is_renewed:
            _products(lifted.rows, i, lifted.centers, rivals, count, squares)
            least = np.inf
            for place in range(count):
                rival = np.uint64(rivals[place])
                lower[i, rival] = math.sqrt(larger(squares[place], 0.0))
                least = smaller(least, squares[place] + lifted.center_margins[rival])
            upper[i] = math.sqrt(least + lifted.row_margins[i])
        nearest = _nearest(values, i, centers, rivals, count, upper[i], lower)
        n_moved += move_row(values, i, weights[i], labels, nearest, sums)
    return n_moved


@summing_kernel
def _bound_trials(rows: Floats, trials: Floats, out: Floats) -> None:
    """Fill out[i, j] with a product. BLAS is several times slower for so few trials."""
    picks = np.zeros(out.shape[1], np.int64)
    for j in range(len(trials)):
        picks[j] = j
    for i in range(len(rows)):
        _products(rows, i, trials, picks, len(trials), out[i])


@inner_step
def _products(rows: Floats, row: int, others: Floats, picks: Ints, count: int, out: Floats) -> None:
    """Multiply a row with `count` picks of the others. Both lists are overrun to a full four."""
    for first in range(0, count, TOGETHER):
        p, q = np.uint64(picks[first]), np.uint64(picks[first + 1])
        r, s = np.uint64(picks[first + 2]), np.uint64(picks[first + 3])
        a = b = c = d = np.float32(0)
        for axis in range(rows.shape[1]):
            x = rows[np.uint64(row), axis]
            a, b = a + x * others[p, axis], b + x * others[q, axis]
            c, d = c + x * others[r, axis], d + x * others[s, axis]
        out[first], out[first + 1], out[first + 2], out[first + 3] = a, b, c, d


@inner_step
def _nearest(
    values: Floats, row: int, centers: Floats, rivals: Ints, count: int, bound: float, lower: Floats
) -> int:
    """Return the only rival within the bound, or else measure those that are."""
    left = 0
    for place in range(count):
        rivals[left] = rivals[place]
        left += lower[row, rivals[place]] <= bound
    nearest, least = rivals[0], np.inf
    for place in range(left if left > 1 else 0):
        square = square_to_center(values, row, centers, rivals[place])
        nearest, least = rivals[place] if square < least else nearest, min(least, square)
    return int(nearest)
