"""Rows in one array in memory."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from clustval.data.matrix import column_ranges
from clustval.data.metric import Metric
from clustval.data.scaling import Coordinates
from clustval.data.sphere import unit_vectors
from clustval.data.storage.base import Storage
from clustval.data.storage.kernels import manhattan
from clustval.data.storage.sets import between_sets
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import gathered
from clustval.runtime.errors import InputError
from clustval.runtime.threads import blocks

CACHED_CELLS = 2**15


@dataclass(frozen=True, eq=False)
class DenseRows(Storage):
    values: Floats

    @staticmethod
    def of(given: Floats, coordinates: Coordinates | None, metric: Metric) -> "DenseRows":
        """Prepare rows that are in the user's columns."""
        return DenseRows(_stored(coordinates.to_working(given) if coordinates else given, metric))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_columns(self) -> int:
        return int(self.values.shape[1])

    @property
    def array(self) -> Floats:
        return self.values

    @property
    def blockwise(self) -> Floats:
        return self.values

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(gathered(self.values, rows))

    def like(self, given: Any, coordinates: Coordinates | None, metric: Metric) -> Storage:
        return self.of(given, coordinates, metric)

    def coordinate_ranks(self) -> Ints:
        return _lexicographic_ranks(self.values)

    def distinct(self) -> tuple[Ints, Ints]:
        _, firsts, sets = np.unique(self.values, return_index=True, return_inverse=True, axis=0)
        return firsts, sets.ravel()

    def between(self, others: Self, metric: Metric) -> Floats:
        first, second = self.values, others.values
        if metric.is_boolean:
            return between_sets(first, second, first @ second.T, metric.name)
        if metric.name != "manhattan":
            return _by_scipy(first, second, metric)
        out = np.empty((len(first), len(second)))
        manhattan(first, np.ascontiguousarray(second.T), out)
        return out

    def paired(self, others: Self, metric: Metric) -> Floats:
        if not metric.follows_euclidean:
            return super().paired(others, metric)
        offsets = self.values - others.values
        return metric.from_euclidean(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))


def _by_scipy(first: Floats, second: Floats, metric: Metric) -> Floats:
    from scipy.spatial.distance import cdist

    if metric.follows_euclidean:
        return metric.from_euclidean(cdist(first, second))
    options = {"p": metric.p} if metric.name == "minkowski" else {}
    distances: Floats = cdist(first, second, metric.function or metric.name, **options)
    if metric.name in ("braycurtis", "jensenshannon"):
        distances[np.isnan(distances)] = 0.0  # SciPy's answer for some rows that are alike
    if distances.size and not 0 <= distances.min() <= distances.max() < np.inf:
        raise InputError(
            f"The {metric.name} metric gave a distance that is negative, infinite or NaN."
        )
    return distances


def _lexicographic_ranks(values: Floats) -> Ints:
    order = values[:, 0].argsort()
    tied, runs, keys = np.arange(len(values)), np.zeros(len(values), np.int64), values[order, 0]
    # Each further column sorts only what is still tied.
    for column in chain(values.T[1:], [np.arange(len(values))]):
        starts = np.ones(len(tied) + 1, np.bool_)
        starts[1:-1] = (keys[1:] != keys[:-1]) | (runs[1:] != runs[:-1])
        if starts.all():
            break
        still = ~(starts[:-1] & starts[1:])
        tied, runs = tied[still], starts[:-1].cumsum()[still]
        keys = column[order[tied]]
        by_key = keys.argsort()
        by_key = by_key[runs[by_key].argsort(kind="stable")]
        order[tied], keys = order[tied[by_key]], keys[by_key]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(values))
    return ranks


def _stored(values: Floats, metric: Metric) -> Floats:
    """Return rows in the form in which a metric reads them, such as at unit length."""
    if metric.is_boolean:
        return (values != 0).astype(np.float64)
    if metric.is_angular:
        return _unit_rows(values, metric.name)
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
        require_direction(largest, metric, rows.start)
        # This first keeps the squares in range, and makes parallel rows identical.
        block /= largest[:, None]
        block *= 1 / np.sqrt(np.vecdot(block, block))[:, None]
    return unit


def require_direction(largest: Floats, metric: str, first_row: int) -> None:
    if not largest.all():
        fault = "constant" if metric == "correlation" else "all zeros"
        row = first_row + largest.argmin()
        raise InputError(f"Row {row} is {fault}, so it has no {metric} distance.")
