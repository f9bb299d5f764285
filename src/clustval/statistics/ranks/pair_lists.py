"""The distances of all pairs, or of those within clusters, listed a block of rows at a time."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from clustval.data.dataset import Dataset
from clustval.geometry.distances.between import between
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.ranks import kernels
from clustval.statistics.ranks.kernels import COUNT, GREATEST, LEAST, TOTAL

Result = TypeVar("Result")

N_BINS = 4096
BLOCK_PAIRS = 2**18
BLOCK_ROWS = 256  # bounds the pairs between small clusters that `between` computes in vain


class PairList:
    """The pairs of rows that share a label, or without labels all pairs."""

    def __init__(self, data: Dataset, labels: Ints | None = None) -> None:
        self.settings, self.points, n = data.settings, data.points, len(data)
        if labels is None:
            self.stops = np.full(n, n)
        else:
            sizes = np.bincount(labels)
            self.points = data.points.take(labels.argsort(kind="stable"))
            self.stops = sizes.cumsum().repeat(sizes)
        values = self.points.euclidean_values
        self.columns = None if values is None else np.ascontiguousarray(values.T, np.float64)
        self.partners = self.stops - np.arange(1, n + 1)
        self.count = int(self.partners.sum())

    def sorted(self, low: float, high: float, count: int) -> Floats:
        """Return in order the distances from low to high, of which there are `count`."""
        found, filled = np.empty(count), 0
        for part in self._map(lambda distances: distances, low, high):
            found[filled : filled + len(part)] = part
            filled += len(part)
        found.sort()
        return found

    def histogram(self, low: float, high: float, span: float) -> Floats:
        """Bin the distances from low to high: see `kernels.add_to_bins`."""

        def fill(distances: Floats) -> Floats:
            bins = _blank_bins()
            kernels.add_to_bins(distances, low, span, bins)
            return bins

        whole = _blank_bins()
        for bins in self._map(fill, low, high):
            whole[:, COUNT] += bins[:, COUNT]
            whole[:, TOTAL] += bins[:, TOTAL]
            np.minimum(whole[:, LEAST], bins[:, LEAST], out=whole[:, LEAST])
            np.maximum(whole[:, GREATEST], bins[:, GREATEST], out=whole[:, GREATEST])
        return whole

    def _map(self, finish: Callable[[Floats], Result], low: float, high: float) -> Iterator[Result]:
        def run(rows: slice) -> Result:
            distances = self._distances(rows)
            if high < np.inf:
                distances = distances[: kernels.keep_between(distances, low, high)].copy()
            return finish(distances)

        return self.settings.map(run, self._row_blocks(), "Listing distances")

    def _row_blocks(self) -> list[slice]:
        n, size = len(self.stops), min(BLOCK_PAIRS, self.settings.budget // 256)
        if self.count <= size and self.columns is not None:
            return [slice(0, n)]
        starts = np.searchsorted(self.partners.cumsum(), np.arange(0, self.count, size))
        starts = np.union1d(starts, np.arange(0, n, BLOCK_ROWS))
        return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), n])]

    def _distances(self, rows: slice) -> Floats:
        stops = self.stops[rows]
        if self.columns is not None:
            lengths = np.zeros(self.partners[rows].sum())
            kernels.list_euclidean(self.columns, rows.start, stops, lengths)
            return self.points.metric.from_euclidean(lengths)
        later = np.arange(rows.start, stops[-1])
        tile = between(self.points.take(rows), self.points.take(slice(rows.start, stops[-1])))
        is_pair = (later > later[: len(stops), None]) & (later < stops[:, None])
        return tile[is_pair].astype(np.float64, copy=False)


def _blank_bins() -> Floats:
    bins = np.zeros((N_BINS, 4))
    bins[:, LEAST] = np.inf
    return bins
