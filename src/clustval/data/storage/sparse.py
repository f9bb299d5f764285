"""Sparse rows, kept as a SciPy `csr_array` of float64 with sorted columns and no stored zeros."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np

from clustval.data.matrix import LARGEST, non_finite
from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates
from clustval.data.storage import sparse_kernels as kernels
from clustval.data.storage.base import Storage, Takes
from clustval.data.storage.dense import require_direction
from clustval.data.storage.sets import between_sets
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError
from clustval.runtime.simd import LANES

Sparse: TypeAlias = Any

MAX_DENSE_CELLS = 2**21  # a dense copy of up to 16 MB costs nothing, and every index takes it


@dataclass(frozen=True, eq=False)
class SparseRows(Storage):
    matrix: Sparse

    needs = Takes.SPARSE
    max_center_cells = 2**26

    @staticmethod
    def of(rows: Sparse, coordinates: Coordinates | None, metric: Metric) -> "SparseRows":
        """Prepare what `as_sparse` gives."""
        rows = _working(rows, coordinates) if coordinates else rows
        if metric.is_boolean:
            return SparseRows((rows != 0).astype(np.float64))
        return SparseRows(_unit_rows(rows) if metric.is_angular else rows)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def n_columns(self) -> int:
        return int(self.matrix.shape[1])

    @property
    def size(self) -> int:
        return int(self.matrix.size)

    @property
    def blockwise(self) -> Sparse:
        return self.matrix

    def take(self, rows: Ints | slice) -> "SparseRows":
        return SparseRows(self.matrix[rows])

    def dense(self, rows: Ints) -> Floats:
        # Without the fixed cost of SciPy's indexing.
        starts, places, values = self.packed()
        dense = np.zeros((len(rows), self.n_columns))
        for line, row in zip(dense, rows):
            entries = slice(starts[row], starts[row + 1])
            line[places[entries]] = values[entries]
        return dense

    def packed(self, rows: slice | None = None) -> kernels.Packed:
        """Return the rows, or a slice of them, as kernels take them."""
        return _packed(self.matrix, rows)

    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> Storage:
        return self.of(as_sparse(given), coordinates, metric)

    def coordinate_ranks(self) -> Ints:
        return _lexicographic_ranks(self.matrix)

    def between(self, others: "SparseRows", metric: Metric) -> Floats:
        first, second = self.matrix, others.matrix
        if metric.is_boolean:
            return between_sets(first, second, (first @ second.T).toarray(), metric.name)
        if first.size < second.size:  # the second is transposed, so the smaller
            return np.ascontiguousarray(others.between(self, metric).T)
        return self.distances_to(others, metric)(slice(0, len(self)))

    def distances_to(self, others: Self, metric: Metric) -> Callable[[slice], Floats]:
        if metric.is_boolean:
            return super().distances_to(others, metric)
        second, is_squared = others.matrix, metric.follows_euclidean
        sizes = row_sums(second, second.data**2 if is_squared else np.abs(second.data))
        fixed = _packed(second), _packed(second.tocsc()), sizes, is_squared

        def measure(rows: slice) -> Floats:
            out = np.zeros((rows.stop - rows.start, len(sizes)))
            kernels.pair_distances(self.packed(rows), *fixed, out)
            return metric.from_euclidean(out) if is_squared else out

        return measure

    def paired(self, others: Self, metric: Metric) -> Floats:
        if not metric.follows_euclidean:
            return super().paired(others, metric)
        offsets = self.matrix - others.matrix
        return metric.from_euclidean(np.sqrt((offsets * offsets).sum(axis=1)))

    def squares_to_centers(self, centers: Floats) -> Callable[[slice], Floats]:
        # Lanes run past the last centre of a column, and so need room behind the last column.
        columns, sizes = np.zeros(centers.size + LANES), np.vecdot(centers, centers)
        columns[: centers.size].reshape(-1, len(centers))[:] = centers.T

        def measure(rows: slice) -> Floats:
            out = np.empty((rows.stop - rows.start, len(centers)))
            kernels.center_squares(self.packed(rows), columns, sizes, out)
            return out

        return measure


def is_large_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr") and X.ndim == 2 and X.shape[0] * X.shape[1] > MAX_DENSE_CELLS


def as_sparse(X: Any) -> Sparse:
    """Return a copy in the standard form, or raise for a value that is not finite."""
    from scipy.sparse import csr_array

    if X.dtype.kind not in "biuf":
        raise InputError(f"X must hold real numbers, not {X.dtype}.")
    rows = csr_array(X, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if len(bad := np.flatnonzero(~(np.abs(rows.data) <= LARGEST))):
        raise non_finite(rows.data[bad[0]], entry_rows(rows)[bad[0]], rows.indices[bad[0]], None)
    return rows


def entry_rows(rows: Sparse) -> Ints:
    """Return the row of each stored value."""
    return np.arange(rows.shape[0]).repeat(np.diff(rows.indptr))


def row_sums(rows: Sparse, per_entry: Floats) -> Floats:
    return np.bincount(entry_rows(rows), per_entry, rows.shape[0]).astype(np.float64, copy=False)


def sparse_ranges(rows: Sparse) -> tuple[Floats, Floats]:
    """Return each column's least and greatest value."""
    is_full = np.bincount(rows.indices, minlength=rows.shape[1]) == rows.shape[0]
    low, high = np.where(is_full, np.inf, 0.0), np.where(is_full, -np.inf, 0.0)
    np.minimum.at(low, rows.indices, rows.data)
    np.maximum.at(high, rows.indices, rows.data)
    return low, high


def _working(rows: Sparse, coordinates: Coordinates) -> Sparse:
    """Like `Coordinates.to_working`. Only a column without zeros has an origin to subtract."""
    working = rows[:, np.flatnonzero(coordinates.kept)]
    working.data -= coordinates.origin[coordinates.kept][working.indices]
    working.data /= coordinates.unit
    working.eliminate_zeros()
    working.sort_indices()
    return working


def _lexicographic_ranks(rows: Sparse) -> Ints:
    """Return each row's place when rows are sorted by their coordinates, then by row."""
    # An earlier column weighs more, and a row that has ended sorts between the signs.
    leads = np.sign(rows.data) * (rows.shape[1] - rows.indices)
    bits = np.column_stack([leads, rows.data]).view(np.int64)
    ordered = (bits ^ ((bits >> 63) | np.iinfo(np.int64).min)).astype(">i8")
    keys = [ordered[start:stop].tobytes() + b"\x80" for start, stop in pairwise(rows.indptr)]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def _unit_rows(values: Sparse) -> Sparse:
    unit, rows = abs(values), entry_rows(values)
    largest = unit.max(axis=1).toarray().ravel()
    require_direction(largest, "cosine", 0)
    unit.data = values.data / largest[rows]
    unit.data /= np.sqrt(row_sums(unit, unit.data**2))[rows]
    return unit


def _packed(matrix: Sparse, rows: slice | None = None) -> kernels.Packed:
    starts = matrix.indptr if rows is None else matrix.indptr[rows.start : rows.stop + 1]
    return starts, matrix.indices, matrix.data
