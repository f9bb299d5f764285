"""Sparse rows, kept as a SciPy `csr_array` of float64 with sorted columns and no stored zeros."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from clustval.data.matrix import LARGEST, non_finite
from clustval.data.scaling import Coordinates
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError

Sparse: TypeAlias = Any

MAX_DENSE_CELLS = 2**21  # a dense copy of up to 16 MB costs nothing, and every index takes it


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


def dense_rows(rows: Sparse, picks: Ints) -> Floats:
    """Return a few rows as an array, without the fixed cost of SciPy's indexing."""
    dense = np.zeros((len(picks), rows.shape[1]))
    for line, row in zip(dense, picks):
        entries = slice(rows.indptr[row], rows.indptr[row + 1])
        line[rows.indices[entries]] = rows.data[entries]
    return dense


def sparse_working(rows: Sparse, coordinates: Coordinates) -> Sparse:
    """Like `Coordinates.to_working`. Only a column without zeros has an origin to subtract."""
    working = rows[:, np.flatnonzero(coordinates.kept)]
    working.data -= coordinates.origin[coordinates.kept][working.indices]
    working.data /= coordinates.unit
    working.eliminate_zeros()
    working.sort_indices()
    return working


def lexicographic_ranks(rows: Sparse) -> Ints:
    """Return each row's place when rows are sorted by their coordinates, then by row."""
    # An earlier column weighs more, and a row that has ended sorts between the signs.
    leads = np.sign(rows.data) * (rows.shape[1] - rows.indices)
    bits = np.column_stack([leads, rows.data]).view(np.int64)
    ordered = (bits ^ ((bits >> 63) | np.iinfo(np.int64).min)).astype(">i8")
    keys = [ordered[start:stop].tobytes() + b"\x80" for start, stop in pairwise(rows.indptr)]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
