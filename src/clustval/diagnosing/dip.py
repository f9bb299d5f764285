"""Hartigan and Hartigan's (1985) dip: the distance to the nearest distribution with one mode."""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


def dip(values: Floats) -> float:
    """Narrow the modal interval, fitting a convex curve to its left and a concave one to its right.

    Heights are counted in rows, between the lower corners of the distribution's steps.
    """
    x = np.sort(values)
    if x[0] == x[-1]:
        return 0.0
    # Ties are parted by a hair, so that each curve is a function.
    x = (x - x[0]) / (x[-1] - x[0]) + 1e-14 * np.arange(len(x))
    low, high, worst = 0, len(x) - 1, 0.0
    while low < high:
        inside, rows = x[low : high + 1], np.arange(high + 1 - low)
        under, over = _corners(inside, 1.0), _corners(inside, -1.0)
        below, above = (np.interp(inside, inside[each], each) for each in (under, over))
        gaps = above - below
        if gaps.max() <= worst:
            break
        if gaps[under].max() > gaps[over].max():
            left = under[gaps[under].argmax()]
            right = over[over >= left][0]
        else:
            right = over[gaps[over].argmax()]
            left = under[under <= right][-1]
        worst = max(worst, (rows - below)[: left + 1].max(), (above - rows)[right:].max())
        if right - left == high - low:
            break
        low, high = low + left, low + right
    return float(worst + 1) / (2 * len(x))


def _corners(x: Floats, sign: float) -> Ints:
    corners = np.empty(len(x), np.int64)
    return corners[: _hull(x, sign, corners)]


@kernel
def _hull(x: Floats, sign: float, corners: Ints) -> int:
    """List the corners of the lower hull of the points (x[i], i), or with -1 of the upper."""
    count = 0
    for i in range(len(x)):
        while count >= 2:
            a, b = corners[count - 2], corners[count - 1]
            if sign * ((i - a) * (x[b] - x[a]) - (b - a) * (x[i] - x[a])) > 0:
                break
            count -= 1
        corners[count] = i
        count += 1
    return count
