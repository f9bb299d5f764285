"""What every format's reader takes and gives."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.names import distinct_names


@dataclass(frozen=True)
class FileOptions:
    """The user's word on how a file is written. None leaves a matter to the reader."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | int | None = None


class Matrix(Protocol):
    """A matrix with a row for each of a table's, which is read only when it is needed."""

    def read(self, rows: Ints) -> tuple[Any, pd.Index] | None:
        """Return these ascending rows and the columns' names, or None if it is gone."""


@dataclass(frozen=True, eq=False)
class Annotations:
    """What an AnnData has beyond a frame."""

    lists: Mapping[str, tuple[str, ...]]
    """The columns that each entry of `obsm` became. They are the points by default."""
    key: str
    """The column that `obs_names` became."""
    matrix: Matrix
    layout: tuple[str, Floats] | None
    """The name and the coordinates of the user's own map."""
    path: str | None


@dataclass(frozen=True)
class Source:
    """The data rows of a file, before their text is interpreted."""

    body: pd.DataFrame
    """Under distinct names. Only the columns that need no interpreting are typed."""
    verbatim: Callable[[], pd.DataFrame]
    """Returns the same rows with the user's own header and cells, which few runs need."""
    notes: tuple[str, ...] = ()
    decimal: str | None = None
    separator: str | None = None
    """None unless the file's cells are all text."""
    output_encoding: str = "utf-8"
    styled: Callable[[], pd.DataFrame] | None = None
    """Like `verbatim`, with a workbook's number formats and errors."""
    parquet: bytes | None = None
    """The whole file, if it is Parquet."""
    annotations: Annotations | None = None

    def noting(self, note: str) -> "Source":
        return replace(self, notes=(note, *self.notes))

    def spelled(self, names: Collection[str]) -> "Source":
        """Keep these columns of a text file as they are written, so that 250.10 is not 250.1."""
        parsed = [name for name in names if self.body[name].dtype.kind in "iuf"]
        if self.separator is None or not parsed:
            return self
        cells = self.verbatim()
        text = cells.set_axis(distinct_names(cells.columns), axis=1)
        spellings = {}
        for name in parsed:
            values = self.body[name]
            words = text[name].str.strip().mask(values.isna())
            # Codes that were saved as 1.0 and 2.0 are better known as 1 and 2.
            has_fractions = (values.dropna() % 1 != 0).any()
            if has_fractions or words.nunique() > values.nunique():
                spellings[name] = words
        return replace(self, body=self.body.assign(**spellings))


def frame_source(frame: pd.DataFrame) -> Source:
    """Wrap a frame whose rows are all data."""
    return Source(frame.set_axis(distinct_names(frame.columns), axis=1), frame.copy)


def inferred(cells: pd.DataFrame) -> pd.DataFrame:
    """Type the columns of Python objects, but never make floats of whole numbers."""
    frame = cells.infer_objects()
    for place, (_, column) in enumerate(cells.items()):
        if column.dtype == object and frame.dtypes.iloc[place].kind not in "iu":
            whole = [cell for cell in column.tolist() if isinstance(cell, int)]
            if pd.api.types.infer_dtype(column) in ("integer", "integer-na") and whole:
                frame.isetitem(place, _nullable(column, min(whole), max(whole)))
            elif any(abs(cell) > 2**53 for cell in whole):
                frame.isetitem(place, column)
    return frame


def _nullable(column: pd.Series, least: int, greatest: int) -> pd.Series:
    if least < -(2**63) or greatest >= (2**63 if least < 0 else 2**64):
        return column
    gaps = column.isna().to_numpy()
    values = np.where(gaps, 0, column).astype(np.int64 if greatest < 2**63 else np.uint64)
    return pd.Series(pd.arrays.IntegerArray(values, gaps), column.index)
