"""The distances from a block of a few hundred rows to all other rows, reduced as they are made.

`near[layer, cell, i]` gains the sum, least or greatest distance from row i of the block to the rows
of a cell. `far[layer, j]` gets the same from row j to the whole block, so no pair is visited twice.
A block fills its last lanes by repeating a row, with weight 0.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from clustval.geometry.distances.product_kernels import (
    CANCELLATION,
    TOGETHER,
    add_products,
    in_groups,
    shift,
)
from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime import simd
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, kernel, summing_kernel
from clustval.runtime.simd import LANES, Lanes, load, store

Running: TypeAlias = tuple[Lanes, Lanes, Lanes]  # what `far` gets, before its lanes are folded

STEP = 2 * LANES  # rows of a block that `reduce_directly` takes at once


class Reduction(NamedTuple):
    """Where distances go. `cells` and `weights` are those of all rows."""

    cells: Ints
    weights: Floats
    block_weights: Floats
    near: Floats
    far: Floats


@inner_step
def reduce_tile(tile: Floats, start: int, reduction: Reduction) -> None:
    """Add tile[j, i], the distance from row start + j to row i of the block."""
    for j in range(min(len(tile), len(reduction.cells) - start)):
        cell, weight, running = _open(start + j, reduction)
        for i in range(0, tile.shape[1], LANES):
            running = _add(load(tile, (j, i)), i, cell, weight, running, reduction)
        _close(start + j, running, reduction)


@summing_kernel
def reduce_directly(
    values: Floats,
    columns: Floats,
    start: int,
    n_own: int,
    reduction: Reduction,
    is_manhattan: bool,
) -> None:
    """Reduce a block, given by column, against all rows from `start`, by subtracting.

    The first `n_own` of those are the block's own. Such a row gets its distances to the later
    steps in `far`, and the rest in `near`, so that they too are measured once.
    """
    for row in range(start, len(values)):
        cell, weight, running = _open(row, reduction)
        own_step = (row - start) // STEP * STEP if row - start < n_own else -1
        for i in range(max(own_step, 0), len(reduction.block_weights), STEP):
            a = b = simd.filled(0.0)
            for axis in range(values.shape[1]):
                x = load(columns, (axis, i)) - values[np.uint64(row), axis]
                y = load(columns, (axis, i + LANES)) - values[np.uint64(row), axis]
                if is_manhattan:
                    a, b = a + simd.absolute(x), b + simd.absolute(y)
                else:
                    a, b = a + x * x, b + y * y
            if not is_manhattan:
                a, b = simd.sqrt(a), simd.sqrt(b)
            running = _add(a, i, cell, weight, running, reduction)
            running = _add(b, i + LANES, cell, weight, running, reduction)
            if i == own_step:
                running = _open(row, reduction)[2]
        _close(row, running, reduction)


@summing_kernel
def reduce_by_products(values: Floats, block: Floats, start: int, reduction: Reduction) -> None:
    """The same from products about a row of the block.

    The square roots of one group of lanes are spread among the products of the next, because a
    processor overlaps the two only if they come close together.
    """
    (n, d), width, origin = values.shape, len(block), block[len(block) // 2]
    quarter = -(-d // TOGETHER)
    shifted, block_norms = np.zeros((width, TOGETHER * quarter)), np.empty(width)
    for i in range(width):
        block_norms[i] = shift(block, i, origin, -2.0, shifted, i)
    columns, exact = in_groups(shifted), in_groups(block)
    tile = np.empty((TOGETHER, width))
    rows, norms = np.zeros((TOGETHER, TOGETHER * quarter)), np.empty(TOGETHER)
    for top in range(start, n, TOGETHER):
        for j in range(TOGETHER):
            norms[j] = shift(values, min(top + j, n - 1), origin, 1.0, rows, j)
        threshold = CANCELLATION * max(norms[0], norms[1], norms[2], norms[3])
        for group in range(len(columns)):
            i = group * LANES
            own = load(block_norms, i)
            sums = own + norms[0], own + norms[1], own + norms[2], own + norms[3]
            for j in range(TOGETHER):
                if group > 0:
                    store(tile, (j, i - LANES), simd.sqrt(load(tile, (j, i - LANES))))
                sums = add_products(sums, rows, columns, group, j * quarter, quarter)
            a, b, c, e = sums
            store(tile, (0, i), a)
            store(tile, (1, i), b)
            store(tile, (2, i), c)
            store(tile, (3, i), e)
            if simd.any_less(simd.minimum(simd.minimum(a, b), simd.minimum(c, e)), threshold):
                for j in range(TOGETHER):
                    store(tile, (j, i), _squares(exact, group, values, min(top + j, n - 1)))
        for j in range(TOGETHER):
            store(tile, (j, width - LANES), simd.sqrt(load(tile, (j, width - LANES))))
        reduce_tile(tile, top, reduction)


@inner_step
def reduce_products(
    tile: Floats,
    norms: Floats,
    block_norms: Floats,
    values: Floats,
    exact: Floats,
    start: int,
    reduction: Reduction,
) -> None:
    """Like `reduce_tile`, given -2 x.y and the squared norms, about any origin."""
    for j in range(len(tile)):
        cell, weight, running = _open(start + j, reduction)
        for i in range(0, tile.shape[1], LANES):
            squares = load(tile, (j, i)) + load(block_norms, i) + norms[j]
            if simd.any_less(squares, CANCELLATION * norms[j]):
                squares = _squares(exact, i // LANES, values, start + j)
            running = _add(simd.sqrt(squares), i, cell, weight, running, reduction)
        _close(start + j, running, reduction)


@inner_step
def _squares(columns: Floats, group: int, values: Floats, row: int) -> Lanes:
    """Measure by subtracting, where a pair is too close for products."""
    squares = simd.filled(0.0)
    for axis in range(values.shape[1]):
        offsets = load(columns, (group, axis, 0)) - values[np.uint64(row), axis]
        squares += offsets * offsets
    return squares


@inner_step
def _open(row: int, reduction: Reduction) -> tuple[int, float, Running]:
    place, zeros = np.uint64(row), simd.filled(0.0)
    return reduction.cells[place], reduction.weights[place], (zeros, simd.filled(np.inf), zeros)


@inner_step
def _add(
    distances: Lanes, i: int, cell: int, weight: float, running: Running, reduction: Reduction
) -> Running:
    """Add the distances from a row to the lanes at i of the block."""
    near, (total, least, greatest) = reduction.near, running
    store(near, (SUM, cell, i), load(near, (SUM, cell, i)) + weight * distances)
    if len(near) > 1:
        store(near, (LEAST, cell, i), simd.minimum(load(near, (LEAST, cell, i)), distances))
        store(near, (GREATEST, cell, i), simd.maximum(load(near, (GREATEST, cell, i)), distances))
        least, greatest = simd.minimum(least, distances), simd.maximum(greatest, distances)
    return total + distances * load(reduction.block_weights, i), least, greatest


@inner_step
def _close(row: int, running: Running, reduction: Reduction) -> None:
    reduction.far[SUM, row] = simd.total(running[0])
    if len(reduction.far) > 1:
        reduction.far[LEAST, row] = simd.least(running[1])
        reduction.far[GREATEST, row] = simd.greatest(running[2])


@kernel
def sum_square(
    matrix: Floats, first: int, stop: int, cells: Ints, weights: Floats, sums: Floats
) -> None:
    """Add to sums[cell, i] the distances from rows first:stop to the cell's rows, in place."""
    for row in range(len(matrix)):
        line, totals, weight = matrix[row, first:stop], sums[cells[row]], weights[row]
        for i in range(len(line)):
            totals[i] += weight * line[i] if line[i] > 0 and first + i != row else 0.0
