"""Building a kd-tree. `tree_search_kernels` searches it."""

from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, filled, load, maximum, minimum, store

LEAF_SIZE = 32
START, STOP = range(2)
LOW, HIGH = range(2)


class KdTree(NamedTuple):
    """Node v holds the rows from START to STOP of `spans[v]` in `order`. Parents come first."""

    order: Ints
    spans: Ints
    children: Ints  # the first child, which the second follows; 0 for a leaf
    axes: Ints  # the column in which the children part
    boxes: Floats  # boxes[v, LOW] and boxes[v, HIGH] are its corners
    values: Floats  # the rows in `order`, then spare ones, so that a loop may overrun


def build_kd_tree(values: Floats) -> KdTree:
    """Return the tree of the rows of `values`, built a level at a time."""
    n, d = values.shape
    most = 8 * n // LEAF_SIZE + 1  # no leaf is less than a quarter full
    order, spans = np.arange(n), np.empty((most, 2), np.int64)
    children, axes = np.zeros((2, most), np.int64)
    moved = np.concatenate([values, np.zeros((LANES, d))])
    tree = KdTree(order, spans, children, axes, np.empty((most, 2, d)), moved)
    spans[0] = 0, n
    done, count, corners = 0, 1, np.empty((2, d + LANES))
    while done < count:
        done, count = count, _split(tree, moved.ravel(), corners, done, count)
    return KdTree(order, spans[:count], children[:count], axes[:count], tree.boxes[:count], moved)


@kernel
def find_homes(tree: KdTree, queries: Floats, homes: Ints) -> None:
    """Fill in the position in the tree's order at which each query would lie."""
    _, spans, children, axes, boxes, _ = tree
    for q in range(len(queries)):
        node = 0
        while children[node]:
            axis, child = axes[node], children[node]
            node = child + (queries[q, axis] > boxes[child, HIGH, axis])
        homes[q] = spans[node, START]


@kernel
def _split(tree: KdTree, cells: Floats, corners: Floats, first: int, count: int) -> int:
    """Split the nodes from `first` on across their widest side, and return the new node count."""
    order, spans, children, axes, boxes, values = tree
    for node in range(first, count):
        start, stop = spans[node, START], spans[node, STOP]
        _fit_box(cells, values.shape[1], start, stop, corners)
        widest, width = 0, 0.0
        for axis in range(values.shape[1]):
            low, high = corners[0, axis], corners[1, axis]
            boxes[node, LOW, axis], boxes[node, HIGH, axis] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if stop - start > LEAF_SIZE:
            middle = min(corners[0, widest] + width / 2, corners[1, widest])
            margin = max((stop - start) // 16, LEAF_SIZE // 4)
            cut = _partition(values, order, start, stop, widest, middle, margin)
            children[node], axes[node] = count, widest
            spans[count, START], spans[count, STOP] = start, cut
            spans[count + 1, 0], spans[count + 1, 1] = cut, stop
            count += 2
    return count


@kernel
def _fit_box(cells: Floats, d: int, start: int, stop: int, corners: Floats) -> None:
    """Fill the first d columns of `corners` with the extremes of some rows of d cells."""
    for axis in range(0, d, LANES):
        low, high = filled(np.inf), filled(-np.inf)
        for row in range(start, stop):
            x = load(cells, row * d + axis)
            low, high = minimum(low, x), maximum(high, x)
        store(corners, (0, axis), low)
        store(corners, (1, axis), high)


@kernel
def _partition(
    values: Floats, order: Ints, start: int, stop: int, axis: int, pivot: float, margin: int
) -> int:
    """Move low rows before high rows, and return a cut at least `margin` from either end.

    A cut at the middle of the box tends to fall between clusters. Where it is too lopsided,
    quickselect carries on, which bounds the depth whatever the outliers and duplicates.
    """
    left, right = start, stop - 1
    while True:
        i, j = left, right
        while i <= j:
            while values[i, axis] < pivot:
                i += 1
            while values[j, axis] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                for column in range(values.shape[1]):
                    values[i, column], values[j, column] = values[j, column], values[i, column]
                i, j = i + 1, j - 1
        if i < start + margin:
            left = i
        elif j >= stop - margin:
            right = j
        else:
            return min(i, stop - margin)
        pivot = values[(left + right) // 2, axis]
