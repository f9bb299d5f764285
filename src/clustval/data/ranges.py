"""Checks on options that are real numbers."""

import math
from numbers import Real

from clustval.data.errors import InputError


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a number above 0, not {value!r}.")


def require_between(
    name: str, value: object, low: float, high: float, open_below: bool = False
) -> None:
    if (
        not isinstance(value, Real)
        or not low <= float(value) <= high
        or (open_below and value == low)
    ):
        span = f"above {low:g} and at most" if open_below else f"from {low:g} to"
        raise InputError(f"{name} must be a number {span} {high:g}, not {value!r}.")
