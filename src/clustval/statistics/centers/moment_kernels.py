"""Each cluster's size, centre and sums of squares, as a rule in one pass over the rows."""

import numpy as np

from clustval.runtime.alignment import aligned_zeros
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step
from clustval.runtime.simd import LANES, larger, load, store

ANCHOR, OFFSETS, SQUARES = range(3)
# Squares about an anchor that exceed those about the centre by this factor cost two digits.
MAX_EXCESS = 100


def moments(
    values: Floats, labels: Ints, weights: Floats, sizes: Floats, centers: Floats, squares: Floats
) -> None:
    """Fill each cluster's size, centre and sums of squares by column. `weights` may be empty.

    Offsets are summed from a member, which puts the centre of identical rows exactly on them. If
    that member lies far out, a second pass sums them from the centre.
    """
    (n, d), flat = values.shape, values.reshape(-1)
    sums = aligned_zeros(len(sizes), 3, d + -d % LANES)
    _anchor(values, labels, weights, sizes, sums)
    # Lanes run past a row into the next ones, so the last few rows need room behind them.
    split = max(0, n - LANES)
    tail = np.concatenate([flat[split * d :], np.zeros(LANES)])
    for _ in range(2):
        sizes.fill(0.0)
        _add_rows(flat, d, labels[:split], weights, sizes, sums)
        _add_rows(tail, d, labels[split:], weights[split:], sizes, sums)
        if _settle(sizes, sums, centers, squares):
            break


@inner_step
def _anchor(values: Floats, labels: Ints, weights: Floats, is_set: Floats, sums: Floats) -> None:
    n_left = len(is_set)
    for i in range(len(labels)):
        if is_set[np.uint64(labels[i])] == 0 and (len(weights) == 0 or weights[i] > 0):
            for axis in range(values.shape[1]):
                sums[labels[i], ANCHOR, axis] = values[i, axis]
            is_set[labels[i]], n_left = 1.0, n_left - 1
            if n_left == 0:
                break


@inner_step
def _add_rows(
    flat: Floats, d: int, labels: Ints, weights: Floats, sizes: Floats, sums: Floats
) -> None:
    for i in range(len(labels)):
        cluster, weight, axis = np.uint64(labels[i]), weights[i] if len(weights) else 1.0, 0
        sizes[cluster] += weight
        while axis < d:
            offsets = load(flat, i * d + axis) - load(sums, (cluster, ANCHOR, axis))
            first, second = (cluster, OFFSETS, axis), (cluster, SQUARES, axis)
            weighted = weight * offsets
            store(sums, first, load(sums, first) + weighted)
            store(sums, second, load(sums, second) + weighted * offsets)
            axis += LANES


@inner_step
def _settle(sizes: Floats, sums: Floats, centers: Floats, squares: Floats) -> bool:
    """Fill the results, and move the anchors to the centres. Return whether digits were kept."""
    is_accurate = True
    for cluster in range(len(sizes)):
        for axis in range(centers.shape[1] if sizes[cluster] > 0 else 0):
            offsets, about_anchor = sums[cluster, OFFSETS, axis], sums[cluster, SQUARES, axis]
            step = offsets / sizes[cluster]
            centers[cluster, axis] = sums[cluster, ANCHOR, axis] + step
            squares[cluster, axis] = larger(about_anchor - step * offsets, 0.0)
            is_accurate &= about_anchor <= MAX_EXCESS * squares[cluster, axis]
            sums[cluster, ANCHOR, axis] = centers[cluster, axis]
            sums[cluster, OFFSETS, axis] = sums[cluster, SQUARES, axis] = 0.0
    return is_accurate
