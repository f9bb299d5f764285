"""The form in which rows are stored for a metric that asks more of them than finite numbers."""

import numpy as np

from clustval.data.matrix import column_ranges
from clustval.data.metric import Metric
from clustval.data.sparse import Sparse, entry_rows, row_sums
from clustval.data.sphere import unit_vectors
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError
from clustval.runtime.threads import blocks

CACHED_CELLS = 2**15


def stored_rows(values: Floats, metric: Metric) -> Floats:
    """Return rows at unit length for an angular metric, and of 0 and 1 for a boolean one."""
    if metric.is_boolean:
        return (values != 0).astype(np.float64)
    if metric.is_angular:
        is_dense = isinstance(values, np.ndarray)
        return _unit_rows(values, metric.name) if is_dense else _sparse_unit_rows(values)
    if metric.name == "haversine":
        return unit_vectors(values, metric)
    if metric.name == "jensenshannon":
        is_bad = (values.min(axis=1) < 0) | ~values.any(axis=1)
        if is_bad.any():
            raise InputError(
                f"Row {is_bad.argmax()} is all zeros or has a negative value, so it is no "
                "distribution and has no jensenshannon distance."
            )
    return values


def _unit_rows(values: Floats, metric: str) -> Floats:
    unit: Floats = np.empty(values.shape)
    for rows in blocks(len(unit), CACHED_CELLS // unit.shape[1]):
        block = unit[rows]
        block[:] = values[rows]
        largest = np.abs(values[rows]).max(axis=1)
        if not np.isfinite(largest).all():
            column_ranges(values, None)  # raises, and names the cell
        if metric == "correlation":
            block -= values[rows, :1]
            block -= block.mean(axis=1, keepdims=True)
            largest = np.abs(block).max(axis=1)
        _require_direction(largest, metric, rows.start)
        # This first keeps the squares in range, and makes parallel rows identical.
        block /= largest[:, None]
        block *= 1 / np.sqrt(np.vecdot(block, block))[:, None]
    return unit


def _sparse_unit_rows(values: Sparse) -> Sparse:
    unit, rows = abs(values), entry_rows(values)
    largest = unit.max(axis=1).toarray().ravel()
    _require_direction(largest, "cosine", 0)
    unit.data = values.data / largest[rows]
    unit.data /= np.sqrt(row_sums(unit, unit.data**2))[rows]
    return unit


def _require_direction(largest: Floats, metric: str, first_row: int) -> None:
    if not largest.all():
        fault = "constant" if metric == "correlation" else "all zeros"
        row = first_row + largest.argmin()
        raise InputError(f"Row {row} is {fault}, so it has no {metric} distance.")
