"""Cutting all the distances, by value, into bins that each fit in memory."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clustval.data.dataset import Dataset
from clustval.geometry.distances.between import between
from clustval.runtime.arrays import Ints
from clustval.statistics.ranks.kernels import COUNT, GREATEST, LEAST, TOTAL
from clustval.statistics.ranks.pair_lists import PairList

MAX_HELD = 2**28  # keeps the products of a bin's counts far below 2**63, and its sort brief


@dataclass(frozen=True)
class DistanceBin:
    """The distances from low to high: how many, their sum, and how many lie within clusters."""

    low: float
    high: float
    count: int
    total: float
    within_counts: list[int]  # one for each labeling

    @property
    def held(self) -> int:
        """How many values are in memory while the bin is ranked."""
        return self.count + max(self.within_counts)

    def join(self, above: "DistanceBin") -> "DistanceBin":
        within = [first + second for first, second in zip(self.within_counts, above.within_counts)]
        return DistanceBin(
            self.low, above.high, self.count + above.count, self.total + above.total, within
        )


def whole_range(labelings: Sequence[Ints]) -> DistanceBin:
    """Return the bin of all distances. Their sum is left unknown."""
    n = len(labelings[0])
    within = [(int(sizes.dot(sizes)) - n) // 2 for sizes in map(np.bincount, labelings)]
    return DistanceBin(0.0, math.inf, math.comb(n, 2), math.nan, within)


def cut_into_bins(
    data: Dataset, labelings: Sequence[Ints], whole: DistanceBin
) -> list[DistanceBin]:
    """Return rising bins, each of which fits in memory or is one tied value."""
    capacity = min(data.settings.budget // 10, MAX_HELD)  # leaves a fifth for the blocks

    def pieces(part: DistanceBin) -> Iterator[DistanceBin]:
        if part.held <= capacity or part.low == part.high:
            yield part
        else:
            for piece in _by_histogram(data, labelings, part):
                yield from pieces(piece)

    bins: list[DistanceBin] = []
    for piece in pieces(whole):
        if bins and (joined := bins[-1].join(piece)).held <= capacity:
            bins[-1] = joined
        else:
            bins.append(piece)
    return bins


def _by_histogram(
    data: Dataset, labelings: Sequence[Ints], part: DistanceBin
) -> Iterator[DistanceBin]:
    span = part.high - part.low
    if span == math.inf:
        # A bound by the triangle inequality. If it fails, the last bin is cut again.
        span = 2 * float(between(data.points.take(slice(1)), data.points).max()) or 1.0
    histogram = PairList(data).histogram(part.low, part.high, span)
    occupied = np.flatnonzero(histogram[:, COUNT])
    within = [
        PairList(data, labels).histogram(part.low, part.high, span)[occupied, COUNT]
        for labels in labelings
    ]
    for row, counts in zip(
        histogram[occupied].tolist(), np.transpose(within).astype(np.int64).tolist()
    ):
        yield DistanceBin(row[LEAST], row[GREATEST], int(row[COUNT]), row[TOTAL], counts)
