"""Validated points: the rows, their metric and their weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustval.data.matrix import (
    MAX_COPIED_BYTES,
    as_matrix,
    column_name,
    column_ranges,
    require_resolved,
    with_gaps,
)
from clustval.data.metric import SPARSE_METRICS, WHITENING, Metric
from clustval.data.not_distances import check_function, refuse_distance_matrix
from clustval.data.provenance import ColumnKind, Provenance
from clustval.data.scaling import (
    SCALES,
    Coordinates,
    Scale,
    dominant_column,
    exact_coordinates,
    scaled_coordinates,
    spaced_rows,
    whitened_coordinates,
)
from clustval.data.snapshots import snapshot
from clustval.data.sphere import sphere_metric, sphere_note
from clustval.data.storage.base import Storage, Takes
from clustval.data.storage.coded import with_categories
from clustval.data.storage.dense import DenseRows
from clustval.data.storage.gower import GowerRows, gower_codes, mixed_frame
from clustval.data.storage.precomputed import as_distances
from clustval.data.storage.single import SINGLE_METRICS, SingleRows, single_coordinates
from clustval.data.storage.sparse import (
    SparseRows,
    as_sparse,
    is_large_sparse,
    sparse_ranges,
)
from clustval.data.variables import Variables
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.caller import setting
from clustval.runtime.chunks import gathered, refuse_dask
from clustval.runtime.errors import InputError, counted, listed, require_choice

MAX_SINGLE_BYTES = MAX_COPIED_BYTES
FARTHEST = 1e100  # for a row of weight 0, which sets no unit, so that its squares stay finite


@dataclass(frozen=True, eq=False)
class Points:
    """Rows ready for computing. Build them with `Points.parse`.

    `coordinates` maps between the rows in `storage` and the user's columns.
    `given` is X as the user passed it, unless it was scaled. For a table, `provenance` has
    the user's column behind each of `names`. `may_rescale` says that the user set no scale, so
    that a verdict on clusters may try other preparations of the columns.
    """

    storage: Storage
    metric: Metric
    weights: Floats | None = None
    coordinates: Coordinates | None = None
    names: tuple[str, ...] | None = None
    scale: Scale = False
    given: Any = None
    notes: tuple[str, ...] = ()
    provenance: Provenance | None = None
    may_rescale: bool = False
    original: Any = None  # X, or a table's features, even if scaled: what a report describes
    remainder: Any = None  # a `Remainder`: what else is known of the rows

    @classmethod
    def parse(
        cls,
        X: Any,
        metric: str | Callable[[Any, Any], float] = "euclidean",
        scale: Scale = False,
        sample_weight: Any = None,
        provenance: Provenance | None = None,
    ) -> "Points":
        refuse_dask(X)
        require_choice("scale", scale, SCALES)
        parsed = Metric.parse(metric)
        if parsed.name == "gower":
            return replace(_mixed_points(X, parsed, sample_weight), provenance=provenance)
        if parsed.name in ("precomputed", "haversine") or parsed.is_boolean:
            scale = unscaled(scale, f"The {parsed.name} metric has no columns of measurements")
        if parsed.name == "precomputed":
            rows = as_distances(X)
            weights = parse_weights(sample_weight, len(rows))
            return cls(rows, parsed, weights, given=rows.matrix, provenance=provenance)
        if is_large_sparse(X):
            unscaled(scale, "Centring its columns would fill a sparse matrix")
            return _sparse_points(X, parsed, sample_weight)
        could_be_distances = metric == "euclidean" and not hasattr(X, "tocsr")
        return _dense_points(X, parsed, scale, sample_weight, provenance, could_be_distances)

    @classmethod
    def of_array(cls, values: Floats) -> "Points":
        """Take finite, C-contiguous float64 rows on trust, under the Euclidean metric."""
        return cls(DenseRows(values), Metric())

    def like(self, given: Any) -> "Points":
        """Return rows in the user's columns as points, prepared as these were."""
        return self._derived(
            self.storage.like(given, self.coordinates, self.metric), slice(0), None
        )

    def updated(self, **fields: Any) -> "Points":
        """Like `dataclasses.replace`, whose checks would take a twentieth of a small call."""
        points = object.__new__(Points)
        vars(points).update(vars(self), **fields)
        return points

    def with_values(self, values: Floats) -> "Points":
        """Return the same points, moved to other working coordinates."""
        return replace(self, storage=DenseRows(values), given=None)

    def for_estimator(self) -> Any:
        """Return X for a user's own clusterer: as they gave it, or else as near as can be."""
        return self.storage.for_estimator(self.given)

    def __len__(self) -> int:
        return len(self.storage)

    def take(self, rows: Ints | slice) -> "Points":
        weights = None if self.weights is None else gathered(self.weights, rows)
        return self._derived(self.storage.take(rows), rows, weights)

    def _derived(self, storage: Storage, rows: Ints | slice, weights: Floats | None) -> "Points":
        provenance = self.provenance and self.provenance.take(rows)
        return self.updated(
            storage=storage,
            weights=weights,
            provenance=provenance,
            given=None,
            original=None,
            remainder=None,
        )

    @property
    def values(self) -> Floats:
        """The rows as finite, C-contiguous float64, for code that takes only dense rows.

        Do not write to them: they may be the user's own array.
        """
        if (values := self.storage.array) is None:
            raise TypeError(f"{type(self.storage).__name__} has no dense array of values.")
        return values

    @property
    def n_columns(self) -> int:
        return self.storage.n_columns

    @property
    def empty(self) -> Bools | None:
        """The rows of a table that had no value in any used column, if any. They weigh nothing."""
        return None if self.provenance is None else self.provenance.empty

    @property
    def working_provenance(self) -> Provenance:
        """The user's column behind each column of `values`, whatever X was."""
        coordinates = self.coordinates
        if coordinates is not None and coordinates.whitening is not None:
            return Provenance.of_numbers(tuple(f"axis {place}" for place in range(self.n_columns)))
        if self.metric.name == "haversine":
            place = " and ".join(self.names or ("latitude", "longitude"))
            return Provenance((place,) * 3, (ColumnKind.WRAPPED,) * 3, empty=self.empty)
        n_given = self.n_columns if coordinates is None else len(coordinates.kept)
        given = self.provenance
        if given is None or len(given.sources) != n_given:
            names = self.names or tuple(f"column {place}" for place in range(n_given))
            given = replace(Provenance.of_numbers(names), empty=self.empty)
        return given if coordinates is None else given.keep(coordinates.kept)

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
        """Dense coordinates whose Euclidean distances are in the metric's order, if any."""
        return self.storage.array if self.metric.follows_euclidean else None

    @property
    def how_to_densify(self) -> str:
        """What the user can do when these rows are sparse, and dense ones are needed."""
        if self.provenance is None:
            return "pass X.toarray() if that fits in memory"
        size = f"{math.ceil(8 * len(self) * len(self.provenance.kinds) / 2**30)}GB"
        return f"allow a column for each category with {setting('memory', size)}"

    @property
    def dominant(self) -> int | None:
        """The column of `values` whose unit decides the distances, if one does."""
        if self.coordinates is None or self.scale:
            return None
        if self.storage.array is not None:
            return dominant_column(self.values)
        is_table = self.provenance is not None and Takes.DASK not in self.storage.needs
        return dominant_column(self.storage.dense(spaced_rows(len(self)))) if is_table else None

    @property
    def remarks(self) -> list[str]:
        """What was done to the columns, or should be."""
        return [*self.notes, *self._scale_remarks()]

    def _scale_remarks(self) -> list[str]:
        if self.metric.name == "haversine":
            return [sphere_note(self.metric)]
        if self.scale:
            target = "[0, 1]" if self.scale == "minmax" else "mean 0 and standard deviation 1"
            return [f"Each column was scaled to {target}."]
        if self.coordinates is None or (column := self.dominant) is None:
            return []
        names = self.provenance.sources if self.provenance else self.names
        name = column_name(names, np.flatnonzero(self.coordinates.kept)[column])
        return [
            f"The spread of {name} dominates the distances. If the columns have different "
            f"units, pass {setting('scale', 'standard')}."
        ]


