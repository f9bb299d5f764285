"""Where the distances within clusters stand in the order of all distances.

All distances are sorted once for all clusterings, and each then merges its own with them. Those
that do not fit in memory are cut by a histogram into *bins* of values that do. A bin costs a pass
over the pairs, unless its counts already tell all: when it is one tied value, or its pairs all lie
within clusters or all between them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clustval.data.dataset import Clustering, Cost, Dataset, Statistic, Takes, Undefined
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import setting
from clustval.statistics.ranks.distance_bins import DistanceBin, cut_into_bins, whole_range
from clustval.statistics.ranks.kernels import count_orders
from clustval.statistics.ranks.pair_lists import PairList

MAX_ROWS = 200_000
MAX_VISITS = 5 * 10**11  # pairs over all passes: some twenty minutes on one core


@dataclass
class RankCounts:
    """The running totals of one clustering, as Python integers, which cannot overflow."""

    n_pairs: int
    n_within: int
    seen: int = 0
    seen_within: int = 0
    concordant: int = 0
    discordant: int = 0
    excess: float = 0.0
    greatest_excess: float = 0.0

    def extreme_counts(self, distances: DistanceBin, seen: int) -> tuple[int, int]:
        """How many of the bin are among the n_within least distances, and among the greatest."""
        beyond = self.n_pairs - seen - distances.count
        least, greatest = (min(max(self.n_within - n, 0), distances.count) for n in (seen, beyond))
        return least, greatest

    def needs_order(self, distances: DistanceBin, n_within: int, seen: int) -> bool:
        counts = (n_within, *self.extreme_counts(distances, seen))
        return distances.low < distances.high and any(
            0 < count < distances.count for count in counts
        )

    def add_sorted(self, distances: DistanceBin, within: Floats, every: Floats) -> None:
        smaller, larger = count_orders(within, every)
        self.concordant += smaller
        self.discordant += larger
        n_least, n_greatest = self.extreme_counts(distances, self.seen)
        least, greatest = every[:n_least].sum(), every[distances.count - n_greatest :].sum()
        self._add(distances, len(within), within.sum() - least, greatest - least)

    def add_unsorted(self, distances: DistanceBin, n_within: int) -> None:
        n_least, n_greatest = self.extreme_counts(distances, self.seen)
        mean = distances.total / distances.count
        self._add(distances, n_within, (n_within - n_least) * mean, (n_greatest - n_least) * mean)

    def _add(
        self, distances: DistanceBin, n_within: int, excess: float, greatest_excess: float
    ) -> None:
        self.concordant += self.seen_within * (distances.count - n_within)
        self.discordant += (self.seen - self.seen_within) * n_within
        self.excess += float(excess)
        self.greatest_excess += float(greatest_excess)
        self.seen += distances.count
        self.seen_within += n_within


class Ranks(Statistic):
    """The order of the distances within clusters among all distances.

    Attributes
    ----------
    n_pairs, n_within, n_between
        The number of pairs of points: in all, within clusters and between them.
    concordant, discordant
        Of the ways to take one distance within clusters and one between them, in how many the
        first is smaller, and in how many larger. Ties count in neither.
    excess, greatest_excess
        By how much the sum of the distances within clusters exceeds that of the n_within least
        distances, and by how much that of the n_within greatest does.
    """

    cost = Cost.SORTED_PAIRS
    takes = Takes.DISTANCES
    is_bulky = False

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.prepare([clustering], [Ranks])
        tally: RankCounts | str = clustering.cache[RankCounts]
        if isinstance(tally, str):
            raise Undefined(tally)
        self.n_pairs, self.n_within = tally.n_pairs, tally.n_within
        self.n_between = tally.n_pairs - tally.n_within
        self.concordant, self.discordant = tally.concordant, tally.discordant
        self.excess, self.greatest_excess = tally.excess, tally.greatest_excess

    @classmethod
    def prepare(cls, clusterings: Sequence[Clustering], needed: Collection[type]) -> None:
        pending = [each for each in clusterings if RankCounts not in each.cache]
        if not pending:
            return
        results: Sequence[RankCounts | str]
        try:
            results = _tally(pending[0].data, [each.labels for each in pending])
        except Undefined as reason:
            results = [str(reason)] * len(pending)
        for clustering, result in zip(pending, results):
            clustering.cache[RankCounts] = result


def _tally(data: Dataset, labelings: Sequence[Ints]) -> list[RankCounts]:
    whole = whole_range(labelings)
    if len(data) > MAX_ROWS:
        raise Undefined(
            f"it ranks all {whole.count:,} distances, and the limit is {MAX_ROWS:,} rows; set "
            f"{setting('sample_size')} for an estimate"
        )
    tallies = [RankCounts(whole.count, n_within) for n_within in whole.within_counts]
    bins = cut_into_bins(data, labelings, whole)
    if (passes := _count_passes(bins, tallies)) * whole.count > MAX_VISITS:
        raise Undefined(
            f"it needs {passes:,} passes over {whole.count:,} distances; raise "
            f"{setting('memory')} for fewer passes, or set {setting('sample_size')} for an estimate"
        )
    for distances in data.settings.track(bins, "Ranking distances", len(bins)):
        _add_bin(data, labelings, tallies, distances)
    return tallies


def _count_passes(bins: Sequence[DistanceBin], tallies: Sequence[RankCounts]) -> int:
    passes = seen = 0
    for distances in bins:
        passes += any(
            each.needs_order(distances, n, seen)
            for each, n in zip(tallies, distances.within_counts)
        )
        seen += distances.count
    return passes


def _add_bin(
    data: Dataset, labelings: Sequence[Ints], tallies: Sequence[RankCounts], distances: DistanceBin
) -> None:
    every = None
    for tally, labels, n_within in zip(tallies, labelings, distances.within_counts):
        if not tally.needs_order(distances, n_within, tally.seen):
            tally.add_unsorted(distances, n_within)
            continue
        if every is None:
            every = PairList(data).sorted(distances.low, distances.high, distances.count)
        tally.add_sorted(
            distances, PairList(data, labels).sorted(distances.low, distances.high, n_within), every
        )
