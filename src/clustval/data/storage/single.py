"""A large float32 array, kept as it is. Rows become float64 only when they are taken."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clustval.data.matrix import non_finite
from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates, exact_coordinates
from clustval.data.snapshots import snapshot_rows
from clustval.data.storage.base import Storage
from clustval.data.storage.dense import DenseRows, require_direction
from clustval.runtime.arrays import Floats, Ints

SINGLE_METRICS = ("euclidean", "cosine")


@dataclass(frozen=True, eq=False)
class SingleRows(Storage):
    """For code that reads all rows only by blocks, as `choose` does. No index takes it whole."""

    given: Floats
    coordinates: Coordinates | None
    metric: Metric

    def __len__(self) -> int:
        return len(self.given)

    @property
    def n_columns(self) -> int:
        return int(self.coordinates.kept.sum() if self.coordinates else self.given.shape[1])

    def take(self, rows: Ints | slice) -> DenseRows:
        values = snapshot_rows(self.given, rows, np.float64)
        return DenseRows.of(values, self.coordinates, self.metric)

    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> Storage:
        return DenseRows.of(given, coordinates, metric)

    def coordinate_ranks(self) -> Ints:
        return self.take(slice(None)).coordinate_ranks()

    def between(self, others: Self, metric: Metric) -> Floats:
        return self.take(slice(None)).between(others.take(slice(None)), metric)


def single_coordinates(X: Floats, metric: Metric) -> Coordinates | None:
    """Validate a float32 array with no copy of it, and return its coordinates."""
    low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
    if not (is_finite := np.isfinite(low) & np.isfinite(high)).all():
        column = int(is_finite.argmin())
        row = int(np.isfinite(X[:, column]).argmin())
        raise non_finite(X[row, column], row, column, None)
    if metric.ignores_origin:
        return exact_coordinates(low, high)
    require_direction(np.asarray(X.any(axis=1)), metric.name, 0)
    return None
