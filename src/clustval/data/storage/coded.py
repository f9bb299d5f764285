"""The rows of a table whose categories, as 0/1 columns, would be too large to hold."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates
from clustval.data.storage.base import Storage
from clustval.data.storage.dense import DenseRows
from clustval.data.storage.sparse import SparseRows
from clustval.data.variables import Variables
from clustval.runtime.arrays import Floats, Ints

MAX_DENSE_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class CodedRows(Storage):
    """For code that reads all rows only by blocks, as `choose` does. Indices take `sparse()`."""

    variables: Variables

    def __len__(self) -> int:
        return len(self.variables)

    @property
    def n_columns(self) -> int:
        return self.variables.n_columns

    def take(self, rows: Ints | slice) -> Storage:
        """Lay the rows out, unless they are still too many."""
        taken = self.variables.take(rows)
        is_large = 8 * len(taken) * self.n_columns > MAX_DENSE_BYTES
        return replace(self, variables=taken) if is_large else DenseRows(taken.dense())

    def sparse(self) -> SparseRows:
        return SparseRows(self.variables.sparse())

    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> Storage:
        return DenseRows.of(given, coordinates, metric)

    def coordinate_ranks(self) -> Ints:
        return self.sparse().coordinate_ranks()

    def between(self, others: Self, metric: Metric) -> Floats:
        return self.sparse().between(others.sparse(), metric)


def with_categories(
    variables: Variables, numbers: Floats, coordinates: Coordinates
) -> tuple[CodedRows, Coordinates]:
    """Put the categories back, as they are, among numbers that are in these coordinates."""
    is_number = variables.is_number
    is_kept, columns = np.ones(len(is_number), bool), list(variables.columns)
    is_kept[is_number] = coordinates.kept
    for place, column in zip(np.flatnonzero(is_number & is_kept), numbers.T):
        columns[place] = column
    origin, divisor = np.zeros(variables.n_columns), np.ones(variables.n_columns)
    places = variables.starts[is_number]
    origin[places], divisor[places] = coordinates.origin, coordinates.divisor
    kept = Variables([columns[at] for at in np.flatnonzero(is_kept)], variables.widths[is_kept])
    return CodedRows(kept), Coordinates(is_kept.repeat(variables.widths), origin, divisor)
