"""One search in three forms: for each query, the nearest rows that are not in its group.

With a group for each row this finds nearest neighbours, and with a forest's components as groups
it is a step of Boruvka's method. The *reach* between two rows is the greatest of their distance
and their two core distances, so with cores of 0 it is the distance. Each query's answers are a
row of `rows` and of `reaches`, ordered by reach and then by rank; -1 marks an empty place.

Squares are added in column order and compared after the square root, so that every form sees the
same ties as the plain formula does.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel
from clustval.kernels.kd_tree import LANES, KdTree

_MIXED = -2  # the group of a node whose rows are in several; a query in no group has -1
_LAST = 2**62  # the rank of an empty place
_DEEPEST = 512  # each child holds at most 15/16 of its parent
_ROUNDING = 1 + 2.0**-50  # a square past reach**2 times this has a root past reach
_RUN = 64  # entries of a block that are ruled out together


class Tags(NamedTuple):
    """What a search knows of each row besides its position."""

    groups: Ints
    cores: Floats
    ranks: Ints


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
            group, mixed, core, rank = groups[order[spans[node, 0]]], False, np.inf, _LAST
            for position in range(spans[node, 0], spans[node, 1]):
                row = order[position]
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
    """Answer the queries `picks`, and return how many rows were measured.

    A search starts where the last query lay, and climbs until a box holds all that is in reach.
    Unless `limits` is empty, nothing past `limits[group]` is sought, and each answer lowers that
    limit. Threads may share it: a lost update costs only time.
    """
    order, spans, children, parents, boxes, leaves, leaf_size = tree
    groups, cores, ranks = tags
    node_groups, node_cores, node_ranks = nodes
    stack, gaps = np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST)
    squares = np.empty(leaf_size)
    last, measured, home = rows.shape[1] - 1, 0, 0
    for q in picks:
        group, core = asking.groups[q], asking.cores[q]
        worst, worst_rank = limits[group] if len(limits) else np.inf, _LAST
        for place in range(last + 1):
            rows[q, place], reaches[q, place] = -1, worst
        while home and _inset(boxes, home, queries, q) < 0:
            home = parents[home]
        stack[0], gaps[0], depth, top = home, 0.0, 1, home
        while depth or (top and _inset(boxes, top, queries, q) ** 2 <= worst * worst * _ROUNDING):
            if not depth:
                sibling = top + 1 if top % 2 else top - 1
                stack[0], gaps[0], depth = sibling, _gap(boxes, sibling, queries, q), 1
                top = parents[top]
            depth -= 1
            node = stack[depth]
            if gaps[depth] == 0:
                home = node
            if gaps[depth] > worst * worst * _ROUNDING or node_groups[node] == group:
                continue
            least = max(math.sqrt(gaps[depth]), core, node_cores[node])
            if least > worst or (least == worst and node_ranks[node] > worst_rank):
                continue
            child = children[node]
            if child:
                first, second = _gap(boxes, child, queries, q), _gap(boxes, child + 1, queries, q)
                swap = (second < first) | (
                    (second == first) & (node_ranks[child + 1] < node_ranks[child])
                )
                stack[depth], gaps[depth] = child + 1 - swap, max(first, second)
                stack[depth + 1], gaps[depth + 1] = child + swap, min(first, second)
                depth += 2
                continue
            start, size = spans[node, 0], spans[node, 1] - spans[node, 0]
            measured += size
            _measure_leaf(leaves, start, size, queries, q, squares)
            bound = worst * worst * _ROUNDING
            for j in range(size):
                if squares[j] <= bound and groups[order[start + j]] != group:
                    row = order[start + j]
                    reach = max(math.sqrt(squares[j]), core, cores[row])
                    _offer(rows, reaches, q, row, reach, ranks)
                    worst = reaches[q, last]
                    bound = worst * worst * _ROUNDING
            worst_rank = _rank(rows[q, last], ranks)
        if len(limits):
            limits[group] = min(limits[group], worst)
    return measured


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
                        _offer(rows, reaches, q, row, max(block[q, j], core, cores[row]), ranks)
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
    """Improve the answers by measuring the rows in each query's shortlist."""
    _, cores, ranks = tags
    for q in range(len(queries)):
        for place in range(shortlists.shape[1]):
            row = shortlists[q, place]
            if row >= 0:
                square = 0.0
                for axis in range(values.shape[1]):
                    square += (queries[q, axis] - values[row, axis]) ** 2
                reach = max(math.sqrt(square), asking.cores[q], cores[row])
                _offer(rows, reaches, q, row, reach, ranks)


@kernel
def _offer(rows: Ints, reaches: Floats, q: int, row: int, reach: float, ranks: Ints) -> None:
    """Insert `row` among the answers to query q, if it belongs there."""
    # A `break` in these loops would make numba count references on every call.
    place = rows.shape[1] - 1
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
    return max(ranks[row], _LAST * (row < 0))


@kernel
def _gap(boxes: Floats, node: int, queries: Floats, q: int) -> float:
    """Return the squared distance from query q to a node's box."""
    square, box = 0.0, np.uint64(node)
    for axis in range(queries.shape[1]):
        x = queries[q, axis]
        square += (x - min(max(x, boxes[box, 0, axis]), boxes[box, 1, axis])) ** 2
    return square


@kernel
def _inset(boxes: Floats, node: int, queries: Floats, q: int) -> float:
    """Return how far inside a node's box query q lies. No row of another node is nearer."""
    inset, box = np.inf, np.uint64(node)
    for axis in range(queries.shape[1]):
        x = queries[q, axis]
        inset = min(inset, x - boxes[box, 0, axis], boxes[box, 1, axis] - x)
    return inset


@kernel
def _measure_leaf(
    leaves: Floats, start: int, size: int, queries: Floats, q: int, squares: Floats
) -> None:
    """Fill `squares[:size]` with the squared distances from query q to a leaf's rows."""
    d, padded = queries.shape[1], (size + LANES - 1) // LANES * LANES
    for j in range(padded):  # unsigned indices skip the test for wrapping, and so vectorise
        squares[j] = (queries[q, 0] - leaves[np.uint64(start * d + j)]) ** 2
    for axis in range(1, d):
        x, base = queries[q, axis], start * d + axis * size
        for j in range(padded):
            squares[j] += (x - leaves[np.uint64(base + j)]) ** 2
