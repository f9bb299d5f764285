"""The rows that the judge sees, and coordinates for them in any metric."""

from dataclasses import dataclass

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.data.provenance import ColumnKind
from clustval.geometry.distances.between import between
from clustval.judge.measuring.density_graph import MAX_AXES, leading_subspace
from clustval.judge.preparing.columns import Columns
from clustval.runtime.arrays import Floats, Ints

MAX_ROWS = 5000
MAX_SCALED_ROWS = 2500  # where coordinates come from a matrix of all distances


@dataclass(frozen=True, eq=False)
class Sample:
    """`columns` holds coordinates for `rows`, which repeat if the rows have weights."""

    rows: Ints
    columns: Columns

    @classmethod
    def draw(cls, data: Dataset) -> "Sample":
        """Take all rows if they are few."""
        has_coordinates = data.points.take(slice(1)).euclidean_values is not None
        most = MAX_ROWS if has_coordinates else MAX_SCALED_ROWS
        rows = _draw_rows(data, min(most, data.settings.sample_size or most))
        points = data.points.take(rows)
        if not has_coordinates:
            return cls(rows, Columns.of_numbers(_classical_scaling(points)))
        columns = points.working_provenance
        is_indicator = columns.are(ColumnKind.INDICATOR)
        # Until the judge knows their kinds, each entry and wrapped coordinate is its own source.
        is_new = ~is_indicator | (np.diff(columns.source_numbers, prepend=-1) > 0)
        return cls(rows, Columns(points.values, is_new.cumsum() - 1, is_indicator))


def column_names(points: Points) -> list[str]:
    """Return the user's name for the column behind each coordinate."""
    return list(points.working_provenance.sources)


def _draw_rows(data: Dataset, most: int) -> Ints:
    weights, rng = data.points.weights, data.settings.rng()
    if weights is None:
        return np.sort(rng.choice(len(data), min(most, len(data)), replace=False))
    # Evenly spaced marks along the shuffled weights: whole weights then repeat rows exactly.
    size = min(most, max(np.count_nonzero(weights), round(weights.sum())))
    order = rng.permutation(len(data))
    marks = (np.arange(size) + 0.5) * weights.sum() / size
    return np.sort(order[np.searchsorted(weights[order].cumsum(), marks)])


def _classical_scaling(points: Points) -> Floats:
    """Return coordinates whose Euclidean distances come close to the metric's (Torgerson 1952)."""
    products = between(points, points)
    products /= products.max() or 1.0
    if points.metric.name == "euclidean" or not points.metric.follows_euclidean:
        products *= products  # the others are squares already
    products -= products.mean(axis=0)
    products -= products.mean(axis=1)[:, None]
    products *= -0.5
    basis = leading_subspace(products)
    variances, axes = np.linalg.eigh(basis.T @ products @ basis)
    # Axes that are no larger than the most negative one only make up for curvature.
    count = np.clip(np.count_nonzero(variances > max(-variances[0], 1e-9)), 1, MAX_AXES)
    return basis @ axes[:, -count:] * np.sqrt(variances[-count:].clip(min=0))
