"""What every way of holding rows can do."""

import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError
from clustval.runtime.threads import blocks

PAIRS_AT_ONCE = 32


class Takes(enum.Flag):
    """What a statistic or clusterer handles beyond dense, unweighted, Euclidean rows."""

    PLAIN = 0
    ANY_METRIC = enum.auto()
    SPARSE = enum.auto()
    WEIGHTS = enum.auto()
    DASK = enum.auto()  # rows in a Dask array, which it reduces block by block
    DISTANCES = ANY_METRIC | SPARSE  # it sees the rows only through `Storage.between`
    EVERYTHING = DISTANCES | WEIGHTS  # that is in memory


class Storage(ABC):
    """Rows in working coordinates. Nothing writes to them: they may be the user's own.

    A method that measures distances takes `others` of the same class, such as `take` gives.
    """

    needs: ClassVar[Takes] = Takes.PLAIN  # of an index or a clusterer, whatever the metric
    is_read_in_order: ClassVar[bool] = False  # whether sorting the rows makes distances slow
    max_center_cells: ClassVar[float] = math.inf  # centres are dense, whatever the rows are

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def n_columns(self) -> int: ...

    @property
    def size(self) -> int:
        """How many numbers are stored, by which work is cut into blocks."""
        return len(self) * self.n_columns

    @property
    def array(self) -> Floats | None:
        """The rows as one finite, C-contiguous float64 array in memory, if they are that."""
        return None

    @property
    def blockwise(self) -> Any:
        """An array of any library that `runtime.chunks` can cut into blocks of rows."""
        raise TypeError(f"{type(self).__name__} has no coordinates.")

    def aligned(self, per_row: Any) -> Any:
        """Return an array or a lazy one with an entry for each row, cut as `blockwise` is."""
        return per_row

    def require_in_memory(self) -> None:  # noqa: B027
        """Raise if the rows may be too many to gather."""

    @abstractmethod
    def take(self, rows: Ints | slice) -> "Storage":
        """Return some rows, in memory."""

    def dense(self, rows: Ints) -> Floats:
        """Return the coordinates of a few rows as an array."""
        return self.take(rows).blockwise

    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> "Storage":
        """Return new rows, given in the user's columns, in a form that these are measured with."""
        raise InputError(f"New rows cannot be placed under the {metric.name} metric.")

    def for_estimator(self, given: Any) -> Any:
        """Return X for a user's own clusterer. `given` is their X, if these are just its rows."""
        return self.blockwise if given is None else given

    def labelled(self, label: Callable[[Floats], Ints]) -> Any:
        """Return the label of each row, from a function of any block of them."""
        return label(self.blockwise)

    @abstractmethod
    def coordinate_ranks(self) -> Ints:
        """Return each row's place when rows are sorted by their coordinates, then by row."""

    def distinct(self) -> tuple[Ints, Ints] | None:
        """Return the first of each set of equal rows and each row's set, if that is cheap."""
        return None

    @abstractmethod
    def between(self, others: Self, metric: Metric) -> Floats:
        """Return the distance from each of these rows to each of the others."""

    def distances_to(self, others: Self, metric: Metric) -> Callable[[slice], Floats]:
        """Return a function that gives `between` for a slice of these rows."""
        return lambda rows: self.take(rows).between(others, metric)

    def paired(self, others: Self, metric: Metric) -> Floats:
        """Return the distance from each of these rows to the same row of the others."""
        # The diagonals of small blocks: the waste costs less than a call for each pair.
        out = np.empty(len(self))
        for rows in blocks(len(out), 1 if metric.function else PAIRS_AT_ONCE):
            out[rows] = self.take(rows).between(others.take(rows), metric).diagonal()
        return out
