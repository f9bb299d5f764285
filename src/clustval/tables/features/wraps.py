"""Columns that wrap: hour 23 lies beside hour 0, and longitude 180 beside -180."""

import math
import re

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.tables.roles import words_of

DEGREES = 360.0

_ANGLE = (
    r"(.* )?(angle|azimuth|bearing|heading|direction|dir|orientation|aspect|phase|hue|theta|phi)"
    r"( (in )?(deg|degrees?|rad|radians?))?|wdir|winddir"
)
_LONGITUDE = re.compile(r"(.* )?(longitude|lon|lng|long)( deg| dd)?")
_LATITUDE = re.compile(r"(.* )?(latitude|lat)( deg| dd)?")
# The name, the period, and the ranges that the values may have.
_CYCLES: list[tuple[str, float, list[tuple[float, float]]]] = [
    (r"(.* )?(hour|hr|hour ?of ?(the )?day|time ?of ?day)", 24, [(0, 24)]),
    (r"(.* )?(week ?day|day ?of ?(the )?week|dow|wday)", 7, [(0, 7)]),
    (r"(.* )?(month|month ?of ?(the )?year|mnth)", 12, [(0, 12)]),
    (r"(.* )?(week ?of ?(the )?year)", 365.25 / 7, [(0, 53)]),
    (r"(.* )?(day ?of ?(the )?year|doy|yday)", 365.25, [(0, 366)]),
    (r"(.* )?minute ?of ?(the )?day", 1440, [(0, 1440)]),
    (_ANGLE, 2 * math.pi, [(0, 6.2832), (-3.1416, 3.1416)]),
    (_ANGLE, DEGREES, [(0, 360), (-180, 180)]),
    (_LONGITUDE.pattern, DEGREES, [(0, 360), (-180, 180)]),
]
_ANY_CYCLE = re.compile("|".join(pattern for pattern, _, _ in _CYCLES))
# visits_per_month and tenure_month count something, and do not come round.
_AMOUNT = re.compile(
    r"\b(per|a|each|every|last|this|next|prev|previous|past|tenure|age|duration|since|total|n|num)\b"
)


def may_wrap(name: str) -> bool:
    """Whether the name is that of a column that wraps."""
    return bool(_ANY_CYCLE.fullmatch(words_of(name)))


def period_of(name: str, values: Floats) -> float | None:
    """Return the period that the name and the range suggest, if wrapping changes any distance.

    It changes none while the values keep within half a period, as office hours do.
    """
    if not may_wrap(name) or _AMOUNT.search(words := words_of(name)):
        return None
    cycles = [cycle for cycle in _CYCLES if re.fullmatch(cycle[0], words)]
    low, high = np.nanmin(values), np.nanmax(values)
    for _, period, ranges in cycles:
        if any(least <= low and high <= most for least, most in ranges):
            return float(period) if high - low > period / 2 else None
    return None


def places_in(names: list[str]) -> dict[str, str]:
    """Return the latitude that goes with each longitude: pickup_lat with pickup_lon."""
    latitudes = {found[1]: name for name in names if (found := _LATITUDE.fullmatch(words_of(name)))}
    return {
        name: latitudes.pop(found[1])
        for name in (names if latitudes else ())
        if (found := _LONGITUDE.fullmatch(words_of(name))) and found[1] in latitudes
    }


def on_circle(values: Floats, period: float) -> Floats:
    """Return two coordinates in which near values keep their distance, in the column's unit."""
    angles = values % period * (2 * math.pi / period)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * (period / (2 * math.pi))


def on_globe(latitudes: Floats, longitudes: Floats) -> Floats:
    """Return three coordinates in which near places are as many degrees apart as on the globe."""
    from_axis, height = on_circle(latitudes, DEGREES).T
    around = on_circle(longitudes, DEGREES) * (2 * math.pi / DEGREES)
    coordinates = np.column_stack([around * from_axis[:, None], height])
    coordinates[np.isnan(longitudes)] = np.nan
    return coordinates
