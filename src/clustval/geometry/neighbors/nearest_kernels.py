"""One search in three forms: for each query, the nearest rows that are not in its group.

With a group for each row this finds nearest neighbours, and with a forest's components as groups
it is a step of Boruvka's method. The *reach* between two rows is the greatest of their distance
and their two core distances, so with cores of 0 it is the distance. Each query's answers are a
row of `rows` and of `reaches`, ordered by reach and then by rank; -1 marks an empty place.
The form that walks a kd-tree is in `tree_search_kernels`.

Squares are added in column order and compared after the square root, so that every form sees the
same ties as the plain formula does.
"""

import math

import numpy as np

from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import Lanes

LAST_RANK = 2**62  # that of an empty place
_RUN = 64  # entries of a block that are ruled out together


@kernel
def just_below(reach: Lanes) -> Lanes:
    """Return a number that is less than another exactly where `reach` is at most that other."""
    return reach * (1 - 2.0**-53) - 1e-300


@kernel
def square(lanes: Lanes) -> Lanes:
    return lanes * lanes


@kernel
def square_bound(reach: Lanes) -> Lanes:
    """Return a number above every square whose root is at most `reach`."""
    return reach * reach * (1 + 2.0**-50) + 1e-300


@kernel
def search_block(
    block: Floats, start: int, tags: Tags, asking: Tags, rows: Ints, reaches: Floats
) -> None:
    """Improve the answers, given the distances from each query to the rows from `start` on."""
    groups, cores, ranks = tags
    last, width = rows.shape[1] - 1, block.shape[1]
    for q in range(len(block)):
        group, core, worst = asking.groups[q], asking.cores[q], reaches[q, last]
        for first in range(0, width, _RUN):
            size, hopeful = min(_RUN, width - first), False
            for j in range(size):  # branch-free, so that it runs in vector registers
                near = block[q, np.uint64(first + j)] <= worst
                hopeful |= near & (groups[np.uint64(start + first + j)] != group)
            if hopeful:
                for j in range(first, first + size):
                    if block[q, j] <= worst and groups[start + j] != group:
                        row = start + j
                        reach = max(block[q, j], core, cores[row])
                        offer(rows, reaches, q, last, row, reach, ranks)
                        worst = reaches[q, last]


@kernel
def search_shortlists(
    values: Floats,
    tags: Tags,
    queries: Floats,
    asking: Tags,
    shortlists: Ints,
    rows: Ints,
    reaches: Floats,
) -> None:
    """Fill blank answers by measuring the rows in each query's shortlist."""
    _, cores, ranks = tags
    last, end = shortlists.shape[1] - 1, rows.shape[1] - 1
    for q in range(len(queries)):
        # Four sums at once, since each addition waits for the one before.
        for first in range(0, last + 1, 4):
            i, j = shortlists[q, first], shortlists[q, min(first + 1, last)]
            k, m = shortlists[q, min(first + 2, last)], shortlists[q, min(first + 3, last)]
            a = b = c = d = 0.0
            for axis in range(values.shape[1]):
                x = queries[q, axis]
                a, b = a + (x - values[i, axis]) ** 2, b + (x - values[j, axis]) ** 2
                c, d = c + (x - values[k, axis]) ** 2, d + (x - values[m, axis]) ** 2
            for place in range(min(4, last + 1 - first)):
                row = shortlists[q, first + place]
                if row >= 0:
                    reach = max(math.sqrt((a, b, c, d)[place]), asking.cores[q], cores[row])
                    offer(rows, reaches, q, min(first + place, end), row, reach, ranks)


@kernel
def offer(
    rows: Ints, reaches: Floats, q: int, place: int, row: int, reach: float, ranks: Ints
) -> None:
    """Insert `row` among the answers to query q, if it belongs there. None lies past `place`."""
    # A `break` in these loops would make numba count references on every call.
    if reaches[q, place] < reach:
        return
    if reaches[q, place] == reach and _rank(rows[q, place], ranks) < ranks[row]:
        return
    while place > 0 and reaches[q, np.uint64(place - 1)] > reach:
        here, ahead = np.uint64(place), np.uint64(place - 1)
        rows[q, here], reaches[q, here] = rows[q, ahead], reaches[q, ahead]
        place -= 1
    while (
        (place > 0)
        & (reaches[q, place - 1] == reach)
        & (_rank(rows[q, place - 1], ranks) > ranks[row])
    ):
        rows[q, place], reaches[q, place] = rows[q, place - 1], reach
        place -= 1
    rows[q, place], reaches[q, place] = row, reach


@kernel
def _rank(row: int, ranks: Ints) -> int:
    return max(ranks[row], LAST_RANK * (row < 0))
