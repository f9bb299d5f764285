"""From points of any kind to the dense columns that the judge reads."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from clustval.data.points import Points
from clustval.data.provenance import ColumnKind
from clustval.geometry.distances.between import between
from clustval.judge.measuring.density_graph import leading_subspace
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

SPARSE_AXES = 100  # as is usual in latent semantic analysis
MAX_SCALED_AXES = 32
BLOCK_ROWS, BLOCK_CELLS = 50_000, 2**21


@dataclass(frozen=True, eq=False)
class Unrolling:
    """Dense columns as they are, but each circle as one column: the way along it from `cuts`.

    A circle is the two columns from one of `firsts`. It is cut where the sample is thinnest, so
    that it can be tested like any number.
    """

    firsts: Ints
    origins: Floats
    cuts: Floats
    radii: Floats

    @classmethod
    def of(cls, points: Points) -> "Unrolling":
        provenance = points.working_provenance
        sources = provenance.source_numbers
        is_circle = provenance.are(ColumnKind.WRAPPED) & (np.bincount(sources)[sources] == 2)
        firsts = np.flatnonzero(is_circle & points.may_rescale)[::2]
        origins = np.zeros(points.n_columns)
        if len(firsts) and points.coordinates:
            origins = points.coordinates.to_working(np.zeros((1, len(points.coordinates.kept))))[0]
        circles = _circles(points.values, firsts, origins)
        cuts = np.array([_thinnest(np.angle(each)) for each in circles.T])
        return cls(firsts, origins, cuts, np.abs(circles).max(axis=0))

    @property
    def kept(self) -> Ints:
        return np.delete(np.arange(len(self.origins)), self.firsts + 1)

    @property
    def periods(self) -> Floats:
        periods = np.zeros(len(self.origins))
        periods[self.firsts] = 2 * np.pi * self.radii
        return periods[self.kept]

    def __call__(self, points: Points) -> Floats:
        if not len(self.firsts):
            return points.values
        values, circles = points.values.copy(), _circles(points.values, self.firsts, self.origins)
        angles = (np.angle(circles) - self.cuts) % (2 * np.pi)
        values[:, self.firsts] = angles.round(9) * self.radii
        return values[:, self.kept]


@dataclass(frozen=True, eq=False)
class MainAxes:
    """Sparse rows on the sample's main axes, optionally as logarithms and at unit length first."""

    used: Ints
    axes: Floats
    takes_logarithms: bool
    takes_directions: bool

    @classmethod
    def of(cls, points: Points, is_free: bool) -> "MainAxes":
        """If the user left it `is_free`, a long document and a short one may be alike."""
        rows = points.storage.blockwise
        are_amounts = is_free and bool((rows.data >= 0).all())
        are_counts = are_amounts and bool((rows.data % 1 == 0).all())
        used = np.unique(rows.indices)
        prepared = cls(used, np.empty(0), are_counts, are_amounts)._prepared(rows)
        basis = leading_subspace(prepared.T / (np.abs(prepared.data).max(initial=0) or 1.0))
        axes, sizes, _ = np.linalg.svd(prepared.T @ basis, full_matrices=False)
        count = np.clip(np.count_nonzero(sizes > 1e-6 * sizes[0]), 1, SPARSE_AXES)
        return cls(used, axes[:, :count], are_counts, are_amounts)

    def __call__(self, points: Points) -> Floats:
        return self._prepared(points.storage.blockwise) @ self.axes

    def _prepared(self, rows: Any) -> Any:
        rows = rows.log1p() if self.takes_logarithms else rows
        if self.takes_directions:
            rows = rows.multiply(1 / np.sqrt((rows * rows).sum(axis=1))[:, None].clip(min=1e-150))
        return rows.tocsr()[:, self.used]


Projection: TypeAlias = Unrolling | MainAxes


def row_blocks(points: Points, n_rows: int) -> list[slice]:
    """Cut so many of the points into blocks that take little memory as coordinates."""
    width = max(1, points.storage.size // max(1, len(points)))
    return blocks(n_rows, min(BLOCK_ROWS, BLOCK_CELLS // width))


def coordinates_of(points: Points) -> Floats:
    """Return dense coordinates for a few thousand points of any kind."""
    values = points.euclidean_values
    return classical_scaling(points) if values is None else values


def classical_scaling(points: Points) -> Floats:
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
    count = np.clip(np.count_nonzero(variances > max(-variances[0], 1e-9)), 1, MAX_SCALED_AXES)
    return basis @ axes[:, -count:] * np.sqrt(variances[-count:].clip(min=0))


def _circles(values: Floats, firsts: Ints, origins: Floats) -> Any:
    across, up = (values[:, places] - origins[places] for places in (firsts, firsts + 1))
    return across + 1j * up


def _thinnest(angles: Floats) -> float:
    """Return the middle of the widest gap within the widest arc that holds a tenth of the rows."""
    ordered, reach = np.sort(angles), max(1, len(angles) // 10)
    twice = np.append(ordered, ordered + 2 * np.pi)
    distinct = np.unique(twice.round(9))
    middles = (distinct[1:] + distinct[:-1]) / 2
    after = twice.searchsorted(middles)
    spans = twice[(after + reach).clip(max=len(twice) - 1)] - twice[(after - 1 - reach).clip(min=0)]
    return float(middles[(spans + np.diff(distinct)).argmax()])
