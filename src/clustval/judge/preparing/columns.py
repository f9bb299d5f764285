"""What each column is like: how spread, skewed and coarse, and whether it tells anything."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustval.judge.measuring.gaussian_kernels import BINS, deepest_dip, smoothed
from clustval.runtime.arrays import Bools, Floats, Ints

MAX_TESTED_COLUMNS = 120  # beyond this the columns are an embedding's, and none matters alone
MAX_COARSE_LEVELS = 25
FALSE_LINK_RATE = 0.02


@dataclass(frozen=True, eq=False)
class Columns:
    """A sample of the rows. `sources` is equal for the 0/1 columns of one category."""

    values: Floats
    sources: Ints
    is_indicator: Bools

    @classmethod
    def of_numbers(cls, values: Floats) -> "Columns":
        return cls(values, np.arange(values.shape[1]), np.zeros(values.shape[1], bool))

    @cached_property
    def _sorted(self) -> Floats:
        return np.sort(self.values, axis=0)

    @cached_property
    def n_levels(self) -> Ints:
        return 1 + np.count_nonzero(np.diff(self._sorted, axis=0), axis=0)

    @cached_property
    def is_flag(self) -> Bools:
        """Whether the column only says yes or no."""
        return self.is_indicator | (self.n_levels == 2)

    @cached_property
    def steps(self) -> Floats:
        """The usual distance between the values of a coarsely recorded column, else 0."""
        steps = np.zeros(len(self.sources))
        is_coarse = self.n_levels <= min(MAX_COARSE_LEVELS, len(self.values) / 4)
        for column in np.flatnonzero((is_coarse | self.is_flag) & (self.n_levels > 1)):
            gaps = np.diff(self._sorted[:, column])
            steps[column] = np.quantile(gaps[gaps > 0], 0.25)
        return steps

    @cached_property
    def skews(self) -> Floats:
        centered = self.values - self.values.mean(axis=0)
        squares = centered * centered
        return (squares * centered).mean(axis=0) / (squares.mean(axis=0) ** 1.5 + 1e-300)

    @cached_property
    def is_telling(self) -> Bools:
        """Whether the column depends on another, or has several modes of its own.

        A column that does neither only adds noise, or splits every cluster by its own categories.
        """
        d, is_number = len(self.sources), ~self.is_flag
        if d > MAX_TESTED_COLUMNS or (d <= 2 and is_number.all()):
            return np.ones(d, bool)
        telling = self._has_link()
        clear_dip = 1.8 + 0.4 * np.log(d)  # the more columns, the deeper the dips of chance
        for column in np.flatnonzero(~telling & (self.steps == 0)):
            telling[column] = _dip(self._sorted[:, column]) > clear_dip
        # Few rows hide a link, and without any telling number there is nothing to prefer.
        if len(self.values) < 100 or not (telling & is_number).any():
            telling |= is_number
        return telling if telling.any() else ~telling

    def _has_link(self) -> Bools:
        """Test each two sources for independence, by chi-squared on bins of equal counts."""
        from scipy.special import chdtrc

        n = len(self.values)
        n_bins = int(np.clip(np.sqrt(n / 12), 2, 8))
        cuts = self._sorted[np.arange(1, n_bins) * n // n_bins]
        bins = (self.values[:, None, :] > cuts).sum(axis=1)
        bins[:, self.is_flag] = (self.values > self._sorted[0])[:, self.is_flag]
        cells = (bins[:, :, None] == np.arange(n_bins)).astype(np.float64)
        cells[:, self.is_indicator, 0] = 0  # a category's bins are its columns
        cells, owners = cells.reshape(n, -1), np.repeat(self.sources, n_bins)
        is_common = cells.sum(axis=0) >= min(n / 10, 2 * np.sqrt(n) / n_bins + 3)
        cells, owners = cells[:, is_common], owners[is_common]
        expected = np.outer(cells.sum(axis=0), cells.sum(axis=0)) / n
        belongs = np.equal.outer(np.arange(self.sources.max() + 1), owners).astype(np.float64)
        statistics = belongs @ ((cells.T @ cells - expected) ** 2 / expected) @ belongs.T
        freedom = np.maximum(belongs.sum(axis=1) - 1, 1)
        chances = chdtrc(np.outer(freedom, freedom), statistics)
        np.fill_diagonal(chances, 1.0)
        return (chances.min(axis=1) < FALSE_LINK_RATE / len(chances))[self.sources]


def spreads(values: Floats) -> Floats:
    """Return each column's standard deviation, with the wildest values pulled in."""
    low = np.quantile(values, 0.005, axis=0, method="higher")
    high = np.quantile(values, 0.995, axis=0, method="lower")
    tamed = np.clip(values, low - (high - low), high + (high - low)).std(axis=0)
    return np.where(tamed > 0, tamed, values.std(axis=0))


def _dip(ordered: Floats) -> float:
    trim = len(ordered) // 200
    counts, _ = np.histogram(ordered, BINS, (ordered[trim], ordered[-1 - trim]))
    return deepest_dip(smoothed(counts.astype(np.float64), 2.5))
