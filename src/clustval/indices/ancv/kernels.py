"""The pairs of rows that face each other across edges of the spanning tree.

Edge e has two *sides*, numbered 2e and 2e + 1. Each holds one end of the edge and those neighbours
of that end which the other end does not share.
"""

import math

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel, summing_kernel


@kernel
def count_shared(neighbors: Ints, m: int, first: Ints, second: Ints, counts: Ints) -> None:
    """Count, for each edge, the rows that are among the first m neighbours of both ends."""
    for edge in range(len(first)):
        shared = 0
        for place in range(m):
            shared += _lists(neighbors, m, second[edge], neighbors[first[edge], place])
        counts[edge] = shared


@kernel
def list_sides(neighbors: Ints, m: int, ends: Ints, starts: Ints, members: Ints) -> None:
    """Put the rows of side s, whose end is `ends[s]`, in `members[starts[s]:starts[s + 1]]`."""
    count = 0
    for side in range(len(ends)):
        end, opposite = ends[side], ends[side ^ 1]
        members[count] = end
        count += 1
        for place in range(m):
            row = neighbors[end, place]
            if row != opposite and not _lists(neighbors, m, opposite, row):
                members[count] = row
                count += 1
        starts[side + 1] = count


@kernel
def distinct_pairs(
    rows: Ints,
    sides: Ints,
    groups: Ints,
    starts: Ints,
    members: Ints,
    seen: Ints,
    pairs: Ints,
) -> int:
    """Write each (group, row, higher row) that faces across an edge once, and return how many.

    `rows[i]` lies in `sides[i]`, whose edge is in `groups[i]`, and these are sorted by row and then
    by group. `seen` starts as zeros.
    """
    pair_groups, lower, higher = pairs[0], pairs[1], pairs[2]
    count, turn = 0, 0
    for i in range(len(rows)):
        if i == 0 or rows[i] != rows[i - 1] or groups[i] != groups[i - 1]:
            turn += 1
        opposite = sides[i] ^ 1
        for place in range(starts[opposite], starts[opposite + 1]):
            other = members[place]
            if other > rows[i] and seen[other] != turn:
                seen[other] = turn
                pair_groups[count], lower[count], higher[count] = groups[i], rows[i], other
                count += 1
    return count


@summing_kernel
def measure_pairs(values: Floats, first: Ints, second: Ints, lengths: Floats) -> None:
    """Fill in the Euclidean distance between each two rows, without copying them."""
    for pair in range(len(first)):
        one, other, square = np.uint64(first[pair]), np.uint64(second[pair]), 0.0
        for axis in range(values.shape[1]):
            square += (values[one, axis] - values[other, axis]) ** 2
        lengths[pair] = math.sqrt(square)


@kernel
def _lists(neighbors: Ints, m: int, owner: int, row: int) -> bool:
    found = False
    for place in range(m):
        found |= neighbors[np.uint64(owner), place] == row
    return found
