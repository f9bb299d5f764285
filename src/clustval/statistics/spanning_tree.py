"""The exact minimum spanning tree, by Boruvka's method.

Most rounds are settled by the neighbour graph. A row is searched for only when its neighbours
cannot rule out that it holds its component's shortest way out.
"""

from typing import Literal, NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.ranges import require_whole
from clustval.kernels import boruvka as kernels
from clustval.kernels.nearest import Tags
from clustval.statistics.base import Dataset, shared
from clustval.statistics.neighbors import widest_graph
from clustval.statistics.search import (
    FEW_COLUMNS,
    Search,
    coordinate_ranks,
    in_metric,
    in_tree_order,
    kd_tree,
    search_order,
)

Ties = Literal["coordinates", "rows"]


class SpanningTree(NamedTuple):
    """The n - 1 edges, shortest first. Edge e joins the rows `first[e]` and `second[e]`.

    Equal edges are ordered by `first`, then by `second`, in the order that breaks ties. In that
    order `first[e]` comes before `second[e]`.
    """

    first: Ints
    second: Ints
    lengths: Floats


def spanning_tree(data: Dataset, min_samples: int = 1, ties: Ties = "coordinates") -> SpanningTree:
    """Return the minimum spanning tree of all rows. Duplicates are joined at length 0.

    Parameters
    ----------
    min_samples
        Above 1, an edge is no shorter than the core distance of either end: the radius that holds
        this many rows, counting the row itself, or all rows if there are fewer.
    ties
        What orders equal edges: "coordinates" (then rows), which makes the tree independent of the
        row order, or "rows".
    """
    require_whole("min_samples", min_samples, least=1)
    return _spanning_tree(data, min(min_samples, len(data)), ties)


@shared
def _spanning_tree(data: Dataset, min_samples: int, ties: Ties) -> SpanningTree:
    if len(data) < 2:
        return SpanningTree(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    ranks = coordinate_ranks(data) if ties == "coordinates" else np.arange(len(data))
    tree = kd_tree(data)
    if tree is not None and data.points.n_columns <= FEW_COLUMNS:
        # Here fetching rows costs more than measuring them, so a sorted copy repays its own graph.
        forest = _Forest(in_tree_order(data, tree), min_samples, ranks[tree.order], listed=6)
        one, other, lengths = forest.complete()
        one, other = tree.order[one], tree.order[other]
    else:
        one, other, lengths = _Forest(data, min_samples, ranks, listed=10).complete()
    in_order = ranks[one] < ranks[other]
    first, second = np.where(in_order, one, other), np.where(in_order, other, one)
    order = lengths.argsort()
    if not np.diff(lengths[order]).all():
        order = np.lexsort((ranks[first] * len(data) + ranks[second], lengths))
    return SpanningTree(first[order], second[order], in_metric(data, lengths[order]))


class _Forest:
    """The components so far, as the groups of a search."""

    def __init__(self, data: Dataset, min_samples: int, ranks: Ints, listed: int) -> None:
        n = self.count = len(data)
        self.data, self.order = data, search_order(data)
        self.graph = widest_graph(data, min_samples - 1 + listed)
        distances = self.graph.distances
        cores = distances[:, min_samples - 2].copy() if min_samples > 1 else np.zeros(n)
        self.tags = Tags(np.arange(n), cores, ranks)
        self.partners, self.reaches = np.arange(n), np.empty(n)
        # No row that a partner might have overlooked is nearer than this.
        self.floors = distances[:, -1].copy()

    def complete(self) -> tuple[Ints, ...]:
        """Return the two ends and the length of every edge of the tree."""
        rounds = []
        while self.count > 1:
            rounds.append(self._grow())
        return tuple(map(np.concatenate, zip(*rounds)))

    def _grow(self) -> tuple[Ints, Ints, Floats]:
        """Join components along their shortest ways out, and return those edges."""
        groups, limits = self.tags.groups, np.full(self.count, np.inf)
        kernels.renew_partners(*self.graph, self.tags, self.partners, self.reaches, limits)
        # The largest component is the dearest to search from, and the others will come to it.
        limits[np.bincount(groups).argmax()] = -1.0
        self._search(self.order[(self.floors <= limits[groups])[self.order]], limits)
        exits = np.full(self.count, -1)
        kernels.shortest_exits(self.tags, self.partners, self.reaches, limits, exits)
        rows = exits[exits >= 0]
        merged, needed = np.arange(self.count), np.empty(len(rows), np.bool_)
        self.count = kernels.join_groups(groups[rows], groups[self.partners[rows]], merged, needed)
        self.tags = self.tags._replace(groups=merged[groups])
        rows = rows[needed]
        return rows, self.partners[rows], self.reaches[rows]

    def _search(self, doubtful: Ints, limits: Floats) -> None:
        search = Search(self.data, self.tags, self.data.points, self.tags, limits=limits)
        rows, reaches = (each[doubtful, 0] for each in search.answer(doubtful))
        self.floors[doubtful] = np.maximum(self.floors[doubtful], reaches)
        found = doubtful[rows >= 0]
        self.partners[found], self.reaches[found] = rows[rows >= 0], reaches[rows >= 0]
        np.minimum.at(limits, self.tags.groups[found], self.reaches[found])