def single_points(X: Any, metric: Any = "euclidean", **others: Any) -> Points | None:
    """Return a large float32 array as points with no float64 copy, or None for anything else."""
    is_single = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float32
    if not is_single or X.nbytes <= MAX_SINGLE_BYTES or np.ma.isMaskedArray(X):
        return None
    parsed = Metric.parse(metric)
    if parsed.name not in SINGLE_METRICS or others.get("scale") or len(X) == X.shape[1]:
        return None
    if others.get("sample_weight") is not None:
        return None
    coordinates, kept = single_coordinates(X, parsed), snapshot(X)
    return Points(SingleRows(kept, coordinates, parsed), parsed, None, coordinates, original=kept)


def coded_points(
    variables: Variables,
    provenance: Provenance,
    metric: str = "euclidean",
    scale: Scale = False,
    sample_weight: Any = None,
) -> Points:
    """Return a table's rows, which have no gaps, as points that keep each category as a number.

    The 0/1 columns need no scaling, and no centring under a metric that ignores the origin.
    """
    require_choice("scale", scale, SCALES)
    parsed, weights = Metric.parse(metric), parse_weights(sample_weight, len(variables))
    if scale == "auto":
        sample = variables.take(spaced_rows(len(variables))).dense()
        scale = False if dominant_column(sample) is None else "standard"
    numbers = np.empty((len(variables), 0))
    coordinates = Coordinates(np.ones(0, bool), np.zeros(0), np.ones(0))
    if own := [each for each in variables.columns if each.dtype.kind == "f"]:
        of_numbers = provenance.keep(~provenance.are(ColumnKind.INDICATOR))
        points = _dense_points(np.column_stack(own), parsed, scale, weights, of_numbers, False)
        assert points.coordinates is not None
        numbers, coordinates = points.values, points.coordinates
        if coordinates.unit != 1:
            raise InputError(
                "The numbers are too extreme to stand beside categories. Pass "
                f"{setting('scale', 'standard')}."
            )
    rows, coordinates = with_categories(variables, numbers, coordinates)
    return Points(rows, parsed, weights, coordinates, scale=scale, provenance=provenance)


