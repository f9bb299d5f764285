"""Sizes, centres and sums of squares."""

from collections.abc import Iterator
from functools import cached_property, partial, reduce, singledispatch
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Clustering, Statistic, Takes, Undefined
from clustval.data.storage.base import Storage
from clustval.data.storage.sparse import Sparse, SparseRows, entry_rows
from clustval.geometry.distances import center_kernels as kernels
from clustval.geometry.distances.nearest_center_kernels import nearest_center_distances
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import fold
from clustval.runtime.threads import blocks
from clustval.statistics.centers.moment_kernels import moments

MAX_TABLE_CLUSTERS = 15_000
MAX_PAIRED_CLUSTERS = 100_000
BLOCK_CELLS = 2**18  # few enough to stay in cache
GAP_CELLS = 2**14
NO_WEIGHTS = np.empty(0)
SPARSE_BLOCK_ENTRIES = 2**20


class Moments(NamedTuple):
    """What a block of rows tells about each cluster. Blocks merge."""

    sizes: Floats
    centers: Floats
    squares: Floats

    @classmethod
    def of_block(
        cls, values: Floats, labels: Ints, weights: Floats = NO_WEIGHTS, *, n_clusters: int
    ) -> "Moments":
        shape = (n_clusters, values.shape[1])
        block = cls(np.zeros(n_clusters), np.zeros(shape), np.zeros(shape))
        moments(values, labels, weights, *block)
        return block

    @classmethod
    def of_sparse(cls, values: Sparse, labels: Ints, weights: Floats, n_clusters: int) -> "Moments":
        rows, d = entry_rows(values), values.shape[1]
        cells, entry_weights = labels[rows] * d + values.indices, weights[rows]

        def sums(per_entry: Floats | float) -> Floats:
            return np.bincount(cells, per_entry * entry_weights, n_clusters * d).reshape(-1, d)

        sizes = np.bincount(labels, weights, n_clusters)
        divisors = np.where(sizes > 0, sizes, 1.0)[:, None]
        zeros, centers = sizes[:, None] - sums(1.0), sums(values.data) / divisors
        # Correcting once puts the centre of identical rows exactly on them.
        centers += (sums(values.data - centers.ravel()[cells]) - zeros * centers) / divisors
        squares = sums((values.data - centers.ravel()[cells]) ** 2) + zeros * centers**2
        return cls(sizes, centers, squares)

    def merge(self, other: "Moments") -> "Moments":
        """Chan, Golub and LeVeque's update, which subtracts no large numbers."""
        sizes = self.sizes + other.sizes
        share = (other.sizes / np.where(sizes > 0, sizes, 1.0))[:, None]
        step = other.centers - self.centers
        squares = self.squares + other.squares + step**2 * share * self.sizes[:, None]
        return Moments(sizes, self.centers + step * share, squares)


class Scatter(Statistic):
    """Centres and sums of squares.

    Attributes
    ----------
    centers, mean
        The centre of each cluster, and of all points.
    squares
        The sum of squares about its centre, for each cluster and column.
    within, between, total
        The sums of squares within clusters, between them, and of the two together.
    """

    takes = Takes.WEIGHTS | Takes.SPARSE | Takes.DASK
    is_bulky = False

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.n_columns = clustering.data.points.n_columns
        _, self.centers, self.squares = _moments(clustering.data.points.storage, clustering)

    @cached_property
    def mean(self) -> Floats:
        first: Floats = self.centers[0]
        return first + self.sizes @ (self.centers - first) / self.n_points

    @cached_property
    def within_by_cluster(self) -> Floats:
        return self.squares.sum(axis=1)

    @cached_property
    def between_by_column(self) -> Floats:
        return self.sizes @ (self.centers - self.mean) ** 2

    @cached_property
    def within(self) -> float:
        return float(self.within_by_cluster.sum())

    @cached_property
    def between(self) -> float:
        return float(self.between_by_column.sum())

    @property
    def total(self) -> float:
        return self.within + self.between

    @cached_property
    def center_gaps(self) -> Floats:
        """The distance between each two centres."""
        require_table(self.n_clusters)
        table = np.empty((self.n_clusters, self.n_clusters))
        for rows, gaps in self.center_gaps_by_blocks():
            table[rows] = gaps
        return table

    def center_gaps_by_blocks(self, upper: bool = False) -> Iterator[tuple[slice, Floats]]:
        """Yield a few rows of `center_gaps` at a time, in bounded memory.

        With `upper`, a block lacks the columns before its first row.
        """
        if self.n_clusters > MAX_PAIRED_CLUSTERS:
            raise Undefined(
                f"it measures each two of {self.n_clusters:,} centres, and the limit is "
                f"{MAX_PAIRED_CLUSTERS:,} clusters; calinski_harabasz has none"
            )
        for rows in blocks(self.n_clusters, GAP_CELLS // self.n_clusters):
            others = self.centers[rows.start if upper else 0 :]
            gaps = np.empty((rows.stop - rows.start, len(others)))
            kernels.center_squares(self.centers[rows], others, gaps)
            yield rows, np.sqrt(gaps, out=gaps)

    @cached_property
    def nearest_center_gaps(self) -> Floats:
        """The distance from each centre to the nearest other."""
        gaps = np.empty(self.n_clusters)
        for rows in blocks(self.n_clusters, 2**26 // self.centers.size):
            own = np.arange(rows.start, rows.stop)
            nearest_center_distances(self.centers[rows], own, self.centers, gaps[rows])
        return gaps


@singledispatch
def _moments(storage: Storage, clustering: Clustering) -> Moments:
    data, k = clustering.data, clustering.n_clusters
    arrays = [storage.blockwise, clustering.labels, data.points.weights]
    size = max(BLOCK_CELLS // storage.n_columns, 32 * k)
    of_block = partial(Moments.of_block, n_clusters=k)
    return fold(data.settings, of_block, Moments.merge, [a for a in arrays if a is not None], size)


@_moments.register
def _sparse_moments(storage: SparseRows, clustering: Clustering) -> Moments:
    k = clustering.n_clusters
    if not has_centers(clustering):
        raise Undefined(
            f"{k:,} dense centres of {storage.n_columns:,} columns take too much memory; the "
            "silhouette needs none"
        )
    data, of_block = clustering.data, partial(Moments.of_sparse, n_clusters=k)
    arrays = [storage.matrix, clustering.labels, data.weights]
    entries = max(SPARSE_BLOCK_ENTRIES, 4 * k * storage.n_columns)  # each block has dense centres
    if storage.size <= entries:
        return of_block(*arrays)
    size = entries * len(storage) // storage.size
    parts = ([each[rows] for each in arrays] for rows in blocks(len(storage), size))
    return reduce(Moments.merge, (of_block(*part) for part in parts))


def has_centers(clustering: Clustering) -> bool:
    """Whether the centres fit in memory. Those of sparse rows are dense, and may not."""
    points = clustering.data.points
    cells = clustering.n_clusters * points.n_columns
    return cells <= points.storage.max_center_cells


def require_table(n_clusters: int) -> None:
    """Refuse a table with a cell for each two clusters when it would not fit in memory."""
    if n_clusters > MAX_TABLE_CLUSTERS:
        raise Undefined(
            f"a table of {n_clusters:,} x {n_clusters:,} clusters takes "
            f"{8 * n_clusters**2 / 2**30:.0f} GB, and the limit is {MAX_TABLE_CLUSTERS:,} "
            "clusters; silhouette, cip and calinski_harabasz have none"
        )
