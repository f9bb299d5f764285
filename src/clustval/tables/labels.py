"""Labels for a table's rows, from one of its columns or from another file."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustval.runtime.caller import setting
from clustval.runtime.chunks import is_dask
from clustval.runtime.errors import InputError, counted, listed, unknown
from clustval.tables.atomic import PathLike
from clustval.tables.cells import text_of, tidy
from clustval.tables.read import read_source
from clustval.tables.roles import Role
from clustval.tables.source import FileOptions
from clustval.tables.table import Table, find_columns, typed_table
from clustval.tables.values import read_categories

_KEY_ROLES = (Role.IDENTIFIER, Role.ROW_NUMBER)


def read_labels(table: Table, column_or_file: PathLike, *, on: str | None = None) -> pd.Series:
    """Return a label for each row of the table, missing where the row is unassigned.

    Parameters
    ----------
    column_or_file
        A column of the table, a file, or FILE:COLUMN where the file has several columns.
    on
        The column, in both the table and the file, that says which row is which. By default it is
        an identifier that they share; without one, the file's rows are taken in order.
    """
    wanted = os.fspath(column_or_file)
    if name := label_column(table, wanted):
        return _as_labels(table, name)
    path, column = split_label_file(wanted)
    if path != "-" and not os.path.exists(path):
        if Path(path).suffix:
            raise InputError(f"There is no column or file {wanted!r}.")
        raise unknown("column or file", wanted, table.columns)

    other = typed_table(read_source(path, FileOptions()), path)
    if len(other.columns) == 1 and on is None:
        other = _fitted(other, len(table))
    key, other_key = _named_keys(table, other, on) if on else _shared_keys(table, other)
    labels = _as_labels(other, _choose_column(table, other, column, other_key))
    if key and other_key:
        labels = _joined(labels, _key_cells(table, key), _key_cells(other, other_key), path)
    elif len(labels) != len(table):
        raise InputError(
            f"{path} has {counted(len(labels), 'label')} for {counted(len(table), 'row')}. To "
            f"match them by an identifier that both files have, name it with {setting('on')}."
        )
    stem = Path(path.removesuffix(".gz")).stem
    return labels.set_axis(table.source.body.index).rename(column or stem)


def label_column(table: Table, column_or_file: str) -> str | None:
    """Return the table's column of this name, or None if it has none."""
    try:
        return find_columns(column_or_file, table.columns)[0]
    except InputError:
        return None


def labels_in(table: Table, name: str, as_numbers: bool = False) -> pd.Series:
    """Return the labels, or the weights, in a column of the table."""
    found = find_columns(name, table.columns)[0]
    return table.columns[found].values if as_numbers else _as_labels(table, found)


def columns_among(table: Table, labelings: Iterable[Any]) -> list[str]:
    """Return the table's columns that these are: by name, or as a series taken from the frame."""
    names, cells = [], table.source.body
    for each in labelings:
        if isinstance(each, str):
            names += find_columns(each, table.columns)
        elif isinstance(name := getattr(each, "name", None), str) and not is_dask(each):
            own = label_column(table, name)
            if own and set(table.used) != {own} and _are_equal(cells[own], each):
                names.append(own)
    return names


def _are_equal(cells: pd.Series, labels: Any) -> bool:
    ours, theirs = (pd.Series(np.asarray(each)) for each in (cells, labels))
    return bool(ours.equals(theirs))


def labelings_in(path: str) -> dict[str, str]:
    """Return FILE:COLUMN, by name, for each column of a file that does not identify its rows."""
    columns = typed_table(read_source(path, FileOptions()), path).columns
    return {name: f"{path}:{name}" for name, each in columns.items() if each.role not in _KEY_ROLES}


def split_label_file(text: str) -> tuple[str, str | None]:
    """Split FILE:COLUMN, unless the whole of it is a file's name."""
    path, _, column = text.rpartition(":")
    return (path, column) if os.path.isfile(path) and not os.path.exists(text) else (text, None)


def _as_labels(table: Table, name: str) -> pd.Series:
    """Return a column as numbers if that loses nothing, and otherwise as text."""
    cells, column = table.source.body[name], table.columns[name]
    if cells.dtype.kind == "f" and (cells.dropna() % 1 != 0).any():
        cells = table.source.spelled([name]).body[name]  # clusters 1.1 and 1.10 are not one
    if cells.dtype.kind in "iu":
        return cells
    is_clean = column.values.dtype.kind == "f" and not (column.note or column.doubt)
    if is_clean and column.values.nunique() == cells.nunique():
        return pd.to_numeric(column.values, downcast="integer")
    labels = read_categories(cells, fold=False)
    levels = labels.cat.categories
    numbers = [re.fullmatch(r"(-?\d{1,15})(\.0*)?|None", level) for level in levels]
    values: list[int | str | None] = list(levels)
    if all(numbers):
        values = [int(number[1]) if number and number[1] else None for number in numbers]
    elif "-1" in levels:
        values[levels.get_loc("-1")] = -1
    taken = np.array([*values, None], object)[labels.cat.codes]
    result = pd.Series(taken, cells.index, object, cells.name)
    return pd.to_numeric(result) if all(numbers) else result


