"""What every format's reader takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from clustval.runtime.names import distinct_names


@dataclass(frozen=True)
class Options:
    """The user's word on how a file is written. None leaves a matter to the reader."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | int | None = None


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
    """None unless the file is delimited text."""
    output_encoding: str = "utf-8"

    def noting(self, note: str) -> "Source":
        return replace(self, notes=(note, *self.notes))


def frame_source(frame: pd.DataFrame) -> Source:
    """Wrap a frame whose rows are all data."""
    return Source(frame.set_axis(distinct_names(frame.columns), axis=1), frame.copy)
