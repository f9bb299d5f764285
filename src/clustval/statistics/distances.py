"""Distances between given rows, in any metric."""

import numpy as np

from clustval.data.arrays import Floats
from clustval.data.errors import InputError
from clustval.data.points import Points


def between(first: Points, second: Points) -> Floats:
    """Return the distance from each row of `first` to each row of `second`.

    Both are parts of the same points (`Points.take`). The caller keeps the block small.
    """
    from scipy.spatial.distance import cdist

    metric = first.metric
    if metric.matrix is not None:
        return metric.matrix[np.ix_(_row_numbers(first), _row_numbers(second))]
    if metric.follows_euclidean:
        return metric.from_euclidean(cdist(first.values, second.values))
    name = "cityblock" if metric.name == "manhattan" else metric.name
    distances: Floats = cdist(first.values, second.values, metric.function or name)
    if not (distances >= 0).all():
        raise InputError(f"The {metric.name} metric gave a distance that is negative or NaN.")
    return distances


def paired(first: Points, second: Points) -> Floats:
    """Return the distance from each row of `first` to the same row of `second`."""
    metric = first.metric
    if metric.matrix is not None:
        return metric.matrix[_row_numbers(first), _row_numbers(second)]
    if metric.follows_euclidean:
        offsets = first.values - second.values
        return metric.from_euclidean(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))
    rows = (slice(row, row + 1) for row in range(len(first)))
    return np.array([between(first.take(row), second.take(row)).item() for row in rows])


def _row_numbers(points: Points) -> Floats:
    return points.values[:, 0].astype(np.int64)
