"""Validated points: the rows, their metric and their weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustval.data.arrays import Bools, Floats, Ints
from clustval.data.errors import InputError, counted, require_choice
from clustval.data.matrix import as_matrix, column_name, column_ranges
from clustval.data.metric import Metric
from clustval.data.scaling import (
    Coordinates,
    Scale,
    dominant_column,
    exact_coordinates,
    scaled_coordinates,
)


@dataclass(frozen=True, eq=False)
class Points:
    """Rows ready for computing. Build them with `Points.parse`.

    `values` is finite, C-contiguous float64 and must not be written to: it may be the user's own
    array. `coordinates` maps between it and the user's columns. `given` is X as the user passed it,
    which their own clusterer gets, unless it was scaled.
    """

    values: Floats
    metric: Metric
    weights: Floats | None = None
    coordinates: Coordinates | None = None
    names: tuple[str, ...] | None = None
    scale: Scale = False
    given: Any = None
    notes: tuple[str, ...] = ()

    @classmethod
    def parse(
        cls,
        X: Any,
        metric: str | Callable[[Any, Any], float] = "euclidean",
        scale: Scale = False,
        sample_weight: Any = None,
        is_indicator: Bools | bool = False,
    ) -> "Points":
        require_choice("scale", scale, (False, "standard", "minmax", "auto"))
        parsed = Metric.parse(metric)
        values, names = as_matrix(X)
        low, high = column_ranges(values, names)
        weights = parse_weights(sample_weight, len(values))
        if parsed.name == "precomputed":
            if scale:
                raise InputError("A precomputed matrix has no columns to scale.")
            _check_distance_matrix(values)
            row_numbers = np.arange(len(values), dtype=np.float64)[:, None]
            return cls(row_numbers, replace(parsed, matrix=values), weights, given=values)
        if weights is not None and not weights.all():
            low, high = column_ranges(values[weights > 0], names)
        if scale == "auto":
            scale = False if dominant_column(values) is None else "standard"
        coordinates = None
        if scale:
            coordinates = scaled_coordinates(values, low, high, weights, scale, is_indicator)
        elif parsed.ignores_origin:
            coordinates = exact_coordinates(low, high)
        given = None if scale else X if names else values
        working = _working(values, coordinates, parsed)
        return cls(working, parsed, weights, coordinates, names, scale, given)

    def like(self, given: Floats) -> "Points":
        """Return rows in the user's columns as points, prepared as these were."""
        working = _working(given, self.coordinates, self.metric)
        return replace(self, values=working, weights=None, given=None)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def take(self, rows: Ints | slice) -> "Points":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, values=self.values[rows], weights=weights, given=None)

    @property
    def n_columns(self) -> int:
        return int(self.values.shape[1])

    @property
    def unit(self) -> float:
        """One working length in the user's units: 1 unless the data are of extreme size."""
        return self.coordinates.unit if self.coordinates else 1.0

    @property
    def distance_unit(self) -> float:
        """One working distance in the user's units. Divide a length that a user gives by it."""
        return self.unit * self.unit if self.metric.name == "sqeuclidean" else self.unit

    @property
    def euclidean_values(self) -> Floats | None:
        """Coordinates whose Euclidean distances are in the metric's order, if there are any."""
        return self.values if self.metric.follows_euclidean else None

    @property
    def remarks(self) -> list[str]:
        """What was done to the columns, or should be."""
        return [*self.notes, *self._scale_remarks()]

    def _scale_remarks(self) -> list[str]:
        if self.scale:
            target = "[0, 1]" if self.scale == "minmax" else "mean 0 and standard deviation 1"
            return [f"Each column was scaled to {target}."]
        if self.coordinates is None or (column := dominant_column(self.values)) is None:
            return []
        name = column_name(self.names, np.flatnonzero(self.coordinates.kept)[column])
        return [
            f"The spread of {name} dominates the distances. If the columns have different "
            "units, set scale to 'standard'."
        ]


def _working(given: Floats, coordinates: Coordinates | None, metric: Metric) -> Floats:
    values = coordinates.to_working(given) if coordinates else given
    return _unit_rows(values, metric.name) if metric.is_angular else values


def _unit_rows(values: Floats, metric: str) -> Floats:
    if metric == "correlation":
        values = values - values[:, :1]
        values -= values.mean(axis=1, keepdims=True)
    largest = np.maximum(values.max(axis=1), -values.min(axis=1))
    if not largest.all():
        fault = "constant" if metric == "correlation" else "all zeros"
        raise InputError(f"Row {largest.argmin()} is {fault}, so it has no {metric} distance.")
    values = values / largest[:, None]
    values /= np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
    return values


def parse_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers.") from None
    if weights.shape != (n_rows,):
        found = counted(weights.size, "weight")
        raise InputError(f"sample_weight has {found} for {counted(n_rows, 'row')}.")
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise InputError(f"The weight of row {bad[0]} is {weights[bad[0]]}; it must be 0 or more.")
    if not weights.any():
        raise InputError("Every sample_weight is zero.")
    return weights


def _check_distance_matrix(matrix: Floats) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"A precomputed matrix must be square, but has shape {matrix.shape}.")
    rounding = 1e-6 * matrix.max()
    if len(rows := np.flatnonzero(np.abs(matrix.diagonal()) > rounding)):
        raise InputError(f"The distance from row {rows[0]} to itself is not zero.")
