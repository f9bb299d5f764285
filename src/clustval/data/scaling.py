"""The map from the user's columns to the coordinates that we compute in."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from clustval.data.column_kernels import exact_origins
from clustval.data.provenance import ColumnKind, Provenance
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import InputError, counted

Scale = Literal[False, "standard", "minmax", "auto"]
SCALES = get_args(Scale)

# Beyond these sizes, products of a few squared lengths would leave float64's range.
_SAFE_SPAN = (1e-30, 1e30)
_DOMINANCE = 10
_FEWEST_COMPONENTS = 10


@dataclass(frozen=True, eq=False)
class Coordinates:
    """working = (given[:, kept] - origin[kept]) / divisor[kept], times `whitening` if there is one.

    `unit` is the power of two that was divided out of unscaled data of extreme size, else 1.
    """

    kept: Bools
    origin: Floats
    divisor: Floats
    unit: float = 1.0
    whitening: Floats | None = None

    def to_working(self, given: Floats) -> Floats:
        if self is _identity(len(self.kept)):
            return given
        working = given
        if np.count_nonzero(self.origin):
            working = working - self.origin
        if np.count_nonzero(self.divisor != 1):
            working = working / self.divisor
        if not self.kept.all():
            working = np.ascontiguousarray(working[:, self.kept])
        # Not by BLAS, whose rounding depends on a row's place and would part identical rows.
        return working if self.whitening is None else np.einsum("ij,jk", working, self.whitening)

    def to_given(self, working: Floats) -> Floats:
        if self.whitening is not None:
            working = working @ np.linalg.pinv(self.whitening)
        given = np.tile(self.origin, (len(working), 1))
        given[:, self.kept] += working * self.divisor[self.kept]
        return given


def exact_coordinates(low: Floats, high: Floats) -> Coordinates:
    """Drop constant columns, and remove a large offset or an extreme unit without rounding."""
    origin = np.empty(len(low))
    widest, is_plain = exact_origins(low, high, origin)
    is_safe = widest == 0 or _SAFE_SPAN[0] < widest < _SAFE_SPAN[1]
    if is_plain and is_safe:
        return _identity(len(low))
    unit = 1.0 if is_safe else math.ldexp(0.5, math.frexp(widest)[1])
    return Coordinates(_varying(low, high), origin, np.full(len(low), unit), unit)


def scaled_coordinates(
    values: Floats,
    low: Floats,
    high: Floats,
    weights: Floats | None,
    scale: Scale,
    provenance: Provenance | None = None,
) -> Coordinates:
    """Map each column to [0, 1], or to mean 0 and standard deviation 1.

    The 0/1 columns of a category keep their size: two categories are then as far apart as two
    typical values of a number, and a rare one is no outlier.
    """
    span = np.where(high > low, high - low, 1.0)
    if scale == "minmax":
        return Coordinates(_varying(low, high), low, _round(span, provenance, np.maximum))
    shares = (values - low) / span
    mean = np.average(shares, axis=0, weights=weights)
    shares -= mean
    deviation = np.sqrt(np.average(np.square(shares, out=shares), axis=0, weights=weights))
    return standard_coordinates(low, high, mean, deviation, provenance)


def standard_coordinates(
    low: Floats, high: Floats, mean: Floats, deviation: Floats, provenance: Provenance | None
) -> Coordinates:
    """Standardise columns, given their mean and deviation as shares of their range."""
    span = np.where(high > low, high - low, 1.0)
    spread = _round(span * deviation, provenance, np.hypot)
    is_indicator = provenance is not None and provenance.are(ColumnKind.INDICATOR)
    divisor = np.where((spread == 0) | is_indicator, span, spread)
    return Coordinates(_varying(low, high), low + span * mean, divisor)


def _round(sizes: Floats, provenance: Provenance | None, combine: np.ufunc) -> Floats:
    """Give the coordinates of each wrapped column one size, so that its circle stays round."""
    if provenance is None or ColumnKind.WRAPPED not in provenance.kinds:
        return sizes
    sources = provenance.source_numbers
    shared = combine.reduceat(sizes, np.flatnonzero(np.diff(sources, prepend=-1)))
    return np.where(provenance.are(ColumnKind.WRAPPED), shared[sources], sizes)


def whitened_coordinates(
    values: Floats, low: Floats, high: Floats, weights: Floats | None, metric: str
) -> Coordinates:
    """Return coordinates whose Euclidean distance is the seuclidean or mahalanobis one."""
    standard = scaled_coordinates(values, low, high, weights, "standard")
    n = len(values) if weights is None else weights.sum()
    unbiased = replace(standard, divisor=standard.divisor * math.sqrt(n / (n - 1) if n > 1 else 1))
    if metric == "seuclidean" or (low == high).all():
        return unbiased
    rows = standard.to_working(values)
    if weights is not None:
        rows = (rows * np.sqrt(weights)[:, None])[weights > 0]
    _, lengths, axes = np.linalg.svd(np.linalg.qr(rows, mode="r"), full_matrices=False)
    spanned = lengths > 1e-7 * lengths[0]  # collinear columns add no direction
    if spanned.sum() >= len(rows) - 1:
        raise InputError(
            f"{counted(len(rows), 'row')} are too few for the mahalanobis metric on "
            f"{counted(values.shape[1], 'column')}: they would all be equally far apart."
        )
    return replace(unbiased, whitening=axes[spanned].T * (math.sqrt(n) / lengths[spanned]))


def spaced_rows(n_rows: int) -> Ints:
    """Return enough rows to show how the columns spread."""
    return np.arange(0, n_rows, max(1, n_rows // 5000))


def dominant_column(values: Floats) -> int | None:
    """Return the column whose unit makes its spread dwarf that of most others, if there is one.

    The unit is not the cause among principal components, nor where the column is wide for the
    gaps between its groups. Standardising those would drown the groups in the other columns.
    """
    offsets = values.take(spaced_rows(len(values)), axis=0) - values[0]
    offsets /= np.abs(offsets).max() or 1.0
    centered = offsets - np.einsum("ij->j", offsets) / len(offsets)
    spread = np.sqrt(np.einsum("ij,ij->j", centered, centered) / len(offsets))
    others, widest = np.sort(spread[spread > 0])[:-1], int(spread.argmax())
    if not len(others) or spread[widest] <= (limit := _DOMINANCE * others[(len(others) - 1) // 2]):
        return None
    is_falling = len(spread) >= _FEWEST_COMPONENTS and (spread[1:] < 1.25 * spread[:-1]).all()
    if is_falling and (spread[:-1] < _DOMINANCE * spread[1:]).all():
        return None
    wide = offsets.T[spread > limit]
    return None if all(_is_wide_for_gaps(column, limit) for column in wide) else widest


def _is_wide_for_gaps(column: Floats, limit: float) -> bool:
    """Whether the column has gaps, and would spread less than `limit` with those closed."""
    quantiles = np.quantile(column, np.linspace(0, 1, 41))
    # In a Gaussian, the median stretch that holds 2.5% of the rows is 0.08 deviations long.
    closed = np.median(np.diff(quantiles)) / 0.08
    deviation = column.std()
    has_long_tail = quantiles[36] - quantiles[4] < 1.8 * deviation  # a Gaussian has 2.56
    return bool(len(column) >= 40 and 0 < closed < min(limit, deviation / 2) and not has_long_tail)


@lru_cache(maxsize=16)
def _identity(n_columns: int) -> Coordinates:
    return Coordinates(np.ones(n_columns, bool), np.zeros(n_columns), np.ones(n_columns))


def _varying(low: Floats, high: Floats) -> Bools:
    kept = high > low
    kept[kept.argmax()] = True  # identical rows still need one coordinate
    return kept
