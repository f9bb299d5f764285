"""Distances from points to centres."""

import math

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels import lanes
from clustval.kernels.compile import inner_step, summing_kernel
from clustval.kernels.lanes import LANES, Lanes, load, store

TILE = 128  # rows that are laid out column by column at once
GROUP = 2 * LANES  # of them meet a centre together


@summing_kernel
def own_center_squares(values: Floats, labels: Ints, centers: Floats, out: Floats) -> None:
    """Fill the squared distance from each row i to centre labels[i]."""
    n, d = values.shape
    for start in range(0, n if d < LANES else 0, TILE):
        # A loop over so few columns would take longer to set up than to run.
        rows, own, squares = values[start:], labels[start:], out[start : start + TILE]
        for axis in range(d):
            for i in range(len(squares)):
                offset = rows[i, axis] - centers[np.uint64(own[i]), axis]
                squares[i] = offset * offset + (squares[i] if axis else 0.0)
    for i in range(0 if d < LANES else n):
        out[i] = square_to_center(values, i, centers, labels[i])


@summing_kernel
def center_squares(values: Floats, centers: Floats, out: Floats) -> None:
    """Fill the squared distance from each row to each centre."""
    for i in range(len(values)):
        for cluster in range(len(centers)):
            out[i, cluster] = square_to_center(values, i, centers, cluster)


@inner_step
def square_to_center(values: Floats, row: int, centers: Floats, cluster: int) -> float:
    square = 0.0
    for axis in range(values.shape[1]):  # unsigned indices skip the test for wrapping
        square += (values[np.uint64(row), axis] - centers[np.uint64(cluster), axis]) ** 2
    return square


@summing_kernel
def nearest_center_distances(values: Floats, excluded: Ints, centers: Floats, out: Floats) -> None:
    """Fill the distance from each row i to the nearest centre other than number excluded[i]."""
    picks, (columns, found) = np.arange(TILE), workspace(values)
    for start in range(0, len(values), TILE):
        distances, skipped = out[start : start + TILE], excluded[start : start + TILE]
        two_nearest(values[start:], picks[: len(distances)], centers, columns, found)
        for i in range(len(distances)):
            nearest, first, second = found[0, i], found[1, i], found[2, i]
            distances[i] = math.sqrt(second if nearest == skipped[i] else first)


@summing_kernel
def nearest_centers(values: Floats, centers: Floats, out: Ints) -> None:
    """Fill the number of each row's nearest centre, the first of equals."""
    picks, (columns, found) = np.arange(TILE), workspace(values)
    for start in range(0, len(values), TILE):
        nearest = out[start : start + TILE]
        two_nearest(values[start:], picks[: len(nearest)], centers, columns, found)
        for i in range(len(nearest)):
            nearest[i] = found[0, i]


@summing_kernel
def workspace(values: Floats) -> tuple[Floats, Floats]:
    """Return the last two arguments of `two_nearest`."""
    return np.empty((TILE // GROUP, values.shape[1], GROUP)), np.empty((3, TILE))


@inner_step
def two_nearest(
    values: Floats, picks: Ints, centers: Floats, columns: Floats, found: Floats
) -> None:
    """For up to a tile of rows, fill the nearest centre, its squared distance, and the next one."""
    n_groups = -(-len(picks) // GROUP)
    for group in range(n_groups):
        for lane in range(GROUP):
            row = np.uint64(picks[np.uint64(min(group * GROUP + lane, len(picks) - 1))])
            for axis in range(values.shape[1]):
                columns[group, axis, lane] = values[row, axis]
    for group in range(n_groups):
        left = right = lanes.filled(0.0), lanes.filled(np.inf), lanes.filled(np.inf)
        for cluster in range(len(centers)):
            a = b = lanes.filled(0.0)
            for axis in range(values.shape[1]):
                x = load(columns, (group, axis, 0)) - centers[cluster, axis]
                y = load(columns, (group, axis, LANES)) - centers[cluster, axis]
                a, b = a + x * x, b + y * y
            left, right = _rank(left, cluster, a), _rank(right, cluster, b)
        for layer in range(3):
            store(found, (layer, group * GROUP), left[layer])
            store(found, (layer, group * GROUP + LANES), right[layer])


@inner_step
def _rank(
    so_far: tuple[Lanes, Lanes, Lanes], cluster: int, squares: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    nearest, first, second = so_far
    return (
        lanes.where_less(squares, first, cluster, nearest),
        lanes.minimum(first, squares),
        lanes.minimum(second, lanes.maximum(first, squares)),
    )
