"""From whatever the user holds to a finite float64 matrix, or an error that names the cell."""

import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clustval.data import column_kernels as kernels
from clustval.runtime.arrays import Floats
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError
from clustval.runtime.simd import LANES

_USE_FRAME = "In a frame, categories and gaps are handled: pass pandas.DataFrame(X)."
_ARRAY_MARKS = ("__array__", "__array_interface__", "__dlpack__", "columns", "tocsr")
LARGEST = 1e300  # beyond it, sums and differences overflow
# numba compiles each kernel anew for read-only arrays, so only those worth sparing stay uncopied.
MAX_COPIED_BYTES = 2**28


def as_matrix(X: Any, keeps_single: bool = False) -> tuple[Floats, tuple[str, ...] | None]:
    """Return the rows of an array, frame or list, and the column names if it has any.

    A flat sequence is a set of one-dimensional points. With `keeps_single`, float32 stays so.
    """
    refuse_path(X)
    refuse_unreadable(X)
    X, names = on_host(X), None
    if hasattr(X, "columns"):
        X, names = _frame_cells(X)
    elif hasattr(X, "tocsr"):
        X = X.toarray()
    elif np.ma.isMaskedArray(X):
        X = with_gaps(X)
    try:
        cells = np.asarray(X)
    except ValueError:
        raise InputError(_ragged(X)) from None
    cells = cells[:, None] if cells.ndim == 1 else without_channel(cells)
    if cells.ndim != 2:
        raise InputError(f"X must be a table of rows and columns, but has shape {cells.shape}.")
    if 0 in cells.shape:
        raise InputError(f"X has no {'rows' if len(cells) == 0 else 'columns'}.")
    if cells.dtype.kind in "cmMV":
        raise InputError(f"X must hold real numbers, not {cells.dtype}.")
    dtype = np.float32 if keeps_single and cells.dtype == np.float32 else np.float64
    needs_copy = not cells.flags.writeable and cells.nbytes <= MAX_COPIED_BYTES
    try:
        return np.array(cells, dtype, order="C", copy=needs_copy or None), names
    except (TypeError, ValueError):
        raise InputError(_first_text(cells, names)) from None


def without_channel(X: Any) -> Any:
    """Return series of one channel, (n, steps, 1) or (n, 1, steps), as (n, steps)."""
    if getattr(X, "ndim", 0) != 3 or 1 not in X.shape[1:]:
        return X
    return X[:, :, 0] if X.shape[2] == 1 else X[:, 0, :]


def with_gaps(numbers: Any) -> Floats:
    """Return a C-contiguous float64 copy, with NaN for whatever is masked."""
    copy = np.array(numbers, dtype=np.float64, order="C")
    if np.ma.isMaskedArray(numbers):
        copy[np.ma.getmaskarray(numbers)] = np.nan
    return copy


def column_ranges(values: Floats, names: tuple[str, ...] | None) -> tuple[Floats, Floats]:
    """Return each column's least and greatest value. Unusable values show here, and raise."""
    flat, d = np.ascontiguousarray(values, np.float64).reshape(-1), values.shape[1]
    period, ranges = math.lcm(d, LANES) * (1 + 16 // d), np.empty((2, d))
    if not kernels.column_ranges(flat, d, period, LARGEST, ranges):
        row, column = np.argwhere(~(np.abs(values, dtype=float) <= LARGEST))[0]
        raise non_finite(values[row, column], row, column, names)
    return ranges[kernels.LOW], ranges[kernels.HIGH]


def non_finite(value: float, row: int, column: int, names: tuple[str, ...] | None) -> InputError:
    fault = f"missing (NaN). {_USE_FRAME}" if np.isnan(value) else "infinite."
    if np.isfinite(value):
        fault = f"{value:.3g}, too large to compute with. Does it stand for a missing value?"
    return InputError(f"The value in row {row}, {column_name(names, column)} is {fault}")


def require_resolved(values: Floats, names: tuple[str, ...] | None) -> None:
    """Refuse a value so far out that, in its unit, the other rows' squared distances vanish."""
    offsets = np.abs(values - np.median(values, axis=0))
    reaches = offsets.max(axis=1)
    if np.quantile(reaches[reaches > 0], 0.1, method="lower") < 1e-130 * reaches.max():
        row, column = np.argwhere(offsets == reaches.max())[0]
        raise non_finite(values[row, column], row, column, names)


def refuse_path(X: Any) -> None:
    if isinstance(X, str | bytes) or hasattr(X, "__fspath__"):
        raise InputError(f"X must hold the points, not a path. Use cv.read_table({X!r}).")


def is_table(X: Any) -> bool:
    """Whether it is a `Table`, which this layer cannot import."""
    return hasattr(type(X), "features")


def is_anndata(X: Any) -> bool:
    module = sys.modules.get("anndata")
    return module is not None and isinstance(X, module.AnnData)


def refuse_unreadable(X: Any, what: str = "X") -> None:
    """Refuse an unknown container, in which NumPy would look for numbers without end."""
    if isinstance(X, np.ndarray):
        return
    for each in (X, X[0]) if isinstance(X, list | tuple) and X else (X,):
        kind = type(each)
        is_known = isinstance(each, Sequence | Mapping) or any(
            hasattr(kind, mark) or mark in getattr(each, "__dict__", ()) for mark in _ARRAY_MARKS
        )
        if hasattr(kind, "__getitem__") and not is_known:
            given = f"{'a list of ' * (each is not X)}{kind.__name__}"
            raise InputError(
                f"{what} cannot be read from {given}. Take out the array or frame that it holds."
            )


def column_name(names: tuple[str, ...] | None, column: int) -> str:
    return f"column {names[column]!r}" if names else f"column {column}"


def _frame_cells(X: Any) -> tuple[Any, tuple[str, ...]]:
    if _is_numeric_pandas(X):  # for which narwhals takes as long as a small call
        return X.to_numpy(), tuple(map(str, X.columns.tolist()))
    import narwhals as nw

    try:
        frame = nw.from_native(X, eager_only=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"X cannot be read as a table: {error}") from None
    for name, dtype in frame.schema.items():
        if dtype.is_temporal():
            raise InputError(f"Column {name!r} holds dates or times, not numbers.")
    return frame.to_numpy(), tuple(map(str, frame.columns))


def _is_numeric_pandas(X: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(X, pandas.DataFrame) or not X.columns.is_unique:
        return False
    return all(isinstance(each, np.dtype) and each.kind in "iuf" for each in set(X.dtypes.values))


def _ragged(rows: Any) -> str:
    lengths = [np.size(row) for row in rows]
    row = next((i for i, length in enumerate(lengths) if length != lengths[0]), 0)
    return f"Rows differ in length: row {row} has {lengths[row]} values and row 0 has {lengths[0]}."


def _first_text(cells: Any, names: tuple[str, ...] | None) -> str:
    import pandas as pd

    for (row, column), cell in np.ndenumerate(cells):
        try:
            float(cell)
        except (TypeError, ValueError):
            fault = "missing" if pd.isna(cell) is True else f"{str(cell)!r}, not a number"
            return f"The value in row {row}, {column_name(names, column)} is {fault}. {_USE_FRAME}"
    return "X must hold numbers."
