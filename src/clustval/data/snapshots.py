"""Copies of a user's X for results that read it later, since the user may change it in place."""

import copy
import mmap
import tempfile
from typing import Any

import numpy as np

from clustval.data.matrix import MAX_COPIED_BYTES
from clustval.runtime.arrays import Ints
from clustval.runtime.threads import blocks

ROWS_PER_READ = 1024  # scattered rows each bring in 64 kB or more of their file


def snapshot(X: Any) -> Any:
    """Return X as it is now. A large array is copied to a temporary file, and not in memory."""
    if isinstance(X, np.ndarray):
        is_large = X.nbytes > MAX_COPIED_BYTES and X.dtype.kind in "biuf"
        return _mapped(X) if is_large and not np.ma.isMaskedArray(X) else X.copy(order="K")
    if isinstance(X, list | tuple):
        return [row.copy() if isinstance(row, list | np.ndarray) else row for row in X]
    if hasattr(X, "iloc"):
        return X.copy(deep=X.size * 8 <= MAX_COPIED_BYTES or not _copies_on_write())
    if hasattr(X, "tocsr"):
        return X.copy()
    if hasattr(X, "columns"):
        return copy.copy(X)  # Polars copies on write, and Arrow's tables cannot be written to
    return np.array(X) if hasattr(X, "__array__") else X


def snapshot_rows(array: Any, rows: Ints | slice, dtype: Any = None) -> Any:
    """Return a copy of some rows. If they lie in a file, its pages do not stay in our memory."""
    numbers = np.arange(*rows.indices(len(array))) if isinstance(rows, slice) else rows
    owner = array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    # Other modes hold changes that only these pages have.
    is_in_file = isinstance(owner, np.memmap) and owner.mode in ("r", "r+")
    taken = np.empty((len(numbers), *array.shape[1:]), dtype or array.dtype)
    for part in blocks(len(numbers), ROWS_PER_READ):
        taken[part] = array[numbers[part]]
        if is_in_file and hasattr(mmap, "MADV_DONTNEED"):
            owner.base.madvise(mmap.MADV_DONTNEED)
    return taken


def _mapped(array: Any) -> Any:
    if isinstance(array, np.memmap) and array.mode == "r":
        return array
    if array.flags.f_contiguous and not array.flags.c_contiguous:
        return _mapped(array.T).T
    try:
        with tempfile.TemporaryFile() as file:
            for rows in np.array_split(array, -(-16 * array.nbytes // MAX_COPIED_BYTES)):
                file.write(np.ascontiguousarray(rows).data)
            file.flush()
            return np.asarray(np.memmap(file, array.dtype, "r+", shape=array.shape))
    except OSError:  # no room on the disk
        return array.copy()


def _copies_on_write() -> bool:
    import pandas as pd

    return int(pd.__version__.partition(".")[0]) >= 3
