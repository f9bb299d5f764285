"""A table with typed columns, and the choice of those that enter distances."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from clustval.runtime.caller import either, setting
from clustval.runtime.errors import InputError, counted, listed, unknown
from clustval.runtime.keywords import checks_keywords
from clustval.tables.cells import tidy
from clustval.tables.columns import (
    Column,
    category_column,
    number_column,
    read_column,
    without_gap_codes,
    without_marks,
)
from clustval.tables.context import roles_in_context, sibling_labellings
from clustval.tables.frames import as_source
from clustval.tables.lists import spread_lists
from clustval.tables.roles import Role
from clustval.tables.source import Source

Names: TypeAlias = str | Iterable[str | int]
Marks: TypeAlias = str | float | Iterable[str | float]
MAX_LISTED = 20
MAX_NARROW_COLUMNS = 120  # more are pixels, genes or an embedding


class Declared(NamedTuple):
    """The user's word on the types of columns, and on the marks for a gap."""

    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The rows of a file or frame, with each column typed and given a role.

    Pass it wherever a function takes `X`. `read_table` and `as_table` make one.

    Attributes
    ----------
    source, path
        The cells before they were typed, and the file that they came from, if any.
    columns
        Each column by name, with its `values` and its `role`.
    chosen, ignored, added, described, declared, periods
        What the user, or the metric, said about the columns.
    lists
        For each column of lists, the names of its entries among `columns`.
    """

    source: Source
    columns: Mapping[str, Column]
    path: str | None = None
    chosen: tuple[str, ...] | None = None
    ignored: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    periods: Mapping[str, float] = field(default_factory=dict)
    declared: Declared = field(default_factory=Declared)
    described: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.source.body)

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'row')} and {counted(len(self.columns), 'column')}"
        return "\n  ".join([f"{self.path or 'Table'}: {size}", *self.notes])

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every column, typed, with one row for each row of data."""
        return pd.DataFrame({name: each.values for name, each in self.columns.items()}, copy=False)

    @cached_property
    def features(self) -> pd.DataFrame:
        """The columns that enter distances: floats with NaN for gaps, and categoricals."""
        if not self.used:
            separator = f", or the separator with {setting('separator')} if it was missed"
            raise InputError(
                f"No column is left to measure distances by. {' '.join(self.notes)} Name the "
                f"columns with {setting('columns')}{separator if self.source.separator else ''}."
            )
        used = [self.columns[name] for name in self.used]
        # pandas spends more on each column than on its cells, if there are few of those.
        if len(used) > len(self) and all(each.is_ready for each in used):
            cells = np.array([each.values.to_numpy() for each in used], float).T
            if not np.isinf(cells).any():
                return pd.DataFrame(cells, used[0].values.index, self.used, copy=False)
        return pd.DataFrame(dict(zip(self.used, map(Column.feature, used))), copy=False)

    @cached_property
    def typed(self) -> Mapping[str, pd.Series]:
        """The columns of `features`, by name."""
        features = self.features  # which has checked the numbers, so floats can stand as they are
        own = {name: self.columns[name].values for name in self.used}
        return {name: each if each.dtype == float else features[name] for name, each in own.items()}

    @cached_property
    def used(self) -> list[str]:
        """The names of the columns that enter distances."""
        ignored = set(self.ignored)
        if self.chosen is not None:
            return [name for name in self.chosen if name not in ignored]
        roles = {name: each.role for name, each in self.columns.items() if name not in ignored}
        usual, added = (Role.NUMBER, Role.CATEGORY), set(self.added)
        usable = [name for name, role in roles.items() if role in usual or name in added]
        # With nothing else, 1, 2, 3 and a column of one value are the data.
        last_resort = (Role.ROW_NUMBER, Role.CONSTANT, Role.SPARSE)
        return usable or [name for name, role in roles.items() if role in last_resort]

    @property
    def notes(self) -> list[str]:
        """A few sentences on what happened to the rows and columns."""
        used = {name: self.columns[name] for name in self.used}
        categories = [name for name, column in used.items() if column.used_as is Role.CATEGORY]
        is_category = set(categories)
        numbers = self._with_lists_whole([name for name in used if name not in is_category])
        left_out = defaultdict(list)
        for name, column in self.columns.items():
            if self.chosen is None and name not in used and name not in self.ignored:
                left_out[column.role].append(name)
        groups = {"Used as numbers": numbers, "Used as categories": categories}
        remarks = [column.note for column in used.values() if column.note]
        if len(remarks) > 4:
            remarks[3:] = [f"Read such cells as missing in {len(remarks) - 3} more columns."]
        return [
            *self.source.notes,
            *(f"{title}: {_names(names)}." for title, names in groups.items() if names),
            *([f"Left out: {_with_roles(left_out)}."] if left_out else []),
            *remarks,
        ]

    def select(
        self,
        columns: Names | None = None,
        ignore: Names = (),
        wrap: Mapping[str, float] | None = None,
    ) -> "Table":
        """Choose again: use just `columns`, whatever their roles, and leave out `ignore` too.

        `wrap` gives the period of each column that comes round, as in `{"shift": 24}`.
        """
        chosen = self.chosen if columns is None else tuple(self._find(columns))
        ignored = [name for name in self.ignored if columns is None or name not in (chosen or ())]
        ignored += self._find(ignore)
        periods = {**self.periods, **self._periods(wrap or {})}
        table = replace(self, chosen=chosen, ignored=tuple(ignored), periods=periods)
        for name in table.used:
            if doubt := table.columns[name].doubt:
                raise InputError(doubt)
        return table

    def using(self, names: Iterable[str]) -> "Table":
        """Use these columns too, unless the user has named the columns or left these out."""
        return replace(self, added=(*self.added, *names))

    def describing(self, names: Names) -> "Table":
        """Describe the clusters by these columns. Unless they were chosen, they leave distances."""
        found = self._find(names)
        table = self.select(ignore=[name for name in found if name not in (self.chosen or ())])
        return replace(table, described=tuple(dict.fromkeys([*self.described, *found])))

    def without_labels(self, names: list[str]) -> "Table":
        """Keep these columns of labels out of the distances, and others that are named alike."""
        if not names:
            return self
        siblings = sibling_labellings(self.columns, names)
        siblings = [name for name in siblings if name not in self.declared.numeric]
        if set(self.used) <= {*names, *siblings}:  # then they are the data, such as q1 to q9
            siblings = []
        found = {name: replace(self.columns[name], role=Role.LABELS) for name in siblings + names}
        return replace(self, columns={**self.columns, **found}).select(ignore=names)

    def _find(self, wanted: Names) -> list[str]:
        return find_columns(wanted, self.columns, self.lists)

    def _periods(self, wrap: Mapping[str, float]) -> dict[str, float]:
        example = either("wrap={'hour': 24}", "--wrap hour=24")
        is_valid = isinstance(wrap, Mapping) and all(
            isinstance(period, Real) and 0 < float(period) < float("inf")
            for period in wrap.values()
        )
        if not is_valid:
            raise InputError(f"Give each column that wraps a positive period, as in {example}.")
        periods = {name: float(wrap[each]) for each in wrap for name in self._find([each])}
        for name in periods:
            if self.columns[name].used_as is not Role.NUMBER:
                raise InputError(
                    f"Column {name!r} cannot wrap, as it is not read as numbers. If it holds "
                    f"some, pass {setting('numeric', name)} too."
                )
        return periods

    def _with_lists_whole(self, names: list[str]) -> list[str]:
        """Name a list column in place of its entries, if they are all among the names."""
        whole = {
            entry: f"{name} (a list of {len(entries):,})"
            for name, entries in self.lists.items()
            if set(entries) <= set(names)
            for entry in entries
        }
        return list(dict.fromkeys(whole.get(name, name) for name in names))


