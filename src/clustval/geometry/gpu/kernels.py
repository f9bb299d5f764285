"""The GPU's kernels. Importing this module loads numba's CUDA target.

A block of threads takes `QUERIES` queries, and measures them against other rows a tile at a time.
Each query belongs to one thread, which alone writes its results. So there are no atomic operations,
and every sum is made in one order.

Every thread of a block must reach each barrier. Threads past the last query therefore measure that
query again, and skip only the writing.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda, float64, int64

from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.kernel_cache import kept_on_disk

THREADS = 64
QUERIES = 2 * THREADS  # two for each thread, so that a value read from a tile is used twice
ROWS = 32  # of a tile: a thread keeps 2 * ROWS sums in registers
AXES = 8  # columns staged at a time; a block's shared memory then stays under 48 KB
# Padded, so that the threads that stage one row write to different banks.
_QUERY_STRIDE, _ROW_STRIDE = QUERIES + 2, ROWS + 2


def _kernel(function: Callable[..., None]) -> Any:
    return kept_on_disk(cuda.jit(function))


def _inner(function: Callable[..., Any]) -> Any:
    return cuda.jit(device=True)(function)


@_inner
def _measure(
    queries: Floats, lines: Ints, values: Floats, top: int, by_products: bool, tile: Floats
) -> None:
    """Fill tile[j, slot] with the squared distance from queries[lines[slot]] to values[top + j].

    With `by_products` it is their dot product, which is half the arithmetic. A thread fills only
    its own two slots, so it can read them without a barrier.
    """
    staged_queries = cuda.shared.array((AXES, _QUERY_STRIDE), float64)
    staged_rows = cuda.shared.array((AXES, _ROW_STRIDE), float64)
    first_sums = cuda.local.array(ROWS, float64)
    second_sums = cuda.local.array(ROWS, float64)
    thread, (n, d) = cuda.threadIdx.x, values.shape
    lane, offset, step = thread % AXES, thread // AXES, THREADS // AXES
    for j in range(ROWS):
        first_sums[j] = second_sums[j] = 0.0
    for left in range(0, d, AXES):
        cuda.syncthreads()
        column = min(left + lane, d - 1)  # adjacent threads read adjacent columns
        for turn in range(QUERIES // step):
            slot = turn * step + offset
            staged_queries[lane, slot] = queries[lines[slot], column]
        for turn in range(ROWS // step):
            j = turn * step + offset
            staged_rows[lane, j] = values[min(top + j, n - 1), column]
        cuda.syncthreads()
        for axis in range(min(AXES, d - left)):
            first, second = staged_queries[axis, thread], staged_queries[axis, thread + THREADS]
            for j in range(ROWS):
                x = staged_rows[axis, j]
                first_sums[j] += first * x if by_products else (first - x) * (first - x)
                second_sums[j] += second * x if by_products else (second - x) * (second - x)
    for j in range(ROWS):
        tile[j, thread], tile[j, thread + THREADS] = first_sums[j], second_sums[j]


@_kernel
def reduce_pairs(
    values: Floats,
    weights: Floats,
    bounds: Ints,
    first: int,
    start: int,
    stop: int,
    factor: float,
    near: Floats,
) -> None:
    """Add to `near` (see `block_kernels`) the distances from the block at `first` to start:stop.

    The grid is cells by blocks of queries, and cell c has the rows bounds[c]:bounds[c + 1]. A
    distance is `factor` times the squared length or, if that is 0, the length.
    """
    lines = cuda.shared.array(QUERIES, int64)
    squares = cuda.shared.array((ROWS, QUERIES), float64)
    cell, base, width = cuda.blockIdx.x, cuda.blockIdx.y * QUERIES, near.shape[2]
    for slot in range(cuda.threadIdx.x, QUERIES, THREADS):
        lines[slot] = first + min(base + slot, width - 1)
    stop = min(stop, bounds[cell + 1])
    for top in range(max(start, bounds[cell]), stop, ROWS):
        _measure(values, lines, values, top, False, squares)
        height = min(ROWS, stop - top)
        for slot in range(cuda.threadIdx.x, min(QUERIES, width - base), THREADS):
            i, total = base + slot, 0.0
            for j in range(height):
                total += weights[top + j] * _distance(squares[j, slot], factor)
            near[SUM, cell, i] += total
            if near.shape[0] > 1:
                least = greatest = squares[0, slot]
                for j in range(1, height):
                    least, greatest = min(least, squares[j, slot]), max(greatest, squares[j, slot])
                near[LEAST, cell, i] = min(near[LEAST, cell, i], _distance(least, factor))
                near[GREATEST, cell, i] = max(near[GREATEST, cell, i], _distance(greatest, factor))


@_inner
def _distance(square: float, factor: float) -> float:
    return factor * square if factor > 0 else math.sqrt(square)


@_kernel
def search_rows(
    values: Floats,
    norms: Floats,
    tags: tuple[Ints, Floats, Ints],
    queries: Floats,
    asking: tuple[Ints, Floats, Floats],
    picks: Ints,
    start: int,
    stop: int,
    rows: Ints,
    reaches: Floats,
) -> None:
    """Improve the answers (see `nearest_kernels`) to queries[picks] with the rows start:stop.

    The grid is parts by blocks of queries. The parts take turns at the tiles, and each keeps its
    own answers in rows[part, place, q]. `asking` holds the group, core and norm of each pick.
    Products and `least_norms` give a lower bound that rules out most rows; the rest are measured.
    """
    lines = cuda.shared.array(QUERIES, int64)
    products = cuda.shared.array((ROWS, QUERIES), float64)
    (groups, cores, ranks), (own_groups, own_cores, own_norms) = tags, asking
    part, base, last = cuda.blockIdx.x, cuda.blockIdx.y * QUERIES, rows.shape[1] - 1
    for slot in range(cuda.threadIdx.x, QUERIES, THREADS):
        lines[slot] = picks[min(base + slot, len(picks) - 1)]
    for top in range(start + part * ROWS, stop, cuda.gridDim.x * ROWS):
        _measure(queries, lines, values, top, True, products)
        for slot in range(cuda.threadIdx.x, min(QUERIES, len(picks) - base), THREADS):
            q = base + slot
            group, bound = own_groups[q], reaches[part, last, q] ** 2 - own_norms[q]
            for j in range(min(ROWS, stop - top)):
                row = top + j
                if norms[row] - 2 * products[j, slot] <= bound and groups[row] != group:
                    length = _plain_length(queries, lines[slot], values, row)
                    reach = max(length, own_cores[q], cores[row])
                    _offer(rows[part, :, q], reaches[part, :, q], row, reach, ranks)
                    bound = reaches[part, last, q] ** 2 - own_norms[q]


def least_norms(values: Floats) -> Floats:
    """Return squared norms, less all that rounding and underflow can add to a search's bound."""
    slack = 4 * (values.shape[1] + 8) * float(np.finfo(np.float64).eps)
    return np.vecdot(values, values) * (1 - slack) - 1e-300


