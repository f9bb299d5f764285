"""The loop that lets rows join their neighbours."""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def settle_rows(
    starts: Ints, ends: Ints, weights: Floats, volumes: Floats, rounds: int, labels: Ints
) -> None:
    """Move each row in turn to the cluster that it has most links to, beyond those of chance.

    Unlike Leiden's moves, these open no new cluster and stop early, so clusters stay themselves.
    """
    totals, links, whole = np.zeros(labels.max() + 1), np.zeros(labels.max() + 1), volumes.sum()
    for row in range(len(labels)):
        totals[labels[row]] += volumes[row]
    for _ in range(rounds):
        for row in range(len(labels)):
            best, price = labels[row], volumes[row] / whole
            totals[best] -= volumes[row]
            for edge in range(starts[row], starts[row + 1]):
                links[labels[ends[edge]]] += weights[edge]
            for edge in range(starts[row], starts[row + 1]):
                other = labels[ends[edge]]
                if links[other] - price * totals[other] > links[best] - price * totals[best]:
                    best = other
            for edge in range(starts[row], starts[row + 1]):
                links[labels[ends[edge]]] = 0.0
            labels[row] = best
            totals[best] += volumes[row]
