"""Moving the borders between centres until no cluster is too small."""

import numpy as np

from clustval.runtime.arrays import Floats

STEPS_PER_CLUSTER = 100


def least_size(weights: Floats, least_share: float) -> float:
    """Return the weight that each cluster must have. None may be empty."""
    return float(max(least_share * weights.sum(), np.finfo(float).tiny))


def head_starts(squares: Floats, weights: Floats, least_share: float) -> Floats | None:
    """Return what to take off the squared distances to each centre, or None if ties forbid it.

    The borders stay flat (a power diagram), so a row's cluster still depends on that row alone.
    """
    k, least = squares.shape[1], least_size(weights, least_share)
    starts, costs = np.zeros(k), np.empty_like(squares)
    for _ in range(STEPS_PER_CLUSTER * k):
        np.subtract(squares, starts, out=costs)
        sizes = np.bincount(costs.argmin(axis=1), weights, k)
        if sizes[small := sizes.argmin()] >= least:
            return starts
        own = costs[:, small].copy()
        costs[:, small] = np.inf
        shortfalls = own - costs.min(axis=1)
        order = shortfalls.argsort()
        last = shortfalls[order[min(weights[order].cumsum().searchsorted(least), len(order) - 1)]]
        # Beyond rounding, so that rows which tie stay on one side.
        if not (is_beyond := shortfalls > last + 1e-9 * abs(last)).any():
            return None
        starts[small] += (last + shortfalls[is_beyond].min()) / 2
    return None
