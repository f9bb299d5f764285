"""The reasonable ways to prepare the columns. The judge looks at each."""

from dataclasses import dataclass, replace

import numpy as np

from clustval.judge.preparing.columns import MAX_TESTED_COLUMNS, Columns, spreads
from clustval.runtime.arrays import Bools, Floats, Ints

AS_GIVEN, STANDARDISED, LOGARITHMS, NUMBERS_ONLY = (
    "as given",
    "standardised",
    "logarithms",
    "numbers only",
)
KINDS = (AS_GIVEN, STANDARDISED, LOGARITHMS, NUMBERS_ONLY)
STRONG_SKEW = 1.5
FLAG_BLUR = 0.25


@dataclass(frozen=True, eq=False)
class View:
    """A preparation: keep the columns `used`, take logarithms of some, and divide.

    A column with a positive entry in `log_units` becomes asinh((x - floor) / unit): a logarithm
    that also takes zeros.
    """

    kind: str
    used: Ints
    floors: Floats
    log_units: Floats
    divisors: Floats

    def apply(self, values: Floats) -> Floats:
        prepared = values[:, self.used] - self.floors
        for column in np.flatnonzero(self.log_units):
            prepared[:, column] = np.arcsinh(prepared[:, column] / self.log_units[column])
        prepared /= self.divisors
        return np.ascontiguousarray(prepared)


def plain_view(columns: Columns) -> View:
    """Return the view that changes no distance."""
    d = len(columns.sources)
    return View(AS_GIVEN, np.arange(d), columns.values.min(axis=0), np.zeros(d), np.ones(d))


def reasonable_views(columns: Columns) -> list[View]:
    """Return one to five views. The units count only where they could be the same."""
    varies = columns.n_levels > 1
    telling = np.flatnonzero(columns.is_telling & varies)
    if not len(telling):
        return [plain_view(columns)]
    views = _views_of(columns, telling)
    # A column can matter only together with two others, which no test of pairs would show.
    with_all_numbers = np.flatnonzero((columns.is_telling | ~columns.is_flag) & varies)
    if len(telling) < len(with_all_numbers) <= max(6, 2 * len(telling)) and len(telling) < 6:
        views.append(_views_of(columns, with_all_numbers)[0])
    return views


def _views_of(columns: Columns, used: Ints) -> list[View]:
    given = _subset(plain_view(columns), used)
    is_flag = columns.is_flag[used]
    widths = np.sort(spreads(columns.values[:, used]))
    over_least, over_typical = widths[-1] / widths[0], widths[-1] / widths[(len(used) - 1) // 2]
    is_map, is_embedding = len(used) <= 3, len(used) > MAX_TESTED_COLUMNS
    is_dominated = over_least > 50 if is_map else over_typical > 10
    views = []
    if not columns.is_indicator[used].any() and (is_embedding or not is_dominated):
        views.append(given)
    is_uneven = is_dominated if is_embedding else over_least > (2.5 if is_map else 1.5)
    if is_uneven or not views:
        views.append(_standardised(replace(given, kind=STANDARDISED), columns, is_flag))
    is_skewed = (columns.skews[used] > STRONG_SKEW) & ~is_flag
    if is_skewed.any() and not is_embedding and views[-1].kind == STANDARDISED:
        logged = replace(given, kind=LOGARITHMS, log_units=_log_units(given, columns, is_skewed))
        views.append(_standardised(logged, columns, is_flag))
    if is_flag.any() and not is_flag.all():
        views.append(replace(_subset(views[-1], np.flatnonzero(~is_flag)), kind=NUMBERS_ONLY))
    return views


def blurred(columns: Columns, rng: np.random.Generator) -> Floats:
    """Spread coarsely recorded values over their step, so that the steps do not pass for gaps."""
    steps, shape = columns.steps, columns.values.shape
    if not steps.any():
        return columns.values
    noise = np.where(columns.is_flag, rng.normal(0, FLAG_BLUR, shape), rng.random(shape) - 0.5)
    return columns.values + noise * steps


def _subset(view: View, places: Ints) -> View:
    parts = (view.used, view.floors, view.log_units, view.divisors)
    return View(view.kind, *(part[places] for part in parts))


def _standardised(view: View, columns: Columns, is_flag: Bools) -> View:
    # A flag keeps the size of its step, or a rare one would make outliers of its rows.
    divisors = np.where(is_flag, columns.steps[view.used], spreads(view.apply(columns.values)))
    return replace(view, divisors=divisors)


def _log_units(view: View, columns: Columns, is_skewed: Bools) -> Floats:
    units = np.zeros(len(view.used))
    for place in np.flatnonzero(is_skewed):
        above = columns.values[:, view.used[place]] - view.floors[place]
        units[place] = max(np.median(above[above > 0]) / 2, columns.steps[view.used[place]])
    return units