@checks_keywords
def as_table(
    frame: Any,
    columns: Names | None = None,
    ignore: Names = (),
    *,
    categorical: Names = (),
    numeric: Names = (),
    missing: Marks = (),
    wrap: Mapping[str, float] | None = None,
) -> Table:
    """Show how a frame is read: which columns enter distances, and as what.

    Every function reads a frame this way by itself.

    Parameters
    ----------
    frame
        A pandas, Polars or Arrow frame, an array, an AnnData, or a `Table` to choose from again.
    columns, ignore, categorical, numeric, missing, wrap
        As for `read_table`.

    Returns
    -------
    Table
        Its `notes` account for every column, and its `features` are those that are used.

    Examples
    --------
    >>> as_table({"user_id": [11, 52, 37], "spend": [9.5, 4.0, 7.25]}).notes
    ['Used as numbers: spend.', 'Left out: user_id (an identifier).']
    """
    columns = None if columns is None else as_names(columns)
    if not isinstance(frame, Table):
        table = typed_table(as_source(frame, columns or ()), None, categorical, numeric, missing)
    else:
        before, as_categories, as_numbers = (
            frame.declared,
            *map(frame._find, (categorical, numeric)),
        )
        declared = Declared(
            (*(name for name in before.categorical if name not in as_numbers), *as_categories),
            (*(name for name in before.numeric if name not in as_categories), *as_numbers),
            (*before.missing, *_marks(missing)),
        )
        table = frame
        if declared != before:
            source = frame.source.spelled(as_categories)
            typed = _typed_columns(source, frame.lists, declared)
            table = replace(frame, source=source, columns=typed, declared=declared)
    return table.select(columns, ignore, wrap)


