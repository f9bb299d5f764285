"""A table's matrix before it is laid out: a category is still one number, not its 0/1 columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import blocks

GAP, UNKNOWN = -1, -2  # in place of a category's number
BLOCK_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Variables:
    """Each of `columns` holds floats, with NaN for a gap, or the numbers of categories.

    `widths` are how many columns of the matrix each becomes.
    """

    columns: list[Any]
    widths: Ints

    @classmethod
    def of_numbers(cls, values: Floats) -> "Variables":
        return cls(list(values.T), np.ones(values.shape[1], np.int64))

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def starts(self) -> Ints:
        """The first column of each in the matrix."""
        return self.widths.cumsum() - self.widths

    @cached_property
    def is_number(self) -> Bools:
        return np.array([column.dtype.kind == "f" for column in self.columns])

    @property
    def n_columns(self) -> int:
        return int(self.widths.sum())

    @cached_property
    def gaps(self) -> Bools | None:
        """The gaps of each variable, if there are any."""
        gaps = np.zeros((len(self), len(self.columns)), bool, order="F")
        for place, column in enumerate(self.columns):
            if (marks := np.isnan(column) if self.is_number[place] else column == GAP).any():
                gaps[:, place] = marks
        return gaps if gaps.any() else None

    def take(self, rows: Ints | slice) -> "Variables":
        return Variables([column[rows] for column in self.columns], self.widths)

    def dense(self) -> Floats:
        """Return the matrix, with NaN for gaps."""
        values = np.zeros((len(self), self.n_columns))
        # Transposing a block at a time keeps the strided writes in cache.
        for rows in blocks(len(self), max(1024, BLOCK_CELLS // self.n_columns)):
            block = values[rows]
            for column, start, width in zip(self.columns, self.starts, self.widths):
                part = column[rows]
                if part.dtype.kind == "f":
                    block[:, start] = part
                else:
                    block[np.arange(len(part)), start + part.clip(0)] = part >= 0
                    block[part == GAP, start : start + width] = np.nan
        return values

    def sparse(self) -> Any:
        """Return the matrix as a `csr_array` with no stored zeros. It takes no gaps."""
        from scipy.sparse import csr_array

        n, m = len(self), len(self.columns)
        integer = np.int32 if n * m < 2**31 else np.int64
        values, places = np.ones((n, m)), np.tile(self.starts.astype(integer), (n, 1))
        for place, column in enumerate(self.columns):
            if self.is_number[place]:
                values[:, place] = column
            else:
                places[:, place] += column
        starts = np.arange(0, n * m + 1, m, dtype=integer)
        rows = csr_array((values.ravel(), places.ravel(), starts), (n, self.n_columns))
        rows.eliminate_zeros()
        return rows
