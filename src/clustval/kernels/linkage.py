"""Merging the nearest two clusters of a table of distances, after Müllner (2011)."""

import math
from typing import NamedTuple

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel

METHODS = ("average", "complete", "median")
AVERAGE, COMPLETE = METHODS.index("average"), METHODS.index("complete")


class Gaps(NamedTuple):
    """The distance between clusters i < j is `distances[starts[i] + j]`, or infinite if j is gone.

    `least[i]` is at most the distance from i to any later cluster. It is exact if it is the
    distance to `nearest[i]`, and is found again only when that matters.
    """

    distances: Floats
    starts: Ints
    sizes: Floats
    least: Floats
    nearest: Ints


@kernel
def merge_nearest(gaps: Gaps, method: int, first: Ints, second: Ints, heights: Floats) -> None:
    """Make the next `len(heights)` merges. The later of two clusters takes in the earlier."""
    distances, starts, sizes, least, nearest = gaps
    for merge in range(len(heights)):
        one = _lowest(least)
        while least[one] != distances[starts[one] + nearest[one]]:
            later = distances[starts[one] + one + 1 : starts[one] + len(sizes)]
            place = _lowest(later)
            least[one], nearest[one] = later[place], one + 1 + place
            one = _lowest(least)
        other, height = nearest[one], least[one]
        first[merge], second[merge], heights[merge] = one, other, height
        size, sizes[one], least[one] = sizes[one], 0, math.inf
        for third in range(len(sizes)):
            if sizes[third] == 0 or third == other:
                continue
            gone = starts[min(third, one)] + max(third, one)
            low, high = min(third, other), max(third, other)
            kept = starts[low] + high
            distances[kept] = _joint(
                method, distances[gone], distances[kept], height, size, sizes[other]
            )
            distances[gone] = math.inf
            if distances[kept] < least[low]:
                least[low], nearest[low] = distances[kept], high
        sizes[other] += size


@kernel
def _lowest(values: Floats) -> int:
    place, lowest = 0, math.inf
    for i in range(len(values)):
        if values[i] < lowest:
            place, lowest = i, values[i]
    return place


@kernel
def _joint(
    method: int, to_one: float, to_other: float, height: float, size: float, other_size: float
) -> float:
    """Return a cluster's distance to the union of two, by Lance and Williams' formulas."""
    if method == AVERAGE:
        return (size * to_one + other_size * to_other) / (size + other_size)
    if method == COMPLETE:
        return max(to_one, to_other)
    return math.sqrt((to_one**2 + to_other**2) / 2 - height**2 / 4)
