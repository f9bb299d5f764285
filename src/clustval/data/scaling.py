"""The map from the user's columns to the coordinates that we compute in."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustval.data.arrays import Bools, Floats

Scale = Literal[False, "standard", "minmax", "auto"]

# Beyond these sizes, products of a few squared lengths would leave float64's range.
_SAFE_SPAN = (1e-30, 1e30)
_DOMINANCE = 10


@dataclass(frozen=True, eq=False)
class Coordinates:
    """working = (given[:, kept] - origin[kept]) / divisor[kept].

    `unit` is the power of two that was divided out of unscaled data of extreme size, else 1.
    """

    kept: Bools
    origin: Floats
    divisor: Floats
    unit: float = 1.0

    def to_working(self, given: Floats) -> Floats:
        working = given
        if np.count_nonzero(self.origin):
            working = working - self.origin
        if np.count_nonzero(self.divisor != 1):
            working = working / self.divisor
        return working if self.kept.all() else np.ascontiguousarray(working[:, self.kept])

    def to_given(self, working: Floats) -> Floats:
        given = np.tile(self.origin, (len(working), 1))
        given[:, self.kept] += working * self.divisor[self.kept]
        return given


def exact_coordinates(low: Floats, high: Floats) -> Coordinates:
    """Drop constant columns, and remove a large offset or an extreme unit without rounding."""
    half_span = high / 2 - low / 2
    # Numbers within a factor of two of each other subtract exactly.
    origin = np.where(np.abs(low) / 1024 > half_span, low, 0.0)
    widest = float(half_span.max())
    is_safe = widest == 0 or _SAFE_SPAN[0] < widest < _SAFE_SPAN[1]
    unit = 1.0 if is_safe else math.ldexp(0.5, math.frexp(widest)[1])
    return Coordinates(_varying(low, high), origin, np.full(len(low), unit), unit)


def scaled_coordinates(
    values: Floats,
    low: Floats,
    high: Floats,
    weights: Floats | None,
    scale: Scale,
    is_indicator: Bools | bool = False,
) -> Coordinates:
    """Map each column to [0, 1], or to mean 0 and standard deviation 1.

    The 0/1 columns of a category keep their size: two categories are then as far apart as two
    typical values of a number, and a rare one is no outlier.
    """
    span = np.where(high > low, high - low, 1.0)
    if scale == "minmax":
        return Coordinates(_varying(low, high), low, span)
    shares = (values - low) / span
    mean = np.average(shares, axis=0, weights=weights)
    shares -= mean
    deviation = np.sqrt(np.average(np.square(shares, out=shares), axis=0, weights=weights))
    divisor = span * np.where((deviation == 0) | is_indicator, 1.0, deviation)
    return Coordinates(_varying(low, high), low + span * mean, divisor)


def dominant_column(values: Floats) -> int | None:
    """Return the column whose spread dwarfs that of most others, if there is one."""
    sample = values[:: max(1, len(values) // 5000)]
    offsets = sample - sample[0]
    spread = (offsets / (np.abs(offsets).max() or 1.0)).std(axis=0)
    others = np.sort(spread[spread > 0])[:-1]
    if len(others) and spread.max() > _DOMINANCE * others[(len(others) - 1) // 2]:
        return int(spread.argmax())
    return None


def _varying(low: Floats, high: Floats) -> Bools:
    kept = high > low
    kept[kept.argmax()] = True  # identical rows still need one coordinate
    return kept
