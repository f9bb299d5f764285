"""Mixed columns with gaps, coded for Gower's (1971) distance.

Numbers are mapped to [0, 1] and categories to whole numbers, so that min(|a - b|, 1) compares two
cells of either kind. A gap is the only negative value.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clustval.data.labels import size_ranks
from clustval.data.matrix import refuse_path
from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates
from clustval.data.storage.base import Storage
from clustval.data.storage.dense import DenseRows
from clustval.data.storage.kernels import gower
from clustval.runtime.arrays import Bools, Floats
from clustval.runtime.errors import InputError

GAP = -1.0


@dataclass(frozen=True, eq=False)
class GowerRows(DenseRows):
    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> Storage:
        return Storage.like(self, given, coordinates, metric)  # the codes' ranges are not kept

    def between(self, others: Self, metric: Metric) -> Floats:
        out = np.empty((len(self), len(others)))
        gower(self.values, np.ascontiguousarray(others.values.T), out)
        return out


def mixed_frame(X: Any) -> Any:
    """Return a frame, array or list of rows as a pandas frame whose columns keep their types."""
    import narwhals as nw
    import pandas as pd

    refuse_path(X)
    if hasattr(X, "tocsr"):
        raise InputError("Gower's distance takes a table of columns, not a sparse matrix.")
    if hasattr(X, "columns") and not isinstance(X, pd.DataFrame):
        X = {each.name: each.to_list() for each in nw.from_native(X).iter_columns()}
    try:
        frame = pd.DataFrame(X).infer_objects()
    except ValueError as error:
        raise InputError(f"X cannot be read as a table: {error}") from None
    if isinstance(X, np.ndarray) and X.dtype.kind == "U":  # NumPy made text of any numbers in it
        for name, column in frame.items():
            with suppress(ValueError):
                frame[name] = column.astype(float)
    if frame.empty:
        raise InputError(f"X has no {'columns' if len(frame) else 'rows'}.")
    return frame


def gower_codes(frame: Any, counts: Bools | slice) -> tuple[Floats, tuple[str, ...]]:
    """Return the coded cells and their columns' names. The rows in `counts` set the ranges.

    Columns that hold one value or none tell no rows apart, and are dropped.
    """
    coded = [(str(name), _code(name, column, counts)) for name, column in frame.items()]
    names, columns = zip(*[each for each in coded if each[1][counts].max() > 0] or coded[:1])
    return np.column_stack(columns), names


def _code(name: object, column: Any, counts: Bools | slice) -> Floats:
    import pandas as pd

    if getattr(column.dtype, "ordered", False):
        column = column.cat.codes.where(column.notna())
    elif column.dtype.kind in "mM":
        column = (column - column.min()).dt.total_seconds()
    elif pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float"):
        column = pd.to_numeric(column)
    if column.dtype.kind in "iuf":
        return _shares_of_range(name, column.to_numpy(float, na_value=np.nan), counts)
    try:
        codes, levels = pd.factorize(column)
    except TypeError:
        raise InputError(f"Column {name!r} holds neither numbers nor categories.") from None
    # Numbered by frequency, since ties are broken by coordinates, and names must not matter.
    frequencies = np.bincount(codes[counts] + 1, minlength=len(levels) + 1)[1:]
    return np.append(size_ranks(frequencies), GAP)[codes]


def _shares_of_range(name: object, numbers: Floats, counts: Bools | slice) -> Floats:
    if (is_infinite := np.isinf(numbers)).any():
        raise InputError(f"The value in row {is_infinite.argmax()}, column {name!r} is infinite.")
    low, high = np.fmin.reduce(numbers[counts]), np.fmax.reduce(numbers[counts])
    shares = np.maximum(numbers - low, 0) / (high - low or 1.0)
    return np.nan_to_num(shares, nan=GAP)
