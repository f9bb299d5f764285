"""Which columns can tell groups apart.

One that depends on no other and has no modes of its own only adds noise, or splits every cluster
by its own categories. One that was derived from another may add only bands or rays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustval.judge.measuring.gaussian_kernels import BINS, deepest_dip, smoothed
from clustval.judge.preparing.columns import WILD_SHARE, Columns
from clustval.judge.preparing.relations import Relations
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import blocks

FALSE_LINKS = 0.05  # columns per table that pass for linked by chance
MAX_CELLS = 2**20  # in the tests of pairs, which take fewer rows of a wider table
FEWEST_TESTED_ROWS = 500
MAX_BINS = 1000  # of all columns together, in the test of independence
MAX_PARTNERS = 3000  # columns with which each is correlated
COLUMNS_AT_ONCE = 4096
SCREENED = 40  # partners that show whether nearly all columns are linked
FEWEST_MODAL_LEVELS = 7  # with fewer, a dip is as likely a gap in a list of codes
GOLDEN_RATIO = (1 + 5**0.5) / 2
CHANCE_DIP, CHANCE_DIP_GROWTH = 1.8, 0.4  # standard errors: in one column, and per e times more
ROWS_PER_CELL, MAX_BINS_EACH = 12, 8  # in the test of independence
NEARLY_ALL = 0.9
DIP_SMOOTHING = 2.5  # bins
BAND_LEVELS = 3  # times as many values as bands, in the column that they were cut from
FAR = 4  # deviations of a column, between a rare group and all other rows
MAX_BANDS = 500  # coarse columns: among more, one band cannot matter, and each costs a pass
BAND_SLIPS = 0.01  # share of the rows that may lie in the wrong band


class Relevance(NamedTuple):
    """For each column: whether it has modes, depends on another, or was derived from others."""

    has_modes: Bools
    is_linked: Bools
    is_derived: Bools

    @classmethod
    def of(cls, columns: Columns) -> "Relevance":
        d = len(columns.sources)
        has_modes = dips(columns, np.arange(d)) > 1
        few = columns.take(slice(max(FEWEST_TESTED_ROWS, MAX_CELLS // d)))
        scores = normal_scores(few)
        is_derived = _bands(few, scores) | _multiples(few)
        is_tested = (few.n_levels > 1) & ~is_derived
        if not is_tested.any():
            return cls(has_modes, is_tested, is_derived)
        chance = FALSE_LINKS / max(10, len(np.unique(columns.sources))) ** 2
        is_linked = _correlated(few, scores, is_tested, chance, SCREENED)
        if d > SCREENED and is_linked[is_tested].mean() < NEARLY_ALL:
            is_linked |= _correlated(few, scores, is_tested, chance, MAX_PARTNERS)
        if not is_linked[is_tested].all() and 2 * d <= MAX_BINS:
            is_linked |= _dependent(few, is_tested, chance)
        if not is_linked[is_tested].all():  # parts of a whole are linked, however little it shows
            for parts in Relations.among(few, np.flatnonzero(is_tested)).shares:
                is_linked[parts] = True
        return cls(has_modes, np.isin(columns.sources, columns.sources[is_linked]), is_derived)

    @property
    def is_telling(self) -> Bools:
        return (self.is_linked | self.has_modes) & ~self.is_derived


def dips(columns: Columns, used: Ints, shares: Sequence[Ints] = ()) -> Floats:
    """Return each column's deepest dip, over the deepest that chance gives so many columns."""
    chance = CHANCE_DIP + CHANCE_DIP_GROWTH * np.log(len(columns.sources))
    totals = np.zeros(len(columns.sources))
    for parts in shares:
        totals[parts] = columns.values[:, parts].sum(axis=1).max()
    return np.array([_dip(columns, column, totals[column]) for column in used]) / chance


