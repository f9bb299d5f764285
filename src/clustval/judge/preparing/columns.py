"""What each column of a sample is like: how spread, skewed and coarse it is."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints

MAX_COARSE_LEVELS = 25
ROWS_PER_LEVEL = 4  # with fewer, ties are too rare to look like groups
# The lowest value is a floor, such as no spending, if it holds this share of the rows and this
# many times as many as the next value.
FLOOR_SHARE, FLOOR_EXCESS = 0.05, 4
COMMON_SHARE = 0.95  # of the rows, which hold a column's common values
FLAG_BLUR = 0.25  # of the step, so that the two values of a flag just touch
WHOLE, NEARLY_ALL = 0.1, 0.9  # how near a rounded rate comes to a whole count, and how often
MAX_RATE_ROWS = 200
SMALLEST_CLUSTER = 10  # rows: fewer are outliers, however tight and far they lie
WILD_SHARE = 0.005  # at each end of a column


@dataclass(frozen=True, eq=False)
class Columns:
    """A sample of the rows.

    `sources` is equal for the 0/1 columns of one category, and `units` for columns that must share
    one scale, such as the entries of an embedding. A column that wraps around has a positive
    entry in `periods`. `gaps` marks the cells that were filled.
    """

    values: Floats
    sources: Ints
    is_indicator: Bools
    units: Ints
    periods: Floats
    gaps: Bools | None = None

    @classmethod
    def of_numbers(cls, values: Floats) -> "Columns":
        places = np.arange(values.shape[1])
        return cls(values, places, np.zeros(len(places), bool), places, np.zeros(len(places)))

    def take(self, rows: Ints | slice) -> "Columns":
        gaps = None if self.gaps is None else self.gaps[rows]
        return replace(self, values=self.values[rows], gaps=gaps)

    @cached_property
    def ordered(self) -> Floats:
        """Each column's values in rising order, as a row."""
        return np.sort(np.ascontiguousarray(self.values.T), axis=1)

    @cached_property
    def n_levels(self) -> Ints:
        return 1 + np.count_nonzero(self.ordered[:, 1:] != self.ordered[:, :-1], axis=1)

    @cached_property
    def is_flag(self) -> Bools:
        """Whether the column only says yes or no."""
        return self.is_indicator | (self.n_levels == 2)

    @cached_property
    def is_tied(self) -> Bools:
        """Whether most values of the column come several times."""
        return (self.n_levels * ROWS_PER_LEVEL <= len(self.values)) | self.is_flag

    @cached_property
    def is_coarse(self) -> Bools:
        return self.is_tied & (self.n_levels <= MAX_COARSE_LEVELS)

    @cached_property
    def _common_gaps(self) -> dict[int, Floats]:
        """For each tied column that varies, the distances between its common values, rising."""
        tied = np.flatnonzero(self.is_tied & (self.n_levels > 1)).tolist()
        return {column: np.sort(np.diff(_common_values(self.ordered[column]))) for column in tied}

    @cached_property
    def steps(self) -> Floats:
        """The usual distance between the common values of a tied column, else 0."""
        steps = np.zeros(len(self.sources))
        for column, gaps in self._common_gaps.items():
            steps[column] = gaps[(len(gaps) - 1) // 4]
        return steps

    @cached_property
    def is_lattice(self) -> Bools:
        """Whether a tied column's common values lie mostly a step apart, as ratios do not."""
        is_lattice = self.steps > 0
        for column, gaps in self._common_gaps.items():
            is_lattice[column] = np.median(gaps) < 1.01 * self.steps[column]
        return is_lattice

    @cached_property
    def floor_counts(self) -> Ints:
        """How many rows lie on the floor of a finely recorded column that has one, else 0."""
        n, counts = len(self.values), np.zeros(len(self.sources), np.int64)
        has_ties = self.ordered[:, 0] == self.ordered[:, max(2, int(FLOOR_SHARE * n))]
        for column in np.flatnonzero(has_ties & (self.n_levels > MAX_COARSE_LEVELS / 4)):
            values = self.ordered[column]
            lowest = values.searchsorted(values[0], "right")
            following = values.searchsorted(values[lowest], "right") - lowest
            counts[column] = lowest * (lowest >= FLOOR_EXCESS * following)
        return counts

    @cached_property
    def rates(self) -> list[tuple[int, int, float]]:
        """Each column of whole counts over another, that other, and 1 or, in percent, 100."""
        values, lows, highs = self.values[:MAX_RATE_ROWS], self.ordered[:, 0], self.ordered[:, -1]
        trials = np.flatnonzero(self.is_lattice & (self.steps == 1) & (lows >= 0) & (highs > 2))
        may_be_rate = ~self.is_lattice & (lows >= 0) & (highs <= 100) & (len(trials) > 0)
        rates = []
        for rate in np.flatnonzero(may_be_rate & (self.n_levels < len(self.values) / 2)).tolist():
            whole = 1.0 if highs[rate] <= 1 else 100.0
            counts = values[:, [rate]] * values[:, trials] / whole
            fits = (np.abs(counts - counts.round()) < WHOLE).sum(axis=0, where=counts > 0.5)
            if fits.max() > NEARLY_ALL * np.count_nonzero(values[:, rate]):
                rates.append((rate, int(trials[fits.argmax()]), whole))
        return rates

    @cached_property
    def skews(self) -> Floats:
        centered = self.values - self.values.mean(axis=0)
        squares = centered * centered
        cubes = np.einsum("ij,ij->j", squares, centered) / len(centered)
        return cubes / (squares.mean(axis=0) ** 1.5 + 1e-300)

    @cached_property
    def spreads(self) -> Floats:
        return tamed_spreads(self.ordered)

    def doubled_ranks(self, column: int) -> Ints:
        """Return twice each cell's middle rank, which is whole among ties too."""
        ordered, ranks = self.ordered[column], np.empty(len(self.values), np.int64)
        rising = ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right")
        ranks[self.values[:, column].argsort()] = rising
        return ranks

    def binned(self, used: Ints, n_bins: int) -> tuple[Bools, Ints]:
        """Return which rows lie in each bin of equal counts of these columns, and its source."""
        values, ordered, n = self.values[:, used], self.ordered[used], len(self.values)
        bins = sum(values > ordered[:, cut * n // n_bins] for cut in range(1, n_bins))
        bins = np.where(self.is_flag[used], values > ordered[:, 0], bins)
        cells = bins[:, :, None] == np.arange(n_bins)
        cells[:, self.is_indicator[used], 0] = False  # a category's bins are its columns
        if self.gaps is not None:  # filling makes columns depend on each other
            cells[self.gaps[:, used]] = False
        cells, owners = cells.reshape(n, -1), np.repeat(self.sources[used], n_bins)
        is_filled = cells.any(axis=0)
        return cells[:, is_filled], owners[is_filled]

    def blurred(self, values: Floats, rng: np.random.Generator) -> Floats:
        """Spread the tied cells of rows like these, so that steps and floors make no groups."""
        if not (self.steps.any() or self.floor_counts.any()):
            return values
        n, blurred = len(values), values.copy()
        for column in np.flatnonzero(self.steps):
            noise = rng.normal(0, FLAG_BLUR, n) if self.is_flag[column] else rng.random(n) - 0.5
            blurred[:, column] += noise * self.steps[column]
        for rate, trials, whole in self.rates:
            blurred[:, rate] += (rng.random(n) - 0.5) * whole / values[:, trials].clip(min=1)
        for column in sorted({*np.flatnonzero(self.floor_counts)} - {e[0] for e in self.rates}):
            ordered = self.ordered[column]
            low_quartile = (3 * self.floor_counts[column] + len(ordered)) // 4
            depth = np.abs(rng.normal(0, (ordered[low_quartile] - ordered[0]) / 2, n))
            blurred[:, column] -= depth * (values[:, column] == ordered[0])
        return blurred


def _common_values(ordered: Floats) -> Floats:
    """People mostly record round values, and the odd one between them does not make them fine."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    counts = np.diff(starts, append=len(ordered))
    falling = -np.sort(-counts)
    is_common = counts >= falling[falling.cumsum().searchsorted(COMMON_SHARE * len(ordered))]
    return ordered[starts[is_common] if is_common.sum() > 2 else starts]


def tamed_spreads(ordered: Floats) -> Floats:
    """Return the standard deviation of each sorted row, with the wildest values pulled in."""
    trim = int(np.ceil(WILD_SHARE * (ordered.shape[1] - 1)))
    low, high = ordered[:, [trim]], ordered[:, [-1 - trim]]
    tamed = np.clip(ordered, low - (high - low), high + (high - low)).std(axis=1)
    tamed[tamed == 0] = ordered[tamed == 0].std(axis=1)
    return tamed
