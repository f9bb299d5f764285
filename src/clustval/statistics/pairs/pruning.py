"""A pass over only those pairs that `bounds` cannot rule out, where that is quicker than all.

Each cluster is measured against the rows that need it. Two clusters whose rows need each other
often enough are measured *whole*, once for both, so the pairs never outnumber the full pass's.
"""

import enum
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Clustering
from clustval.data.points import Points
from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.geometry.neighbors.search import FEW_COLUMNS, NeighborSearch, search_order
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import blocks, one_blas_thread, stop_if_abandoned
from clustval.statistics.pairs import bounds
from clustval.statistics.pairs.bounds import Fronts, SortedClusters
from clustval.statistics.pairs.pair_blocks import (
    BLOCK_ROWS,
    MAX_BLOCK_ROWS,
    MIN_MIRRORED_CELL,
    PairBlocks,
    combine,
    reduce_run,
)
from clustval.statistics.pairs.sum_kernels import MAXIMUM, NEAREST_MEAN, OTHERS, OWN, TOTAL

MIN_TIME = 2e7  # a quicker pass is not worth compiling the bounds for
MIN_TREE_ROWS = 10_000  # on fewer, the tree's search saves too little to be worth compiling
MAX_RISK = 0.05  # the share of the full pass that may be spent to learn whether pruning pays
MAX_SHARE = 0.9  # and the share that the rest must then stay below, since times are estimates
PROBES = 256
TASKS, LEAST_RUN = 64, 4  # the latter in blocks
PIECE_CELLS = 2**19  # of the rows that a task holds a copy of at once
BYTES_PER_MARK = BYTES_PER_TABLE_CELL = 64


class Part(enum.Enum):
    """What a pruned pass can find."""

    OWN_SUMS = enum.auto()
    NEAREST_MEANS = enum.auto()
    LEAST_GAP = enum.auto()
    GREATEST_DIAMETER = enum.auto()
    LEAST_MEAN = enum.auto()
    LEAST_GREATEST = enum.auto()


class _Times(NamedTuple):
    """Rough nanoseconds for each step, of which only the ratios matter."""

    pair: float
    row: float  # to fetch it and shift it
    bound: float  # from a row to a cluster
    variance: float
    cluster: float = 25_000  # the Python for its moments
    task: float = 120_000
    search: float = 300  # in the tree, for each row

    @classmethod
    def of(cls, d: int) -> "_Times":
        return cls(0.7 + 0.055 * d, 30 + 2.5 * d, 3 + 0.06 * d, 25 + d + 0.026 * d * d)


@dataclass
class Plan:
    """`wholes` marks pairs of clusters, and a key is cluster * n + row. `marks` lead to more."""

    clusters: SortedClusters
    wholes: Bools
    keys: list[Ints]
    marks: list[Callable[[Ints | slice], tuple[Bools, int]]]
    seeks_gap: bool = False


