"""The sums over memberships that all fuzzy indices share."""

from collections.abc import Callable
from functools import cached_property, partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from clustval.data.dataset import Clustering, Cost, Statistic, Takes, Undefined
from clustval.data.memberships import LazyMemberships
from clustval.data.points import Points
from clustval.runtime.arrays import Floats
from clustval.runtime.chunks import fold, gathered
from clustval.runtime.errors import InputError, counted
from clustval.statistics.centers.scatter import Scatter, require_table
from clustval.statistics.fuzzy import kernels
from clustval.statistics.fuzzy.pull import BLOCK_WORK, block_size, spread


class FuzzySums(NamedTuple):
    """Sums over a block of rows, of memberships u and squared distances d. Blocks merge.

    Attributes
    ----------
    sizes, squares, masses
        For each cluster, the sums of u, u^2 and u^m.
    size_costs, square_costs, costs
        The same three, with each term multiplied by d.
    entropy, log_certainty
        The sums of -u ln u, and of ln(u^m + (1 - u)^m).
    overlap
        The sum, over each two clusters, of the smaller membership.
    peaks, doubt
        The sums of a row's largest u, and of 1 minus that over its distance to the nearest centre.
    """

    sizes: Floats
    squares: Floats
    masses: Floats
    size_costs: Floats
    square_costs: Floats
    costs: Floats
    entropy: float
    log_certainty: float
    overlap: float
    peaks: float
    doubt: float

    @classmethod
    def of_block(
        cls, values: Floats, shares: Floats, weights: Floats, centers: Floats, fuzzifier: float
    ) -> "FuzzySums":
        by_cluster = np.zeros((6, len(centers)))
        totals = kernels.membership_sums(values, shares, weights, centers, fuzzifier, by_cluster)
        return cls._make([*by_cluster, *totals])

    @classmethod
    def of_crisp(cls, scatter: Scatter) -> "FuzzySums":
        """Every power of a 0/1 membership is itself, so no table of memberships is needed."""
        sizes, costs = scatter.sizes, scatter.within_by_cluster
        return cls(sizes, sizes, sizes, costs, costs, costs, 0.0, 0.0, 0.0, scatter.n_points, 0.0)

    def merge(self, other: "FuzzySums") -> "FuzzySums":
        return FuzzySums._make(map(add, self, other))


class FuzzyScatter(Statistic):
    """The centres of a soft partition, and the sums over its memberships.

    Crisp labels count as memberships of 0 and 1, with their centroids as centres.

    Attributes
    ----------
    sums
        The `FuzzySums` of all rows.
    objective
        J, the sum of u^m d that fuzzy c-means minimises.
    """

    cost = Cost.CENTERS
    takes = Takes.WEIGHTS | Takes.DASK
    kind = "fuzzy"
    is_bulky = False

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        partition = clustering.partition
        self.fuzzifier = partition.fuzzifier
        if partition.soft is None:
            scatter = Scatter.of(clustering)
            self.centers, self.sums = scatter.centers, FuzzySums.of_crisp(scatter)
        else:
            self.centers, self.sums = _soft_sums(clustering, partition.soft)
        self.sizes, self.n_clusters = self.sums.sizes, len(self.centers)
        if self.n_clusters == 1:
            raise Undefined("there is only one cluster")
        self.objective = float(self.sums.costs.sum())

    @cached_property
    def offsets(self) -> Floats:
        """The squared distance from each centre to the mean of the data."""
        return np.square(self.centers - spread(self.clustering.data).mean).sum(axis=1)

    @cached_property
    def gaps(self) -> Floats:
        """The squared distance between each two centres."""
        require_table(self.n_clusters)
        return np.array([np.square(self.centers - each).sum(axis=1) for each in self.centers])

    @cached_property
    def pair_gaps(self) -> Floats:
        """`gaps` as a flat array, with each pair once."""
        return each_pair(self.gaps)

    def summed(self, of_block: Callable[[Floats, Floats, Floats, Floats], float]) -> float:
        """Add up a function of the blocks' rows, memberships and weights, and of the centres."""
        clustering, centers, soft = self.clustering, self.centers, self.clustering.partition.soft
        data = clustering.data

        def term(values: Floats, shares: Any, weights: Floats) -> float:
            if shares.ndim == 1:
                shares = (shares[:, None] == np.arange(len(centers))).astype(float)
            return of_block(values, shares, weights, centers)

        shares = clustering.labels if soft is None else _kept_memberships(clustering, soft)
        arrays = data.points.storage.blockwise, shares, data.weights
        return fold(data.settings, term, add, arrays, block_size(centers))


def each_pair(table: Floats) -> Floats:
    """Return the cells of a symmetric table that lie below its diagonal."""
    return table[np.tri(len(table), k=-1, dtype=bool)]


def _soft_sums(clustering: Clustering, soft: Floats | LazyMemberships) -> tuple[Floats, FuzzySums]:
    data, partition = clustering.data, clustering.partition
    values, k, m = data.points.storage.blockwise, partition.k, partition.fuzzifier
    arrays = values, _kept_memberships(clustering, soft), data.weights
    size = max(kernels.TILE, BLOCK_WORK // (k * (values.shape[1] + k + 32)))
    if partition.centers is None:
        origin = gathered(values, slice(1))
        totals = fold(data.settings, partial(_masses, origin=origin, m=m), add, arrays, size)
        centers = origin + totals[:, 1:] / totals[:, :1]  # NaN for a cluster without members
    else:
        centers = _working_centers(partition.centers, data.points)
    of_block = partial(FuzzySums.of_block, centers=centers, fuzzifier=m)
    return centers, fold(data.settings, of_block, FuzzySums.merge, arrays, size)


def _kept_memberships(clustering: Clustering, soft: Floats | LazyMemberships) -> Any:
    soft = clustering.data.points.storage.aligned(soft)
    return soft if clustering.rows is None else soft[clustering.rows]


def _masses(values: Floats, shares: Floats, weights: Floats, origin: Floats, m: float) -> Floats:
    """Return each cluster's sum of u^m, followed by that of u^m times the offsets."""
    masses = shares**m * weights[:, None]
    return np.column_stack([np.einsum("ij->j", masses), masses.T @ (values - origin)])


def _working_centers(centers: Floats, points: Points) -> Floats:
    n_columns = len(points.coordinates.kept) if points.coordinates else points.n_columns
    if centers.shape[1] != n_columns:
        raise InputError(
            f"The centres have {counted(centers.shape[1], 'column')}, and the data {n_columns}."
        )
    return points.like(centers).values