@_inner
def _plain_length(queries: Floats, line: int, values: Floats, row: int) -> float:
    """Return the distance as the CPU's searches round it, so that both see the same ties."""
    square = 0.0
    for axis in range(values.shape[1]):
        offset = queries[line, axis] - values[row, axis]
        square += cuda.fma(offset, offset, 0.0)  # a bare product would be fused with the sum
    return math.sqrt(square)


@_inner
def _offer(rows: Ints, reaches: Floats, row: int, reach: float, ranks: Ints) -> None:
    """Insert `row` among one query's answers, if it belongs there."""
    place = len(rows)
    while place > 0 and (
        rows[place - 1] < 0
        or reaches[place - 1] > reach
        or (reaches[place - 1] == reach and ranks[rows[place - 1]] > ranks[row])
    ):
        if place < len(rows):
            rows[place], reaches[place] = rows[place - 1], reaches[place - 1]
        place -= 1
    if place < len(rows):
        rows[place], reaches[place] = row, reach


@_kernel
def weigh_rows(
    values: Floats, weights: Floats, first: int, centers: Floats, m: float, pulls: Floats
) -> None:
    """Fill pulls[cluster, i] with the weight of row first + i times its membership to the m."""
    lines = cuda.shared.array(QUERIES, int64)
    squares = cuda.shared.array((ROWS, QUERIES), float64)
    base, (k, width) = cuda.blockIdx.x * QUERIES, pulls.shape
    for slot in range(cuda.threadIdx.x, QUERIES, THREADS):
        lines[slot] = first + min(base + slot, width - 1)
    for top in range(0, k, ROWS):
        _measure(values, lines, centers, top, False, squares)
        for slot in range(cuda.threadIdx.x, min(QUERIES, width - base), THREADS):
            for j in range(min(ROWS, k - top)):
                pulls[top + j, base + slot] = squares[j, slot]
    for i in range(base + cuda.threadIdx.x, min(base + QUERIES, width), THREADS):
        _weigh(pulls[:, i], weights[first + i], m)


@_inner
def _weigh(pulls: Floats, weight: float, m: float) -> None:
    """Turn a row's squared distances into its pulls, by the ratios of `fuzzy.kernels`."""
    least, total = math.inf, 0.0
    for cluster in range(len(pulls)):
        least = min(least, pulls[cluster])
    for cluster in range(len(pulls)):
        ratio = least / pulls[cluster] if pulls[cluster] > 0 else 1.0
        share = ratio if m == 2 else ratio ** (1 / (m - 1))
        pulls[cluster] = share * ratio
        total += share
    scale = weight * (1 / total) ** m
    for cluster in range(len(pulls)):
        pulls[cluster] *= scale


@_kernel
def sum_pulls(values: Floats, first: int, centers: Floats, pulls: Floats, sums: Floats) -> None:
    """Fill sums[p, part, cluster, axis] with the sum of pull * (x - centre)^p, for p up to 2.

    A thread takes one cluster and axis, and the grid's second dimension cuts the rows into parts.
    """
    entry, part, (k, d) = cuda.grid(1), cuda.blockIdx.y, centers.shape
    if entry < k * d:
        cluster, axis, width, parts = entry // d, entry % d, pulls.shape[1], cuda.gridDim.y
        center, mass, moment, cost = centers[cluster, axis], 0.0, 0.0, 0.0
        for i in range(part * width // parts, (part + 1) * width // parts):
            pull, offset = pulls[cluster, i], values[first + i, axis] - center
            mass += pull
            moment += pull * offset
            cost += pull * offset * offset
        sums[0, part, cluster, axis] = mass
        sums[1, part, cluster, axis] = moment
        sums[2, part, cluster, axis] = cost
