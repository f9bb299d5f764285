"""Squared distances as |x|² + |y|² - 2 x.y, which is half the arithmetic of subtracting.

A few rows meet lanes of other rows together, all about an origin among them. Where that loses too
many digits, the caller measures again by subtracting.
"""

from typing import TypeAlias

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.compile import inner_step, summing_kernel
from clustval.runtime.simd import LANES, Lanes, load

Sums: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]

TOGETHER = 4  # rows whose products share each load of lanes
# Below this share of a squared norm, products leave under ten correct digits of a square. Two rows
# so close have nearly the same norm, so either sets the threshold.
CANCELLATION = 2e-5


@summing_kernel
def in_groups(rows: Floats) -> Floats:
    """Return the columns of each group of rows that fills the lanes."""
    columns = np.empty((len(rows) // LANES, rows.shape[1], LANES))
    for i in range(len(rows)):
        for axis in range(rows.shape[1]):
            columns[i // LANES, axis, i % LANES] = rows[i, axis]
    return columns


@inner_step
def shift(values: Floats, row: int, origin: Floats, factor: float, out: Floats, line: int) -> float:
    """Fill a line with a row about the origin, times a factor. Return its squared norm there."""
    norm = 0.0
    for axis in range(len(origin)):
        offset = values[np.uint64(row), axis] - origin[axis]
        out[line, axis], norm = factor * offset, norm + offset * offset
    return norm


@inner_step
def add_products(
    sums: Sums, rows: Floats, columns: Floats, group: int, first: int, count: int
) -> Sums:
    """Add each of the rows' products with a group of lanes, over `count` columns from `first`."""
    a, b, c, e = sums
    for step in range(count):
        axis = np.uint64(first + step)
        x = load(columns, (group, axis, 0))
        a, b = a + x * rows[0, axis], b + x * rows[1, axis]
        c, e = c + x * rows[2, axis], e + x * rows[3, axis]
    return a, b, c, e
