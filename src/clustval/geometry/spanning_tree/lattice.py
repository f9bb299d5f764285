"""The short edges of the spanning tree of rows on a lattice, such as ratings or small counts.

So many distances tie there that a search must visit much of the kd-tree to break the ties. But a
row's nearest neighbours lie in adjacent cells, which can be looked up. Shell s holds the cells that
are one level away in up to s columns. Once it is read, every edge below some length is known, and
Kruskal's method joins them in the tree's own order.
"""

import math
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from clustval.geometry.union_find import join_groups
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

MAX_LEVELS = 1024
LEAST_STEP = 1e-150  # the square of a smaller one could round to 0
MAX_CELLS_PER_ROW, BYTES_PER_CELL = 512, 16
MAX_SHELL, MAX_OFFSETS = 3, 1200  # beyond, a search is quicker than a look in each cell
PROBES, MIN_NEIGHBORS = 64, 2  # with fewer in the last shell, most groups would stay small
BLOCK_CELLS = 2**16


class PartialTree(NamedTuple):
    """Edges of the tree, and the groups of rows that they join, numbered from 0."""

    one: Ints
    other: Ints
    lengths: Floats
    groups: Ints

    def joined(self, one: Ints, other: Ints, lengths: Floats) -> "PartialTree":
        """Add in order those edges that close no cycle."""
        merged, needed = np.arange(self.groups.max() + 1), np.empty(len(one), np.bool_)
        join_groups(self.groups[one], self.groups[other], merged, needed)
        ends = np.append(self.one, one[needed]), np.append(self.other, other[needed])
        return PartialTree(*ends, np.append(self.lengths, lengths[needed]), merged[self.groups])


def short_edges(values: Floats, ranks: Ints, budget: int) -> PartialTree | None:
    """Return the tree's shortest edges, or None unless the rows crowd a small lattice."""
    n, d = values.shape
    levels = _levels(values, min(min(8 * 2**d, MAX_CELLS_PER_ROW) * n, budget // BYTES_PER_CELL))
    if levels is None or max(map(len, levels)) == 1:
        return None
    by_rank, none = np.empty(n, np.int64), np.empty(0, np.int64)
    by_rank[ranks] = np.arange(n)
    lattice = _Lattice(values.take(by_rank, axis=0), levels)
    tree = PartialTree(none, none, np.empty(0), np.arange(n))
    probes = np.unique(np.linspace(0, n - 1, PROBES).astype(np.int64))
    found = lattice.edges(probes, len(lattice.shells), tree.groups, both_ways=True)
    if len(found[0]) < MIN_NEIGHBORS * len(probes):
        return None
    firsts = lattice.firsts[lattice.cells]
    is_first = firsts == np.arange(n)
    copies = np.flatnonzero(~is_first)
    tree = tree.joined(firsts[copies], copies, np.zeros(len(copies)))
    for shell in range(1, len(lattice.shells) + 1):
        # An edge that leaves the largest group can be found from its other end.
        is_outside = is_first & (tree.groups != np.bincount(tree.groups).argmax())
        are_few = 2 * np.count_nonzero(is_outside) < n - len(copies)
        rows = np.flatnonzero(is_outside if are_few else is_first)
        one, other, lengths = lattice.edges(rows, shell, tree.groups, both_ways=are_few)
        order = (np.minimum(one, other) * n + np.maximum(one, other)).argsort()
        order = order[lengths[order].argsort(kind="stable")]
        tree = tree.joined(one[order], other[order], lengths[order])
    return PartialTree(by_rank[tree.one], by_rank[tree.other], tree.lengths, tree.groups[ranks])


def _levels(values: Floats, max_cells: int) -> list[Floats] | None:
    levels, n_cells = [], 1
    for column in values.T:
        levels.append(found := np.unique(column))
        n_cells *= len(found)
        if len(found) > MAX_LEVELS or n_cells > max_cells or (np.diff(found) < LEAST_STEP).any():
            return None
    return levels


class _Lattice:
    """`firsts` has the first row in each cell, or n. A shell is its offsets to later cells."""

    def __init__(self, values: Floats, levels: list[Floats]) -> None:
        (n, d), shape = values.shape, list(map(len, levels))
        self.values, self.levels = values, levels
        strides = [math.prod(shape[axis + 1 :]) for axis in range(d)]
        self.cells = np.dot(strides, list(map(np.searchsorted, levels, values.T)))
        self.firsts = np.full(math.prod(shape), n, np.int32)
        np.minimum.at(self.firsts, self.cells, np.arange(n, dtype=np.int32))
        strides = [stride for stride, count in zip(strides, shape) if count > 1]
        self.shells: list[Ints] = []
        offsets = np.empty(0, np.int64)
        for shell in range(1, min(MAX_SHELL, len(strides)) + 1):
            if 2 * len(offsets) + 2**shell * math.comb(len(strides), shell) > MAX_OFFSETS:
                break
            signs = np.transpose(list(product([1], *[(-1, 1)] * (shell - 1))))
            offsets = np.append(offsets, list(combinations(strides, shell)) @ signs)
            self.shells.append(offsets)

    def edges(
        self, rows: Ints, shell: int, groups: Ints, both_ways: bool
    ) -> tuple[Ints, Ints, Floats]:
        """Return the edges from rows to other groups that are shorter than all beyond the shell."""
        offsets = self.shells[shell - 1]
        offsets = np.append(offsets, -offsets) if both_ways else offsets
        edges, limit = [(rows[:0], rows[:0], np.empty(0))], self._least_beyond(shell)
        for block in blocks(len(rows), BLOCK_CELLS // len(offsets)):
            # A step over the lattice's border lands on some far row, which its length rules out.
            found = self.firsts.take(self.cells[rows[block], None] + offsets, mode="clip").ravel()
            hits = np.flatnonzero(found < len(groups))
            one, other = rows[block][hits // len(offsets)], found[hits].astype(np.int64)
            bridges = np.flatnonzero(groups[one] != groups[other])
            one, other = one[bridges], other[bridges]
            squares = (self.values.take(one, axis=0) - self.values.take(other, axis=0)) ** 2
            lengths = np.sqrt(sum(squares.T))  # in column order, for the ties that a search sees
            short = np.flatnonzero(lengths < limit)
            edges.append((one[short], other[short], lengths[short]))
        one, other, lengths = map(np.concatenate, zip(*edges))
        return one, other, lengths

    def _least_beyond(self, shell: int) -> float:
        steps = np.sort([np.diff(each).min(initial=np.inf) for each in self.levels] + [np.inf])
        double_step = min((each[2:] - each[:-2]).min(initial=np.inf) for each in self.levels)
        return float(min(np.linalg.norm(steps[: shell + 1]), double_step)) * (1 - 1e-12)
