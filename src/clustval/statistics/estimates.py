"""Quadratic statistics from a sample, each with the replicates of a delete-a-group jackknife.

Rows are drawn with replacement and in proportion to their weights, before any distance is measured.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustval.data.arrays import Bools, Floats, Ints
from clustval.data.settings import blocks
from clustval.kernels.pairs import SUM, summarise_points
from clustval.statistics.base import Clustering, Dataset, Statistic, shared
from clustval.statistics.distances import paired
from clustval.statistics.pairs import PairSums
from clustval.statistics.ranks import Ranks, Tally
from clustval.statistics.strips import Strips, scan

GROUPS = 40
LEAST_PER_CLUSTER = 20
PAIRS_PER_ROW, MAX_PAIRS = 50, 1_000_000


def jackknife(whole: float, replicates: Sequence[float]) -> tuple[float, float]:
    """Return the estimate less its bias, and its standard error.

    A bias of order 1 / m is removed. One of order 1 / sqrt(m), as when the silhouette takes the
    least of several means that are nearly tied, is only halved, so the correction counts as error.
    """
    bias = (len(replicates) - 1) * (float(np.mean(replicates)) - whole)
    return whole - bias, math.sqrt((len(replicates) - 1) * np.var(replicates) + bias**2)


@dataclass(frozen=True)
class _Sample:
    """Rows sorted by cluster, then by group. A cluster that is taken whole is in no group."""

    rows: Ints
    weights: Floats
    groups: Ints
    is_drawn: Bools  # for each cluster


@shared
def _pair_sums(clustering: Clustering) -> list[Statistic]:
    sample, k = _stratified_sample(clustering), clustering.n_clusters
    if not sample.is_drawn.any():
        return [PairSums.of(clustering)]
    labels = clustering.labels[sample.rows]
    deleted = [np.zeros(len(labels), bool), *(sample.groups == each for each in range(GROUPS))]
    counts = np.array([np.bincount(labels[~each], minlength=k) for each in deleted])
    boosts = counts[0] / counts
    points = replace(clustering.data.points.take(sample.rows), weights=sample.weights)
    data = Dataset(points, clustering.data.settings)
    sums = _replicate_sums(data, labels, sample.groups, boosts, clustering.sizes)
    # A drawn row is among its own cluster's sample, but tells nothing of its distance to it.
    sums[:, 0] *= (counts / (counts - sample.is_drawn))[:, labels]
    replicates: list[Statistic] = []
    for is_deleted, boost, own_sums in zip(deleted, boosts, sums):
        weights = sample.weights * boost[labels] * ~is_deleted
        part = clustering.take(
            Dataset(replace(points, weights=weights), data.settings), sample.rows
        )
        part.sizes = clustering.sizes
        replicates.append(PairSums.known(part, own_sums))
    return replicates


def _stratified_sample(clustering: Clustering) -> _Sample:
    data, rng = clustering.data, clustering.data.settings.rng()
    shares = clustering.sizes / clustering.n_points
    quotas = np.maximum((shares * _sample_size(data)).round().astype(int), LEAST_PER_CLUSTER)
    parts, n_drawn = [], 0
    for rows, size, quota in zip(clustering.members(), clustering.sizes, quotas):
        weights = data.weights[rows]
        if len(rows) <= quota:
            parts.append((rows, weights, np.full(len(rows), GROUPS)))
            continue
        groups = np.sort((n_drawn + np.arange(quota)) % GROUPS)
        drawn = rng.choice(rows, quota, p=weights / weights.sum())
        parts.append((drawn, np.full(quota, size / quota), groups))
        n_drawn += quota
    rows, weights, groups = map(np.concatenate, zip(*parts))
    return _Sample(rows, weights, groups, np.bincount(clustering.labels) > quotas)


def _replicate_sums(
    data: Dataset, labels: Ints, groups: Ints, boosts: Floats, sizes: Floats
) -> Floats:
    """Return the sums of `PairSums.known` for the sample, and without each group, in one pass."""
    keys, cells = np.unique(labels * (GROUPS + 1) + groups, return_inverse=True)
    cell_labels, cell_groups = np.divmod(keys, GROUPS + 1)
    first_cells = cell_labels.searchsorted(np.arange(len(sizes)))
    sums = np.empty((len(boosts), 3, len(data)))

    def finish(strip: slice, by_cell: Floats) -> list[Floats]:
        totals = np.add.reduceat(by_cell[SUM], first_cells)
        summary = np.empty((1, 3, totals.shape[1]))
        for group, boost in enumerate(boosts, start=-1):
            left, is_deleted = totals.copy(), cell_groups == group
            left[cell_labels[is_deleted]] -= by_cell[SUM, is_deleted]
            summarise_points((left * boost[:, None])[None], labels[strip], sizes, summary)
            sums[group + 1, :, strip] = summary[SUM]
        return []

    list(scan(Strips(data.points, cells, layers=1), data.settings, finish))
    return sums


@shared
def _ranks(clustering: Clustering) -> list[Statistic]:
    """Ranks concern pairs, so pairs are drawn: as many within clusters as between them."""
    data = clustering.data
    count = GROUPS * (min(PAIRS_PER_ROW * _sample_size(data), MAX_PAIRS) // GROUPS)
    first, second = _random_pairs(clustering, count)
    lengths = np.empty(2 * count)
    for part in blocks(2 * count, 2**20 * len(data) // data.points.values.size):
        lengths[part] = paired(data.points.take(first[part]), data.points.take(second[part]))
    order = lengths.argsort()
    lengths, is_within, groups = lengths[order], order < count, order % GROUPS
    replicates: list[Statistic] = []
    for group in range(-1, GROUPS):
        kept = groups != group
        part = replace(clustering, cache={})
        part.sizes = clustering.sizes
        part.cache[Tally] = _tally(lengths[kept], is_within[kept], clustering.sizes)
        replicates.append(Ranks(part))
    return replicates


def _random_pairs(clustering: Clustering, count: int) -> tuple[Ints, Ints]:
    """Return the rows of `count` pairs within clusters, and then of `count` between them."""
    rng, sizes, n = (
        clustering.data.settings.rng(),
        np.bincount(clustering.labels),
        len(clustering.data),
    )
    starts = sizes.cumsum() - sizes
    firsts, seconds = [], []
    for is_within, partners in ((True, sizes - 1), (False, n - sizes)):
        clusters = rng.choice(len(sizes), count, p=sizes * partners / (sizes @ partners))
        start, size = starts[clusters], sizes[clusters]
        place, step = rng.integers(size), rng.integers(partners[clusters])
        firsts.append(start + place)
        seconds.append(
            start + (place + 1 + step) % size if is_within else (start + size + step) % n
        )
    by_cluster = clustering.labels.argsort(kind="stable")
    return by_cluster[np.concatenate(firsts)], by_cluster[np.concatenate(seconds)]


def _tally(lengths: Floats, is_within: Bools, sizes: Floats) -> Tally:
    """Scale sorted lengths, half of them within clusters, up to all pairs."""
    n_pairs = math.comb(int(sizes.sum()), 2)
    n_within = sum(math.comb(int(size), 2) for size in sizes)
    n_between = n_pairs - n_within
    within, between = lengths[is_within], lengths[~is_within]
    count = len(within)
    stands_for = np.where(is_within, n_within / count, n_between / count)

    def extreme_sum(step: int) -> float:
        taken = np.diff(np.minimum(stands_for[::step].cumsum(), n_within), prepend=0)
        return float(taken @ lengths[::step])

    def n_below(lower: Floats, upper: Floats) -> int:
        return int(lower.searchsorted(upper).sum()) * n_within * n_between // count**2

    least = extreme_sum(1)
    return Tally(
        n_pairs,
        n_within,
        concordant=n_below(within, between),
        discordant=n_below(between, within),
        excess=max(float(within.mean()) * n_within - least, 0.0),
        greatest_excess=extreme_sum(-1) - least,
    )


def _sample_size(data: Dataset) -> int:
    return data.settings.sample_size or len(data)


# Each gives the statistic of the sample, followed by its replicates unless it is exact after all.
ESTIMATORS: dict[type, Callable[[Clustering], list[Statistic]]] = {
    PairSums: _pair_sums,
    Ranks: _ranks,
}
