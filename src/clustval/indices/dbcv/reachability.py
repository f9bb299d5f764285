"""DBCV's view of a clustering: core distances and a reachability tree for each cluster."""

from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Cost, Dataset, Statistic, Takes, Undefined
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.search import (
    NeighborSearch,
    coordinate_ranks,
    in_metric,
    search_order,
)
from clustval.geometry.spanning_tree.tree import prim_tree
from clustval.geometry.tags import Tags
from clustval.indices.dbcv import kernels
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

MAX_PAIRS = 2.5e11  # a cluster of 700,000 rows
BLOCK_WORK = 2**26
CACHED_CELLS = 2**15


class _Skeleton(NamedTuple):
    """The inner points of a cluster's tree, their core distances, and its sparseness."""

    rows: Ints
    cores: Floats
    sparseness: float


class Reachability(Statistic):
    """How sparse each cluster is at its sparsest, and how far it lies from the others."""

    cost = Cost.PAIRS
    takes = Takes.DISTANCES

    def extents(self, dimension: int, by_rows: bool) -> tuple[Ints, Floats, Floats]:
        """Return the clusters that are not singletons, with their sparseness and separation."""
        data, members = self.clustering.data, self.clustering.members()
        clusters = np.flatnonzero(self.sizes > 1)
        if len(clusters) < 2:
            raise Undefined("fewer than two clusters have more than one point")
        if (pairs := self.sizes @ self.sizes / 2) > MAX_PAIRS:
            raise Undefined(
                f"its clusters hold {pairs:.1e} pairs of points, and the limit is {MAX_PAIRS:.1e}; "
                "use ancv"
            )
        # In coordinate order, so that the rounding of the cores does not depend on the row order.
        ranks = coordinate_ranks(data)
        members = [rows[ranks[rows].argsort()] for rows in members]
        skeletons = list(
            data.settings.map(
                lambda cluster: _skeleton(data, members[cluster], dimension, by_rows),
                clusters.tolist(),
                "Growing reachability trees",
            )
        )
        sparseness = np.array([each.sparseness for each in skeletons])
        return clusters, in_metric(data, sparseness), in_metric(data, _separations(data, skeletons))


def _skeleton(data: Dataset, rows: Ints, dimension: int, by_rows: bool) -> _Skeleton:
    cores = _core_distances(data.take(rows), dimension)
    order = (rows if by_rows else cores).argsort(kind="stable")
    rows, cores = rows[order], cores[order]
    children, parents, reaches = prim_tree(data.points.take(rows), cores)
    is_inner = np.bincount(np.concatenate([children, parents])) > 1
    if not is_inner.any():
        is_inner[:] = True
    inner_edges = is_inner[children] & is_inner[parents]
    sparseness = (reaches[inner_edges] if inner_edges.any() else reaches).max()
    return _Skeleton(rows[is_inner], cores[is_inner], sparseness)


def _core_distances(cluster: Dataset, dimension: int) -> Floats:
    points, n = cluster.points, len(cluster)
    values, means = points.euclidean_values, np.empty(n)
    columns = values.T.copy() if values is not None and points.metric.is_euclidean_power else None
    # Coordinates give squared lengths, which are the metric itself unless that is the Euclidean.
    holds_squares = values is not None and points.metric.name == "euclidean"
    halves = dimension if holds_squares else 2 * dimension

    def fill(rows: slice) -> None:
        parts = blocks(rows.stop, CACHED_CELLS // n, rows.start)
        # One for all parts, since fresh memory costs as much as measuring.
        buffer = np.empty((parts[0].stop - parts[0].start, n))
        for part in parts:
            if columns is None:
                block = between(points.take(part), points)
                np.fill_diagonal(block[:, part], 0.0)  # whatever rounding says
            else:
                block = buffer[: part.stop - part.start]
                kernels.measure_squares(columns, part.start, block)
            kernels.power_means(block, halves, means[part])

    list(cluster.settings.map(fill, blocks(n, BLOCK_WORK // max(n, points.storage.size))))
    if columns is not None:
        return np.sqrt(means)
    return means if values is None else points.metric.to_euclidean(means)


def _separations(data: Dataset, skeletons: list[_Skeleton]) -> Floats:
    """Return the least reach from each cluster's inner points to those of another."""
    inner = data.take(np.concatenate([each.rows for each in skeletons]))
    groups = np.arange(len(skeletons)).repeat([len(each.rows) for each in skeletons])
    tags = Tags(groups, np.concatenate([each.cores for each in skeletons]), np.arange(len(inner)))
    limits = np.full(len(skeletons), np.inf)
    search = NeighborSearch(inner, tags, inner.points, tags, limits=limits)
    _, reaches = search.answer(search_order(inner))
    np.minimum.at(limits, groups, reaches[:, 0])
    return limits
