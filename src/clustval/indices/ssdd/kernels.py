"""Counting the rows in closed balls. The rows are sorted by their first column."""

import math

import numpy as np

from clustval.geometry.distances.euclidean_kernels import square_between
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel

# A ball's defining rows lie on its surface, and must count whatever the rounding.
_WIDENING = (1 + 1e-9) ** 2


@kernel
def count_in_balls(values: Floats, centers: Floats, diameters: Floats, counts: Ints) -> None:
    for ball in range(len(centers)):
        bound, count = _WIDENING * diameters[ball] ** 2 / 4, 0
        for row in range(*_slab(values, centers[ball, 0], bound)):
            count += square_between(values, row, centers, ball) <= bound
        counts[ball] = count


@kernel
def find_borders(
    values: Floats, labels: Ints, starts: Ints, stops: Ints, centers: Floats, borders: Ints
) -> None:
    """Find where two clusters meet in each ball whose diameter runs from a start to a stop.

    `borders[ball]` gets the ball's row of the start's cluster that is nearest to the stop, and its
    row of the stop's cluster that is nearest to the start; or -1 if it holds a third cluster.
    """
    for ball in range(len(starts)):
        start, stop = starts[ball], stops[ball]
        bound = _WIDENING * square_between(values, start, values, stop) / 4
        near, far, near_square, far_square = start, stop, np.inf, np.inf
        for row in range(*_slab(values, centers[ball, 0], bound)):
            if square_between(values, row, centers, ball) > bound:
                continue
            if labels[row] == labels[start]:
                square = square_between(values, row, values, stop)
                if square < near_square:
                    near, near_square = row, square
            elif labels[row] == labels[stop]:
                square = square_between(values, row, values, start)
                if square < far_square:
                    far, far_square = row, square
            else:
                near = far = -1
                break
        borders[ball, 0], borders[ball, 1] = near, far


@kernel
def _slab(values: Floats, middle: float, bound: float) -> tuple[int, int]:
    """Return the range of rows whose first column lets them be in a ball."""
    start = np.searchsorted(values[:, 0], middle - math.sqrt(bound))
    return int(start), int(np.searchsorted(values[:, 0], middle + math.sqrt(bound), "right"))
