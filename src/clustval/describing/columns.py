"""The user's own columns, in their units and with their categories and gaps."""

from typing import Any

import numpy as np
import pandas as pd

from clustval.data.matrix import as_matrix
from clustval.data.points import Points
from clustval.data.snapshots import snapshot_rows
from clustval.data.storage.gower import mixed_frame
from clustval.data.storage.single import SingleRows
from clustval.runtime.arrays import Ints

MAX_SPARSE_COLUMNS = 500


def count_columns(points: Points) -> int:
    """Return how many columns `own_columns` gives."""
    return len(own_columns(points, np.arange(1)).columns)


def own_column(points: Points, name: str) -> pd.Series:
    """Return the whole of a column that has a name of its own."""
    X = points.original
    return X[name] if isinstance(X, pd.DataFrame) else pd.Series(np.asarray(X[name]))


def own_columns(points: Points, rows: Ints) -> pd.DataFrame:
    """Return some rows as the user gave them: in their units, with categories and gaps."""
    X = points.original
    if X is None or points.metric.name == "precomputed":
        return pd.DataFrame(index=rows)
    if hasattr(X, "tocsr"):
        return _most_used(X.tocsr()[rows])
    if isinstance(points.storage, SingleRows):
        X, rows = pd.DataFrame(snapshot_rows(X, rows), rows, copy=False), np.arange(len(rows))
    if not isinstance(X, pd.DataFrame):
        X = mixed_frame(X) if points.metric.name == "gower" else _numbers(X)
    if points.remainder and points.remainder.entries:  # places in a list mean nothing alone
        X = X.drop(columns=list(points.remainder.entries))
    is_all = len(rows) == len(X) and (np.diff(rows) > 0).all()
    frame = X if is_all else X.iloc[rows]
    frame = frame.infer_objects().select_dtypes(exclude=["datetime", "datetimetz", "timedelta"])
    return frame.rename(columns=lambda name: name if isinstance(name, str) else f"column {name}")


def _numbers(X: Any) -> pd.DataFrame:
    values, names = as_matrix(X, keeps_single=True)
    return pd.DataFrame(values, columns=names, copy=False)


def _most_used(rows: Any) -> pd.DataFrame:
    uses = np.bincount(rows.indices, minlength=rows.shape[1])
    kept = np.sort(np.argsort(-uses, kind="stable")[:MAX_SPARSE_COLUMNS])
    return pd.DataFrame(rows[:, kept].toarray(), columns=[f"column {each}" for each in kept])
