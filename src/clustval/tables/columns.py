"""One column of a table: its typed values and its role."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Floats
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, counted, listed
from clustval.tables.gap_codes import gap_codes
from clustval.tables.roles import MAX_CATEGORIES, Role, number_role, text_role
from clustval.tables.values import filled_sample, read_categories, read_numbers


@dataclass(frozen=True)
class Column:
    """A typed column, with what the user should know about it."""

    values: pd.Series
    role: Role
    note: str = ""
    doubt: str = ""
    """Why the column cannot be used until the user sets an option."""
    gap_codes: tuple[float, ...] = ()

    @property
    def used_as(self) -> Role:
        """What it is taken for if it is used: a number, a date or a category."""
        if self.values.dtype.kind in "iuf":
            return Role.NUMBER
        return Role.DATE if self.role is Role.DATE else Role.CATEGORY

    @property
    def is_ready(self) -> bool:
        """Whether it holds numbers that distances can use, provided that they are finite."""
        return self.used_as is Role.NUMBER and self.role is not Role.EMPTY and not self.doubt

    def feature(self) -> pd.Series:
        """Return the column as distances use it: floats or categories."""
        values = self.values
        if self.doubt:
            raise InputError(self.doubt)
        if self.role is Role.EMPTY:
            raise InputError(f"Column {values.name!r} is empty.")
        if values.dtype.kind in "iuf":
            return _finite(values.astype(float))
        if self.role is Role.DATE:
            return _days(values)
        return values if self.role is Role.CATEGORY else read_categories(values)


def read_column(cells: pd.Series, decimal: str | None, is_first: bool) -> Column:
    """Type a column and judge its role from its name and contents."""
    cells = _plain(cells)
    is_declared = isinstance(cells.dtype, pd.CategoricalDtype)
    if is_declared or not (numbers := read_numbers(cells, decimal)):
        return _other_column(cells)
    if not len(values := _filled(numbers.values)):
        return Column(numbers.values, Role.EMPTY)
    role = number_role(str(cells.name), values, is_first)
    if role is Role.CATEGORY:
        return category_column(cells)
    return _unless_sparse(Column(numbers.values, role, numbers.note, numbers.doubt), len(values))


def number_column(cells: pd.Series, decimal: str | None, may_be_empty: bool = False) -> Column:
    """Read a column as numbers, whatever it looks like."""
    cells = _plain(cells)
    numbers = read_numbers(cells.astype(float) if cells.dtype == bool else cells, decimal, True)
    if numbers is None or (not may_be_empty and numbers.values.isna().all()):
        raise InputError(f"Column {cells.name!r} has no numbers.")
    return Column(numbers.values, Role.NUMBER, numbers.note, numbers.doubt)


def category_column(cells: pd.Series) -> Column:
    """Read a column as categories, whatever it looks like."""
    values = read_categories(cells if cells.dtype.kind in "iu" else _plain(cells))
    return Column(values, Role.CATEGORY if values.count() else Role.EMPTY)


def without_marks(cells: pd.Series, marks: Collection[str]) -> pd.Series:
    """Turn the user's own marks for a missing value into gaps."""
    numbers = pd.to_numeric(pd.Series(list(marks)), errors="coerce").dropna()
    return cells.mask(cells.isin([*marks, *numbers]))


def without_gap_codes(column: Column, is_wide: bool) -> Column:
    """Turn numbers such as -999 into gaps, where they lie far outside the rest of the column."""
    values = column.values
    if column.role is not Role.NUMBER or not (codes := gap_codes(_filled(values), is_wide)):
        return column
    is_code = values.isin(codes)
    note = (
        f"In {values.name}, read {listed(f'{code:g}' for code in codes)} as missing in "
        f"{counted(int(is_code.sum()), 'row')}; to keep it, pass {setting('numeric', values.name)}."
    )
    note = f"{column.note} {note}".strip()
    return replace(column, values=values.mask(is_code), note=note, gap_codes=codes)


def _filled(column: pd.Series) -> Floats:
    values = column.to_numpy()
    return (
        values[~gaps] if values.dtype.kind == "f" and (gaps := np.isnan(values)).any() else values
    )


def _plain(cells: pd.Series) -> pd.Series:
    """Put numbers of any storage into NumPy's, durations into seconds, and lists into text."""
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds()
    if cells.dtype.kind == "c":
        raise InputError(f"Column {cells.name!r} holds complex numbers.")
    if cells.dtype.kind in "iuf" and (not isinstance(cells.dtype, np.dtype) or cells.dtype == "f2"):
        return pd.Series(cells.to_numpy(float, na_value=np.nan), cells.index, name=cells.name)
    if cells.dtype == object and not all(map(pd.api.types.is_hashable, filled_sample(cells, 200))):
        return cells.map(str, na_action="ignore")
    return cells


def _other_column(cells: pd.Series) -> Column:
    sample = filled_sample(cells, 2000)
    sample = read_categories(sample if len(sample) > 200 else cells)
    if not sample.count():
        return Column(cells, Role.EMPTY)
    role = text_role(str(cells.name), sample)
    if role is not Role.CATEGORY:
        return Column(cells, role)
    values = read_categories(cells)
    levels = len(values.cat.categories)
    if levels == 1 or levels > 2 * MAX_CATEGORIES:
        role = Role.CONSTANT if levels == 1 else Role.MANY_CATEGORIES
    return _unless_sparse(Column(values, role), values.count())


def _unless_sparse(column: Column, filled: int) -> Column:
    if column.role in (Role.NUMBER, Role.CATEGORY) and 2 * filled < len(column.values):
        return replace(column, role=Role.SPARSE)
    return column


def _finite(values: pd.Series) -> pd.Series:
    if (is_infinite := np.isinf(values.to_numpy())).any():
        raise InputError(
            f"Column {values.name!r} is infinite in row {is_infinite.argmax() + 1:,}. Leave the "
            f"column out with {setting('ignore', values.name)}, or read such cells as gaps with "
            f"{setting('missing', 'inf')}."
        )
    return values


def _days(cells: pd.Series) -> pd.Series:
    """Return dates as days since 1970."""
    text = read_categories(cells).astype(object)
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if (is_unread := dates.isna() & text.notna()).any():
        raise InputError(
            f"To use column {cells.name!r}, write its dates as 2024-01-31; row "
            f"{is_unread.argmax() + 1:,} has {text[is_unread].iloc[0]!r}."
        )
    return (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
