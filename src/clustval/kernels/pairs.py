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
    least = greatest = distances[0]
    for i in range(near.shape[2]):
        distance = distances[i]
        near[LEAST, cell, i] = min(near[LEAST, cell, i], distance)
        near[GREATEST, cell, i] = max(near[GREATEST, cell, i], distance)
        least, greatest = min(least, distance), max(greatest, distance)
    far[LEAST, row], far[GREATEST, row] = least, greatest


@summing_kernel
def reduce_tile(
    tile: Floats,
    start: int,
    cells: Ints,
    weights: Floats,
    strip_weights: Floats,
    near: Floats,
    far: Floats,
) -> None:
    """Add tile[j, i], the distance from row start + j to row i of the strip."""
    height, width = tile.shape
    for j in range(height):
        row = start + j
        cell, weight, total = cells[row], weights[row], 0.0
        for i in range(width):
            near[SUM, cell, i] += weight * tile[j, i]
            total += strip_weights[i] * tile[j, i]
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
    centered: Floats,
    norms: Floats,
    first: int,
    start: int,
    cells: Ints,
    weights: Floats,
    near: Floats,
    far: Floats,
) -> None:
    """The same for many columns, from the centred rows and their squared norms."""
    n, d = values.shape
    width = near.shape[2]
    strip = np.empty((d, width))
    for i in range(width):
        for axis in range(d):
            strip[axis, i] = -2 * centered[first + i, axis]
    strip_weights, strip_norms = weights[first : first + width], norms[first : first + width]
    height = 128 if d < 48 else 512  # in cache while the sums matter, then large for the product
    products, squares = np.empty((height, width)), np.empty(width)
    for top in range(start, n, height):
        bottom = min(top + height, n)
        np.dot(centered[top:bottom], strip, products[: bottom - top])
        for j in range(bottom - top):
            row = top + j
            cell, weight, norm, total, n_close = cells[row], weights[row], norms[row], 0.0, 0
            # Two close rows have nearly the same norm, so one norm sets the threshold.
            threshold = 2 * CANCELLATION * norm
            for i in range(width):
                squared = products[j, i] + strip_norms[i] + norm
                n_close += squared <= threshold
                squares[i] = squared = squared if squared > threshold else 0.0
                near[SUM, cell, i] += weight * math.sqrt(squared)
                total += strip_weights[i] * math.sqrt(squared)
            for i in range(width if n_close else 0):
                if squares[i] == 0:
                    squares[i] = squared = _square(values, row, first + i)
                    near[SUM, cell, i] += weight * math.sqrt(squared)
                    total += strip_weights[i] * math.sqrt(squared)
            far[SUM, row] = total
            if len(near) > 1:
                add_extremes(squares, row, cell, near, far)


@summing_kernel
def _square(values: Floats, one: int, other: int) -> float:
    squared = 0.0
    for axis in range(values.shape[1]):
        squared += (values[one, axis] - values[other, axis]) ** 2
    return squared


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


@kernel
def add_to_tables(by_cluster: Floats, labels: Ints, weights: Floats, tables: Floats) -> None:
    """Add each row to its cluster's line of the sums, the greatest and the least greatest."""
    for other in range(by_cluster.shape[1]):
        for i in range(len(labels)):
            own, greatest = labels[i], by_cluster[GREATEST, other, i]
            tables[0, own, other] += weights[i] * by_cluster[SUM, other, i]
            tables[1, own, other] = max(tables[1, own, other], greatest)
            tables[2, own, other] = min(tables[2, own, other], greatest)
