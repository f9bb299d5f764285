"""Ward's linkage from the clusters' centres, by a chain of nearest neighbours."""

from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel

TILE = 256


class Chain(NamedTuple):
    """The clusters that are left, packed into the first slots, and the chain through them."""

    centers: Floats  # a line for each column of the data
    inverse_sizes: Floats
    rows: Ints  # one row of each cluster
    slots: Ints  # each is the nearest neighbour of the one before


@kernel
def merge_clusters(
    chain: Chain, length: int, count: int, first: Ints, second: Ints, costs: Floats
) -> int:
    """Make len(costs) merges among `count` clusters, and return the new length of the chain."""
    centers, inverse_sizes, rows, slots = chain
    for merge in range(len(costs)):
        if length == 0:
            slots[0], length = 0, 1
        while True:
            tip = slots[length - 1]
            previous = slots[length - 2] if length > 1 else -1
            nearest, cost = _nearest(centers, inverse_sizes, count, tip, previous)
            # Rounding can lead further back than one step, which is as good as a tie.
            if _position(slots, length, nearest) >= 0:
                break
            slots[length], length = nearest, length + 1
        length = _position(slots, length, nearest)
        count -= 1
        first[merge], second[merge], costs[merge] = rows[tip], rows[nearest], cost
        kept, freed = min(tip, nearest), max(tip, nearest)
        share = inverse_sizes[kept] / (inverse_sizes[kept] + inverse_sizes[freed])
        for axis in range(len(centers)):
            centers[axis, kept] += share * (centers[axis, freed] - centers[axis, kept])
            centers[axis, freed] = centers[axis, count]
        inverse_sizes[kept] = share * inverse_sizes[freed]
        inverse_sizes[freed], rows[freed] = inverse_sizes[count], rows[count]
        moved = _position(slots, length, count)
        if moved >= 0:
            slots[moved] = freed
    return length


@kernel
def _nearest(
    centers: Floats, inverse_sizes: Floats, count: int, tip: int, preferred: int
) -> tuple[int, float]:
    """Return the cluster whose merger with `tip` adds least to the sum of squares, and how much."""
    squares = np.empty(TILE)
    nearest, least, own = -1, np.inf, inverse_sizes[tip]
    if preferred >= 0:
        square = 0.0
        for axis in range(len(centers)):
            square += (centers[axis, preferred] - centers[axis, tip]) ** 2
        nearest, least = preferred, square / (own + inverse_sizes[preferred])
    for start in range(0, count, TILE):
        width, hopeful = min(TILE, count - start), False
        for j in range(width):
            squares[j] = 0.0
        for axis in range(len(centers)):
            x = centers[axis, tip]
            for j in range(width):  # unsigned indices skip the test for wrapping, and so vectorise
                squares[j] += (centers[axis, np.uint64(start + j)] - x) ** 2
        for j in range(width):
            hopeful |= squares[j] < least * (own + inverse_sizes[np.uint64(start + j)])
        if hopeful:
            for j in range(width):
                spread = own + inverse_sizes[start + j]
                if squares[j] < least * spread and start + j != tip:
                    nearest, least = start + j, squares[j] / spread
    return nearest, least


@kernel
def _position(slots: Ints, length: int, slot: int) -> int:
    position = length - 1
    while position >= 0 and slots[position] != slot:
        position -= 1
    return position