def plan_passes(
    points: Points, clusterings: Sequence[Clustering], parts: Collection[Part], cells: Ints
) -> list[Plan] | None:
    """Return a plan for each clustering, or None if a full pass into `cells` is quicker."""
    n, settings = len(points), clusterings[0].data.settings
    times, most = _Times.of(points.n_columns), settings.budget // BYTES_PER_TABLE_CELL
    full = times.pair * n * n / 2
    is_dense = points.metric.name == "euclidean" and points.storage.array is not None
    if full < MIN_TIME or not is_dense or settings.device != "cpu":
        return None
    if not all(1 < each.n_clusters**2 <= most for each in clusterings):
        return None
    full *= 1 if n > MIN_MIRRORED_CELL * cells.max() else 2
    counts = [np.bincount(each.labels).astype(float) for each in clusterings]
    risk = sum(_time_to_plan(points, each, parts, times) for each in counts)
    least = sum(_least_time(each, parts, times) for each in counts)
    if risk > MAX_RISK * full or least > MAX_SHARE * full:
        return None
    with_shapes = Part.NEAREST_MEANS in parts and points.n_columns > FEW_COLUMNS
    risk += sum(_time_for_shapes(points, each, times) for each in counts)
    with_shapes &= risk <= MAX_RISK * full
    plans, left = [], MAX_SHARE * full
    with one_blas_thread():
        for clustering in clusterings:
            clusters = SortedClusters(points, clustering.labels, clustering.sizes, with_shapes)
            plans.append(_plan(clusters, parts))
            time, n_marks = _forecast(plans[-1], times)
            left -= time
            if left < 0 or n_marks > max(4 * n, settings.budget // BYTES_PER_MARK):
                return None
    return plans


def _has_tree(points: Points) -> bool:
    return points.n_columns <= FEW_COLUMNS and len(points) >= MIN_TREE_ROWS


def _needs_fronts(points: Points, parts: Collection[Part]) -> bool:
    return Part.LEAST_GREATEST in parts or (Part.LEAST_GAP in parts and not _has_tree(points))


def _time_to_plan(points: Points, counts: Floats, parts: Collection[Part], times: _Times) -> float:
    n, k = len(points), len(counts)
    fronts = n * (times.row + k * times.bound) if _needs_fronts(points, parts) else 0
    return n * times.row + (k + 10) * times.cluster + fronts


def _time_for_shapes(points: Points, counts: Floats, times: _Times) -> float:
    d, sides = points.n_columns, np.minimum(counts, points.n_columns)
    pairs = sides**2 * (np.maximum(counts, d) + sides) / d / 2
    pairs /= np.where(counts <= bounds.MAX_SINGLE_ROWS_PER_COLUMN * d, 2, 1)
    return float(pairs.sum() * times.pair + len(counts) * times.cluster + len(points) * d)


def _least_time(counts: Floats, parts: Collection[Part], times: _Times) -> float:
    pairs = counts @ counts / 2 if Part.OWN_SUMS in parts else 0.0
    if Part.NEAREST_MEANS in parts:
        pairs += counts.sum() * counts.min() / 2
    return float(pairs * times.pair + (len(counts) * times.task if pairs else 0))


def _plan(clusters: SortedClusters, parts: Collection[Part]) -> Plan:
    n, k = len(clusters.points), len(clusters.sizes)
    plan = Plan(clusters, np.eye(k, dtype=bool) & (Part.OWN_SUMS in parts), [], [])
    if Part.NEAREST_MEANS in parts:
        plan.marks.append(partial(bounds.may_be_nearest, clusters))
    if Part.GREATEST_DIAMETER in parts and Part.OWN_SUMS not in parts:
        rows = bounds.may_end_diameter(clusters)
        plan.keys.append(clusters.labels[rows] * n + rows)
    if Part.LEAST_MEAN in parts:
        plan.wholes |= bounds.may_have_least_mean(clusters)
    plan.seeks_gap = Part.LEAST_GAP in parts and _has_tree(clusters.points)
    if _needs_fronts(clusters.points, parts):
        fronts = Fronts(clusters)
        if Part.LEAST_GREATEST in parts:
            plan.wholes |= fronts.may_have_least_greatest()
        if Part.LEAST_GAP in parts and not plan.seeks_gap:
            plan.marks.append(fronts.may_end_gap)
    return plan


def _forecast(plan: Plan, times: _Times) -> tuple[float, float]:
    """Return the time that a plan will take, and its number of marks, judged by a few rows."""
    counts, n, k = plan.clusters.counts, len(plan.clusters.points), len(plan.wholes)
    by_cluster = sum(np.bincount(keys // n, minlength=k) for keys in plan.keys) + np.zeros(k)
    by_cluster = np.minimum(by_cluster, counts / 2) + counts @ plan.wholes / 2
    time = n * times.search * plan.seeks_gap + len(plan.marks) * n * (times.row + k * times.bound)
    if plan.marks:
        probes = np.linspace(0, n - 1, min(PROBES, n // 32)).astype(np.int64)
        marks, n_variances = _marks(plan, probes)
        marks &= ~plan.wholes[:, plan.clusters.labels[probes]]
        by_cluster += marks.sum(axis=1) * n / len(probes)
        time += times.variance * n_variances * n / len(probes)
    time += float(by_cluster @ (counts * times.pair + 2 * times.row))
    return float(time + np.count_nonzero(by_cluster) * times.task), float(by_cluster.sum())


def _marks(plan: Plan, rows: Ints | slice) -> tuple[Bools, int]:
    marks, n_variances = zip(*(mark(rows) for mark in plan.marks))
    return reduce(np.logical_or, marks), sum(n_variances)


class _Task(NamedTuple):
    """A run of one cluster's rows, to measure against its `partners` and the `listed` rows."""

    cluster: int
    run: slice
    is_mirrored: bool  # whether it also meets itself and the rest of its cluster
    partners: Ints
    listed: Ints


def run_plan(plan: Plan, clustering: Clustering, per_point: Floats, tables: Floats) -> None:
    """Fill what `sum_kernels` would, from the pairs measured. Those left out count as infinite."""
    clusters, layers = plan.clusters, len(per_point)
    found = np.zeros(per_point.shape)
    found[SUM, NEAREST_MEAN] = found[LEAST : LEAST + 1, OTHERS] = tables[:] = np.inf
    tasks = _tasks(clusters, plan.wholes, _keys(plan, clustering))
    measure = partial(_measure, clusters, layers)
    results = clustering.data.settings.map_distributed(measure, tasks, "Measuring distances")
    for _, runs in groupby(zip(tasks, results), lambda pair: pair[0].cluster):
        _record_cluster(clusters, runs, found, tables)
    for line, values in zip(per_point.reshape(3 * layers, -1), found.reshape(3 * layers, -1)):
        line[clusters.order] = values


def _record_cluster(
    clusters: SortedClusters,
    runs: Iterator[tuple[_Task, tuple[Ints, Floats, Floats]]],
    found: Floats,
    tables: Floats,
) -> None:
    """Add up the runs of one cluster, of which the first meets every row that the others do."""
    task, (rows, near, totals) = next(runs)
    cluster, span = task.cluster, clusters.spans[task.cluster]
    nears = [near]
    for _, (later, near, far) in runs:
        skipped = len(rows) - len(later)
        if task.is_mirrored:
            combine(near[:, 0], totals[:, skipped - near.shape[2] : skipped])
        combine(totals[:, skipped:], far)
        nears.append(near)
    near = np.concatenate(nears, axis=2)
    if task.is_mirrored:
        found[:, OWN, span] = near[:, 0]
        n_own = span.stop - task.run.stop
        rows, totals = rows[n_own:], totals[:, n_own:]
    elif (is_own := clusters.labels[rows] == cluster).any():
        found[:, OWN, rows[is_own]] = totals[:, is_own]
        rows, totals = rows[~is_own], totals[:, ~is_own]
    _record_others(found, rows, totals, clusters.sizes[cluster])
    for cell, partner in enumerate(task.partners, start=1):
        _record_others(found, span, near[:, cell], clusters.sizes[partner])
        if tables.size:
            both, weights = [cluster, partner], clusters.sizes[cluster] * clusters.shares[span]
            tables[TOTAL, both, both[::-1]] = np.sum(weights * near[SUM, cell])
            tables[MAXIMUM, both, both[::-1]] = near[GREATEST, cell].max()


def _record_others(found: Floats, rows: Ints | slice, values: Floats, size: float) -> None:
    """Take in the values from some rows to another cluster of this size."""
    means = found[SUM, NEAREST_MEAN]
    means[rows] = np.minimum(means[rows], values[SUM] / size)
    if len(found) > 1:
        gaps = found[LEAST, OTHERS]
        gaps[rows] = np.minimum(gaps[rows], values[LEAST])


def _keys(plan: Plan, clustering: Clustering) -> Ints:
    n = len(plan.clusters.points)

    def of_block(rows: slice) -> Ints:
        others, places = np.divmod(np.flatnonzero(_marks(plan, rows)[0]), rows.stop - rows.start)
        return others * n + rows.start + places

    keys = [np.empty(0, np.int64), *plan.keys]
    if plan.seeks_gap:
        row, other = _nearest_pair(clustering)
        keys.append(clustering.labels[other] * n + np.flatnonzero(plan.clusters.order == row))
    if plan.marks:
        keys += clustering.data.settings.map(of_block, plan.clusters.row_blocks())
    ordered = np.sort(np.concatenate(keys), kind="stable")
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _nearest_pair(clustering: Clustering) -> tuple[int, int]:
    data, n = clustering.data, len(clustering.data)
    tags = Tags(clustering.labels, np.zeros(n), np.arange(n))
    limits = np.full(clustering.n_clusters, np.inf)
    search = NeighborSearch(data, tags, data.points, tags, limits=limits)
    others, gaps = search.answer(search_order(data))
    row = int(np.where(others < 0, np.inf, gaps).argmin())
    return row, others[row, 0]


def _tasks(clusters: SortedClusters, wholes: Bools, keys: Ints) -> list[_Task]:
    counts, k = clusters.counts, len(wholes)
    targets, rows = np.divmod(keys, len(clusters.points))
    cells = targets * k + clusters.labels[rows]
    shares = np.bincount(cells, minlength=k * k).reshape(k, k) / counts
    wholes = wholes | (shares + shares.T >= 1)
    is_listed = ~wholes.ravel()[cells]
    lists = np.split(rows[is_listed], targets[is_listed].searchsorted(range(1, k)))
    partners = np.triu(wholes, 1)
    widths = partners @ counts + wholes.diagonal() * counts / 2 + list(map(len, lists))
    # Each run fetches the rows that it meets, so runs are only as short as threads need them.
    heights = widths @ counts / TASKS / np.maximum(widths, 1) // BLOCK_ROWS
    heights = heights.clip(LEAST_RUN, _piece_rows(clusters) // BLOCK_ROWS)
    return [
        _Task(each, run, wholes[each, each], np.flatnonzero(partners[each]), lists[each])
        for each, span in enumerate(clusters.spans)
        for run in blocks(span.stop, int(heights[each]) * BLOCK_ROWS, span.start)
        if widths[each]
    ]


def _measure(clusters: SortedClusters, layers: int, task: _Task) -> tuple[Ints, Floats, Floats]:
    """Return the rows met beyond the run, `near` for its cluster and partners, and `far`."""
    run, spans = task.run, clusters.spans
    own = slice(run.start, spans[task.cluster].stop) if task.is_mirrored else run
    groups = [
        np.arange(each.start, each.stop) for each in (own, *(spans[p] for p in task.partners))
    ]
    groups.append(task.listed)
    rows, cells = np.concatenate(groups), np.arange(len(groups)).repeat(list(map(len, groups)))
    origin, height = clusters.origin + clusters.centers[task.cluster], run.stop - run.start
    width = height if height <= MAX_BLOCK_ROWS else BLOCK_ROWS
    near, fars = np.empty((layers, 0, height)), list[Floats]()
    for piece in blocks(len(rows), _piece_rows(clusters), height) or [slice(0)]:
        stop_if_abandoned()
        some, their_cells = (np.concatenate([each[:height], each[piece]]) for each in (rows, cells))
        pairs = PairBlocks(clusters.points.take(clusters.order[some]), their_cells, layers, origin)
        earlier, meets_itself = near, task.is_mirrored and not fars
        near, far = reduce_run(pairs, width, slice(0, height), meets_itself)
        if fars:  # cells rise, so a piece has all those of the one before
            combine(near[:, : earlier.shape[1]], earlier)
        fars.append(far)
    return rows[height:], near, np.concatenate(fars, axis=1)


def _piece_rows(clusters: SortedClusters) -> int:
    return max(LEAST_RUN * BLOCK_ROWS, PIECE_CELLS // clusters.points.n_columns)
