"""What commands read: the table, with the options that say how, labelings and saved models."""

import csv
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import clustval as cv
from clustval.cli.options import parse_setting, parse_value
from clustval.runtime.errors import InputError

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
        Use only these columns, as in a,b, whatever they look like.
    ignore
        Leave these columns out, as in a,b.
    describe
        Describe the clusters by these columns, and keep them out of distances, as in a,b.
    categorical
        Read these columns as categories, even if they hold numbers.
    numeric
        Read these columns as measurements, even if they look like identifiers.
    missing
        Further marks for a missing value, as in 99,refused.
    wrap
        Columns that come round, each with its period, as in shift=24,angle=360.
    separator
        The character between cells, or tab or space.
    decimal
        The decimal mark, a point or a comma, for numbers such as 1,234 that could have either.
    encoding
        The text's encoding, as in cp1250.
    header
        The row that names the columns, counted from 1; 0 if there is none.
    sheet
        The workbook's sheet, by name or counted from 1.
    on
        The column by which a file of labels is matched to the rows.
    """

    columns: list[str] | None = None
    ignore: list[str] | None = None
    describe: list[str] | None = None
    categorical: list[str] | None = None
    numeric: list[str] | None = None
    missing: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None
    wrap: list[str] | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | None = None
    on: str | None = None

    def load(self, file: str, *wanted: str | None) -> tuple["Table", list["pd.Series | None"]]:
        """Read the table, and each wanted column or file, which stays out of the distances."""
        from clustval.tables import label_column, read_labels, read_table

        table = read_table(
            file,
            columns=_items(self.columns) or None,
            ignore=_items(self.ignore),
            categorical=_items(self.categorical),
            numeric=_items(self.numeric),
            missing=_items(self.missing),
            wrap={name: parse_value(text) for name, text in map(parse_setting, _items(self.wrap))},
            separator=self.separator,
            decimal=self.decimal,
            encoding=self.encoding,
            header=self.header,
            sheet=self.sheet,
        ).describing(_items(self.describe))
        found = [read_labels(table, each, on=self.on) if each else None for each in wanted]
        set_aside = [name for each in wanted if each and (name := label_column(table, each))]
        return table.without_labels(set_aside).select(ignore=filter(None, [self.on])), found


def labelings_named(labels: list[str]) -> dict[str, str]:
    """Return where each clustering is, by its name. A file given alone stands for its columns."""
    from clustval.tables import labelings_in

    if len(set(labels)) > 1:
        return dict(zip(labels, labels))
    if os.path.isfile(labels[0]):
        return labelings_in(labels[0])
    return {each: each for each in _items(labels) or labels}


def load_model(path: str) -> Any:
    """Open a saved model, or the verdict of an `AutoCluster` that 0.1.0 pickled."""
    loaded = cv.load(path)
    model = getattr(loaded, "verdict_", loaded)
    if not hasattr(model, "assign"):
        raise InputError(f"{path} is not a saved model. `choose --save` writes one.")
    return model


def _items(texts: list[str] | None) -> list[str]:
    """Split each use of an option at its commas. Double quotes protect a name that has one."""
    lines = [" ".join(text.splitlines()) for text in texts or []]
    return [item for row in csv.reader(lines, skipinitialspace=True) for item in row if item]
