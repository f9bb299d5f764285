"""CTCEHC: merging the pieces of the minimum spanning tree by the paths between their centroids."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from clustval.clusterers.graph import ctcehc_kernels as kernels
from clustval.clusterers.graph.agglomeration import rings
from clustval.clusterers.graph.ctcehc_kernels import Bridges, Rows, Subtrees
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.geometry.spanning_tree.tree import SpanningTree, spanning_tree
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError, counted
from clustval.runtime.threads import stop_if_abandoned

EQUAL_BRIDGES = 1 + 1e-9


class _SeedForest(NamedTuple):
    rows: Rows
    pieces: Subtrees
    bridges: Bridges


@clusterer(source="Ma, Lin, Wang, Huang and He (2021)", cost="n log n", takes=Takes.DISTANCES)
def ctcehc(data: Dataset) -> Cut:
    """Clusters of any shape, as connected pieces of the minimum spanning tree. No options.

    Pieces under a quarter of the mean cluster size are absorbed by a neighbour. Then the pieces
    whose centroids are closest along the tree merge, unless the edge between them is longer than
    every edge in one of them, and at last those with the shortest edge between them. Partitions
    for different k are not nested, and the row order can matter.
    """
    seeds = _seeds(spanning_tree(data, ties="rows"), len(data))

    def cut(k: int) -> Ints:
        forest = deepcopy(seeds)
        _absorb_small(forest, (len(data) - 1) // (4 * k))
        merger = _Merger(forest, seeds.rows.pieces)
        if merger.count < k:
            raise NoPartitionError(f"ctcehc leaves only {counted(merger.count, 'cluster')}.")
        while merger.count > k and merger.merge_closest_centroids():
            pass
        while merger.count > k:
            merger.merge_shortest_bridge()
        return by_first_appearance(_final_heirs(forest.pieces)[seeds.rows.pieces])

    return cut


def _seeds(tree: SpanningTree, n: int) -> _SeedForest:
    """Grow pieces from the rows of highest degree. A row follows its one shortest edge."""
    near, far = np.r_[tree.first, tree.second], np.r_[tree.second, tree.first]
    lengths, shortest = np.tile(tree.lengths, 2), np.full(n, np.inf)
    np.minimum.at(shortest, near, lengths)
    follows = lengths == shortest[near]
    follows &= np.bincount(near[follows], minlength=n)[near] == 1
    followers = near[follows][far[follows].argsort()]
    offsets = np.r_[0, np.bincount(far[follows], minlength=n).cumsum()]
    starts = np.argsort(-np.bincount(near, minlength=n), kind="stable")
    rows = Rows(np.full(n, -1), shortest, np.ones(n, np.int64), np.full(n, -1))
    deepest = np.empty(n, np.int64)
    count = kernels.grow_seeds(starts, offsets, followers, rows, deepest)
    labels, longest, anchors = rows.pieces, np.zeros(count), np.zeros(count, np.int64)
    np.maximum.at(longest, labels, np.where(rows.above < 0, 0.0, shortest))
    np.maximum.at(anchors, labels, np.arange(n))
    centroids = deepest[:count]
    pieces = Subtrees(
        np.bincount(labels), longest, anchors, centroids, centroids.copy(), np.arange(count)
    )
    kernels.root_at_centroids(rows, pieces, np.arange(count))
    return _SeedForest(rows, pieces, _bridges(tree, labels))


def _bridges(tree: SpanningTree, labels: Ints) -> Bridges:
    crossing = labels[tree.first] != labels[tree.second]
    rows = np.column_stack([tree.first, tree.second])[crossing].ravel()
    entries = np.unique(labels[rows], return_index=True)[1]
    return Bridges(rows, tree.lengths[crossing], rings(labels[rows]), entries)


def _absorb_small(forest: _SeedForest, small: int) -> None:
    sizes = forest.pieces.sizes
    waiting = np.sort((sizes * len(sizes) + np.arange(len(sizes)))[sizes <= small])
    while len(waiting):
        stop_if_abandoned()
        waiting = kernels.absorb_small(*forest, small, waiting)


def _final_heirs(pieces: Subtrees) -> Ints:
    heirs = pieces.heirs
    while not np.array_equal(later := heirs[heirs], heirs):
        heirs = later
    return heirs


class _Merger:
    """The last two stages, which start from at most 4k pieces."""

    def __init__(self, forest: _SeedForest, seed_labels: Ints) -> None:
        self.forest, (rows, pieces, bridges) = forest, forest
        n, labels = len(seed_labels), _final_heirs(pieces)[seed_labels]
        np.maximum.at(pieces.anchors, labels, np.arange(n))
        left = np.flatnonzero(pieces.heirs == np.arange(len(pieces.heirs)))
        kernels.root_at_centroids(rows, pieces, left)
        # The pieces queue by first row, and the survivor of a merge goes to the back.
        self.places, self.back = np.full(len(pieces.heirs), n), n
        np.minimum.at(self.places, labels, np.arange(n))
        sides = labels[bridges.rows].reshape(-1, 2)
        self.bridges = np.flatnonzero(sides[:, 0] != sides[:, 1])
        self.sides = sides[self.bridges]
        self.paths = kernels.geodesics(rows, bridges, self.bridges)

    @property
    def count(self) -> int:
        return len(self.bridges) + 1

    @property
    def lengths(self) -> Floats:
        return self.forest.bridges.lengths[self.bridges]

    def merge_closest_centroids(self) -> bool:
        """Merge across a bridge no longer than an edge on each side, if there is one."""
        pieces = self.forest.pieces
        allowed = np.flatnonzero(self.lengths <= pieces.longest[self.sides].min(axis=1))
        if not len(allowed):
            return False
        tied = allowed[self.paths[allowed] == self.paths[allowed].min()]
        sides = self.sides[tied]
        queued = np.take_along_axis(sides, self.places[sides].argsort(axis=1), axis=1)
        best = np.lexsort(pieces.centroids[queued].T[::-1])[0]
        self._merge(tied[best], *queued[best])
        return True

    def merge_shortest_bridge(self) -> None:
        lengths = self.lengths
        tied = np.flatnonzero(lengths <= lengths.min() * EQUAL_BRIDGES)
        smallest = self.forest.pieces.sizes[self.sides[tied]].min(axis=1)
        first, second = self.forest.bridges.rows.reshape(-1, 2)[self.bridges[tied]].T
        best = tied[np.lexsort((second, first, smallest))[0]]
        self._merge(best, *self.sides[best])

    def _merge(self, place: int, survivor: int, gone: int) -> None:
        kernels.merge(*self.forest, self.bridges[place], survivor)
        self.places[survivor], self.back = self.back, self.back + 1
        kept = np.arange(len(self.bridges)) != place
        self.bridges, self.sides, self.paths = (
            self.bridges[kept],
            self.sides[kept],
            self.paths[kept],
        )
        self.sides[self.sides == gone] = survivor
        moved = (self.sides == survivor).any(axis=1)
        rows, _, bridges = self.forest
        self.paths[moved] = kernels.geodesics(rows, bridges, self.bridges[moved])
