"""Latitudes and longitudes, as points on the unit sphere."""

import math
import re
from dataclasses import replace

import numpy as np

from clustval.data.metric import Metric
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError, counted

EARTH_RADIUS_KM = 6371.0088
_LONGITUDE = re.compile(r"(?<![a-z])(lon|lng|long|longitude)(?![a-z])|longitude|^x$")


def sphere_metric(metric: Metric, ranges: Floats, names: tuple[str, ...] | None) -> Metric:
    """Settle the order and unit of the columns, from their names and their two extremes.

    Angles that could be radians are taken as such: as degrees they lie in the Gulf of Guinea.
    """
    if ranges.shape[1] != 2:
        raise InputError(
            "The haversine metric takes two columns, latitude and longitude, and X has "
            f"{counted(ranges.shape[1], 'column')}."
        )
    is_longitude = [bool(_LONGITUDE.search(name.lower())) for name in names or ()]
    latitude = int(is_longitude == [True, False])
    reach = np.abs(ranges).max(axis=0) / (1 + 1e-6)  # single precision rounds pi up
    in_radians = reach[latitude] <= math.pi / 2 and reach[1 - latitude] <= 2 * math.pi
    return replace(metric, latitude=latitude, radius=1.0 if in_radians else EARTH_RADIUS_KM)


def sphere_note(metric: Metric) -> str:
    if metric.radius == 1:
        return "Latitude and longitude were read as radians, and distances are in radians."
    return "Latitude and longitude were read as degrees, and distances are in kilometres."


def unit_vectors(angles: Floats, metric: Metric) -> Floats:
    turn = 2 * math.pi if metric.radius == 1 else 360.0
    latitudes, longitudes = angles[:, metric.latitude], angles[:, 1 - metric.latitude]
    for name, column, most in (("latitude", latitudes, turn / 4), ("longitude", longitudes, turn)):
        if (is_beyond := np.abs(column) > most * (1 + 1e-6)).any():
            raise InputError(
                f"The {name} in row {is_beyond.argmax()} is {column[is_beyond][0]:g}, beyond "
                f"{most:g}. The haversine metric takes latitude, then longitude."
            )
    north, east = latitudes * (2 * math.pi / turn), longitudes % turn * (2 * math.pi / turn)
    flat = np.cos(north)
    return np.column_stack([flat * np.cos(east), flat * np.sin(east), np.sin(north)])
