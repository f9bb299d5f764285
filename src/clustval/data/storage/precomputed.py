"""A user's matrix of distances, square or condensed: checked in blocks, and read in place."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np

from clustval.data.matrix import as_matrix
from clustval.data.metric import Metric
from clustval.data.not_distances import ROUNDING, refuse_graph, refuse_similarities, sampled_block
from clustval.data.storage.base import Storage
from clustval.data.storage.kernels import read_condensed, read_square
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError
from clustval.runtime.threads import blocks

BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class PrecomputedRows(Storage):
    """The points that have these `rows` in a matrix, which is flat if it is condensed."""

    matrix: Floats
    rows: Ints

    is_read_in_order = True

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def n_columns(self) -> int:
        return 1  # its row in the matrix is all that a point has

    @property
    def whole_square(self) -> Floats | None:
        """The matrix, if it is square and these are all its rows in order."""
        is_whole = self.matrix.ndim == 2 and np.array_equal(self.rows, np.arange(len(self.matrix)))
        return self.matrix if is_whole else None

    def take(self, rows: Ints | slice) -> "PrecomputedRows":
        return PrecomputedRows(self.matrix, self.rows[rows])

    def for_estimator(self, given: Any) -> Floats:
        from scipy.spatial.distance import squareform

        square = squareform(self.matrix) if self.matrix.ndim == 1 else self.matrix
        return square[np.ix_(self.rows, self.rows)] if given is None else square

    def coordinate_ranks(self) -> Ints:
        return self.rows.argsort(kind="stable").argsort()

    def distinct(self) -> tuple[Ints, Ints]:
        return np.unique(self.rows, return_index=True, return_inverse=True)[1:]

    def between(self, others: Self, metric: Metric) -> Floats:
        out = np.empty((len(self), len(others)))
        read = read_condensed if self.matrix.ndim == 1 else read_square
        read(self.matrix, np.ascontiguousarray(self.rows), np.ascontiguousarray(others.rows), out)
        return out


def as_distances(X: Any) -> PrecomputedRows:
    """Return all the points of a matrix, or raise for what cannot be their distances."""
    if hasattr(X, "tocsr"):
        raise InputError("A precomputed matrix must hold every distance, so it cannot be sparse.")
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.flags.f_contiguous and X.shape[1] == len(X):
        X = X.T
    matrix, _ = as_matrix(X, keeps_single=True)
    if matrix.shape[0] == matrix.shape[1]:
        _check_square(matrix)
        return PrecomputedRows(matrix, np.arange(len(matrix)))
    n = (1 + math.isqrt(1 + 8 * len(matrix))) // 2
    if matrix.shape != (n * (n - 1) // 2, 1):
        raise InputError(
            "A precomputed matrix must be square, or condensed to n (n - 1) / 2 values as by "
            f"SciPy's pdist, but has shape {np.shape(X)}."
        )
    _check_condensed(matrix[:, 0], n)
    cells = partial(_condensed_cells, matrix[:, 0], n)
    sample = sampled_block(cells, n)
    refuse_graph(sample, cells, n)
    refuse_similarities(sample)
    return PrecomputedRows(matrix[:, 0], np.arange(n))


def _check_square(matrix: Floats) -> None:
    n = len(matrix)
    # If M is symmetric then Mv = vM, which needs no slow walk down the columns.
    probe = _probe(n)
    by_row, by_column, least = np.empty(n), np.zeros(n), 0.0
    with np.errstate(invalid="ignore"):
        for rows in blocks(n, BLOCK_CELLS // n):
            block = matrix[rows].astype(np.float64, copy=False)
            least = min(least, block.min())
            by_row[rows] = block @ probe
            by_column += probe[rows] @ block
    if not np.isfinite(by_row).all():
        row = int(np.isfinite(by_row).argmin())
        column = int(np.isfinite(matrix[row]).argmin())
        raise _bad_distance(row, column, matrix[row, column])
    rounding = ROUNDING * np.abs(by_row).max() / probe.sum()
    if least < -rounding:
        raise _bad_distance(*divmod(int(matrix.argmin()), n), least)
    if len(wrong := np.flatnonzero(matrix.diagonal() > rounding)):
        raise InputError(
            f"The distance from row {wrong[0]} to itself is {matrix[wrong[0], wrong[0]]:g}. The "
            "diagonal must be zero: pass distances, not similarities."
        )
    cells = partial(_square_cells, matrix)
    sample = sampled_block(cells, n)
    refuse_graph(sample, cells, n)
    if np.abs(by_row - by_column).max() > rounding / 100:
        _require_symmetric(matrix, rounding)
    refuse_similarities(sample)


@lru_cache(maxsize=4)
def _probe(n: int) -> Floats:
    return np.random.default_rng(0).uniform(1, 2, n)


def _square_cells(matrix: Floats, rows: Ints, columns: Ints) -> Floats:
    return matrix.reshape(-1).take(rows * len(matrix) + columns)


def _condensed_cells(distances: Floats, n: int, rows: Ints, columns: Ints) -> Floats:
    low, high = np.minimum(rows, columns), np.maximum(rows, columns)
    return distances[low * (2 * n - low - 3) // 2 + high - 1] * (low < high)


def _require_symmetric(matrix: Floats, rounding: float) -> None:
    side = math.isqrt(BLOCK_CELLS)
    for rows in blocks(len(matrix), side):
        for columns in blocks(len(matrix), side, rows.start):
            differs = np.abs(matrix[rows, columns] - matrix[columns, rows].T) > rounding
            if differs.any():
                i, j = np.argwhere(differs)[0] + (rows.start, columns.start)
                raise InputError(
                    f"The matrix is not symmetric: the distance from row {i} to row {j} is "
                    f"{matrix[i, j]:g}, and that back is {matrix[j, i]:g}."
                )


def _check_condensed(distances: Floats, n: int) -> None:
    least, greatest = distances.min(), distances.max()
    if np.isfinite(greatest) and least >= -ROUNDING * greatest:
        return
    place = int(distances.argmin() if np.isfinite(greatest) else distances.argmax())
    ends = np.arange(n - 1, 0, -1).cumsum()
    row = int(ends.searchsorted(place, side="right"))
    raise _bad_distance(row, n - (ends[row] - place), distances[place])


def _bad_distance(row: int, column: int, value: float) -> InputError:
    return InputError(
        f"The distance between rows {row} and {column} is {value:g}; it must be finite and 0 or "
        "more."
    )
