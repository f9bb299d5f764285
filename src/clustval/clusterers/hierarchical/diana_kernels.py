"""One split of DIANA, on a matrix of distances."""

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def measure_cluster(matrix: Floats, rows: Ints, totals: Floats) -> float:
    """Add each row's distances to the others to `totals`, and return the greatest distance."""
    furthest = np.zeros(len(rows))
    for row in rows:
        for i in range(len(rows)):
            distance = matrix[row, np.uint64(rows[i])]
            totals[i] += distance
            furthest[i] = max(furthest[i], distance)
    diameter = 0.0
    for distance in furthest:
        diameter = max(diameter, distance)
    return diameter


@kernel
def splinter(matrix: Floats, rows: Ints, totals: Floats, leader: int, moved: Bools) -> None:
    """Mark in `moved` the leader, then one by one the rows that are nearer to those moved."""
    to_moved = np.zeros(len(rows))
    for n_moved in range(1, len(rows)):
        moved[leader] = True
        row, n_mates, best = rows[leader], len(rows) - n_moved - 1, 0.0
        for i in range(len(rows)):
            to_moved[i] += matrix[row, np.uint64(rows[i])]
            # The difference of the mean distances, times both counts: whole numbers tie exactly.
            gain = (totals[i] - to_moved[i]) * n_moved - to_moved[i] * n_mates
            if gain > best and not moved[i]:
                leader, best = i, gain
        if best == 0:
            return
