"""Prim's method on the reach of `nearest_kernels`.

The *frontier* has a column for each row outside the tree, in no order, and then spare ones. Its
lines are the row's number and core, the reach and parent of its best edge into the tree, and its
coordinates, if any. The last column holds the latest row to join.

With `by_ends`, equal edges are ordered by their lower row, then their higher, which gives
Kruskal's tree. Otherwise the lowest of equally near rows joins, by the edge that was found first.
"""

import numpy as np

from clustval.geometry.neighbors.nearest_kernels import just_below, square, square_bound
from clustval.runtime.alignment import aligned_zeros
from clustval.runtime.arrays import Floats
from clustval.runtime.compile import kernel
from clustval.runtime.simd import (
    LANES,
    Lanes,
    any_less,
    filled,
    least,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    where_less,
)

ROW, CORE, REACH, PARENT, AXES = range(5)
RUN = 4 * LANES  # columns that are measured together, and so may be overrun
_PLACES = np.arange(float(LANES))


def first_frontier(cores: Floats, values: Floats) -> Floats:
    """Return the frontier of a tree that holds row 0."""
    n, d = values.shape
    width = (n // RUN + 1) * RUN + LANES
    frontier = aligned_zeros(AXES + d, width)
    frontier[CORE : REACH + 1] = np.inf
    frontier[ROW, :n], frontier[CORE, :n], frontier[AXES:, :n] = np.arange(n), cores, values.T
    _take_out(frontier, 0, n - 1)
    return frontier


@kernel
def grow_by_coordinates(
    frontier: Floats, edges: Floats, outside: int, steps: int, by_ends: bool
) -> None:
    """Join `steps` of the `outside` rows. `edges` gets their first lines, last column first."""
    latest = frontier.shape[1] - 1
    for left in range(outside, outside - steps, -1):
        for start in range(0, left, RUN):
            a = b = c = d = filled(0)
            for line in range(AXES, len(frontier)):
                x = frontier[np.uint64(line), np.uint64(latest)]
                a += square(load(frontier, (line, start)) - x)
                b += square(load(frontier, (line, start + LANES)) - x)
                c += square(load(frontier, (line, start + 2 * LANES)) - x)
                d += square(load(frontier, (line, start + 3 * LANES)) - x)
            _try(frontier, start, a, by_ends)
            _try(frontier, start + LANES, b, by_ends)
            _try(frontier, start + 2 * LANES, c, by_ends)
            _try(frontier, start + 3 * LANES, d, by_ends)
        _join_nearest(frontier, edges, left, by_ends)


@kernel
def grow(frontier: Floats, edges: Floats, left: int, distances: Floats, by_ends: bool) -> None:
    """Join one of the `left` outside rows, given their distances to the latest to join."""
    for start in range(0, left, LANES):
        _offer(frontier, start, load(distances, start), by_ends)
    _join_nearest(frontier, edges, left, by_ends)


@kernel
def _try(frontier: Floats, start: int, squares: Lanes, by_ends: bool) -> None:
    if any_less(squares, square_bound(load(frontier, (REACH, start)))):
        _offer(frontier, start, sqrt(squares), by_ends)


@kernel
def _offer(frontier: Floats, start: int, distances: Lanes, by_ends: bool) -> None:
    """Give the rows from `start` on their edge to the latest row, where that is better."""
    row, held, parents = (
        frontier[ROW, -1],
        load(frontier, (REACH, start)),
        load(frontier, (PARENT, start)),
    )
    reach = maximum(distances, maximum(load(frontier, (CORE, start)), frontier[CORE, -1]))
    bid = where_less(row if by_ends else np.inf, parents, just_below(reach), reach)
    store(frontier, (PARENT, start), parents + where_less(bid, held, row - parents, 0))
    store(frontier, (REACH, start), minimum(reach, held))


@kernel
def _join_nearest(frontier: Floats, edges: Floats, left: int, by_ends: bool) -> None:
    a = b = filled(np.inf)
    for start in range(0, left, 2 * LANES):
        a = minimum(a, load(frontier, (REACH, start)))
        b = minimum(b, load(frontier, (REACH, start + LANES)))
    reach, best, place = least(minimum(a, b)), np.inf, 0
    above = np.nextafter(reach, np.inf)
    for start in range(0, left, LANES):
        reaches = load(frontier, (REACH, start))
        if any_less(reaches, above):
            keys, parents = load(frontier, (ROW, start)), load(frontier, (PARENT, start))
            if by_ends:
                keys = minimum(keys, parents) * frontier.shape[1] + maximum(keys, parents)
            keys = where_less(reaches, above, keys, np.inf)
            if any_less(keys, best):
                best = least(keys)
                place = start + int(least(where_less(best, keys, LANES, load(_PLACES, 0))))
    for line in range(AXES):
        edges[line, left - 1] = frontier[line, place]
    _take_out(frontier, place, left - 1)


@kernel
def _take_out(frontier: Floats, place: int, last: int) -> None:
    """Make the row at `place` the latest, and move the last outside row there."""
    for line in range(len(frontier)):
        frontier[line, -1], frontier[line, place] = frontier[line, place], frontier[line, last]
    frontier[CORE, last] = frontier[REACH, last] = np.inf
