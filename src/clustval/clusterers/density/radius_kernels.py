"""Linking the rows that lie within a radius of each other, in one pass over the pairs."""

import math

import numpy as np

from clustval.geometry.distances.euclidean_kernels import square_between
from clustval.geometry.neighbors.nearest_kernels import offer
from clustval.geometry.union_find import root
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def link_block(
    block: Floats,
    corner: tuple[int, int],
    bound: float,
    values: Floats,
    radius: float,
    ranks: Ints,
    rows: Ints,
    reaches: Floats,
    parents: Ints,
) -> None:
    """Note the pairs within `radius`, in a block of the pairs that starts at the rows `corner`.

    A pair goes into the answers (see `nearest_kernels`) of each end that has room for it, and two
    ends that have none are joined in the forest `parents`. The block holds distances, unless
    `values` has columns: then the pairs whose entries are at most `bound` are measured.
    """
    top, left = corner
    for one in range(top, top + len(block)):
        line = block[one - top]
        for j in range(min(len(line), one - left)):
            if line[j] > bound:
                continue
            other = left + j
            if root(parents, one) == root(parents, other):
                continue
            square = square_between(values, one, values, other)
            distance = math.sqrt(square) if values.shape[1] else np.float64(line[j])
            if distance <= radius:
                for end, far_end in ((one, other), (other, one)):
                    if rows[end, -1] < 0:
                        offer(rows, reaches, end, rows.shape[1] - 1, far_end, distance, ranks)
                if rows[one, -1] >= 0 and rows[other, -1] >= 0:
                    parents[root(parents, one)] = root(parents, other)
