"""A Dask array or frame as points, validated block by block."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from clustval.data.dask.blocks import DaskBlocks, dask_column, label_series
from clustval.data.dask.order import require_same_source
from clustval.data.matrix import as_matrix, column_ranges
from clustval.data.metric import WHITENING, Metric
from clustval.data.not_distances import check_function
from clustval.data.points import Points, parse_weights, unscaled
from clustval.data.provenance import Provenance
from clustval.data.scaling import (
    SCALES,
    Scale,
    dominant_column,
    exact_coordinates,
    scaled_coordinates,
    standard_coordinates,
)
from clustval.data.sphere import sphere_metric
from clustval.data.storage.dask import DaskRows
from clustval.data.storage.dense import DenseRows
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import by_chunk, cut_like, is_dask, mapped
from clustval.runtime.errors import InputError, counted, require_choice

PREVIEW_ROWS = 5000


def dask_points(
    X: Any,
    metric: Any = "euclidean",
    scale: Scale = False,
    sample_weight: Any = None,
    provenance: Provenance | None = None,
    names: tuple[str, ...] | None = None,
) -> Points:
    """Like `Points.parse`, but the rows and weights are Dask arrays."""
    require_choice("scale", scale, SCALES)
    parsed = Metric.parse(metric)
    if parsed.name in ("gower", "precomputed", *WHITENING) or parsed.is_boolean:
        raise InputError(f"The {parsed.name} metric needs the rows in memory. Pass X.compute().")
    pieces = DaskBlocks(X, "X")
    require_same_source(X, sample_weight)
    share = -(-PREVIEW_ROWS // len(pieces.parts))
    ranges, previews = zip(*pieces.compute(partial(_survey, n_shown=share)))
    preview = np.vstack(previews)
    names = tuple(map(str, X.columns)) if hasattr(X, "columns") else names
    values = pieces.joined(_numbers, np.float64, preview.shape[1:])
    weights = dask_weights(sample_weight, values)
    if weights is not None:
        ranges = tuple(by_chunk(_weighty_ranges, [values, weights]))
    low, high = column_ranges(np.vstack(ranges), names)
    if parsed.name == "haversine":
        scale = unscaled(scale, "The haversine metric has no columns of measurements")
        parsed = sphere_metric(parsed, np.array([low, high]), names)
    if scale == "auto":
        scale = False if dominant_column(preview) is None else "standard"
    coordinates = exact_coordinates(low, high) if parsed.ignores_origin else None
    if scale:
        coordinates = scaled_coordinates(preview, low, high, None, "minmax", provenance)
        if scale == "standard":
            moments = _moments(low, high, values, weights)
            coordinates = standard_coordinates(low, high, *moments, provenance)
    rows = DenseRows(preview[:0])
    template = Points(rows, parsed, None, coordinates, names, scale, provenance=provenance)
    shown = template.like(preview)
    if parsed.function:
        check_function(parsed.function, shown.values)
    working = mapped(
        lambda rows: template.like(rows).values, [values], np.float64, (shown.n_columns,)
    )
    storage = DaskRows(working, partial(_as_series, X, template) if pieces.is_shuffled else None)
    notes = () if shown.dominant is None else tuple(shown.remarks)  # only the preview can tell
    return replace(template, storage=storage, weights=weights, notes=notes)


def dask_weights(sample_weight: Any, template: Any) -> Any:
    """Validate weights, in memory or not, and cut them like a Dask array."""
    if not is_dask(sample_weight):
        weights = parse_weights(sample_weight, len(template))
        return None if weights is None else cut_like(weights, template)
    column = dask_column(sample_weight, "sample_weight")
    if len(column) != len(template):
        found = counted(len(column), "weight")
        raise InputError(f"sample_weight has {found} for {counted(len(template), 'row')}.")
    weights = mapped(lambda chunk: _numbers(chunk)[:, 0], [cut_like(column, template)], np.float64)
    extremes = np.array(by_chunk(lambda chunk: (chunk.min(), chunk.max()), [weights]))
    if not 0 <= extremes.min() <= extremes.max() < np.inf or not extremes.any():
        raise InputError("Each sample_weight must be finite and 0 or more, and not all can be 0.")
    return weights


def _as_series(frame: Any, template: Points, label: Callable[[Floats], Ints]) -> Any:
    return label_series(frame, lambda piece: label(template.like(_numbers(piece)).values))


def _numbers(piece: Any) -> Floats:
    return as_matrix(piece)[0]


def _survey(piece: Any, n_shown: int) -> tuple[Floats, Floats]:
    values, names = as_matrix(piece)
    return np.array(column_ranges(values, names)), values[:: -(-len(values) // n_shown)].copy()


def _weighty_ranges(values: Floats, weights: Floats) -> Floats:
    return np.array(column_ranges(values[weights > 0], None)) if weights.any() else values[:0]


def _moments(low: Floats, high: Floats, values: Any, weights: Any) -> tuple[Floats, Floats]:
    """Take the mean and deviation in [0, 1], where an offset costs no digits."""
    arrays = [values] if weights is None else [values, weights]

    def mean_power(center: Floats | float, power: int) -> Floats:
        def sums(rows: Floats, counts: Floats | None = None) -> Floats:
            counts = np.ones(len(rows)) if counts is None else counts
            shares = (rows - low) / np.where(high > low, high - low, 1.0)
            return np.append(counts @ (shares - center) ** power, counts.sum())

        totals = reduce(np.add, by_chunk(sums, arrays))
        return totals[:-1] / totals[-1]

    mean = mean_power(0.0, 1)
    return mean, np.sqrt(mean_power(mean, 2))
