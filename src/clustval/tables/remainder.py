"""What is known of the rows beside the columns that enter distances, to describe clusters by."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.labels import require_aligned
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError, counted
from clustval.runtime.names import distinct_names
from clustval.tables.columns import Column
from clustval.tables.roles import Role, words_of
from clustval.tables.source import Matrix
from clustval.tables.table import Table, as_table

NAMING = (Role.IDENTIFIER, Role.ROW_NUMBER)
_MAP_NAME = re.compile(r"(x )?(umap|t ?sne|pacmap|map|layout)( ?[012xy])?")


@dataclass(frozen=True, eq=False)
class Remainder:
    """The columns that were not clustered on, and what an AnnData adds.

    Attributes
    ----------
    named
        The columns that the user asked to describe by.
    entries, dates
        The used columns that are places in a list, and those that are days since 1970.
    layout
        The name and the coordinates of the user's own map.
    """

    columns: Mapping[str, Column] = field(default_factory=dict)
    named: tuple[str, ...] = ()
    entries: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    matrix: Matrix | None = None
    layout: tuple[str, Floats] | None = None

    @classmethod
    def of(cls, table: Table) -> "Remainder":
        used, found = set(table.used), table.source.annotations
        entries = {entry for each in table.lists.values() for entry in each}
        others = {name: each for name, each in table.columns.items() if name not in used}
        axes = _map_axes(others)
        columns = {
            name: replace(each, role=Role.IDENTIFIER) if found and name == found.key else each
            for name, each in others.items()
            if name not in entries and name not in axes and _may_describe(table, name)
        }
        for name, each in columns.items():
            if each.role is Role.DATE:  # here, so that unreadable dates are refused before the work
                columns[name] = replace(each, values=each.feature())
        layout = found.layout if found else None
        if axes:
            places = np.column_stack([others[name].values.to_numpy(float) for name in axes])
            layout = " and ".join(axes), places
        dates = frozenset(name for name in used if table.columns[name].role is Role.DATE)
        matrix = found.matrix if found else None
        return cls(columns, table.described, frozenset(entries & used), dates, matrix, layout)

    def adding(self, given: Any, X: Any, n_rows: int, taken: tuple[str, ...]) -> "Remainder":
        """Take in what `describe` holds: a frame, a series, texts, an AnnData or coordinates."""
        require_aligned(X, given, "rows to describe by")
        is_bare = isinstance(given, list | tuple | np.ndarray | pd.Index)
        table = as_table(given)
        if len(table) != n_rows:
            found = counted(len(table), "row")
            raise InputError(f"describe has {found}, and X has {n_rows:,}.")
        if is_bare and [each.values.dtype.kind for each in table.columns.values()] == ["f", "f"]:
            return replace(self, layout=("describe", table.frame.to_numpy(float)))
        if not table.source.annotations:
            table = replace(table, chosen=(), described=tuple(table.columns))
        more = Remainder.of(table)
        wishes = ["describe"] * len(more.columns) if is_bare else more.columns
        names = distinct_names(wishes, [*taken, *self.columns])
        return replace(
            self,
            columns={**dict(zip(names, more.columns.values())), **self.columns},
            named=(*self.named, *(names if more.named else ())),
            matrix=more.matrix or self.matrix,
            layout=more.layout or self.layout,
        )


def are_names(describe: Any, n_rows: int) -> bool:
    """Whether `describe` names columns, rather than holding a value for each row."""
    if isinstance(describe, str):
        return True
    is_listing = isinstance(describe, list | tuple | set | pd.Index) and len(describe) != n_rows
    return is_listing and all(isinstance(each, str) for each in describe)


def _may_describe(table: Table, name: str) -> bool:
    """A column that the user left out may still be summed up, but it is never quoted."""
    column = table.columns[name]
    if name in table.described:
        return True
    if column.role is Role.LABELS:  # only words, such as cell types, tell a reader anything
        cells = column.values.dropna().iloc[:200].astype(str)
        return name not in table.ignored and bool(cells.str.contains(r"[^\W\d]{2}").any())
    if column.role in (*NAMING, Role.TEXT, Role.MANY_CATEGORIES):
        return name not in table.ignored
    return column.role in (Role.NUMBER, Role.CATEGORY) and not column.doubt


def _map_axes(columns: Mapping[str, Column]) -> list[str]:
    """Return the first two columns that are named like the axes of one map, or none."""
    by_map: dict[str, list[str]] = {}
    for name, column in columns.items():
        if column.values.dtype.kind in "iuf" and (found := _MAP_NAME.fullmatch(words_of(name))):
            by_map.setdefault(found[2], []).append(name)
    return next((names[:2] for names in by_map.values() if len(names) > 1), [])
