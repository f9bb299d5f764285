"""Cluster centres, and the distances from points to them."""

import math

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel, summing_kernel

TILE = 256
STRIDE = TILE + 8  # not a power of two, which would crowd the cache's sets


@summing_kernel
def moments(
    values: Floats, labels: Ints, weights: Floats, sizes: Floats, centers: Floats, squares: Floats
) -> None:
    """Fill each cluster's size, centre and sums of squares by column. All start at zero."""
    n, d = values.shape
    # Summing offsets from a member puts the centre of identical rows exactly on them.
    anchors = np.zeros((len(sizes), d))
    for i in range(n):
        cluster, weight = np.uint64(labels[i]), weights[i]  # unsigned: no test for wrapping
        for axis in range(d if sizes[cluster] == 0 else 0):
            anchors[cluster, axis] = values[i, axis]
        sizes[cluster] += weight
        for axis in range(d):
            centers[cluster, axis] += weight * (values[i, axis] - anchors[cluster, axis])
    for place in range(len(sizes)):
        for axis in range(d if sizes[place] > 0 else 0):
            centers[place, axis] = anchors[place, axis] + centers[place, axis] / sizes[place]
    for i in range(n):
        cluster, weight = np.uint64(labels[i]), weights[i]
        for axis in range(d):
            offset = values[i, axis] - centers[cluster, axis]
            squares[cluster, axis] += weight * offset * offset


@summing_kernel
def own_center_distances(values: Floats, labels: Ints, centers: Floats, out: Floats) -> None:
    for i in range(len(values)):
        squared = 0.0
        for axis in range(values.shape[1]):
            offset = values[i, axis] - centers[labels[i], axis]
            squared += offset * offset
        out[i] = math.sqrt(squared)


@summing_kernel
def center_squares(values: Floats, centers: Floats, out: Floats) -> None:
    """Fill the squared distance from each row to each centre."""
    for i in range(len(values)):
        for cluster in range(len(centers)):
            squared = 0.0
            for axis in range(values.shape[1]):
                offset = values[i, axis] - centers[cluster, axis]
                squared += offset * offset
            out[i, cluster] = squared


@kernel
def nearest_center_distances(values: Floats, excluded: Ints, centers: Floats, out: Floats) -> None:
    """Fill the distance from each row i to the nearest centre other than number excluded[i]."""
    n, d = values.shape
    columns = np.empty((d, STRIDE))
    squared = np.empty(TILE)
    for start in range(0, n, TILE):
        width = min(TILE, n - start)
        nearest, skipped = out[start : start + width], excluded[start : start + width]
        for i in range(width):
            nearest[i] = np.inf
            for axis in range(d):
                columns[axis, i] = values[np.uint64(start + i), axis]
        for cluster in range(len(centers)):
            for i in range(width):
                squared[i] = np.inf if skipped[i] == cluster else 0.0
            for axis in range(d):
                center = centers[cluster, axis]
                for i in range(width):
                    offset = columns[axis, i] - center
                    squared[i] += offset * offset
            for i in range(width):
                nearest[i] = min(nearest[i], squared[i])
        for i in range(width):
            nearest[i] = math.sqrt(nearest[i])