def far_groups(columns: Columns, column: int, values: Floats) -> list[Ints]:
    """Return the sets of rows that wide gaps part from the rest, given all rows' values there."""
    ordered, gap = columns.ordered[column], FAR * columns.spreads[column]
    low, high, groups = ordered[len(ordered) // 10], ordered[-1 - len(ordered) // 10], []
    for excess in (values - high, low - values):
        rows = np.flatnonzero(excess > gap / 2)
        rows = rows[excess[rows].argsort()]
        groups += np.split(rows, np.flatnonzero(np.diff(excess[rows], prepend=gap / 2) > gap))[1:]
    return groups


def normal_scores(columns: Columns) -> Floats:
    """Return the Gaussian quantile of each cell's middle rank, standardised. A gap scores 0."""
    from scipy.special import ndtri

    n = len(columns.values)
    quantiles = ndtri((np.arange(2 * n + 1) + 0.5) / (2 * n + 1))
    scores = np.empty(columns.ordered.shape, np.float32)
    for column in range(len(scores)):
        scores[column] = quantiles[columns.doubled_ranks(column)]
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= scores.std(axis=1, keepdims=True) + 1e-4
    return scores.T if columns.gaps is None else np.where(columns.gaps, 0, scores.T)


def _dip(columns: Columns, column: int, total: float) -> float:
    """Return the standard errors by which the histogram dips. A share has a `total` above 0."""
    values, step = columns.ordered[column], columns.steps[column]
    if columns.n_levels[column] < FEWEST_MODAL_LEVELS:
        return 0.0
    if columns.gaps is not None:
        values = np.sort(columns.values[~columns.gaps[:, column], column])
    if columns.floor_counts[column]:
        values = values[values > columns.ordered[column, 0]]
    if columns.is_lattice[column]:  # spread evenly over each cell
        values = np.sort(values + step * (np.arange(len(values)) * GOLDEN_RATIO % 1))
    elif step:  # as with ratios of small counts, some values are merely likelier
        values = np.unique(values)
    trim = int(WILD_SHARE * len(values))
    if len(values) < FEWEST_MODAL_LEVELS or values[trim] == values[-1 - trim]:
        return 0.0
    if total:  # uneven shares pile up at none and at all, which their angles do not
        values = np.arcsin(np.sqrt(values.clip(min=0) / max(total, values[-1])))
    counts = np.diff(values.searchsorted(np.linspace(values[trim], values[-1 - trim], BINS + 1)))
    return deepest_dip(smoothed(counts.astype(np.float64), DIP_SMOOTHING))


def _bands(columns: Columns, scores: Floats) -> Bools:
    """Mark the coarse columns that are ranges of the finer number which they follow most."""
    is_band = np.zeros(len(columns.sources), bool)
    coarse = np.flatnonzero(columns.is_coarse & (columns.n_levels > 1))
    sources = np.unique(columns.sources[coarse])
    for source in sources if len(sources) <= MAX_BANDS else ():
        own = np.flatnonzero(columns.sources == source)
        n_bands = max(len(own), columns.n_levels[own[0]])
        finer = np.flatnonzero(columns.n_levels >= BAND_LEVELS * n_bands + 2)
        if not len(finer):
            continue
        number = finer[np.abs(scores[:, own].T @ scores).max(axis=0)[finer].argmax()]
        rows = columns.values[:, number].argsort(kind="stable")
        if columns.gaps is not None:
            rows = rows[~columns.gaps[rows, number] & ~columns.gaps[rows, own[0]]]
        changes = np.count_nonzero(np.diff(columns.values[np.ix_(rows, own)], axis=0).any(axis=1))
        rarest = np.unique(columns.values[:, own[0]], return_counts=True)[1].min()
        is_band[own] = changes < n_bands + BAND_SLIPS * min(len(rows), 2 * rarest)
    return is_band


def _multiples(columns: Columns) -> Bools:
    """Mark the products of a coarse column, such as price times items, which lie along rays."""
    is_multiple, places = np.zeros(len(columns.sources), bool), np.arange(len(columns.sources))
    if (columns.is_coarse & ~columns.is_flag).any():
        is_multiple[Relations.among(columns, places).products] = True
        is_multiple[Relations.among(columns, places[~columns.is_coarse]).products] = False
    return is_multiple


def _correlated(
    columns: Columns, scores: Floats, is_tested: Bools, chance: float, n_partners: int
) -> Bools:
    """Mark the columns whose ranks go with those of a column from another source."""
    from scipy.special import ndtri

    tested = np.flatnonzero(is_tested)
    partners = tested[:: len(tested) // (n_partners + 1) + 1]
    # Rare flags make the products heavy-tailed, so they are left to the test on bins.
    is_rare = np.abs(scores).max(axis=0) ** 2 > max(16, len(scores) / 100)
    theirs, strongest = scores[:, partners], np.empty(len(is_tested))
    for some in blocks(len(is_tested), COLUMNS_AT_ONCE):
        products = np.abs(scores[:, some].T @ theirs)
        products[np.equal.outer(columns.sources[some], columns.sources[partners])] = 0
        products[np.outer(is_rare[some], is_rare[partners])] = 0
        strongest[some] = products.max(axis=1, initial=0)
    return is_tested & (strongest > -ndtri(chance / 4) * np.sqrt(len(scores)))


def _dependent(columns: Columns, is_tested: Bools, chance: float) -> Bools:
    """Test each two sources for independence, by chi-squared on bins of equal counts."""
    from scipy.special import chdtrc

    n, d = columns.values.shape
    n_bins = int(np.clip(min(np.sqrt(n / ROWS_PER_CELL), MAX_BINS / d), 2, MAX_BINS_EACH))
    cells, owners = columns.binned(np.flatnonzero(is_tested), n_bins)
    is_common = cells.sum(axis=0) >= min(n / 10, 2 * np.sqrt(n) / n_bins + 3)
    statistics, freedom = _chi_squared(cells[:, is_common], owners[is_common], columns.sources)
    chances = chdtrc(np.outer(freedom, freedom), statistics)
    np.fill_diagonal(chances, 1.0)
    return (chances.min(axis=1) < chance)[columns.sources] & is_tested


def _chi_squared(cells: Bools, owners: Ints, sources: Ints) -> tuple[Floats, Floats]:
    """Return the statistic of each two sources, on the rows that both have, and their freedom."""
    belongs = np.equal.outer(np.arange(sources.max() + 1), owners).astype(np.float32)
    observed = cells.T.astype(np.float32) @ cells.astype(np.float32)
    margins = observed @ belongs.T
    totals = (belongs @ margins)[np.ix_(owners, owners)]
    expected = margins[:, owners] * margins[:, owners].T / totals.clip(min=1)
    statistics = belongs @ ((observed - expected) ** 2 / expected.clip(min=0.5)) @ belongs.T
    return statistics.astype(np.float64), np.maximum(belongs.sum(axis=1, dtype=np.float64) - 1, 1)
