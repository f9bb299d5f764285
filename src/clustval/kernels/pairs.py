"""Sums and extremes of pair distances, from tiles that stay in cache.

A *strip* is a few hundred rows. Its distances to all other rows are reduced, as they are made, into
`near[layer, cell, i]`: the sum, least or greatest distance from row i of the strip to the rows of a
cell. `far[layer, j]` gets the same from row j to the whole strip, so no pair is visited twice.
"""

import math

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel, summing_kernel

SUM, LEAST, GREATEST = 0, 1, 2
WIDEST_STRIP = 512
STRIDE = WIDEST_STRIP + 8  # not a power of two, which would crowd the cache's sets
# Below this share of the squared norms, a matrix product leaves under ten correct digits.
CANCELLATION = 1e-5


@summing_kernel
def add_extremes(distances: Floats, row: int, cell: int, near: Floats, far: Floats) -> None:
    # Non-negative floats are ordered as their bits are, and integer extremes vectorise.
    bits, near_bits, far_bits = distances.view(np.int64), near.view(np.int64), far.view(np.int64)
    least = greatest = bits[0]
    for i in range(near.shape[2]):
        near_bits[LEAST, cell, i] = min(near_bits[LEAST, cell, i], bits[i])
        near_bits[GREATEST, cell, i] = max(near_bits[GREATEST, cell, i], bits[i])
        least, greatest = min(least, bits[i]), max(greatest, bits[i])
    far_bits[LEAST, row], far_bits[GREATEST, row] = least, greatest


@summing_kernel
def reduce_tile(
    tile: Floats,
    is_squared: bool,
    start: int,
    cells: Ints,
    weights: Floats,
    strip_weights: Floats,
    near: Floats,
    far: Floats,
) -> None:
    """Add tile[j, i], the distance from row start + j to row i of the strip.

    With `is_squared` the tile holds squared distances, and the extremes stay squared.
    """
    height, width = tile.shape
    for j in range(height):
        row = start + j
        cell, weight, total = cells[row], weights[row], 0.0
        for i in range(width):
            distance = math.sqrt(tile[j, i]) if is_squared else tile[j, i]
            near[SUM, cell, i] += weight * distance
            total += strip_weights[i] * distance
        far[SUM, row] = total
    for j in range(height if len(near) > 1 else 0):
        add_extremes(tile[j], start + j, cells[start + j], near, far)


@summing_kernel
def reduce_strip_directly(
    values: Floats,
    axes: tuple[int, ...],
    first: int,
    start: int,
    cells: Ints,
    weights: Floats,
    near: Floats,
    far: Floats,
) -> None:
    """Reduce the strip at `first` against all rows from `start`. The extremes stay squared.

    `axes` has an entry for each column. Its length is part of its type, so the loop over columns
    unrolls, and its arithmetic hides behind the square roots.
    """
    width = near.shape[2]
    columns, squares = np.empty(len(axes) * STRIDE), np.empty(width)
    for i in range(width):
        for axis in range(len(axes)):
            columns[axis * STRIDE + i] = values[first + i, axis]
    strip_weights = weights[first : first + width]
    for row in range(max(0, start), len(values)):
        cell, weight, total = cells[row], weights[row], 0.0
        for i in range(width):
            squared = 0.0
            for axis in range(len(axes)):
                squared += (columns[axis * STRIDE + i] - values[row, axis]) ** 2
            squares[i], distance = squared, math.sqrt(squared)
            near[SUM, cell, i] += weight * distance
            total += strip_weights[i] * distance
        far[SUM, row] = total
        if len(near) > 1:
            add_extremes(squares, row, cell, near, far)


@summing_kernel
def reduce_strip_by_products(
    values: Floats,
    lifted: Floats,
    first: int,
    start: int,
    cells: Ints,
    weights: Floats,
    near: Floats,
    far: Floats,
) -> None:
    """The same for many columns. A row of `lifted` is (x, |x|^2, 1), with x centred."""
    n, d = values.shape
    width = near.shape[2]
    strip = np.empty((d + 2, width))
    for i in range(width):
        for axis in range(d):
            strip[axis, i] = -2 * lifted[first + i, axis]
        strip[d, i], strip[d + 1, i] = 1.0, lifted[first + i, d]
    strip_weights = weights[first : first + width]
    height = 64 if d < 48 else 512  # in cache while the sums matter, then large for the product
    buffer = np.empty((height, width))
    for top in range(start, n, height):
        tile = buffer[: min(height, n - top)]
        np.dot(lifted[top : top + len(tile)], strip, tile)
        for j in range(len(tile)):
            # Two close rows have nearly the same norm, so one norm sets the threshold.
            threshold, n_close = 2 * CANCELLATION * lifted[top + j, d], 0
            for i in range(width):
                n_close += tile[j, i] <= threshold
            if n_close == 0:
                continue
            for i in range(width):
                if tile[j, i] <= threshold:
                    squared = 0.0
                    for axis in range(d):
                        squared += (values[top + j, axis] - values[first + i, axis]) ** 2
                    tile[j, i] = squared
        reduce_tile(tile, True, top, cells, weights, strip_weights, near, far)


@kernel
def merge_cells(by_cell: Floats, cell_clusters: Ints, by_cluster: Floats) -> None:
    """Combine each layer's cells into the clusters of one partition."""
    layers, n_cells, width = by_cell.shape
    for cell in range(n_cells):
        cluster = cell_clusters[cell]
        for i in range(width):
            by_cluster[SUM, cluster, i] += by_cell[SUM, cell, i]
        if layers > 1:
            for i in range(width):
                least, greatest = by_cell[LEAST, cell, i], by_cell[GREATEST, cell, i]
                by_cluster[LEAST, cluster, i] = min(by_cluster[LEAST, cluster, i], least)
                by_cluster[GREATEST, cluster, i] = max(by_cluster[GREATEST, cluster, i], greatest)


@kernel
def summarise_points(by_cluster: Floats, labels: Ints, sizes: Floats, out: Floats) -> None:
    """Fill out[layer, :, i] with row i's value for its own cluster and for the others.

    The sums give (own, all others, least mean to another); the extremes give (own, extreme of the
    others).
    """
    layers, n_clusters, width = by_cluster.shape
    for i in range(width):
        for layer in range(layers):
            out[layer, 0, i] = by_cluster[layer, labels[i], i]
            out[layer, 1, i] = np.inf if layer == LEAST else 0.0
        out[SUM, 2, i] = np.inf
    for cluster in range(n_clusters):
        for i in range(width):
            if labels[i] != cluster:
                total = by_cluster[SUM, cluster, i]
                out[SUM, 1, i] += total
                out[SUM, 2, i] = min(out[SUM, 2, i], total / sizes[cluster])
        for i in range(width if layers > 1 else 0):
            if labels[i] != cluster:
                out[LEAST, 1, i] = min(out[LEAST, 1, i], by_cluster[LEAST, cluster, i])
                out[GREATEST, 1, i] = max(out[GREATEST, 1, i], by_cluster[GREATEST, cluster, i])
