"""A data set and its clusterings whose rows lie in Dask arrays.

Rows that take no part stay where they are, with a weight of 0 and the label 0.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Undefined
from clustval.data.partition import Partition
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.chunks import by_chunk, gathered, mapped, row_numbers
from clustval.runtime.settings import NoisePolicy
from clustval.statistics.noise import assign_to_nearest, resolve

MAX_PLACED_ROWS = 10_000


class DaskDataset(Dataset):
    """`take` brings rows into memory, and gives a plain `Dataset`."""

    def in_memory(self) -> Dataset:
        return self.take(slice(None))

    @property
    def can_be_sent(self) -> bool:
        return False

    @cached_property
    def weights(self) -> Any:
        given = self.points.weights
        return (
            np.ones_like(row_numbers(self.points.storage.blockwise), float)
            if given is None
            else given
        )

    def as_one_cluster(self) -> Clustering:
        labels = np.zeros_like(row_numbers(self.points.storage.blockwise))
        return DaskClustering(self, labels, 1, Partition([0]), given_codes=np.zeros(1, np.int64))


@dataclass(eq=False)
class DaskClustering(Clustering):
    """Its labels, and any value per point, are lazy. Each sum over them reads the rows again."""

    given_codes: Ints = field(kw_only=True)

    @cached_property
    def sizes(self) -> Floats:
        return self._sizes_by_chunk.sum(axis=0)

    @property
    def codes(self) -> Ints:
        return self.given_codes

    def members(self) -> list[Ints]:
        raise Undefined("it takes the clusters one by one, and the rows of a Dask X are not sorted")

    def cluster_sums(self, per_point: Any) -> Floats:
        k = self.n_clusters

        def sums(labels: Ints, weights: Floats, values: Floats) -> Floats:
            return np.bincount(labels, np.where(weights > 0, values, 0.0) * weights, k)

        return np.sum(by_chunk(sums, [self.labels, self.data.weights, per_point]), axis=0)

    def cluster_maxima(self, per_point: Any) -> Floats:
        k = self.n_clusters

        def maxima(labels: Ints, weights: Floats, values: Floats) -> Floats:
            found = np.full(k, -np.inf)
            np.maximum.at(found, labels, np.where(weights > 0, values, -np.inf))
            return found

        return np.max(by_chunk(maxima, [self.labels, self.data.weights, per_point]), axis=0)

    def by_given_rows(self, per_point: Any) -> Any:
        weights = self.data.points.weights
        return per_point if weights is None else np.where(weights > 0, per_point, np.nan)

    def draw(self, quotas: Ints, rng: np.random.Generator) -> tuple[list[Ints], Bools]:
        arrays, k = [self.labels, self.data.weights], self.n_clusters
        counts = by_chunk(lambda labels, weights: np.bincount(labels, weights > 0, k), arrays)
        is_drawn = np.sum(counts, axis=0) > quotas
        # A draw is a place on the line along which a cluster's weights follow each other.
        ends = np.vstack([np.zeros(k), self._sizes_by_chunk.cumsum(axis=0)])
        places = {c: rng.random(quotas[c]) * ends[-1, c] for c in np.flatnonzero(is_drawn).tolist()}
        firsts = np.cumsum([0, *self.labels.chunks[0]])  # type: ignore[attr-defined]

        def pick(labels: Ints, weights: Floats, numbers: Ints) -> list[Ints]:
            chunk, picked = firsts.searchsorted(numbers[0]), []
            for cluster in range(k):
                rows = np.flatnonzero((labels == cluster) & (weights > 0))
                if cluster in places:
                    (start, stop), wanted = ends[chunk : chunk + 2, cluster], places[cluster]
                    own = wanted[(start <= wanted) & (wanted < stop)] - start
                    rows = rows[weights[rows].cumsum()[:-1].searchsorted(own, side="right")]
                picked.append(numbers[rows])
            return picked

        found = by_chunk(pick, [*arrays, row_numbers(self.labels)])
        drawn = list(map(np.concatenate, zip(*found)))
        for cluster, wanted in places.items():  # back from the order of the chunks to that drawn
            chunks = ends[:, cluster].searchsorted(wanted, side="right")
            drawn[cluster] = drawn[cluster][chunks.argsort(kind="stable").argsort()]
        return drawn, is_drawn

    @cached_property
    def _sizes_by_chunk(self) -> Floats:
        k, arrays = self.n_clusters, [self.labels, self.data.weights]
        return np.array(by_chunk(lambda labels, weights: np.bincount(labels, weights, k), arrays))


@resolve.register(DaskDataset)
def _resolve_chunks(data: Dataset, partition: Partition, noise: NoisePolicy) -> Clustering:
    given, n_names = data.points.storage.aligned(partition.codes), len(partition.names)
    sizes = np.append(len(data) - partition.sizes.sum(), partition.sizes).astype(np.float64)
    if data.points.weights is not None:
        found = by_chunk(lambda c, w: np.bincount(c + 1, w, n_names + 1), [given, data.weights])
        sizes = np.sum(found, axis=0)
    unassigned, codes = sizes[0], np.flatnonzero(sizes[1:])
    if not len(codes):
        raise Undefined("no row is assigned to a cluster")
    numbers = np.full(n_names + 1, -1)
    numbers[codes] = np.arange(len(codes))
    labels, coverage, n_added = mapped(lambda chunk: numbers[chunk], [given], np.int64), 1.0, 0
    if unassigned and noise == "drop":
        data = DaskDataset(
            replace(data.points, weights=data.weights * (labels >= 0)), data.settings
        )
        coverage = float(1 - unassigned / sizes.sum())
    elif unassigned and noise == "cluster":
        labels, n_added = np.where(labels < 0, len(codes), labels), 1
    elif unassigned:
        rows = _unassigned_rows(data, labels, noise)
        if noise == "singletons" and (gathered(data.weights, rows) != 1).any():
            raise Undefined("with a Dask X, noise='singletons' takes only weights of 1")
        n_added = len(rows) if noise == "singletons" else 0
        placed = len(codes) + np.arange(n_added) if n_added else _nearest(data, labels, rows)
        labels = _overwritten(labels, rows, placed)
    clustering = DaskClustering(
        data,
        np.maximum(labels, 0),
        len(codes) + n_added,
        partition,
        coverage=coverage,
        given_codes=np.pad(codes, (0, n_added), constant_values=-1),
    )
    if not unassigned:
        clustering.sizes = sizes[1:][codes]
    return clustering


def _unassigned_rows(data: Dataset, labels: Any, noise: NoisePolicy) -> Ints:
    found = by_chunk(
        lambda own, weights, numbers: numbers[(own < 0) & (weights > 0)][: MAX_PLACED_ROWS + 1],
        [labels, data.weights, row_numbers(labels)],
    )
    if sum(map(len, found)) > MAX_PLACED_ROWS:
        raise Undefined(
            f"with a Dask X, noise={noise!r} places at most {MAX_PLACED_ROWS:,} unassigned rows; "
            "'cluster' and 'drop' have no limit"
        )
    return np.concatenate(found)


def _nearest(data: Dataset, labels: Any, rows: Ints) -> Ints:
    """Each chunk names its rows that are nearest to the unassigned, and those then compete."""
    strays = data.take(rows)

    def nominate(values: Floats, own: Ints, weights: Floats, numbers: Ints) -> Ints:
        assigned = np.flatnonzero((own >= 0) & (weights > 0))
        if not len(assigned):
            return assigned
        chunk = Dataset(replace(strays.points.with_values(values[assigned]), weights=None))
        return numbers[assigned[np.unique(nearest_rows(chunk, strays.points).rows)]]

    arrays = [data.points.storage.blockwise, labels, data.weights, row_numbers(labels)]
    everyone = np.concatenate([rows, *by_chunk(nominate, arrays)])
    return assign_to_nearest(data.take(everyone), gathered(labels, everyone))[: len(rows)]


def _overwritten(labels: Any, rows: Ints, placed: Ints) -> Any:
    def overwrite(own: Ints, numbers: Ints) -> Ints:
        own, inside = own.copy(), (numbers[0] <= rows) & (rows <= numbers[-1])
        own[rows[inside] - numbers[0]] = placed[inside]
        return own

    return mapped(overwrite, [labels, row_numbers(labels)], np.int64)
