"""The search of `nearest_kernels` in a kd-tree, for eight queries at once.

The queries of such a *packet* lie in lanes, and walk the tree together. Queries that are near each
other visit nearly the same nodes, so they share the cost of each step and of each branch.
"""

import numpy as np

from clustval.geometry.neighbors.kd_tree_kernels import HIGH, LOW, START, STOP, KdTree
from clustval.geometry.neighbors.nearest_kernels import LAST_RANK, just_below, square, square_bound
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import (
    LANES,
    Lanes,
    absolute,
    any_less,
    filled,
    greatest,
    least,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    total,
    where_less,
)

_MIXED = -2  # the group of a node whose rows are in several; a query in no group has -1
_DEEPEST = 512  # each child holds at most 15/16 of its parent
_GROUP, _CORE, _AXES = range(3)  # the lines of a packet
_REACH, _KEY = range(2)  # the lines of a place in its answers
_RUN = 4  # rows that are measured together
_SKIP = 16  # places that an insertion passes over together


@kernel
def tag_nodes(tree: KdTree, tags: Tags, nodes: Tags) -> None:
    """Fill `nodes` with each node's group, if it has only one, and its least core and rank."""
    order, spans, children = tree.order, tree.spans, tree.children
    groups, cores, ranks = tags
    node_groups, node_cores, node_ranks = nodes
    for node in range(len(spans) - 1, -1, -1):
        child = children[node]
        if child:
            group = node_groups[child]
            mixed = node_groups[child + 1] != group
            core = min(node_cores[child], node_cores[child + 1])
            rank = min(node_ranks[child], node_ranks[child + 1])
        else:
            group, mixed, core, rank = groups[order[spans[node, START]]], False, np.inf, LAST_RANK
            for position in range(spans[node, START], spans[node, STOP]):
                row = np.uint64(order[np.uint64(position)])
                mixed |= groups[row] != group
                core, rank = min(core, cores[row]), min(rank, ranks[row])
        node_groups[node] = _MIXED if mixed else group
        node_cores[node], node_ranks[node] = core, rank


@kernel
def search_tree(
    tree: KdTree,
    tags: Tags,
    nodes: Tags,
    queries: Floats,
    asking: Tags,
    picks: Ints,
    limits: Floats,
    rows: Ints,
    reaches: Floats,
) -> int:
    """Answer the queries `picks`, and return how many distances were measured.

    Unless `limits` is empty, nothing past `limits[group]` is sought, and each answer lowers that
    limit. Threads may share it: a lost update costs only time.
    """
    size, d, measured = rows.shape[1], queries.shape[1], 0
    packet, best = np.empty((_AXES + d, LANES)), np.empty((size, 2, LANES))
    stack, floors = np.empty(_DEEPEST, np.int64), np.empty((_DEEPEST, LANES))
    squares = np.empty((_RUN, LANES))
    for first in range(0, len(picks), LANES):
        for lane in range(LANES):
            q = picks[min(first + lane, len(picks) - 1)]
            packet[_GROUP, lane], packet[_CORE, lane] = asking.groups[q], asking.cores[q]
            for axis in range(d):
                packet[_AXES + axis, lane] = queries[q, axis]
            best[size - 1, _REACH, lane] = limits[asking.groups[q]] if len(limits) else np.inf
        for place in range(size):
            store(best, (place, _REACH, 0), load(best, (size - 1, _REACH, 0)))
            store(best, (place, _KEY, 0), filled(np.inf))
        measured += LANES * _walk(tree, tags, nodes, packet, best, stack, floors, squares)
        for lane in range(min(LANES, len(picks) - first)):
            q = picks[first + lane]
            for place in range(size):
                rows[q, place] = _row(best[place, _KEY, lane])
                reaches[q, place] = best[place, _REACH, lane]
            if len(limits):
                group = asking.groups[q]
                limits[group] = min(limits[group], reaches[q, size - 1])
    return measured


@kernel
def count_pairs(tree: KdTree, first: int, stop: int, bound: float) -> int:
    """Count the squared distances below `bound` from tree.values[first:stop] to all rows."""
    _, spans, children, _, boxes, values = tree
    packet, squares = np.empty((_AXES + values.shape[1], LANES)), np.empty((_RUN, LANES))
    stack, bounds, counts = np.empty(_DEEPEST, np.int64), np.empty(LANES), filled(0)
    for row in range(first, stop, LANES):
        for lane in range(LANES):
            bounds[lane] = bound if row + lane < stop else 0.0
            for axis in range(values.shape[1]):
                packet[_AXES + axis, lane] = values[min(row + lane, stop - 1), axis]
        stack[0], depth, below = 0, 1, load(bounds, 0)
        while depth:
            depth -= 1
            node = stack[depth]
            start, end = spans[node, START], spans[node, STOP]
            if not any_less(_gaps(boxes, node, packet), below):
                continue
            if not children[node]:
                for run in range(start, end, _RUN):
                    _measure(values, run, packet, squares)
                    for j in range(min(_RUN, end - run)):
                        counts += where_less(load(squares, (j, 0)), below, 1, 0)
            elif greatest(_furthest(boxes, node, packet)) < bound:
                counts += where_less(0, below, end - start, 0)
            else:
                stack[depth], stack[depth + 1] = children[node], children[node] + 1
                depth += 2
    return int(total(counts))


