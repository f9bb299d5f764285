"""Sums and extremes of the distances between points, by point and by cluster.

All clusterings of a data set share one pass. Distances are reduced into the *cells* of their common
refinement, and each clustering then adds up its cells. Where the distance is a squared length, its
sums follow from the centres, and need no pass. Statistics that read only some `parts` of a pass let
`pruning` skip the pairs that cannot matter.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from clustval.data.dataset import Clustering, Cost, Statistic, Takes, Undefined
from clustval.data.labels import encode_labels
from clustval.data.metric import Metric
from clustval.data.points import Points
from clustval.geometry.distances.between import squares_to_centers
from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import (
    BLOCK_CELLS,
    MAX_TABLE_CLUSTERS,
    Scatter,
    has_centers,
    require_table,
)
from clustval.statistics.pairs import sum_kernels as kernels
from clustval.statistics.pairs.pair_blocks import PairBlocks, blank, block_order, scan
from clustval.statistics.pairs.pruning import Part, plan_passes, run_plan
from clustval.statistics.pairs.sum_kernels import MAXIMUM, MINIMAX, NEAREST_MEAN, OTHERS, OWN, TOTAL

# How much a pass records. Each level includes those below it.
SUMS, EXTREMES, TABLES = range(3)


@dataclass
class _Pass:
    level: int
    per_point: Floats  # see `kernels.summarise_points`
    tables: Floats  # sums, greatest and minimax; empty below TABLES
    parts: frozenset[Part] | None = None  # all that can be read from it, if it was pruned
    has_sums: bool = False  # and all that is of the level SUMS, even so

    def serves(self, statistic: type["_PairStatistic"]) -> bool:
        if self.parts is None or (self.has_sums and statistic.level == SUMS):
            return statistic.level <= self.level
        return statistic.parts is not None and statistic.parts <= self.parts


class _PairStatistic(Statistic):
    cost = Cost.PAIRS
    takes = Takes.EVERYTHING
    level = SUMS
    parts: ClassVar[frozenset[Part] | None] = None  # what it reads, unless it needs every pair

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        if _Pass not in clustering.cache or not clustering.cache[_Pass].serves(type(self)):
            self.prepare([clustering], [type(self)])
        self._pass: _Pass = clustering.cache[_Pass]

    @classmethod
    def prepare(cls, clusterings: Sequence[Clustering], needed: Collection[type]) -> None:
        ours = [each for each in needed if issubclass(each, _PairStatistic)]
        pending = [
            each
            for each in clusterings
            if _Pass not in each.cache or not all(map(each.cache[_Pass].serves, ours))
        ]
        if not pending:
            return
        points = pending[0].data.points
        if points.metric.square_factor and all(map(has_centers, pending)):
            passes = _square_passes(pending, ours, points.metric.square_factor)
        else:
            passes = _run_passes(points, pending, max(s.level for s in ours), _all_parts(ours))
        for clustering, result in zip(pending, passes):
            clustering.cache[_Pass] = result


class OwnSums(_PairStatistic):
    """Sums of distances within clusters.

    Attributes
    ----------
    own, own_mean
        The total distance from each point to the rest of its cluster, and the mean (0 if alone).
    """

    parts: ClassVar[frozenset[Part] | None] = frozenset({Part.OWN_SUMS})

    def __init__(self, clustering: Clustering) -> None:
        weights = clustering.data.points.weights
        if weights is not None:
            light = (clustering.sizes <= 1) & (np.bincount(clustering.labels) > 1)
            if light.any():
                name = clustering.name(int(light.argmax()))
                raise Undefined(f"a weight counts rows, and those of {name} add up to 1 or less")
        super().__init__(clustering)
        self.own = self._pass.per_point[SUM, OWN]

    @cached_property
    def own_mean(self) -> Floats:
        mates = np.where(self.sizes > 1, self.sizes - 1, 1.0)
        return self.own / mates[self.clustering.labels]

    @cached_property
    def within_by_cluster(self) -> Floats:
        """The total distance over the pairs inside each cluster."""
        return self.clustering.cluster_sums(self.own) / 2

    @cached_property
    def pairs_by_cluster(self) -> Floats:
        return self.sizes * np.maximum(self.sizes - 1, 0) / 2

    @property
    def n_within(self) -> float:
        return float(self.pairs_by_cluster.sum())

    @property
    def mean_within(self) -> float:
        return float(self.within_by_cluster.sum() / self.n_within)


class NearSums(OwnSums):
    """`OwnSums`, and the nearest other cluster. It can skip pairs that `PairSums` cannot.

    Attributes
    ----------
    nearest_mean
        The least mean distance from each point to another cluster.
    """

    parts: ClassVar[frozenset[Part] | None] = frozenset({Part.OWN_SUMS, Part.NEAREST_MEANS})

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.nearest_mean = self._pass.per_point[SUM, NEAREST_MEAN]


class PairSums(NearSums):
    """Sums of distances.

    Attributes
    ----------
    own, others
        The total distance from each point to its own cluster, and to all other clusters.
    own_mean, nearest_mean
        Its mean distance to the rest of its cluster (0 if alone), and to the nearest other cluster.
    """

    parts = None

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.others = self._pass.per_point[SUM, OTHERS]

    @classmethod
    def known(cls, clustering: Clustering, sums: Floats) -> "PairSums":
        """Return the statistic with `own`, `others` and `nearest_mean` as in the rows of `sums`."""
        clustering.cache[_Pass] = _Pass(SUMS, sums[None], np.empty((3, 0, 0)))
        return cls(clustering)

    @property
    def n_between(self) -> float:
        return float(self.sizes @ (self.n_points - self.sizes) / 2)

    @property
    def mean_between(self) -> float:
        return float(self.others @ self.clustering.data.weights / 2 / self.n_between)


class PairExtremes(_PairStatistic):
    """Least and greatest distances.

    Attributes
    ----------
    gaps
        The distance from each point to the nearest point of another cluster.
    diameters, largest
        The greatest distance inside each cluster, and in the whole data.
    """

    level = EXTREMES

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        per_point = self._pass.per_point
        self.gaps = per_point[LEAST, OTHERS]
        self.diameters = clustering.cluster_maxima(per_point[GREATEST, OWN])
        self.largest = float(per_point[GREATEST, :NEAREST_MEAN].max())


class PairTables(_PairStatistic):
    """Distances between each two clusters a and b.

    Attributes
    ----------
    sums, greatest
        The total and the greatest distance from a point of a to a point of b.
    minimax
        The least, over the points of a, of the greatest distance to a point of b.
    """

    level = TABLES

    def __init__(self, clustering: Clustering) -> None:
        require_table(clustering.n_clusters)
        super().__init__(clustering)
        self.sums, self.greatest, self.minimax = self._pass.tables


class LeastGap(_PairStatistic):
    """Its `value` is the least distance between points of different clusters."""

    level, parts = EXTREMES, frozenset({Part.LEAST_GAP})

    @property
    def value(self) -> float:
        return float(self._pass.per_point[LEAST, OTHERS].min())


class GreatestDiameter(_PairStatistic):
    """Its `value` is the greatest distance between points of one cluster."""

    level, parts = EXTREMES, frozenset({Part.GREATEST_DIAMETER})

    @property
    def value(self) -> float:
        return float(self._pass.per_point[GREATEST, OWN].max())


class _LeastOfTable(_PairStatistic):
    level = TABLES

    def __init__(self, clustering: Clustering) -> None:
        require_table(clustering.n_clusters)
        super().__init__(clustering)


class LeastGreatest(_LeastOfTable):
    """Its `value` is the least, over each two clusters, of their greatest distance."""

    parts = frozenset({Part.LEAST_GREATEST})

    @property
    def value(self) -> float:
        return least_between(self._pass.tables[MAXIMUM].copy())


class LeastMean(_LeastOfTable):
    """Its `value` is the least, over each two clusters, of their mean distance."""

    parts = frozenset({Part.LEAST_MEAN})

    @property
    def value(self) -> float:
        return least_between(self._pass.tables[TOTAL] / self.sizes / self.sizes[:, None])


def least_between(table: Floats) -> float:
    """Return the least entry off the diagonal, which is overwritten."""
    np.fill_diagonal(table, np.inf)
    return float(table.min())


def common_cells(clusterings: Sequence[Clustering]) -> Ints:
    """Number the sets of rows that no clustering separates."""
    cells = clusterings[0].labels
    for clustering in clusterings[1:]:
        cells, _ = encode_labels(cells * clustering.n_clusters + clustering.labels)
    return cells


def _all_parts(statistics: Sequence[type[_PairStatistic]]) -> frozenset[Part] | None:
    listed = [each.parts for each in statistics if each.parts is not None]
    return frozenset().union(*listed) if len(listed) == len(statistics) else None


def _square_passes(
    clusterings: Sequence[Clustering], needed: Sequence[type[_PairStatistic]], factor: float
) -> list[_Pass]:
    """Take the sums from the centres, and the extremes from a pass over Euclidean lengths."""
    level = max(each.level for each in needed)
    if level == SUMS:
        passes = [_blank_pass(clustering, level) for clustering in clusterings]
    else:
        points = replace(clusterings[0].data.points, metric=Metric())
        parts = _all_parts([each for each in needed if each.level > SUMS])
        passes = _run_passes(points, clusterings, level, parts)
    for clustering, result in zip(clusterings, passes):
        result.has_sums = True
        for extremes in (result.per_point[LEAST:, :NEAREST_MEAN], result.tables[MAXIMUM:]):
            extremes[:] = factor * extremes**2
        _fill_square_sums(clustering, result, factor)
    return passes


def _fill_square_sums(clustering: Clustering, result: _Pass, factor: float) -> None:
    """The squares from x to a cluster add up to size * |x - centre|² + the cluster's own."""
    data, scatter, sizes = clustering.data, Scatter.of(clustering), clustering.sizes
    measure = squares_to_centers(data.points.storage, scatter.centers)

    def summarise(rows: slice) -> None:
        sums = factor * (measure(rows) * sizes + scatter.within_by_cluster)
        summary = np.empty((1, 3, len(sums)))
        kernels.summarise_points(sums.T.copy()[None], clustering.labels[rows], sizes, summary)
        result.per_point[SUM, :, rows] = summary[SUM]

    list(data.settings.map(summarise, blocks(len(data), min(4096, BLOCK_CELLS // len(sizes)))))
    if result.tables.size:
        spreads = scatter.within_by_cluster / sizes
        means = scatter.center_gaps**2 + np.add.outer(spreads, spreads)
        result.tables[TOTAL] = factor * means * np.outer(sizes, sizes)


def _run_passes(
    points: Points, clusterings: Sequence[Clustering], level: int, parts: frozenset[Part] | None
) -> list[_Pass]:
    cells = common_cells(clusterings)
    passes = [_blank_pass(clustering, level) for clustering in clusterings]
    plans = None if parts is None else plan_passes(points, clusterings, parts, cells)
    if plans is None:
        _run_full_pass(points, clusterings, cells, passes)
    for plan, clustering, result in zip(plans or (), clusterings, passes):
        run_plan(plan, clustering, result.per_point, result.tables)
        result.parts = parts
    return passes


def _run_full_pass(
    points: Points, clusterings: Sequence[Clustering], cells: Ints, passes: Sequence[_Pass]
) -> None:
    layers = len(passes[0].per_point)
    order = block_order(points, cells)
    pairs = PairBlocks(points.take(order), cells[order], layers)
    cell_clusters = [_cell_clusters(cells, pairs.n_cells, each.labels) for each in clusterings]

    def finish(block: slice, by_cell: Floats) -> list[Floats]:
        rows, table_rows = order[block], []
        for clustering, clusters, result in zip(clusterings, cell_clusters, passes):
            by_cluster = by_cell
            if clusters is not None:
                by_cluster = blank(layers, clustering.n_clusters, len(rows))
                kernels.merge_cells(by_cell, clusters, by_cluster)
            summary = np.empty((layers, 3, len(rows)))
            kernels.summarise_points(by_cluster, clustering.labels[rows], clustering.sizes, summary)
            result.per_point[:, :, rows] = summary
            table_rows.append(by_cluster if result.tables.size else result.tables)
        return table_rows

    for block, table_rows in scan(pairs, clusterings[0].data.settings, finish):
        for clustering, result, by_cluster in zip(clusterings, passes, table_rows):
            if result.tables.size:
                labels = clustering.labels[order[block]]
                kernels.add_to_tables(by_cluster, labels, pairs.weights[block], result.tables)


def _cell_clusters(cells: Ints, n_cells: int, labels: Ints) -> Ints | None:
    """Return the cluster of each cell, or None if the cells are the clusters."""
    if cells is labels:
        return None
    clusters = np.empty(n_cells, np.int64)
    clusters[cells] = labels
    return clusters


def _blank_pass(clustering: Clustering, level: int) -> _Pass:
    k, layers = clustering.n_clusters, 1 if level == SUMS else 3
    side = k if level == TABLES and k <= MAX_TABLE_CLUSTERS else 0
    tables = np.zeros((3, side, side))
    tables[MINIMAX] = np.inf
    return _Pass(level, np.empty((layers, 3, len(clustering.data))), tables)
