"""The user's own columns, and samples of rows in which small clusters still show."""

from typing import Any

import numpy as np
import pandas as pd

from clustval.data.arrays import Floats, Ints
from clustval.data.gower import mixed_frame
from clustval.data.matrix import as_matrix
from clustval.data.points import Points
from clustval.statistics.base import Dataset

MOST_SPARSE_COLUMNS = 500
ROWS_PER_CLUSTER = 40


def sample_rows(data: Dataset, labels: Ints, size: int) -> tuple[Ints, Floats]:
    """Return about `size` rows and what each stands for. Small clusters get more than their due."""
    counts = np.bincount(labels + 1)
    least = min(ROWS_PER_CLUSTER, size / len(counts))
    chances = np.maximum(size / len(labels), least / counts.clip(min=1)).clip(max=1)[labels + 1]
    is_drawn = data.settings.rng().random(len(labels)) < chances
    rows = np.flatnonzero(is_drawn & (data.weights > 0))
    if not len(rows):
        rows = np.flatnonzero(data.weights)[:size]
    return rows, data.weights[rows] / chances[rows]


def count_columns(points: Points) -> int:
    """Return how many columns `own_columns` gives."""
    return len(own_columns(points, np.arange(1)).columns)


def own_columns(points: Points, rows: Ints) -> pd.DataFrame:
    """Return some rows as the user gave them: in their units, with categories and gaps."""
    X = points.original
    if X is None or points.metric.name == "precomputed":
        return pd.DataFrame(index=rows)
    if hasattr(X, "tocsr"):
        return _most_used(X.tocsr()[rows])
    if not isinstance(X, pd.DataFrame):
        X = mixed_frame(X) if points.metric.name == "gower" else _numbers(X)
    frame = X if len(rows) == len(X) else X.iloc[rows]
    frame = frame.infer_objects().select_dtypes(exclude=["datetime", "datetimetz", "timedelta"])
    return frame.rename(columns=lambda name: name if isinstance(name, str) else f"column {name}")


def _numbers(X: Any) -> pd.DataFrame:
    values, names = as_matrix(X, keeps_single=True)
    return pd.DataFrame(values, columns=names, copy=False)


def _most_used(rows: Any) -> pd.DataFrame:
    uses = np.bincount(rows.indices, minlength=rows.shape[1])
    kept = np.sort(np.argsort(-uses, kind="stable")[:MOST_SPARSE_COLUMNS])
    return pd.DataFrame(rows[:, kept].toarray(), columns=[f"column {each}" for each in kept])
