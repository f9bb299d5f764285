"""One round of affinity propagation, in a single pass over its three matrices."""

import numpy as np

from clustval.data.arrays import Floats
from clustval.kernels.compile import kernel

LANES = 128


@kernel
def pass_messages(
    similarities: Floats,
    responsibilities: Floats,
    availabilities: Floats,
    start: int,
    damping: float,
    support: Floats,
    next_support: Floats,
) -> None:
    """Update the availabilities, then the responsibilities, of the rows from `start` on.

    The matrices hold those rows only. `support[j]` is R[j, j] plus the positive responsibilities of
    the other rows for j, and these rows' new share of it is added to `next_support`.
    """
    n, fresh = len(support), 1 - damping
    firsts, seconds = np.empty(LANES), np.empty(LANES)
    for i in range(len(similarities)):
        s, r, a, own = similarities[i], responsibilities[i], availabilities[i], start + i
        own_availability = damping * a[own] + fresh * (support[own] - r[own])
        for j in range(n):
            a[j] = damping * a[j] + fresh * min(0.0, support[j] - max(0.0, r[j]))
        a[own] = own_availability
        first, second = _two_greatest(a, s, firsts, seconds)
        for j in range(n):
            rival = second if a[j] + s[j] == first else first
            responsibility = damping * r[j] + fresh * (s[j] - rival)
            r[j] = responsibility
            next_support[j] += max(0.0, responsibility)
        next_support[own] += min(0.0, r[own])


@kernel
def _two_greatest(a: Floats, s: Floats, firsts: Floats, seconds: Floats) -> tuple[float, float]:
    """Return the two greatest of a + s. Keeping a pair for each lane lets the loop vectorise."""
    for lane in range(LANES):
        firsts[lane], seconds[lane] = -np.inf, -np.inf
    for start in range(0, len(a), LANES):
        for lane in range(min(LANES, len(a) - start)):
            value, held = a[np.uint64(start + lane)] + s[np.uint64(start + lane)], firsts[lane]
            firsts[lane], seconds[lane] = max(held, value), max(seconds[lane], min(held, value))
    first, second = -np.inf, -np.inf
    for lane in range(LANES):
        if firsts[lane] > second:
            second = max(seconds[lane], min(first, firsts[lane]))
            first = max(first, firsts[lane])
    return first, second