@kernel
def _walk(
    tree: KdTree,
    tags: Tags,
    nodes: Tags,
    packet: Floats,
    best: Floats,
    stack: Ints,
    floors: Floats,
    squares: Floats,
) -> int:
    """Visit, nearer child first, each node that may improve an answer. Return the rows met."""
    order, spans, children, _, boxes, values = tree
    last, depth, met = len(best) - 1, 1, 0
    stack[0] = 0
    store(floors, (0, 0), filled(0))
    while depth:
        depth -= 1
        node = stack[depth]
        worst, floor = load(best, (last, _REACH, 0)), load(floors, (depth, 0))
        first_key, worst_key = _key(nodes.ranks[node], 0), load(best, (last, _KEY, 0))
        if not any_less(where_less(first_key, worst_key, just_below(floor), floor), worst):
            continue
        child = children[node]
        if child:
            first = _floor(boxes, nodes, child, packet, worst)
            second = _floor(boxes, nodes, child + 1, packet, worst)
            one, other = least(first), least(second)
            swap = (other < one) | ((other == one) & (nodes.ranks[child + 1] < nodes.ranks[child]))
            stack[depth + 1 - swap], stack[depth + swap] = child, child + 1
            store(floors, (depth + 1 - swap, 0), first)
            store(floors, (depth + swap, 0), second)
            depth += 2
            continue
        stop = spans[node, STOP]
        met += stop - spans[node, START]
        for start in range(spans[node, START], stop, _RUN):
            bounds = square_bound(load(best, (last, _REACH, 0)))
            if any_less(_measure(values, start, packet, squares), bounds):
                for j in range(min(_RUN, stop - start)):
                    if any_less(load(squares, (j, 0)), bounds):
                        _offer(
                            best, packet, tags, order[np.uint64(start + j)], load(squares, (j, 0))
                        )
    return met


@kernel
def _floor(boxes: Floats, nodes: Tags, node: int, packet: Floats, worst: Lanes) -> Lanes:
    """Return each query's least reach into a node, or infinity if it has nothing to find there."""
    reach = _reach(packet, _gaps(boxes, node, packet), nodes.groups[node], nodes.cores[node])
    return where_less(worst, reach, np.inf, reach)


@kernel
def _gaps(boxes: Floats, node: int, packet: Floats) -> Lanes:
    """Return the squared distance from each query to a node's box."""
    squares, box = filled(0), np.uint64(node)
    for axis in range(boxes.shape[2]):
        x = load(packet, (_AXES + axis, 0))
        squares += square(x - minimum(maximum(x, boxes[box, LOW, axis]), boxes[box, HIGH, axis]))
    return squares


@kernel
def _furthest(boxes: Floats, node: int, packet: Floats) -> Lanes:
    """Return the squared distance from each query to the far corner of a node's box."""
    squares = filled(0)
    for axis in range(boxes.shape[2]):
        x = load(packet, (_AXES + axis, 0))
        squares += square(maximum(x - boxes[node, LOW, axis], boxes[node, HIGH, axis] - x))
    return squares


@kernel
def _measure(values: Floats, start: int, packet: Floats, squares: Floats) -> Lanes:
    """Fill in the squared distances to a run of rows, and return each query's least."""
    a = b = c = d = filled(0)
    for axis in range(values.shape[1]):
        x = load(packet, (_AXES + axis, 0))
        a += square(x - values[np.uint64(start), axis])
        b += square(x - values[np.uint64(start + 1), axis])
        c += square(x - values[np.uint64(start + 2), axis])
        d += square(x - values[np.uint64(start + 3), axis])
    for j, each in enumerate((a, b, c, d)):
        store(squares, (j, 0), each)
    return minimum(minimum(a, b), minimum(c, d))


@kernel
def _offer(best: Floats, packet: Floats, tags: Tags, row: int, squares: Lanes) -> None:
    """Insert a row among the answers of each query for which it belongs there."""
    reach = _reach(packet, squares, tags.groups[row], tags.cores[row])
    # `bid` is less than what is held wherever the row comes first, by its reach or its key.
    key, below = filled(_key(tags.ranks[row], row)), just_below(reach)
    first = 0
    while first + _SKIP < len(best) and not any_less(below, load(best, (first + _SKIP, _REACH, 0))):
        first += _SKIP
    ahead, ahead_key, ahead_bid = minimum(reach, load(best, (first, _REACH, 0))), key, reach
    for place in range(first, len(best)):
        held, held_key = load(best, (place, _REACH, 0)), load(best, (place, _KEY, 0))
        bid = where_less(key, held_key, below, reach)
        # Choosing last between the new and the held would compile to a masked store, which is slow.
        store(best, (place, _REACH, 0), maximum(ahead, minimum(reach, held)))
        kept = where_less(bid, held, key, held_key)
        store(best, (place, _KEY, 0), where_less(ahead_bid, ahead, ahead_key, kept))
        ahead, ahead_key, ahead_bid = held, held_key, bid


@kernel
def _key(rank: int, row: int) -> float:
    """Return a float that rises with the rank and whose low bits hold the row, for use in lanes."""
    return np.int64((rank + 2**20) << 32 | row + 1).view(np.float64)


@kernel
def _row(key: float) -> int:
    """Return the row of a key, or -1 for infinity."""
    return int(np.float64(key).view(np.int64) & 0xFFFFFFFF) - 1


@kernel
def _reach(packet: Floats, squares: Lanes, group: int, core: float) -> Lanes:
    """Return the reaches at these squared distances, and infinity for the queries of `group`."""
    reach = maximum(sqrt(squares), maximum(load(packet, (_CORE, 0)), core))
    return where_less(0, absolute(load(packet, (_GROUP, 0)) - group), reach, np.inf)
