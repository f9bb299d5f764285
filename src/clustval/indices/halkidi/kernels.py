"""The loops of CDbw: links between representatives, and the points around a place."""

import math

import numpy as np

from clustval.geometry.distances.euclidean_kernels import square_between
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def find_links(values: Floats, starts: Ints, cluster: int, ends: Ints, lengths: Floats) -> int:
    """List the pairs of a cluster's row and another's that are each other's first nearest.

    Cluster c has the rows from `starts[c]` to `starts[c + 1]`. Return how many pairs there are.
    """
    count = 0
    for other in range(len(starts) - 1):
        for row in range(starts[cluster], starts[cluster + 1] if other != cluster else 0):
            partner, length = _nearest(values, row, starts[other], starts[other + 1])
            if _nearest(values, partner, starts[cluster], starts[cluster + 1])[0] == row:
                ends[count, 0], ends[count, 1], lengths[count] = row, partner, length
                count += 1
    return count


@kernel
def weigh_balls(
    values: Floats, weights: Floats, rows: Ints, columns: Floats, radii: Floats
) -> Floats:
    """Return the weight of `rows` inside each open ball, whose centres come transposed."""
    totals, squares = np.zeros(len(radii)), np.zeros(len(radii))
    for row in rows:
        for axis in range(len(columns)):
            own = values[row, axis]
            for ball in range(len(radii)):
                squares[ball] += (columns[axis, ball] - own) ** 2
        weight = weights[row]
        for ball in range(len(radii)):
            totals[ball] += weight if math.sqrt(squares[ball]) < radii[ball] else 0.0
            squares[ball] = 0.0
    return totals


@kernel
def _nearest(values: Floats, row: int, start: int, stop: int) -> tuple[int, float]:
    nearest, least = start, math.inf
    for other in range(start, stop):
        length = math.sqrt(square_between(values, row, values, other))
        if length < least:
            nearest, least = other, length
    return nearest, least
