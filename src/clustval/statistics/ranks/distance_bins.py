"""Cutting all the distances, by value, into bands that each fit in memory."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clustval.data.dataset import Dataset
from clustval.geometry.distances.between import between
from clustval.runtime.arrays import Ints
from clustval.statistics.ranks.kernels import COUNT, GREATEST, LEAST, TOTAL
from clustval.statistics.ranks.pair_lists import PairList

MAX_HELD = 2**28  # keeps the products of a band's counts far below 2**63, and its sort brief


@dataclass(frozen=True)
class Band:
    """The distances from low to high: how many, their sum, and how many lie within clusters."""

    low: float
    high: float
    count: int
    total: float
    within_counts: list[int]  # one for each labeling

    @property
    def held(self) -> int:
        """How many values are in memory while the band is ranked."""
        return self.count + max(self.within_counts)

    def join(self, above: "Band") -> "Band":
        within = [first + second for first, second in zip(self.within_counts, above.within_counts)]
        return Band(
            self.low, above.high, self.count + above.count, self.total + above.total, within
        )


def whole_band(labelings: Sequence[Ints]) -> Band:
    """Return the band of all distances. Their sum is left unknown."""
    sizes = map(np.bincount, labelings)
    within = [int(each @ (each - 1)) // 2 for each in sizes]
    return Band(0.0, math.inf, math.comb(len(labelings[0]), 2), math.nan, within)


def cut_band(data: Dataset, labelings: Sequence[Ints], whole: Band) -> list[Band]:
    """Return rising bands, each of which fits in memory or is one tied value."""
    capacity = min(data.settings.budget // 10, MAX_HELD)  # leaves a fifth for the strips

    def pieces(band: Band) -> Iterator[Band]:
        if band.held <= capacity or band.low == band.high:
            yield band
        else:
            for piece in _bins(data, labelings, band):
                yield from pieces(piece)

    bands: list[Band] = []
    for piece in pieces(whole):
        if bands and (joined := bands[-1].join(piece)).held <= capacity:
            bands[-1] = joined
        else:
            bands.append(piece)
    return bands


def _bins(data: Dataset, labelings: Sequence[Ints], band: Band) -> Iterator[Band]:
    span = band.high - band.low
    if span == math.inf:
        # A bound by the triangle inequality. If it fails, the last bin is cut again.
        span = 2 * float(between(data.points.take(slice(1)), data.points).max()) or 1.0
    bins = PairList(data).histogram(band.low, band.high, span)
    occupied = np.flatnonzero(bins[:, COUNT])
    within = [
        PairList(data, labels).histogram(band.low, band.high, span)[occupied, COUNT]
        for labels in labelings
    ]
    for row, counts in zip(bins[occupied].tolist(), np.transpose(within).astype(np.int64).tolist()):
        yield Band(row[LEAST], row[GREATEST], int(row[COUNT]), row[TOTAL], counts)
