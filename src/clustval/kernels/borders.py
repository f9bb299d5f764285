"""What lies along the border between two clusters of a neighbour graph, as the clusters merge.

Each function is given the rows that have just joined a cluster, and looks again only at the
borders that they alter. It finds a border by walking the smaller of its two clusters.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Bools, Floats, Ints
from clustval.kernels.compile import kernel


class Groups(NamedTuple):
    """Clusters, each named after one of its rows."""

    labels: Ints  # -1 for a row in none
    sizes: Ints  # by name
    successors: Ints  # links the rows of each cluster into a ring
    marks: Bools  # scratch, all False between calls


class Lists(NamedTuple):
    """The neighbours of row p are `targets[offsets[p]:offsets[p + 1]]`."""

    offsets: Ints
    targets: Ints


@kernel
def members(groups: Groups, cluster: int) -> Ints:
    rows, row = np.empty(groups.sizes[cluster], np.int64), cluster
    for place in range(len(rows)):
        rows[place], row = row, groups.successors[row]
    return rows


@kernel
def shared_neighbors(graph: Lists, first: Ints, second: Ints, marks: Bools) -> Ints:
    """Count the neighbours that each row of `first` shares with the same row of `second`."""
    counts = np.zeros(len(first), np.int64)
    for pair in range(len(first)):
        for row in _around(graph, first[pair]):
            marks[row] = True
        for row in _around(graph, second[pair]):
            counts[pair] += marks[row]
        for row in _around(graph, first[pair]):
            marks[row] = False
    return counts


@kernel
def fronts(
    graph: Lists, mutual: Lists, reverse: Lists, groups: Groups, joined: Ints
) -> tuple[Ints, Ints, Ints]:
    """Return the clusters across the altered borders, and two runs of rows for each, with bounds.

    A run is one side's *front*: its rows that have a mutual neighbour on the other side, and their
    neighbours on their own side.
    """
    labels, _, _, marks = groups
    cluster, others = labels[joined[0]], _no_rows()
    for row in joined:
        _note_clusters(mutual, row, labels, cluster, others, marks)
        for follower in _around(reverse, row):
            if labels[follower] == cluster:
                _note_clusters(mutual, follower, labels, cluster, others, marks)
    _unmark(others, marks)
    rows, bounds = _no_rows(), np.zeros(2 * len(others) + 1, np.int64)
    for place, other in enumerate(others):
        small, large = _by_size(groups, cluster, other)
        near, far = _no_rows(), _no_rows()
        for row in members(groups, small):
            for partner in _around(mutual, row):
                if labels[partner] == large:
                    _note(row, near, marks)
                    _note(partner, far, marks)
        for side, front in enumerate((near, far)):
            for contact in range(len(front)):
                for row in _around(graph, front[contact]):
                    if labels[row] == labels[front[0]]:
                        _note(row, front, marks)
            _unmark(front, marks)
            for row in front:
                rows.append(row)
            bounds[2 * place + side + 1] = len(rows)
    return np.array(others), np.array(rows), bounds


@kernel
def mean_distances(values: Floats, rows: Ints, bounds: Ints, is_squared: bool) -> Floats:
    """Return the mean Euclidean distance, or squared distance, between each two runs of rows."""
    means = np.empty(len(bounds) // 2)
    for pair in range(len(means)):
        start, middle, stop = bounds[2 * pair], bounds[2 * pair + 1], bounds[2 * pair + 2]
        width = stop - middle
        columns = np.empty((values.shape[1], width))
        squares, totals = np.empty(width), np.zeros(width)
        for j in range(width):
            for axis in range(values.shape[1]):
                columns[axis, j] = values[rows[middle + j], axis]
        for row in rows[start:middle]:
            squares[:] = 0.0
            for axis in range(values.shape[1]):
                x = values[row, axis]
                for j in range(width):
                    squares[j] += (x - columns[axis, j]) ** 2
            for j in range(width):
                totals[j] += squares[j] if is_squared else math.sqrt(squares[j])
        means[pair] = totals.sum() / ((middle - start) * width)
    return means


@kernel
def pivot_gaps(graph: Lists, lengths: Floats, groups: Groups, joined: Ints) -> tuple[Ints, Floats]:
    """Return the clusters that share a pivot, a row in no cluster, with `joined`, and their gaps.

    The gap is the larger of the two sides' gaps, or infinite if neither side has one.
    """
    labels, _, _, marks = groups
    cluster, others = labels[joined[0]], _no_rows()
    for row in joined:
        for pivot in _around(graph, row):
            if labels[pivot] < 0:
                _note_clusters(graph, pivot, labels, cluster, others, marks)
    _unmark(others, marks)
    gaps = np.empty(len(others))
    for place, other in enumerate(others):
        small, large = _by_size(groups, cluster, other)
        pivots = _no_rows()
        for row in members(groups, small):
            for pivot in _around(graph, row):
                if labels[pivot] < 0:
                    _note(pivot, pivots, marks)
        _unmark(pivots, marks)
        shared = [pivot for pivot in pivots if _touches(graph, pivot, labels, large)]
        gap = -1.0
        for side in (small, large):
            gap = max(gap, _side_gap(graph, lengths, groups, shared, side))
        gaps[place] = gap if gap >= 0 else np.inf
    return np.array(others), gaps


@kernel
def _side_gap(graph: Lists, lengths: Floats, groups: Groups, pivots: list[int], side: int) -> float:
    """Compare the edges from the pivots to a cluster with those that lead on into it, or give -1."""
    (offsets, targets), (labels, _, _, marks) = graph, groups
    front, outer, n_outer, inner, n_inner = _no_rows(), 0.0, 0, 0.0, 0
    for pivot in pivots:
        for edge in range(offsets[pivot], offsets[pivot + 1]):
            if labels[targets[edge]] == side:
                outer, n_outer = outer + lengths[edge], n_outer + 1
                _note(targets[edge], front, marks)
    for row in front:
        for edge in range(offsets[row], offsets[row + 1]):
            if labels[targets[edge]] == side and not marks[targets[edge]]:
                inner, n_inner = inner + lengths[edge], n_inner + 1
    _unmark(front, marks)
    return abs(outer / n_outer - inner / n_inner) if n_inner else -1.0


@kernel
def _touches(graph: Lists, row: int, labels: Ints, cluster: int) -> bool:
    found = False
    for other in _around(graph, row):
        found |= labels[other] == cluster
    return found


@kernel
def _note_clusters(
    graph: Lists, row: int, labels: Ints, own: int, noted: list[int], marks: Bools
) -> None:
    """Note the clusters of a row's neighbours, other than `own`."""
    for other in _around(graph, row):
        if labels[other] != own and labels[other] >= 0:
            _note(labels[other], noted, marks)


@kernel
def _by_size(groups: Groups, one: int, other: int) -> tuple[int, int]:
    return (one, other) if groups.sizes[one] <= groups.sizes[other] else (other, one)


@kernel
def _around(graph: Lists, row: int) -> Ints:
    return graph.targets[graph.offsets[row] : graph.offsets[row + 1]]


@kernel
def _no_rows() -> list[int]:
    return [row for row in range(0)]  # noqa: C416  (this is how numba learns the type)


@kernel
def _note(row: int, noted: list[int], marks: Bools) -> None:
    if not marks[row]:
        marks[row] = True
        noted.append(row)


@kernel
def _unmark(noted: list[int], marks: Bools) -> None:
    for row in noted:
        marks[row] = False
