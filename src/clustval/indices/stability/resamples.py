"""What an algorithm makes of parts of the data."""

from collections.abc import Callable, Sequence

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Undefined
from clustval.geometry.distances.between import squares_to_centers
from clustval.indices.gap.references import STREAM, Algorithm
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import BLOCK_CELLS, Scatter
from clustval.statistics.noise import assign_to_nearest


def require_algorithm(algorithm: Algorithm | None) -> Algorithm:
    if algorithm is None:
        raise Undefined("it clusters parts of the data again, so set its option `algorithm`")
    return algorithm


def shuffled(data: Dataset, draw: int) -> Ints:
    return data.settings.rng(STREAM + 1, draw).permutation(len(data))


def labels_at(data: Dataset, algorithm: Algorithm, ks: Sequence[int]) -> dict[int, Ints]:
    """Return the labels of all rows at each of these k that the algorithm can reach."""
    found: dict[int, Ints] = {}
    try:
        partition_at = algorithm(data)
    except NoPartitionError:
        return found
    for k in ks:
        try:
            found[k] = assign_to_nearest(data, partition_at(k).codes)
        except NoPartitionError:
            continue
    return found


def clustered_parts(
    clustering: Clustering, algorithm: Algorithm, part: Callable[[int], Ints], count: int, key: str
) -> list[tuple[Ints, Ints]]:
    """Return the rows of `count` parts, each with its labels at this k.

    A part is clustered at all k of the series in one go, so a hierarchy is built only once.
    """
    data, k = clustering.data, clustering.n_clusters
    known = data.cache.setdefault((clustered_parts, repr(algorithm), count, key), {})
    if k not in known:
        same_rows = {each.n_clusters for each in clustering.siblings.values() if each.data is data}
        ks = sorted(({k} | same_rows) - known.keys())
        parts = [part(number) for number in range(count)]
        found = list(
            data.settings.map(
                lambda rows: labels_at(data.take(rows), algorithm, ks), parts, "Clustering again"
            )
        )
        for each in ks:
            known[each] = [(rows, by_k[each]) for rows, by_k in zip(parts, found) if each in by_k]
    if len(known[k]) < count:
        raise Undefined(f"the algorithm cannot put a part of the rows into {k} clusters")
    return known[k]


def centers_of(data: Dataset, labels: Ints) -> Floats:
    return Scatter.of(Clustering.of(data, labels)).centers


def nearest_centers(data: Dataset, centers: Floats) -> Ints:
    measure = squares_to_centers(data.points.storage, centers)
    spans = blocks(len(data), BLOCK_CELLS // len(centers))
    return np.concatenate([measure(rows).argmin(axis=1) for rows in spans])


def ordered_pairs(counts: Ints, axis: int | tuple[int, ...]) -> Floats:
    return (counts * (counts - 1.0)).sum(axis=axis, dtype=np.float64)
