"""Distances between given rows, in any metric, and from rows to centres."""

from collections.abc import Callable
from functools import singledispatch

import numpy as np

from clustval.data.points import Points
from clustval.data.storage.base import Storage
from clustval.data.storage.sparse import SparseRows
from clustval.geometry.distances.center_kernels import center_squares
from clustval.runtime.arrays import Floats


def between(first: Points, second: Points) -> Floats:
    """Return the distance from each row of `first` to each row of `second`.

    Both are parts of the same points (`Points.take`). The caller keeps the block small.
    """
    return first.storage.between(second.storage, first.metric)


def distances_to(points: Points, others: Points) -> Callable[[slice], Floats]:
    """Return a function that gives `between` for a slice of the points, and all of `others`."""
    return points.storage.distances_to(others.storage, points.metric)


def paired(first: Points, second: Points) -> Floats:
    """Return the distance from each row of `first` to the same row of `second`."""
    return first.storage.paired(second.storage, first.metric)


@singledispatch
def squares_to_centers(storage: Storage, centers: Floats) -> Callable[[slice], Floats]:
    """Return a function that gives the squared Euclidean distances from rows to each centre."""

    def measure(rows: slice) -> Floats:
        out = np.empty((rows.stop - rows.start, len(centers)))
        center_squares(storage.blockwise[rows], centers, out)
        return out

    return measure


squares_to_centers.register(SparseRows, SparseRows.squares_to_centers)


def middle(values: Floats) -> Floats:
    """Return the median of a few rows. One wild row would pull the mean away from the others."""
    return np.median(values[:: max(1, len(values) // 64)], axis=0)