def typed_table(
    source: Source,
    path: str | None,
    categorical: Names = (),
    numeric: Names = (),
    missing: Marks = (),
) -> Table:
    """Type every column of a source."""
    if source.body.empty:
        raise InputError(
            f"{path or 'The table'} has no {'columns' if len(source.body) else 'data'}."
        )
    body, lists = spread_lists(source.body)
    source, chosen = replace(source, body=body), None
    if source.annotations:
        lists |= source.annotations.lists
        chosen = tuple(chain(*source.annotations.lists.values()))
    named = (tuple(find_columns(names, body.columns, lists)) for names in (categorical, numeric))
    declared = Declared(next(named), next(named), _marks(missing))
    columns = _typed_columns(source, lists, declared)
    return Table(source, columns, path, chosen, lists=lists, declared=declared)


def as_names(names: Names) -> list[str | int]:
    return [names] if isinstance(names, str | int) else list(names)


def _marks(missing: Marks) -> tuple[str, ...]:
    return tuple(map(str, [missing] if isinstance(missing, str | float | int) else missing))


def _typed_columns(
    source: Source, lists: Mapping[str, tuple[str, ...]], declared: Declared
) -> dict[str, Column]:
    entries = {entry for each in lists.values() for entry in each}
    is_wide = source.body.shape[1] - len(entries) > MAX_NARROW_COLUMNS
    columns: dict[str, Column] = {}
    for name, cells in source.body.items():
        cells = without_marks(cells, declared.missing) if declared.missing else cells
        if name in declared.categorical:
            columns[name] = category_column(cells)
        elif name in declared.numeric or name in entries:
            columns[name] = number_column(cells, source.decimal)
        else:
            column = read_column(cells, source.decimal, is_first=not columns)
            columns[name] = without_gap_codes(column, is_wide)
    for name, role in list(roles_in_context(columns, lists)):
        if name not in declared.numeric:
            columns[name] = replace(columns[name], role=role)
    return columns


def find_columns(
    wanted: Names, names: Iterable[str], lists: Mapping[str, tuple[str, ...]] | None = None
) -> list[str]:
    """Return the table's own spelling of each wanted name. A list column gives its entries."""
    wanted, lists = as_names(wanted), lists or {}
    names = [*names, *lists] if wanted else []
    known, found = known_names(names), list[str]()
    for each in wanted:
        if not (match := own_spelling(each, known)):
            raise unknown("column", each, names)
        found += lists.get(match, [match])
    return list(dict.fromkeys(found))


def known_names(names: Iterable[str]) -> dict[str, str]:
    """Return the names by each spelling that `own_spelling` tries."""
    names = list(names)
    return {tidy(name).casefold(): name for name in names} | {name: name for name in names}


def own_spelling(name: object, known: Mapping[str, str]) -> str | None:
    """Look a name up, so that case matters only where it must."""
    return known.get(str(name)) or known.get(tidy(str(name)).casefold())


def _with_roles(by_role: Mapping[Role, list[str]]) -> str:
    if max(map(len, by_role.values())) <= 2:
        return _names([f"{name} ({role.value})" for role in by_role for name in by_role[role]])
    return "; ".join(
        f"{_names(names)} ({'each ' * (len(names) > 1)}{role.value})"
        for role, names in by_role.items()
    )


def _names(names: list[str]) -> str:
    """List columns in full, so that a stray one shows, or else say where they start and end."""
    if len(names) <= MAX_LISTED:
        return listed(names, limit=MAX_LISTED)
    return f"{len(names):,} columns, from {names[0]} to {names[-1]}"
