"""Where the columns of a matrix came from, when it was made from a table."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, NamedTuple, Protocol

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints


class ColumnKind(Enum):
    """What a column of the matrix stands for."""

    NUMBER = "number"
    INDICATOR = "indicator"  # 1 for the rows in one category, else 0
    WRAPPED = "wrapped"  # a coordinate on a circle or the globe; its partners share its scale
    ENTRY = "entry"  # one place of a list, such as an embedding


class Encoder(Protocol):
    """What turns further rows of a table into the same columns."""

    def apply(self, frame: Any) -> "Encoded": ...


@dataclass(frozen=True, eq=False)
class Provenance:
    """The user's column behind each column of a matrix, and the cells that the user left out.

    Attributes
    ----------
    sources, kinds
        One for each column. The columns of one source lie side by side.
    filled
        The cells that were filled, or None if none was. A category's columns share one of these.
    empty
        The rows that had no value in any used column, or None if there is none.
    encoding
        The reading of the table, to apply to new rows. None if X was taken as it is.
    """

    sources: tuple[str, ...]
    kinds: tuple[ColumnKind, ...]
    filled: Bools | None = None
    empty: Bools | None = None
    encoding: Encoder | None = None

    @classmethod
    def of_numbers(cls, names: tuple[str, ...]) -> "Provenance":
        return cls(names, (ColumnKind.NUMBER,) * len(names))

    @property
    def source_numbers(self) -> Ints:
        """For each column, the number of its source: 0, 1, ... from the left."""
        sources = np.array(self.sources)
        return np.cumsum(np.append(False, sources[1:] != sources[:-1]))

    @property
    def variable_numbers(self) -> Ints:
        """For each column, its column of `filled`."""
        is_first = np.diff(self.source_numbers, prepend=-1) > 0
        return (is_first | ~self.are(ColumnKind.INDICATOR)).cumsum() - 1

    def lay_out_gaps(self, columns: Bools | Ints | slice = slice(None)) -> Bools | None:
        """Return a new matrix of the filled cells in these columns, or None if none was filled."""
        return None if self.filled is None else self.filled[:, self.variable_numbers[columns]]

    def are(self, kind: ColumnKind) -> Bools:
        """Mark the columns of this kind."""
        return np.array([each is kind for each in self.kinds], bool)

    def take(self, rows: Ints | slice) -> "Provenance":
        filled, empty = (
            None if marks is None or not (taken := marks[rows]).any() else taken
            for marks in (self.filled, self.empty)
        )
        return replace(self, filled=filled, empty=empty)

    def keep(self, columns: Bools) -> "Provenance":
        places, filled = np.flatnonzero(columns), self.filled
        if filled is not None and not columns.all():
            filled = filled[:, np.unique(self.variable_numbers[places])]
        return replace(
            self,
            sources=tuple(self.sources[place] for place in places),
            kinds=tuple(self.kinds[place] for place in places),
            filled=filled,
        )


class Encoded(NamedTuple):
    """A matrix with no gaps: numbers in their own units, and a 0/1 column for each category."""

    values: Floats
    provenance: Provenance
    names: tuple[str, ...]
