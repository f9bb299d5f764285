"""The reasonable ways to prepare the columns. The judge searches each."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from clustval.judge.preparing.columns import Columns, tamed_spreads
from clustval.judge.preparing.relevance import Relevance
from clustval.runtime.arrays import Bools, Floats, Ints

STRONG_SKEW, SEGMENT_SKEW = 1.5, 1.0
MAX_LOGGED = 1e19  # whose square float32 holds
MAX_STEP = 2  # in deviations
FEW_FLAGS = 0.05  # a share of the columns that changes too little to try without
MAX_MAP_COLUMNS = 3  # so few are often coordinates, whose spreads may differ more
FEWEST_VECTOR_COLUMNS = 100  # so many usually come from one instrument or model
FEWEST_COMPONENTS, FALLING = 10, 0.85  # columns, and the correlation of their places and ranks
FEW_COLUMNS = 6  # among so few, some more idle ones do little harm
FEWEST_ROWS_TO_SELECT = 100  # fewer rows hide a link
CODE_GAP = 2.5  # steps
# The widest spread over the least, or over the median, from which columns are uneven or dominated.
UNEVEN, UNEVEN_MAP, UNEVEN_VECTORS = 1.5, 2.5, 4
DOMINATED, DOMINATED_MAP = 10, 50
EVEN_LENGTHS = 0.1  # deviation of the rows' lengths over their mean


class Form(Enum):
    AS_GIVEN = auto()
    STANDARDISED = auto()
    LOGARITHMS = auto()
    NUMBERS_ONLY = auto()
    DIRECTIONS = auto()


@dataclass(frozen=True, eq=False)
class Preprocessing:
    """Keep the columns `used`, subtract the origins, take logarithms of some, and divide.

    A column with a positive entry in `log_units` becomes asinh((x - origin) / unit): a logarithm
    that also takes zeros. One with a positive entry in `periods` is then bent into a circle. In the
    form DIRECTIONS, each row is put at unit length. Last, the rows are multiplied by `whitening`.
    """

    form: Form
    used: Ints
    origins: Floats
    log_units: Floats
    divisors: Floats
    periods: Floats
    whitening: Floats | None = None

    @classmethod
    def plain(cls, columns: Columns) -> "Preprocessing":
        """Return the one that changes no distance."""
        d, lows = len(columns.sources), columns.values.min(axis=0)
        return cls(Form.AS_GIVEN, np.arange(d), lows, np.zeros(d), np.ones(d), columns.periods)

    def directions(self, columns: Columns) -> "Preprocessing":
        return replace(self, form=Form.DIRECTIONS, origins=columns.values.mean(axis=0)[self.used])

    def scaled(self, values: Floats) -> Floats:
        """Return the columns `used`, each prepared on its own."""
        used = values if len(self.used) == values.shape[1] else values.take(self.used, axis=1)
        prepared = np.subtract(used, self.origins, order="C")
        if (is_logged := self.log_units > 0).any():
            logs = _asinh(prepared / np.where(is_logged, self.log_units, 1))
            np.copyto(prepared, logs, where=is_logged)
        prepared /= self.divisors
        return prepared

    def apply(self, values: Floats) -> Floats:
        prepared = self.scaled(values)
        if len(wrapped := np.flatnonzero(self.periods)):
            radii = self.periods[wrapped] / self.divisors[wrapped] / (2 * np.pi)
            angles = prepared[:, wrapped] / radii
            prepared[:, wrapped] = radii * np.cos(angles)
            prepared = np.hstack([prepared, radii * np.sin(angles)])
        if self.form is Form.DIRECTIONS:
            prepared /= np.sqrt(np.einsum("ij,ij->i", prepared, prepared))[:, None].clip(min=1e-150)
        return prepared if self.whitening is None else prepared @ self.whitening

    @property
    def unwhitened(self) -> "Preprocessing":
        return replace(self, whitening=None)

    def subset(self, places: Ints) -> "Preprocessing":
        parts = (self.used, self.origins, self.log_units, self.divisors, self.periods)
        return Preprocessing(self.form, *(part[places] for part in parts))


def _asinh(values: Floats) -> Floats:
    """To seven digits, in float32, whose logarithm is vectorised. `np.arcsinh` is not."""
    single = values.clip(-MAX_LOGGED, MAX_LOGGED).astype(np.float32)
    return np.copysign(np.log(np.abs(single) + np.sqrt(single * single + 1)), single)


def reasonable_preprocessings(columns: Columns, relevance: Relevance) -> list[Preprocessing]:
    """Return one to five. The units count only where they could be the same."""
    varies = (columns.n_levels > 1) & ~relevance.is_derived
    if not varies.any():
        return [Preprocessing.plain(columns)]
    numbers, telling = varies & ~columns.is_flag, varies & relevance.is_telling
    broad = telling | numbers if (telling | numbers).any() else varies
    fine = telling | (numbers & ~columns.is_coarse)
    if numbers.sum() == varies.sum() <= 2 or not fine.any():
        return _of_columns(columns, broad)
    if not (telling & numbers).any():
        return _of_columns(columns, fine)
    variances, spreads = columns.spreads**2, columns.spreads[broad]
    has_unit = are_vectors(columns, broad) and spreads.max() < DOMINATED_MAP * np.median(spreads)
    if has_unit and variances @ telling > 0.5 * variances @ broad:
        return _of_columns(columns, broad)
    if len(columns.values) < FEWEST_ROWS_TO_SELECT:
        # Blurring cannot close the holes in a list of codes, such as 1, 2, 3 and 9.
        broad = fine | broad & (np.diff(columns.ordered).max(axis=1) < CODE_GAP * columns.steps)
        has_few = bool(2 * telling.sum() < broad.sum())
        return _of_columns(columns, broad) + _of_columns(columns, telling)[:has_few]
    # A column can matter only together with others, which no test of pairs would show.
    is_joint = telling.sum() < FEW_COLUMNS and fine.sum() <= max(FEW_COLUMNS, 2 * telling.sum())
    adds_all = (fine != telling).any() and (is_joint or are_vectors(columns, fine))
    return _of_columns(columns, telling) + (_of_columns(columns, fine)[:1] if adds_all else [])


def _of_columns(columns: Columns, is_used: Bools) -> list[Preprocessing]:
    used = np.flatnonzero(is_used)
    given, is_flag = Preprocessing.plain(columns).subset(used), columns.is_flag[used]
    widths = np.sort(_shared(columns.spreads[used], columns.units[used]))
    over_least, over_median = widths[-1] / widths[0], widths[-1] / widths[(len(used) - 1) // 2]
    is_map, is_mixed = len(used) <= MAX_MAP_COLUMNS, columns.is_indicator[used].any()
    if not is_mixed and are_vectors(columns, is_used):
        is_uneven = over_median > UNEVEN_VECTORS and not _are_components(columns.spreads[used])
        return _of_vectors(columns, given) + [_standardised(given, columns)] * bool(is_uneven)
    is_dominated = over_least > DOMINATED_MAP if is_map else over_median > DOMINATED
    found = [] if is_mixed or is_dominated else [given]
    if not found or over_least > (UNEVEN_MAP if is_map else UNEVEN):
        found.append(_standardised(given, columns))
    is_skewed = (columns.skews[used] > STRONG_SKEW) & ~is_flag & (given.periods == 0)
    if is_skewed.any() and found[-1].form is Form.STANDARDISED:
        logged = replace(given, log_units=_log_units(given, columns, is_skewed))
        found.append(replace(_standardised(logged, columns), form=Form.LOGARITHMS))
    if FEW_FLAGS < is_flag.mean() < 1:
        found.append(replace(found[-1].subset(np.flatnonzero(~is_flag)), form=Form.NUMBERS_ONLY))
    return found


def _of_vectors(columns: Columns, given: Preprocessing) -> list[Preprocessing]:
    """In many columns a row's length often says less about its group than its direction does."""
    directions = given.directions(columns)
    lengths = np.linalg.norm(directions.scaled(columns.values[:500]), axis=1)
    return [directions] if lengths.std() < EVEN_LENGTHS * lengths.mean() else [given, directions]


