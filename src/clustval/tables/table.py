"""A table with typed columns, and the choice of those that enter distances."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd

from clustval.runtime.chunks import refuse_dask
from clustval.runtime.errors import InputError, counted, listed, unknown
from clustval.runtime.names import distinct_names
from clustval.tables.cells import tidy
from clustval.tables.columns import (
    Column,
    category_column,
    number_column,
    read_column,
    without_gap_code,
    without_marks,
)
from clustval.tables.formats.typed import array_frame
from clustval.tables.roles import Role
from clustval.tables.source import Source, frame_source

Names: TypeAlias = str | Iterable[str | int]
MAX_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The rows of a file or frame, with each column typed and given a role."""

    source: Source
    columns: Mapping[str, Column]
    path: str | None = None
    chosen: tuple[str, ...] | None = None
    ignored: tuple[str, ...] = ()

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
            raise InputError(
                f"No column is left to measure distances by. {' '.join(self.notes)} Name the "
                "columns with --columns, or the separator with --separator if it was missed."
            )
        return pd.DataFrame({name: self.columns[name].feature() for name in self.used}, copy=False)

    @cached_property
    def used(self) -> list[str]:
        """The names of the columns that enter distances."""
        if self.chosen is not None:
            return [name for name in self.chosen if name not in self.ignored]
        roles = {name: each.role for name, each in self.columns.items() if name not in self.ignored}
        usable = [name for name, role in roles.items() if role in (Role.NUMBER, Role.CATEGORY)]
        # With nothing else, 1, 2, 3 and a column of one value are the data.
        last_resort = (Role.ROW_NUMBER, Role.CONSTANT, Role.SPARSE)
        return usable or [name for name, role in roles.items() if role in last_resort]

    @property
    def notes(self) -> list[str]:
        """A few sentences on what happened to the rows and columns."""
        used = {name: self.columns[name] for name in self.used}
        numbers = [
            name
            for name, column in used.items()
            if column.values.dtype.kind in "iuf" or column.role is Role.DATE
        ]
        is_number = set(numbers)
        categories = [name for name in used if name not in is_number]
        left_out = [
            f"{name} ({column.role.value})"
            for name, column in self.columns.items()
            if self.chosen is None and name not in used and name not in self.ignored
        ]
        groups = {"Used as numbers": numbers, "Used as categories": categories}
        groups["Left out"] = left_out
        remarks = [column.note for column in used.values() if column.note]
        if len(remarks) > 4:
            remarks[3:] = [f"Read such cells as missing in {len(remarks) - 3} more columns."]
        return [
            *self.source.notes,
            *(f"{title}: {_names(names)}." for title, names in groups.items() if names),
            *remarks,
        ]

    def select(self, columns: Names | None = None, ignore: Names = ()) -> "Table":
        """Choose again: use just `columns`, whatever their roles, and leave out `ignore` too."""
        chosen = self.chosen if columns is None else tuple(find_columns(columns, self.columns))
        ignored = [name for name in self.ignored if columns is None or name not in (chosen or ())]
        ignored += find_columns(ignore, self.columns)
        table = replace(self, chosen=chosen, ignored=tuple(ignored))
        for name in table.used:
            if doubt := table.columns[name].doubt:
                raise InputError(doubt)
        return table


def as_table(
    frame: Any,
    columns: Names | None = None,
    ignore: Names = (),
    *,
    categorical: Names = (),
    numeric: Names = (),
) -> Table:
    """Judge the columns of a pandas, Polars or Arrow frame as `read_table` does those of a file."""
    refuse_dask(frame)
    if isinstance(frame, Table):
        return frame.select(columns, ignore)
    table = typed_table(frame_source(_as_pandas(frame)), None, categorical, numeric)
    return table.select(columns, ignore)


def typed_table(
    source: Source,
    path: str | None,
    categorical: Names = (),
    numeric: Names = (),
    missing: Iterable[str] = (),
) -> Table:
    """Type every column of a source."""
    if source.body.empty:
        raise InputError(f"{path or 'The table'} has no data.")
    source = replace(source, body=_with_vectors_spread(source.body))
    categorical = find_columns(categorical, source.body.columns)
    numeric = find_columns(numeric, source.body.columns)
    marks = list(missing)
    columns: dict[str, Column] = {}
    for name, cells in source.body.items():
        cells = without_marks(cells, marks) if marks else cells
        if name in categorical:
            columns[name] = category_column(cells)
        elif name in numeric:
            columns[name] = number_column(cells, source.decimal)
        else:
            column = read_column(cells, source.decimal, is_first=not columns)
            columns[name] = without_gap_code(column) if path else column
    # The certainty that an earlier run wrote beside its clusters is no measurement either.
    for name, column in columns.items():
        twin = columns.get(name.replace("certainty", "cluster"))
        if name.startswith("certainty") and twin and twin.role is Role.LABELS:
            columns[name] = replace(column, role=Role.LABELS)
    return Table(source, columns, path)


def find_columns(wanted: Names, names: Iterable[str]) -> list[str]:
    """Return the table's own spelling of each wanted name; case matters only where it must."""
    names = list(names)
    known = {tidy(name).casefold(): name for name in names} | {name: name for name in names}
    found = []
    for each in [wanted] if isinstance(wanted, str) else wanted:
        if not (match := known.get(str(each)) or known.get(tidy(str(each)).casefold())):
            raise unknown("column", each, names)
        found.append(match)
    return list(dict.fromkeys(found))


def _names(names: list[str]) -> str:
    """List columns in full, so that a stray one shows, or else say where they start and end."""
    if len(names) <= MAX_LISTED:
        return listed(names, limit=MAX_LISTED)
    return f"{len(names):,} columns, from {names[0]} to {names[-1]}"


def _as_pandas(frame: Any) -> pd.DataFrame:
    if isinstance(frame, pd.DataFrame | pd.Series | dict):
        return pd.DataFrame(frame)
    other = nw.from_native(frame, eager_only=True, pass_through=True)
    if not isinstance(other, nw.DataFrame):
        return array_frame(np.asarray(frame))
    # Column by column, since to_pandas would need pyarrow.
    return pd.DataFrame(
        {
            column.name: column.to_numpy() if column.dtype.is_numeric() else column.to_list()
            for column in other.iter_columns()
        }
    )


def _with_vectors_spread(body: pd.DataFrame) -> pd.DataFrame:
    """Replace each column of equally long lists of numbers, such as embeddings, by its parts."""
    for name in body.columns[body.dtypes == "object"]:
        cells = body[name]
        if not isinstance(cells.iloc[0], list | np.ndarray):
            continue
        try:
            vectors = np.array(cells.tolist(), float).reshape(len(body), -1)
        except (TypeError, ValueError):  # lists of words, or of unequal lengths
            continue
        parts = distinct_names((f"{name}_{i + 1}" for i in range(vectors.shape[1])), body.columns)
        body = pd.concat(
            [body.drop(columns=name), pd.DataFrame(vectors, body.index, parts)], axis=1
        )
    return body
