"""Building a kd-tree. `kernels.nearest` searches it."""

from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel

LANES = 16  # a leaf is scanned in whole runs of this many rows, which suits vector registers


class KdTree(NamedTuple):
    """Node v holds the rows `order[spans[v, 0]:spans[v, 1]]`. A parent precedes its children."""

    order: Ints
    spans: Ints
    children: Ints  # the first child, which is odd and precedes the second; 0 for a leaf
    parents: Ints
    boxes: Floats  # boxes[v, 0] and boxes[v, 1] are the low and the high corner
    leaves: Floats  # the coordinates, leaf after leaf, and column by column within a leaf
    leaf_size: int


def build_kd_tree(values: Floats) -> KdTree:
    """Return the tree of the rows of `values`, built a level at a time."""
    n, d = values.shape
    leaf_size = 32 if d <= 4 else 64 if d <= 16 else 128
    most = 8 * n // leaf_size + 1  # no leaf is less than a quarter full
    leaves = np.zeros(n * d + LANES)
    moved = leaves[: n * d].reshape(n, d)
    moved[:] = values
    order, spans = np.arange(n), np.empty((most, 2), np.int64)
    children, boxes = np.zeros(most, np.int64), np.empty((most, 2, d))
    spans[0] = 0, n
    done, count = 0, 1
    while done < count:
        _fit_boxes(moved, spans[done:count], boxes[done:count])
        done, count = count, _split(moved, order, spans, children, boxes, done, count, leaf_size)
    _transpose_leaves(leaves, spans[:count], children, np.empty((leaf_size, d)))
    parents = np.r_[0, np.flatnonzero(children[:count]).repeat(2)]
    return KdTree(order, spans[:count], children[:count], parents, boxes[:count], leaves, leaf_size)


@kernel
def _fit_boxes(values: Floats, spans: Ints, boxes: Floats) -> None:
    for node in range(len(spans)):
        for axis in range(values.shape[1]):
            boxes[node, 0, axis], boxes[node, 1, axis] = np.inf, -np.inf
        for i in range(spans[node, 0], spans[node, 1]):
            for axis in range(values.shape[1]):
                boxes[node, 0, axis] = min(boxes[node, 0, axis], values[i, axis])
                boxes[node, 1, axis] = max(boxes[node, 1, axis], values[i, axis])


@kernel
def _split(
    values: Floats,
    order: Ints,
    spans: Ints,
    children: Ints,
    boxes: Floats,
    first: int,
    count: int,
    leaf_size: int,
) -> int:
    """Split the nodes from `first` on across their widest side, and return the new node count."""
    for node in range(first, count):
        start, stop = spans[node, 0], spans[node, 1]
        if stop - start <= leaf_size:
            continue
        widest, width = 0, 0.0
        for axis in range(values.shape[1]):
            if boxes[node, 1, axis] - boxes[node, 0, axis] > width:
                widest, width = axis, boxes[node, 1, axis] - boxes[node, 0, axis]
        middle = min(boxes[node, 0, widest] + width / 2, boxes[node, 1, widest])
        margin = max((stop - start) // 16, leaf_size // 4)
        cut = _partition(values, order, start, stop, widest, middle, margin)
        children[node] = count
        spans[count, 0], spans[count, 1] = start, cut
        spans[count + 1, 0], spans[count + 1, 1] = cut, stop
        count += 2
    return count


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


@kernel
def _transpose_leaves(leaves: Floats, spans: Ints, children: Ints, scratch: Floats) -> None:
    d = scratch.shape[1]
    for node in range(len(spans)):
        if children[node] == 0:
            base, size = spans[node, 0] * d, spans[node, 1] - spans[node, 0]
            for i in range(size):
                for axis in range(d):
                    scratch[i, axis] = leaves[base + i * d + axis]
            for axis in range(d):
                for i in range(size):
                    leaves[base + axis * size + i] = scratch[i, axis]