def are_vectors(columns: Columns, is_used: Bools) -> bool:
    n_numbers = np.count_nonzero(is_used & ~columns.is_indicator)
    return int(n_numbers) >= FEWEST_VECTOR_COLUMNS or _are_components(columns.spreads[is_used])


def _are_components(spreads: Floats) -> bool:
    """Whether the spreads fall from column to column, as those of principal components do."""
    if len(spreads) < FEWEST_COMPONENTS or spreads.max() > DOMINATED_MAP * spreads.min():
        return False
    ranks = (-spreads).argsort().argsort()
    return bool(np.ptp(spreads) and np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] > FALLING)


def _standardised(given: Preprocessing, columns: Columns) -> Preprocessing:
    used, spreads = given.used, columns.spreads[given.used]
    if given.log_units.any():
        spreads = tamed_spreads(given.scaled(columns.ordered.T).T)
    # A flag keeps the size of its step, or a rare one would make outliers of its rows. Likewise
    # the step of a nearly constant column, over which its ties are spread, must not drown the rest.
    steps = columns.steps[used] / np.where(given.log_units > 0, given.log_units, 1)
    divisors = np.where(columns.is_flag[used], steps, np.maximum(spreads, steps / MAX_STEP))
    return replace(given, form=Form.STANDARDISED, divisors=_shared(divisors, columns.units[used]))


def _shared(spreads: Floats, units: Ints) -> Floats:
    """Give the columns of one unit their root mean square."""
    return np.sqrt(np.bincount(units, spreads**2)[units] / np.bincount(units)[units])


def _log_units(given: Preprocessing, columns: Columns, is_skewed: Bools) -> Floats:
    log_units, units = np.zeros(len(given.used)), columns.units[given.used]
    for place in np.flatnonzero(is_skewed & (np.bincount(units)[units] == 1)):
        above = columns.ordered[given.used[place]] - given.origins[place]
        log_units[place] = max(np.median(above[above > 0]) / 2, columns.steps[given.used[place]])
    return log_units


def for_segments(columns: Columns, otherwise: Preprocessing) -> Preprocessing:
    """Give every column an equal say, with even moderate skew tamed. Vectors stay as they were."""
    varies = columns.n_levels > 1
    if not varies.any() or are_vectors(columns, varies):
        return otherwise
    given = Preprocessing.plain(columns).subset(np.flatnonzero(varies))
    is_skewed = ((columns.skews > SEGMENT_SKEW) & ~columns.is_flag & (columns.periods == 0))[varies]
    return _standardised(replace(given, log_units=_log_units(given, columns, is_skewed)), columns)