def _dense_points(
    X: Any,
    metric: Metric,
    scale: Scale,
    sample_weight: Any,
    provenance: Provenance | None,
    could_be_distances: bool,
) -> Points:
    only_directions = metric.is_angular and not scale
    values, names = as_matrix(X, keeps_single=only_directions)
    weights = parse_weights(sample_weight, len(values))
    given, coordinates = X if names else values, None
    if only_directions:
        rows = DenseRows.of(values, None, metric)
        return Points(rows, metric, weights, names=names, given=given, provenance=provenance)
    low, high = column_ranges(values, names)
    if could_be_distances:
        refuse_distance_matrix(values)
    if metric.name == "haversine":
        metric = sphere_metric(metric, np.array([low, high]), names)
    if weights is not None and not weights.all():
        low, high = column_ranges(values[weights > 0], names)
    if scale == "auto":
        scale = False if dominant_column(values) is None else "standard"
    if metric.name in WHITENING:
        coordinates = whitened_coordinates(values, low, high, weights, metric.name)
        metric, scale, given = Metric(), False, None
    elif scale:
        coordinates = scaled_coordinates(values, low, high, weights, scale, provenance)
        given = None
    elif metric.ignores_origin:
        coordinates = exact_coordinates(low, high)
        if coordinates.unit > 1:
            require_resolved(values, names)
    rows = DenseRows.of(values, coordinates, metric)
    if coordinates and weights is not None and not weights.all():
        rows = DenseRows(rows.values.clip(-FARTHEST, FARTHEST))
    if metric.function:
        check_function(metric.function, rows.values)
    return Points(rows, metric, weights, coordinates, names, scale, given, provenance=provenance)


def _sparse_points(X: Any, metric: Metric, sample_weight: Any) -> Points:
    if metric.name not in SPARSE_METRICS:
        raise InputError(
            f"The {metric.name} metric needs dense rows: pass X.toarray() if that fits in memory. "
            f"Sparse rows take {listed(SPARSE_METRICS, limit=12)}."
        )
    rows = as_sparse(X)
    weights = parse_weights(sample_weight, rows.shape[0])
    coordinates = None
    if metric.ignores_origin:
        counting = rows if weights is None else rows[weights > 0]
        coordinates = exact_coordinates(*sparse_ranges(counting))
    elif metric.is_angular:
        is_used = np.bincount(rows.indices, minlength=rows.shape[1]) > 0
        coordinates = Coordinates(is_used, np.zeros(len(is_used)), np.ones(len(is_used)))
    return Points(SparseRows.of(rows, coordinates, metric), metric, weights, coordinates, given=X)


def _mixed_points(X: Any, metric: Metric, sample_weight: Any) -> Points:
    frame = mixed_frame(X)
    weights = parse_weights(sample_weight, len(frame))
    codes, names = gower_codes(frame, slice(None) if weights is None else weights > 0)
    return Points(GowerRows(codes), metric, weights, names=names, given=X)


def unscaled(scale: Scale, obstacle: str) -> Scale:
    if scale and scale != "auto":
        raise InputError(f"{obstacle}, so {setting('scale', scale)} cannot be used.")
    return False


def parse_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    try:
        weights = with_gaps(sample_weight)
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
