"""One run of k-means: its seeds and its rounds. Several clusterers start from it."""

import math
from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.errors import NoPartitionError, counted
from clustval.data.settings import blocks
from clustval.data.threads import stop_if_abandoned
from clustval.kernels import kmeans as kernels
from clustval.kernels.centers import own_center_distances
from clustval.statistics.base import Dataset, shared

CALL_WORK = 10**9  # coordinates that one kernel call may touch, about a second's worth


class Means(NamedTuple):
    """A fit: `squared` is each row's squared distance to its centre, and `cost` their sum."""

    centers: Floats
    labels: Ints
    squared: Floats
    cost: float


def plus_plus_seeds(data: Dataset, k: int, rng: np.random.Generator) -> Floats:
    """Return k distinct rows, by the greedy k-means++ of Arthur and Vassilvitskii (2007)."""
    values, weights = data.points.values, data.weights
    seeds, nearest = np.empty(k, np.int64), np.empty(len(values))
    seeds[0] = np.searchsorted(weights.cumsum(), rng.random() * weights.sum(), side="right")
    kernels.squared_distances(values[seeds[0]], values, _columns(data), nearest)
    draws = rng.random((k, 2 + int(math.log(k))))
    for steps in blocks(k, CALL_WORK // (values.size * draws.shape[1]), start=1):
        kernels.add_seeds(values, _columns(data), weights, draws[steps], nearest, seeds[steps])
    if (seeds < 0).any():
        distinct = counted(int((seeds >= 0).sum()), "distinct row")
        raise NoPartitionError(f"{distinct} cannot make {k} clusters.")
    return values[seeds]


def lloyd(data: Dataset, centers: Floats, max_iter: int = 300, tol: float = 1e-4) -> Means:
    """Improve the centres until a round moves at most the share `tol` of the rows."""
    values, weights = data.points.values, data.weights
    (n, d), k = values.shape, len(centers)
    centers = np.array(centers, dtype=np.float64, order="C")
    labels, bounds = np.full(n, -1), np.empty((n, 2))
    state = (centers, np.zeros(k), labels, bounds, np.zeros((k, d + 1)))
    for span in blocks(max_iter, CALL_WORK // (values.size * k)):
        stop_if_abandoned()
        if kernels.lloyd_rounds(values, weights, *state, span.stop - span.start, int(tol * n)):
            break
    distances = np.empty(n)
    own_center_distances(values, labels, centers, distances)
    squared = np.square(distances, out=distances)
    return Means(centers, labels, squared, float((squared * weights).sum()))


@shared
def _columns(data: Dataset) -> Floats:
    values = data.points.values
    is_read = values.shape[1] <= kernels.FEW_COLUMNS
    return np.ascontiguousarray(values.T) if is_read else np.empty((0, 0))
