"""The spanning tree of all rows as one clustering cuts it, and the pairs that face across it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Cost, Dataset, Statistic, Takes, cached_on_data
from clustval.data.points import Points
from clustval.geometry.distances.between import paired
from clustval.geometry.neighbors.graph import small_labels, widest_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.indices.ancv import kernels
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

BLOCK_PAIRS = 2**20


class AugmentedTree(Statistic):
    """The minimum spanning tree of all rows, with the neighbours around each edge."""

    cost = Cost.NEIGHBORS
    takes = Takes.DISTANCES

    def edges(self, n_neighbors: int) -> "TreeEdges":
        data = self.clustering.data
        shared_counts = _shared_counts(data, n_neighbors)
        tree, labels = spanning_tree(data), small_labels(self.clustering)
        return TreeEdges(labels[tree.first], labels[tree.second], tree.lengths, shared_counts)

    def sides(self, n_neighbors: int, edges: Ints, own_only: bool) -> "Sides":
        """Return the rows on both sides of these edges: all, or those of each end's own cluster."""
        data, labels = self.clustering.data, self.clustering.labels
        neighbors, tree = widest_graph(data, n_neighbors).rows, spanning_tree(data)
        m = min(n_neighbors, len(data) - 1)
        ends = np.column_stack([tree.first[edges], tree.second[edges]]).ravel()
        starts, members = np.zeros(len(ends) + 1, np.int64), np.empty(len(ends) * (m + 1), np.int64)
        kernels.list_sides(neighbors, m, ends, starts, members)
        members = members[: starts[-1]]
        if own_only:
            is_own = labels[members] == labels[ends].repeat(np.diff(starts))
            starts, members = np.r_[0, is_own.cumsum()][starts], members[is_own]
        return Sides(ends, starts, members)

    def facing_means(
        self, n_neighbors: int, edges: Ints, keys: Ints, own_only: bool
    ) -> tuple[Ints, Floats]:
        """Return each distinct key, and the mean distance of the pairs facing across its edges.

        A pair that faces across two edges of one key counts once.
        """
        data, by_key = self.clustering.data, keys.argsort()
        distinct, groups = np.unique(keys[by_key], return_inverse=True)
        sums, counts = np.zeros(len(distinct)), np.zeros(len(distinct))
        sides = self.sides(n_neighbors, edges[by_key], own_only)
        for pair_groups, lengths in _facing_pairs(data, sides, groups):
            sums += np.bincount(pair_groups, lengths, len(distinct))
            counts += np.bincount(pair_groups, minlength=len(distinct))
        return distinct, sums / counts


class TreeEdges(NamedTuple):
    """For each edge: the clusters at its ends, its length, and how many neighbours they share."""

    first: Ints
    second: Ints
    lengths: Floats
    shared_counts: Ints

    def measured(self, epsilon: int) -> Ints:
        """Return the edges that join two clusters, or whose ends share too few neighbours."""
        return np.flatnonzero((self.first != self.second) | (self.shared_counts < epsilon))


class Sides(NamedTuple):
    """Side s lies round the row `ends[s]`, and holds `members[starts[s]:starts[s + 1]]`."""

    ends: Ints
    starts: Ints
    members: Ints


@cached_on_data
def _shared_counts(data: Dataset, n_neighbors: int) -> Ints:
    # The graph first, so that a tree that needs one finds it wide enough.
    neighbors, tree = widest_graph(data, n_neighbors).rows, spanning_tree(data)
    m, counts = min(n_neighbors, len(data) - 1), np.empty(len(tree.lengths), np.int64)

    def count(edges: slice) -> None:
        kernels.count_shared(neighbors, m, tree.first[edges], tree.second[edges], counts[edges])

    list(data.settings.map(count, blocks(len(counts), 2**24 // m**2)))
    return counts


def _facing_pairs(data: Dataset, around: Sides, groups: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Yield blocks of the pairs' groups and distances. `groups` is sorted."""
    ends, starts, members = around
    widest = int(np.diff(starts).max())
    # Each row's sides, in order: one sort of packed numbers is far quicker than an argsort.
    packed = members * len(ends)
    packed += np.arange(len(ends)).repeat(np.diff(starts))
    packed.sort()

    def measure(block: Ints) -> tuple[Ints, Floats]:
        rows, sides = np.divmod(block, len(ends))
        seen, pairs = np.zeros(len(data), np.int64), np.empty((3, len(block) * widest), np.int64)
        count = kernels.distinct_pairs(
            rows, sides, groups[sides // 2], starts, members, seen, pairs
        )
        return pairs[0, :count], _distances(data.points, pairs[1, :count], pairs[2, :count])

    # Blocks start where a row does, since repeats are found row by row.
    first_rows = np.unique(packed[:: max(1, BLOCK_PAIRS // widest)] // len(ends))
    cuts = [*packed.searchsorted(first_rows * len(ends)), len(packed)]
    return data.settings.map(measure, [packed[start:stop] for start, stop in pairwise(cuts)])


def _distances(points: Points, first: Ints, second: Ints) -> Floats:
    lengths = np.empty(len(first))
    if (values := points.euclidean_values) is not None:
        kernels.measure_pairs(values, first, second, lengths)
        return points.metric.from_euclidean(lengths)
    for part in blocks(len(first), BLOCK_PAIRS * len(points) // max(1, points.storage.size)):
        lengths[part] = paired(points.take(first[part]), points.take(second[part]))
    return lengths
