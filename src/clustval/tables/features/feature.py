"""One thing that a table says about its rows, and the columns of the matrix that stand for it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustval.data.metric import Metric
from clustval.data.provenance import ColumnKind
from clustval.data.variables import GAP, UNKNOWN
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError
from clustval.tables.features.wraps import DEGREES, on_circle, on_globe, period_of, places_in
from clustval.tables.table import Table

TRUTH_VALUES = {"true": 1.0, "false": 0.0}
ANSWERS = {"yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0}


@dataclass(frozen=True)
class Feature:
    """A number, a flag, a category, an angle, a place on the globe or one entry of a list.

    Attributes
    ----------
    source
        The name by which the user knows it.
    columns
        The columns of the table that it is made from: one, or a latitude and a longitude.
    levels
        The categories, in the order of their indicators. A number has two if it is a flag.
    period
        After how much a wrapped column comes round.
    """

    source: str
    kind: ColumnKind
    columns: tuple[str, ...]
    levels: tuple[str, ...] = ()
    period: float = 0.0

    @property
    def names(self) -> list[str]:
        """The names of its columns in the matrix."""
        if self.kind is ColumnKind.INDICATOR:
            return [f"{self.source}={level}" for level in self.levels]
        if self.kind is ColumnKind.WRAPPED:
            return [f"{self.source} ({axis})" for axis in "xyz"[: len(self.columns) + 1]]
        return list(self.columns)

    def read(self, typed: Mapping[str, pd.Series]) -> list[Floats | Ints]:
        """Return the number of each row's category, or else its columns of the matrix."""
        if self.levels:
            codes = self._codes(typed[self.columns[0]])
            if self.kind is ColumnKind.INDICATOR:
                return [codes]
            flags = [(TRUTH_VALUES | ANSWERS)[level.casefold()] for level in self.levels]
            return [np.array([*flags, np.nan, np.nan])[codes]]
        first, *others = (typed[name].to_numpy(float, na_value=np.nan) for name in self.columns)
        if self.kind is not ColumnKind.WRAPPED:
            return [first]
        return list((on_globe(first, *others) if others else on_circle(first, self.period)).T)

    def _codes(self, column: pd.Series) -> Ints:
        places = {_folded(level): place for place, level in enumerate(self.levels)}
        places |= {level: place for place, level in enumerate(self.levels)}
        found = [
            places.get(each, places.get(_folded(each), UNKNOWN)) for each in column.cat.categories
        ]
        return np.array([*found, GAP], np.min_scalar_type(UNKNOWN - len(self.levels)))[
            column.cat.codes
        ]


def features_of(table: Table, metric: Metric) -> Iterator[Feature]:
    """Yield what stands for the table's used columns under this metric."""
    typed = table.typed
    numbers = [name for name, column in typed.items() if column.dtype.kind == "f"]
    lists = {entry: name for name, entries in table.lists.items() for entry in entries}
    periods = _periods(table, {n: typed[n] for n in numbers if n not in lists}, metric)
    places = {
        longitude: latitude
        for longitude, latitude in places_in(numbers if periods else []).items()
        if periods.get(longitude) == DEGREES and typed[latitude].abs().max() <= DEGREES / 4
    }
    for name, column in typed.items():
        if name in places:
            pair = (places[name], name)
            yield Feature(" and ".join(pair), ColumnKind.WRAPPED, pair, period=DEGREES)
        elif name in periods:
            yield Feature(name, ColumnKind.WRAPPED, (name,), period=periods[name])
        elif name in lists:
            yield Feature(lists[name], ColumnKind.ENTRY, (name,))
        elif column.dtype.kind != "f":
            yield _category(name, column, metric)
        elif name not in places.values():
            yield Feature(name, ColumnKind.NUMBER, (name,))


def _periods(table: Table, numbers: Mapping[str, pd.Series], metric: Metric) -> dict[str, float]:
    named = {name: period for name, period in table.periods.items() if name in numbers}
    if not metric.measures_differences:
        if named:
            raise InputError(f"{setting('wrap')} does not go with the {metric.name} metric.")
        return {}
    found = {
        name: period
        for name, column in numbers.items()
        if name not in table.declared.numeric and (period := period_of(name, column.to_numpy()))
    }
    return found | named


def _category(name: str, column: pd.Series, metric: Metric) -> Feature:
    # By falling frequency, so that neither the categories' names nor the rows' order matter.
    counts = column.value_counts(sort=False)
    levels = tuple(counts[counts > 0].sort_values(ascending=False, kind="stable").index)
    flags = TRUTH_VALUES | ANSWERS if metric.is_boolean else TRUTH_VALUES
    if all(level.casefold() in flags for level in levels):
        return Feature(name, ColumnKind.NUMBER, (name,), levels)
    return Feature(name, ColumnKind.INDICATOR, (name,), levels)


def _folded(level: str) -> str:
    return level.casefold().removesuffix(".")
