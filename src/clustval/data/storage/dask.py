"""Rows in a Dask array, which are reduced block by block and never gathered."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates
from clustval.data.storage.base import Storage, Takes
from clustval.data.storage.dense import DenseRows
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import cut_like, gathered, mapped, not_in_memory

Label = Callable[[Floats], Ints]


@dataclass(frozen=True, eq=False)
class DaskRows(Storage):
    """`from_frame` labels the blocks of the user's frame, where `chunked` tells too little.

    A shuffled frame's labels must be its own series, and its empty rows have none.
    """

    chunked: Any
    from_frame: Callable[[Label], Any] | None = None

    needs = Takes.DASK

    def __len__(self) -> int:
        return len(self.chunked)

    @property
    def n_columns(self) -> int:
        return int(self.chunked.shape[1])

    @property
    def blockwise(self) -> Any:
        return self.chunked

    def aligned(self, per_row: Any) -> Any:
        return cut_like(per_row[:], self.chunked)

    def require_in_memory(self) -> None:
        raise not_in_memory()

    def take(self, rows: Ints | slice) -> DenseRows:
        return DenseRows(gathered(self.chunked, rows))

    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> Storage:
        return DenseRows.of(given, coordinates, metric)

    def labelled(self, label: Label) -> Any:
        if self.from_frame:
            return self.from_frame(label)
        return mapped(label, [self.chunked], np.int64)

    def coordinate_ranks(self) -> Ints:
        raise not_in_memory()

    def between(self, others: Self, metric: Metric) -> Floats:
        raise not_in_memory()
