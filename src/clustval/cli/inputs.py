"""The options that say how to read the table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cyclopts import Parameter

if TYPE_CHECKING:
    import pandas as pd

    from clustval.tables import Table


@Parameter(name="*", group="Reading the table")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the table.

    Parameters
    ----------
    columns
        Use only these columns, as in a,b.
    ignore
        Leave these columns out, as in a,b.
    """

    columns: str | None = None
    ignore: str = ""

    def load(self, file: str, *wanted: str | None) -> tuple["Table", list["pd.Series | None"]]:
        """Read the table, and each wanted column or file, which stays out of the distances."""
        from clustval.tables import read_labels, read_table

        table = read_table(file)
        found = [read_labels(table, each) if each else None for each in wanted]
        set_aside = [each for each in wanted if each in table.columns]
        columns = self.columns.split(",") if self.columns else None
        return table.select(columns, [*filter(None, self.ignore.split(",")), *set_aside]), found
