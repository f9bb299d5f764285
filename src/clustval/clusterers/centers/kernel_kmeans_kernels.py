"""The rounds of k-means in a kernel's feature space.

`gaps[p, q]` is 1 - K(p, q), half the squared distance in that space. `sums[c, p]` is the total gap
from row p to cluster c.
"""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def move_rows(gaps: Floats, labels: Ints, targets: Ints, sums: Floats) -> int:
    """Bring `labels` to `targets` and `sums` with them, and count the moves. -1 is no cluster."""
    moves = 0
    for row in range(len(labels)):
        old, new = labels[row], targets[row]
        if old != new:
            for other in range(len(labels)):
                sums[new, other] += gaps[row, other]
            if old >= 0:
                for other in range(len(labels)):
                    sums[old, other] -= gaps[row, other]
            labels[row] = new
            moves += 1
    return moves


@kernel
def cheapest_clusters(labels: Ints, sums: Floats, targets: Ints, costs: Floats) -> float:
    """Find each row's nearest centre and its squared distance, and return the cost of `labels`."""
    (k, n), total = sums.shape, 0.0
    sizes, spreads = np.zeros(k), np.zeros(k)
    for row in range(n):
        sizes[labels[row]] += 1
        spreads[labels[row]] += sums[labels[row], row]
    for cluster in range(k):
        total += spreads[cluster] / sizes[cluster]
        spreads[cluster] /= sizes[cluster] ** 2
    for row in range(n):
        own = targets[row] = labels[row]
        costs[row] = sums[own, row] * (2 / sizes[own]) - spreads[own]
    for cluster in range(k):
        factor, spread = 2 / sizes[cluster], spreads[cluster]
        for row in range(n):
            cost = sums[cluster, row] * factor - spread
            if cost < costs[row]:
                targets[row], costs[row] = cluster, cost
    return total
