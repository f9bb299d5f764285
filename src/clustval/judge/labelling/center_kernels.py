"""Rows against a few centres, each row on its own, so that no label depends on its neighbours."""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, filled, load, store


@kernel
def fill_squares(values: Floats, columns: Floats, out: Floats) -> None:
    """Fill the squared distances. `columns` holds the centres flat by column, then spare lanes."""
    k = out.shape[1]
    line = np.empty(k + LANES)
    for row in range(len(values)):
        for first in range(0, k, LANES):
            sums = filled(0.0)
            for axis in range(values.shape[1]):
                offsets = load(columns, axis * k + first) - filled(values[row, axis])
                sums += offsets * offsets
            store(line, first, sums)
        for center in range(k):
            out[row, center] = line[center]


@kernel
def fill_nearest(
    squares: Floats, head_starts: Floats, nearest: Ints, own: Floats, margins: Floats
) -> None:
    """Fill each row's centre, its squared distance, and by how much the next centre loses."""
    for row in range(len(squares)):
        best, least, second = 0, np.inf, np.inf
        for center in range(len(head_starts)):
            cost = squares[row, center] - head_starts[center]
            second = min(second, max(cost, least))
            best = center if cost < least else best
            least = min(least, cost)
        nearest[row], own[row], margins[row] = best, squares[row, best], second - least
