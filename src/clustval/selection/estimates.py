"""Quadratic statistics from a sample, each with the replicates of a delete-a-group jackknife.

Rows are drawn with replacement and in proportion to their weights, before any distance is measured.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Statistic, Undefined, cached_on_data
from clustval.geometry.distances.between import paired
from clustval.geometry.distances.reductions import SUM
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.chunks import gathered
from clustval.runtime.threads import blocks
from clustval.statistics.pairs.pair_blocks import PairBlocks, scan
from clustval.statistics.pairs.spread import ROUNDING, PairSpread
from clustval.statistics.pairs.sum_kernels import summarise_points
from clustval.statistics.pairs.sums import NearSums, PairSums
from clustval.statistics.ranks.pair_ranks import RankCounts, Ranks

GROUPS = 40
STUDENT = 2.023 / 1.96  # t for so many groups, so that 1.96 standard errors make a 95% interval
LEAST_PER_CLUSTER = 20
PAIRS_PER_ROW, MAX_PAIRS = 50, 1_000_000


def jackknife(whole: float, replicates: Sequence[float]) -> tuple[float, float]:
    """Return the estimate less its bias, and its standard error.

    A bias of order 1 / m is removed. One of order 1 / sqrt(m), as when the silhouette takes the
    least of several means that are nearly tied, is at best halved, so the correction also counts as
    error, with half as much again.
    """
    bias = (len(replicates) - 1) * (float(np.mean(replicates)) - whole)
    variance = (len(replicates) - 1) * np.var(replicates)
    return whole - bias, STUDENT * math.sqrt(variance + (1.5 * bias) ** 2)


@dataclass(frozen=True)
class _Sample:
    """Rows sorted by cluster, then by group. A cluster that is taken whole is in no group."""

    rows: Ints
    weights: Floats
    groups: Ints
    is_drawn: Bools  # for each cluster


@cached_on_data
def _pair_sums(clustering: Clustering) -> list[Statistic]:
    sample, k = _stratified_sample(clustering), clustering.n_clusters
    if not sample.is_drawn.any() and clustering.data.points.storage.needs in PairSums.takes:
        return [PairSums.of(clustering)]
    points = replace(clustering.data.points.take(sample.rows), weights=sample.weights)
    data = Dataset(points, clustering.data.settings)
    sampled = clustering.take(data, sample.rows)
    labels = sampled.labels
    deleted = [np.zeros(len(labels), bool), *(sample.groups == each for each in range(GROUPS))]
    counts = np.array([np.bincount(labels[~each], minlength=k) for each in deleted])
    boosts = counts[0] / counts
    sums = _replicate_sums(data, labels, sample.groups, boosts, clustering.sizes)
    # A drawn row is among its own cluster's sample, but tells nothing of its distance to it.
    sums[:, 0] *= (counts / (counts - sample.is_drawn))[:, labels]
    replicates: list[Statistic] = []
    for is_deleted, boost, own_sums in zip(deleted, boosts, sums):
        weights = sample.weights * boost[labels] * ~is_deleted
        part = replace(
            sampled, data=Dataset(replace(points, weights=weights), data.settings), cache={}
        )
        part.sizes = clustering.sizes
        replicates.append(PairSums.known(part, own_sums))
    return replicates


def _stratified_sample(clustering: Clustering) -> _Sample:
    data, rng = clustering.data, clustering.data.settings.rng()
    shares = clustering.sizes / clustering.n_points
    quotas = np.maximum((shares * _sample_size(data)).round().astype(int), LEAST_PER_CLUSTER)
    drawn, is_drawn = clustering.draw(quotas, rng)
    rows = np.concatenate(drawn)
    labels = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
    weights, groups = (clustering.sizes / quotas)[labels], (is_drawn[labels].cumsum() - 1) % GROUPS
    if (is_whole := ~is_drawn[labels]).any():
        weights[is_whole], groups[is_whole] = gathered(data.weights, rows[is_whole]), GROUPS
    return _Sample(rows, weights, groups[np.lexsort([groups, labels])], is_drawn)


def _replicate_sums(
    data: Dataset, labels: Ints, groups: Ints, boosts: Floats, sizes: Floats
) -> Floats:
    """Return the sums of `PairSums.known` for the sample, and without each group, in one pass."""
    keys, cells = np.unique(labels * (GROUPS + 1) + groups, return_inverse=True)
    cell_labels, cell_groups = np.divmod(keys, GROUPS + 1)
    first_cells = cell_labels.searchsorted(np.arange(len(sizes)))
    sums = np.empty((len(boosts), 3, len(data)))

    def finish(block: slice, by_cell: Floats) -> list[Floats]:
        totals = np.add.reduceat(by_cell[SUM], first_cells)
        summary = np.empty((1, 3, totals.shape[1]))
        for group, boost in enumerate(boosts, start=-1):
            left, is_deleted = totals.copy(), cell_groups == group
            left[cell_labels[is_deleted]] -= by_cell[SUM, is_deleted]
            summarise_points((left * boost[:, None])[None], labels[block], sizes, summary)
            sums[group + 1, :, block] = summary[SUM]
        return []

    list(scan(PairBlocks(data.points, cells, layers=1), data.settings, finish))
    return sums


class _SampledSpread(PairSpread):
    def __init__(self, clustering: Clustering, lengths: Floats, is_within: Bools) -> None:
        Statistic.__init__(self, clustering)
        self.n_pairs, n_within = _pair_counts(self.sizes)
        shares = np.where(is_within, float(n_within), float(self.n_pairs - n_within))
        self.mean = float(np.average(lengths, weights=shares))
        self.deviation = math.sqrt(np.average((lengths - self.mean) ** 2, weights=shares))
        if self.deviation <= math.sqrt(ROUNDING) * self.mean:
            raise Undefined("all distances are equal")


@cached_on_data
def _spreads(clustering: Clustering) -> list[Statistic]:
    return [_SampledSpread(clustering, *each) for each in _pair_replicates(clustering)]


@cached_on_data
def _ranks(clustering: Clustering) -> list[Statistic]:
    replicates: list[Statistic] = []
    for lengths, is_within in _pair_replicates(clustering):
        part = replace(clustering, cache={RankCounts: _tally(lengths, is_within, clustering.sizes)})
        part.sizes = clustering.sizes
        replicates.append(Ranks(part))
    return replicates


def _pair_replicates(clustering: Clustering) -> Iterator[tuple[Floats, Bools]]:
    """Yield sorted lengths of random pairs, and which half of them lie within clusters."""
    points = clustering.data.points
    count = GROUPS * (min(PAIRS_PER_ROW * _sample_size(clustering.data), MAX_PAIRS) // GROUPS)
    first, second = _random_pairs(clustering, count)
    lengths = np.empty(2 * count)
    for part in blocks(2 * count, 2**20 * len(points) // max(len(points), points.storage.size)):
        lengths[part] = paired(points.take(first[part]), points.take(second[part]))
    order = lengths.argsort()
    lengths, is_within, groups = lengths[order], order < count, order % GROUPS
    for group in range(-1, GROUPS):
        kept = groups != group
        yield lengths[kept], is_within[kept]


def _random_pairs(clustering: Clustering, count: int) -> tuple[Ints, Ints]:
    """Return the rows of `count` pairs within clusters, and then of `count` between them."""
    data, labels, sizes = clustering.data, clustering.labels, clustering.sizes
    rng, n = data.settings.rng(1), clustering.n_points
    # Each row is a stretch, as long as its weight, of a line on which clusters follow each other.
    by_cluster = labels.argsort(kind="stable")
    ends, starts = data.weights[by_cluster].cumsum(), sizes.cumsum() - sizes
    firsts, seconds = [], []
    for is_within, partners in ((True, np.maximum(sizes - 1, 0)), (False, n - sizes)):
        clusters = rng.choice(len(sizes), count, p=sizes * partners / (sizes @ partners))
        start, size = starts[clusters], sizes[clusters]
        place, step = rng.random((2, count)) * [size, partners[clusters]]
        mate = start + (np.floor(place) + 1 + step) % size
        firsts.append(start + place)
        seconds.append(mate if is_within else (start + size + step) % n)
    first, second = by_cluster[ends[:-1].searchsorted([firsts, seconds], side="right")]
    return first.ravel(), second.ravel()


def _pair_counts(sizes: Floats) -> tuple[int, int]:
    """Return the number of all pairs, and of those within clusters."""
    n = sizes.sum()
    return round(n * (n - 1) / 2), round(sizes @ np.maximum(sizes - 1, 0) / 2)


def _tally(lengths: Floats, is_within: Bools, sizes: Floats) -> RankCounts:
    """Scale sorted lengths, half of them within clusters, up to all pairs."""
    n_pairs, n_within = _pair_counts(sizes)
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
    return RankCounts(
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
    NearSums: _pair_sums,
    PairSums: _pair_sums,
    PairSpread: _spreads,
    Ranks: _ranks,
}
