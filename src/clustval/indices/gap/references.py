"""How tightly an algorithm clusters uniform data of the same extent."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Undefined, cached_on_data
from clustval.data.partition import Partition
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import NoPartitionError
from clustval.statistics.centers.scatter import Scatter

Algorithm: TypeAlias = Callable[[Dataset], Callable[[int], Partition]]

STREAM = 2**31  # of random numbers, clear of those that clusterers number by k


def reference_scatters(
    clustering: Clustering, algorithm: Algorithm, n_refs: int, reference: str
) -> Floats:
    """Return the sum of squares within the clusters of each reference set, at this k.

    Each set is clustered at all k of the series in one go, so a hierarchy is built only once.
    """
    data, k = clustering.data, clustering.n_clusters
    known = data.cache.setdefault((reference_scatters, repr(algorithm), n_refs, reference), {})
    if k not in known:
        same_rows = {each.n_clusters for each in clustering.siblings.values() if each.data is data}
        ks = sorted(({k} | same_rows) - known.keys())
        known |= dict(zip(ks, _scatters(data, algorithm, n_refs, reference, ks).T))
    if not (known[k] > 0).all():
        raise Undefined(f"the algorithm cannot put all rows of uniform data into {k} clusters")
    return known[k]


def _scatters(
    data: Dataset, algorithm: Algorithm, n_refs: int, reference: str, ks: Sequence[int]
) -> Floats:
    """Return a line for each reference set and a column for each k. NaN marks a failure."""
    corner, sides = _bounding_box(data, reference)
    scatters = np.full((n_refs, len(ks)), math.nan)
    failed: set[int] = set()

    def fill(draw: int) -> None:
        if len(failed) == len(ks):
            return
        shares = data.settings.rng(STREAM, draw).random((len(data), len(sides)))
        values = corner + (shares * sides if sides.ndim == 1 else shares @ sides)
        uniform = Dataset(data.points.with_values(values), data.settings)
        partition_at = algorithm(uniform)
        for column, k in enumerate(ks):
            try:
                partition = partition_at(k)
            except NoPartitionError:
                partition = None
            if partition is None or partition.coverage < 1:
                failed.add(k)
            else:
                scatters[draw, column] = Scatter.of(Clustering.of(uniform, partition)).within

    try:
        list(data.settings.map(fill, range(n_refs), "Clustering reference sets"))
    except NoPartitionError as error:
        raise Undefined(str(error).rstrip(".")) from None
    return scatters


@cached_on_data
def _bounding_box(data: Dataset, reference: str) -> tuple[Floats, Floats]:
    """Return a corner and the sides: their lengths along the columns, or else a vector for each."""
    values = data.points.values
    if reference == "box":
        return values.min(axis=0), np.ptp(values, axis=0)
    mean = values.mean(axis=0)
    axes = np.linalg.svd(values - mean, full_matrices=False)[2]
    # An axis has no direction of its own, and the draws must not depend on the row order.
    axes *= np.sign(axes @ np.sqrt(np.arange(2, len(mean) + 2)))[:, None]
    rotated = (values - mean) @ axes.T
    return mean + rotated.min(axis=0) @ axes, np.ptp(rotated, axis=0)[:, None] * axes
