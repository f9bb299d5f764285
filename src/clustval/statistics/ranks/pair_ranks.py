"""Where the distances within clusters stand in the order of all distances.

All distances are sorted once for all clusterings, and each then merges its own with them. Those
that do not fit in memory are cut by a histogram into *bands* of values that do. A band costs a pass
over the pairs, unless its counts already tell all: when it is one tied value, or its pairs all lie
within clusters or all between them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clustval.data.dataset import Clustering, Dataset, Statistic, Takes, Undefined
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.ranks.distance_bins import Band, cut_band, whole_band
from clustval.statistics.ranks.kernels import count_orders
from clustval.statistics.ranks.pair_lists import PairList

MAX_ROWS = 200_000
MAX_VISITS = 5 * 10**11  # pairs over all passes: some twenty minutes on one core


@dataclass
class Tally:
    """The running totals of one clustering, as Python integers, which cannot overflow."""

    n_pairs: int
    n_within: int
    seen: int = 0
    seen_within: int = 0
    concordant: int = 0
    discordant: int = 0
    excess: float = 0.0
    greatest_excess: float = 0.0

    def extreme_counts(self, band: Band, seen: int) -> tuple[int, int]:
        """How many of the band are among the n_within least distances, and among the greatest."""
        beyond = self.n_pairs - seen - band.count
        least, greatest = (min(max(self.n_within - n, 0), band.count) for n in (seen, beyond))
        return least, greatest

    def needs_order(self, band: Band, n_within: int, seen: int) -> bool:
        counts = (n_within, *self.extreme_counts(band, seen))
        return band.low < band.high and any(0 < count < band.count for count in counts)

    def add_sorted(self, band: Band, within: Floats, every: Floats) -> None:
        smaller, larger = count_orders(within, every)
        self.concordant += smaller
        self.discordant += larger
        n_least, n_greatest = self.extreme_counts(band, self.seen)
        least, greatest = every[:n_least].sum(), every[band.count - n_greatest :].sum()
        self._add(band, len(within), within.sum() - least, greatest - least)

    def add_unsorted(self, band: Band, n_within: int) -> None:
        n_least, n_greatest = self.extreme_counts(band, self.seen)
        mean = band.total / band.count
        self._add(band, n_within, (n_within - n_least) * mean, (n_greatest - n_least) * mean)

    def _add(self, band: Band, n_within: int, excess: float, greatest_excess: float) -> None:
        self.concordant += self.seen_within * (band.count - n_within)
        self.discordant += (self.seen - self.seen_within) * n_within
        self.excess += float(excess)
        self.greatest_excess += float(greatest_excess)
        self.seen += band.count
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

    cost = "n² log n"
    takes = Takes.DISTANCES
    is_bulky = False

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.prepare([clustering], [Ranks])
        tally: Tally | str = clustering.cache[Tally]
        if isinstance(tally, str):
            raise Undefined(tally)
        self.n_pairs, self.n_within = tally.n_pairs, tally.n_within
        self.n_between = tally.n_pairs - tally.n_within
        self.concordant, self.discordant = tally.concordant, tally.discordant
        self.excess, self.greatest_excess = tally.excess, tally.greatest_excess

    @classmethod
    def prepare(cls, clusterings: Sequence[Clustering], needed: Collection[type]) -> None:
        pending = [each for each in clusterings if Tally not in each.cache]
        if not pending:
            return
        results: Sequence[Tally | str]
        try:
            results = _tally(pending[0].data, [each.labels for each in pending])
        except Undefined as reason:
            results = [str(reason)] * len(pending)
        for clustering, result in zip(pending, results):
            clustering.cache[Tally] = result


def _tally(data: Dataset, labelings: Sequence[Ints]) -> list[Tally]:
    whole = whole_band(labelings)
    if len(data) > MAX_ROWS:
        raise Undefined(
            f"it ranks all {whole.count:,} distances, and the limit is {MAX_ROWS:,} rows; set "
            "sample_size for an estimate"
        )
    tallies = [Tally(whole.count, n_within) for n_within in whole.within_counts]
    bands = cut_band(data, labelings, whole)
    if (passes := _count_passes(bands, tallies)) * whole.count > MAX_VISITS:
        raise Undefined(
            f"it needs {passes:,} passes over {whole.count:,} distances; raise memory for fewer "
            "passes, or set sample_size for an estimate"
        )
    for band in data.settings.track(bands, "Ranking distances", len(bands)):
        _add_band(data, labelings, tallies, band)
    return tallies


def _count_passes(bands: Sequence[Band], tallies: Sequence[Tally]) -> int:
    passes = seen = 0
    for band in bands:
        passes += any(
            each.needs_order(band, n, seen) for each, n in zip(tallies, band.within_counts)
        )
        seen += band.count
    return passes


def _add_band(
    data: Dataset, labelings: Sequence[Ints], tallies: Sequence[Tally], band: Band
) -> None:
    every = None
    for tally, labels, n_within in zip(tallies, labelings, band.within_counts):
        if not tally.needs_order(band, n_within, tally.seen):
            tally.add_unsorted(band, n_within)
            continue
        if every is None:
            every = PairList(data).sorted(band.low, band.high, band.count)
        tally.add_sorted(band, PairList(data, labels).sorted(band.low, band.high, n_within), every)
