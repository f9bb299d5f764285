"""How a table's used columns were typed, so that new rows are typed alike however few they are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustval.runtime.errors import InputError, counted, listed
from clustval.tables.columns import Column, category_column, number_column, without_marks
from clustval.tables.frames import as_source
from clustval.tables.lists import spread_lists
from clustval.tables.roles import Role
from clustval.tables.table import Table, known_names, own_spelling


@dataclass(frozen=True)
class Schema:
    """The types of a table's used columns.

    Attributes
    ----------
    header
        The names of all columns, used or not, by which those of an array are known.
    roles
        Whether each used column is a number, a category or a date.
    lists
        The used entries of each list column.
    gap_codes, missing
        The numbers that stand for a gap in one column, and the user's marks for one in any.
    """

    header: tuple[str, ...]
    roles: Mapping[str, Role]
    lists: Mapping[str, tuple[str, ...]]
    gap_codes: Mapping[str, tuple[float, ...]]
    missing: tuple[str, ...]

    @classmethod
    def of(cls, table: Table) -> "Schema":
        used = {name: table.columns[name] for name in table.used}
        return cls(
            tuple(table.columns),
            {name: column.used_as for name, column in used.items()},
            {name: entries for name, entries in table.lists.items() if used.keys() & entries},
            {name: column.gap_codes for name, column in used.items() if column.gap_codes},
            table.declared.missing,
        )

    def read(self, frame: Any) -> dict[str, pd.Series]:
        """Return the used columns of new rows, as floats and categoricals."""
        source = frame.source if isinstance(frame, Table) else as_source(frame, self._wanted)
        is_named = hasattr(frame, "columns") or source.annotations
        body = source.body if is_named else self._named(source.body)
        body = self._with_lists_spread(body)
        known = known_names(body.columns)
        found = {name: own_spelling(name, known) for name in self.roles}
        if absent := [name for name in found if not found[name]]:
            raise InputError(f"The new rows lack {listed(absent)}, which the first ones had.")
        return {name: self._typed(name, body[found[name]], source.decimal) for name in found}

    @property
    def _wanted(self) -> list[str]:
        return list(self.lists or self.roles)

    def _named(self, body: pd.DataFrame) -> pd.DataFrame:
        for names in (self.header, tuple(self.roles)):
            if len(names) == body.shape[1]:
                return body.set_axis(names, axis=1)
        raise InputError(
            f"The new rows have {counted(body.shape[1], 'column')}, and the first ones had "
            f"{len(self.header):,}."
        )

    def _with_lists_spread(self, body: pd.DataFrame) -> pd.DataFrame:
        body, found = spread_lists(body)
        for name, entries in self.lists.items():
            if name in found and len(found[name]) != len(entries):
                raise InputError(
                    f"The lists in column {name!r} have {len(found[name]):,} entries, and those "
                    f"of the first rows had {len(entries):,}."
                )
            if name in body and body[name].isna().all():
                body = pd.concat([body, pd.DataFrame(np.nan, body.index, entries)], axis=1)
        return body

    def _typed(self, name: str, cells: pd.Series, decimal: str | None) -> pd.Series:
        cells = without_marks(cells, self.missing) if self.missing else cells
        if self.roles[name] is Role.CATEGORY:
            return category_column(cells).values
        if self.roles[name] is Role.DATE:
            return Column(cells, Role.DATE).feature()
        values = number_column(cells, decimal, may_be_empty=True).feature()
        return values.mask(values.isin(self.gap_codes[name])) if name in self.gap_codes else values
