"""Checks on options that are numbers."""

import math
from numbers import Integral, Real

from clustval.runtime.errors import InputError


def require_whole(name: str, value: object, least: int) -> None:
    """Raise unless `value` is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a number above 0, not {value!r}.")


def require_between(
    name: str, value: object, low: float, high: float, open_below: bool = False
) -> None:
    if (
        not isinstance(value, Real)
        or not (low <= float(value) <= high and math.isfinite(value))
        or (open_below and value == low)
    ):
        span = f"above {low:g} and at most {high:g}" if open_below else f"from {low:g} to {high:g}"
        if high == math.inf:
            span = f"above {low:g}" if open_below else f"of at least {low:g}"
        raise InputError(f"{name} must be a number {span}, not {value!r}.")
