import numpy as np
import pytest

from clustval.tables.features.wraps import on_circle, period_of


@pytest.mark.parametrize(
    ("name", "low", "high", "period"),
    [
        ("hour", 0, 23, 24),
        ("pickup_hour", 0.1, 23.9, 24),
        ("DayOfWeek", 1, 7, 7),
        ("month", 1, 12, 12),
        ("wind_direction", 0, 359, 360),
        ("angle", -3.1, 3.1, 2 * np.pi),
        ("lng", -179, 179, 360),
        ("hour", 9, 17, None),
        ("hour", 0, 72, None),
        ("hours", 0, 23, None),
        ("visits_per_month", 0, 12, None),
        ("Hue", 0.5, 1.7, None),
        ("longitude", 5, 15, None),
    ],
)
def test_periods(name, low, high, period):
    assert period_of(name, np.array([low, high], float)) == period


def test_near_values_keep_their_distance_across_the_seam():
    first, second = on_circle(np.array([23.9, 0.1]), 24)
    assert np.linalg.norm(first - second) == pytest.approx(0.2, rel=1e-3)