def _fitted(labels: Table, rows: int) -> Table:
    """Settle by their count whether a lone column's first line is a name or a label."""
    if abs(len(labels) - rows) != 1 or labels.path in (None, "-"):
        return labels
    first = tidy(str(labels.source.verbatim().iloc[0, 0]))
    is_numeric = labels.source.body.dtypes.iloc[0].kind in "iuf"
    # Only pandas' default name, 0, passes for a label; and only a word passes for a name.
    if len(labels) > rows and not (first == "0" and "column_1" in labels.columns):
        return labels
    if len(labels) < rows and is_numeric:
        return labels
    options = FileOptions(header=int(len(labels) > rows))
    return typed_table(read_source(str(labels.path), options), labels.path)


def _named_keys(table: Table, other: Table, on: str) -> tuple[str, str]:
    key = find_columns(on, table.columns)[0]
    if not (other_key := label_column(other, on)):
        raise InputError(f"{other.path} has no column {on!r} to match rows by.")
    return key, other_key


def _shared_keys(table: Table, other: Table) -> tuple[str | None, str | None]:
    """Find the columns that identify the rows in both: by their name, or else by their values."""
    if len(other.columns) < 2:
        return None, None
    ours, theirs = table.source.body, other.source.body
    # Unnamed row numbers are no key: R counts them from 1 and pandas from 0.
    names = [name for name in table.columns if name != "column_1"]
    for name in sorted(names, key=lambda name: table.columns[name].role not in _KEY_ROLES):
        is_key = table.columns[name].role in _KEY_ROLES or ours[name].dtype.kind != "f"
        if is_key and (twin := label_column(other, name)) and ours[name].dropna().is_unique:
            return name, twin
    for twin, column in other.columns.items():
        is_count = column.role is Role.ROW_NUMBER and column.values.is_monotonic_increasing
        if column.role in _KEY_ROLES and not is_count:
            for name in (name for name in table.columns if table.columns[name].role in _KEY_ROLES):
                if theirs[twin].astype(str).isin(ours[name].astype(str)).all():
                    return name, twin
    return None, None


def _choose_column(table: Table, other: Table, wanted: str | None, key: str | None) -> str:
    if wanted:
        return find_columns(wanted, other.columns)[0]
    names = [name for name in other.columns if name != key]
    roles = {name: other.columns[name].role for name in names}
    new = [name for name in names if not label_column(table, name)]
    for choice in (
        names,
        [name for name in new if roles[name] is Role.LABELS and "certainty" not in name],
        [name for name in new if roles[name] not in _KEY_ROLES],
        [name for name in names if roles[name] not in _KEY_ROLES],
    ):
        if len(choice) == 1:
            return choice[0]
    raise InputError(
        f"{other.path} has the columns {listed(other.columns)}. Name the one with the labels as "
        f"{other.path}:COLUMN."
    )


def _key_cells(table: Table, name: str) -> pd.Series:
    is_parsed = table.source.body[name].dtype.kind == "f"
    return (table.source.spelled([name]) if is_parsed else table.source).body[name]


def _joined(labels: pd.Series, row_keys: pd.Series, label_keys: pd.Series, path: str) -> pd.Series:
    key, ours, theirs = row_keys.name, _keys(row_keys), _keys(label_keys)
    if not theirs.dropna().isin(ours).all():
        # A spreadsheet may have stripped the leading zeros of one file.
        ours, theirs = (keys.str.replace(r"^0+(?=\d+$)", "", regex=True) for keys in (ours, theirs))
    pairs = pd.DataFrame({"key": theirs, "label": labels}).dropna(subset="key").drop_duplicates()
    if (repeats := pairs["key"][pairs["key"].duplicated()]).size:
        raise InputError(f"{path} gives {key} {repeats.iloc[0]!r} more than one label.")
    if not ours.isin(pairs["key"]).any():
        raise InputError(f"No {key} of the table, such as {ours.iloc[0]!r}, is in {path}.")
    return pairs.set_index("key")["label"].reindex(ours)


def _keys(cells: pd.Series) -> pd.Series:
    keys = cells.astype(object).map(lambda cell: tidy(text_of(cell)), na_action="ignore")
    return keys.astype(object).mask(keys == "")
