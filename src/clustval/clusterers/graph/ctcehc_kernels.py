"""Connected pieces of a spanning tree, each rooted at its centroid.

When two pieces merge, the new centroid lies on the path between the old ones, so a merge and a
distance between centroids both cost the length of that path, whatever the pieces' sizes.
"""

import heapq
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel

TURNS_PER_CALL = 4096


class Rows(NamedTuple):
    """Each row's place in its rooted piece."""

    above: Ints  # the next row towards the centroid, or -1 at the centroid
    rises: Floats  # the length of the edge to it
    loads: Ints  # how many rows descend from this one, itself included
    pieces: Ints  # kept up to date at centroids only


class Subtrees(NamedTuple):
    """What is known of each piece."""

    sizes: Ints
    longest: Floats
    anchors: Ints
    centroids: Ints
    rivals: Ints  # the other centroid if there are two, or else the same one
    heirs: Ints  # the piece that absorbed it, or itself


class Bridges(NamedTuple):
    """The edges between the first pieces. Bridge b has the ends 2b and 2b + 1."""

    rows: Ints  # of each end
    lengths: Floats
    successors: Ints  # links the ends in one piece into a ring
    entries: Ints  # for each piece, an end in its ring


@kernel
def grow_seeds(starts: Ints, offsets: Ints, followers: Ints, rows: Rows, deepest: Ints) -> int:
    """Grow a piece from each start that has none, and return how many there are.

    A member takes in its `followers`. `deepest` receives a centroid of each piece.
    """
    above, _, loads, pieces = rows
    queue, count = np.empty(len(starts), np.int64), 0
    for start in starts:
        if pieces[start] >= 0:
            continue
        pieces[start], queue[0], done, size = count, start, 0, 1
        while done < size:
            row = queue[done]
            done += 1
            for other in followers[offsets[row] : offsets[row + 1]]:
                if pieces[other] < 0:
                    pieces[other], above[other], queue[size] = count, row, other
                    size += 1
        deepest[count] = start
        for place in range(size - 1, 0, -1):
            row = queue[place]
            loads[above[row]] += loads[row]
            if 2 * loads[row] >= size and deepest[count] == start:
                deepest[count] = row
        count += 1
    return count


@kernel
def root_at_centroids(rows: Rows, pieces: Subtrees, which: Ints) -> None:
    """Settle the centroids of these pieces, whose anchors are new."""
    for piece in which:
        _root_at_centroid(rows, pieces, piece, pieces.rivals[piece])


@kernel
def absorb_small(rows: Rows, pieces: Subtrees, bridges: Bridges, small: int, waiting: Ints) -> Ints:
    """Merge some pieces of at most `small` rows into a neighbour, and return those still waiting.

    `waiting` is a heap of size * count + number. A piece that has grown keeps its earlier turns.
    """
    sizes, count, heap = pieces.sizes, len(pieces.sizes), list(waiting)
    for _ in range(min(len(heap), TURNS_PER_CALL)):
        piece = heapq.heappop(heap) % count
        if pieces.heirs[piece] == piece and sizes[piece] <= small:
            end, other = _best_exit(rows, pieces, bridges, piece)
            survivor = piece if sizes[piece] > sizes[other] else other
            merge(rows, pieces, bridges, end >> 1, survivor)
            if sizes[survivor] <= small:
                heapq.heappush(heap, sizes[survivor] * count + survivor)
    return np.array(heap)


@kernel
def merge(rows: Rows, pieces: Subtrees, bridges: Bridges, bridge: int, survivor: int) -> None:
    """Merge the two pieces that a bridge joins, of which `survivor` is one."""
    near, far = bridges.rows[2 * bridge], bridges.rows[2 * bridge + 1]
    if _climb(rows, near)[0] != survivor:
        near, far = far, near
    gone, length = _climb(rows, far)[0], bridges.lengths[bridge]
    _lift(rows, far)
    rows.above[far], rows.rises[far] = near, length
    while near >= 0:
        rows.loads[near] += pieces.sizes[gone]
        near = rows.above[near]
    pieces.sizes[survivor] += pieces.sizes[gone]
    pieces.longest[survivor] = max(pieces.longest[survivor], pieces.longest[gone], length)
    pieces.heirs[gone] = survivor
    _root_at_centroid(rows, pieces, survivor, pieces.centroids[gone])
    ring, end = bridges.successors, 2 * bridge
    ring[end], ring[end + 1] = ring[end + 1], ring[end]


@kernel
def geodesics(rows: Rows, bridges: Bridges, which: Ints) -> Floats:
    """Return the length of the path between the centroids on either side of each bridge."""
    lengths = np.empty(len(which))
    for place, bridge in enumerate(which):
        _, one = _climb(rows, bridges.rows[2 * bridge])
        _, other = _climb(rows, bridges.rows[2 * bridge + 1])
        lengths[place] = one + other + bridges.lengths[bridge]
    return lengths


@kernel
def _best_exit(rows: Rows, pieces: Subtrees, bridges: Bridges, piece: int) -> tuple[int, int]:
    """Return the bridge end by which a small piece merges, and the piece beyond it."""
    best, best_end = (2, np.inf, 0), -1
    ring, entry = bridges.successors, bridges.entries[piece]
    previous, end = entry, -1
    while end != entry:
        end = ring[previous]
        near, far = bridges.rows[end], bridges.rows[end ^ 1]
        if rows.above[near] == far or rows.above[far] == near:
            if end != entry:
                ring[previous] = ring[end]  # it is inside the piece now
            continue
        length, (other, beyond) = bridges.lengths[end >> 1], _climb(rows, far)
        is_long = int(length > pieces.longest[piece] + pieces.longest[other])
        key = (is_long, _climb(rows, near)[1] + beyond + length, other)
        if key < best:
            best, best_end = key, end
        previous = end
    return best_end, best[2]


@kernel
def _climb(rows: Rows, row: int) -> tuple[int, float]:
    """Return a row's piece, and the length of its path to the centroid."""
    length = 0.0
    while rows.above[row] >= 0:
        length += rows.rises[row]
        row = rows.above[row]
    return rows.pieces[row], length


@kernel
def _root_at_centroid(rows: Rows, pieces: Subtrees, piece: int, row: int) -> None:
    """Root a piece at its centroid, given a row that descends from every centroid."""
    while 2 * rows.loads[row] < pieces.sizes[piece]:
        row = rows.above[row]
    rival = row
    if 2 * rows.loads[row] == pieces.sizes[piece]:
        rival, anchor = rows.above[row], pieces.anchors[piece]
        while anchor >= 0 and anchor != row:
            anchor = rows.above[anchor]
        if anchor == row:  # of two centroids, take the one further from the anchor
            row, rival = rival, row
    _lift(rows, row)
    rows.pieces[row], pieces.centroids[piece], pieces.rivals[piece] = piece, row, rival


@kernel
def _lift(rows: Rows, row: int) -> None:
    """Make a row the top of its piece, by turning round the path above it."""
    above, rises, loads, _ = rows
    top = row
    while above[top] >= 0:
        top = above[top]
    size = loads[top]
    new_above, new_rise, new_load = -1, 0.0, size
    while row >= 0:
        old_above, old_rise, old_load = above[row], rises[row], loads[row]
        above[row], rises[row], loads[row] = new_above, new_rise, new_load
        row, new_above, new_rise, new_load = old_above, row, old_rise, size - old_load
