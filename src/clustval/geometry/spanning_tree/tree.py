"""The exact minimum spanning tree: by Prim's method on few rows, and otherwise by Boruvka's.

Rows on a lattice get their short edges from `lattice` first. Elsewhere, most of Boruvka's rounds
are settled by the neighbour graph. A row is searched for only when its neighbours cannot rule out
that it holds its component's shortest way out.
"""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from clustval.data.dataset import Dataset, cached_on_data
from clustval.data.metric import Metric
from clustval.data.points import Points
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.graph import widest_graph
from clustval.geometry.neighbors.search import (
    FEW_COLUMNS,
    NeighborSearch,
    coordinate_ranks,
    in_metric,
    in_tree_order,
    kd_tree,
    search_order,
)
from clustval.geometry.spanning_tree import boruvka_kernels as kernels
from clustval.geometry.spanning_tree import prim_kernels as prim
from clustval.geometry.spanning_tree.lattice import short_edges
from clustval.geometry.tags import Tags
from clustval.geometry.union_find import join_groups
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.ranges import require_whole
from clustval.runtime.threads import blocks, ordered_map

Ties = Literal["coordinates", "rows"]

BLOCK_WORK = 2**26
PRIM_ROWS = 4000
PRIM_CELLS = 2**18
REPEATED_SHARE = 0.25
UNLISTED_SHARE = 0.2  # with fewer components for each row, a neighbour graph does not repay itself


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


@cached_on_data
def _spanning_tree(data: Dataset, min_samples: int, ties: Ties) -> SpanningTree:
    if len(data) < 2:
        return SpanningTree(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    ranks = coordinate_ranks(data) if ties == "coordinates" else np.arange(len(data))
    if _suits_prim(data, min_samples):
        one, other, lengths = _by_prim(data, min_samples, ranks)
    elif min_samples == 1 and ties == "coordinates" and data.points.euclidean_values is not None:
        one, other, lengths = _by_distinct_rows(data, ranks)
    else:
        one, other, lengths = _by_boruvka(data, min_samples, ranks)
    in_order = ranks[one] < ranks[other]
    first, second = np.where(in_order, one, other), np.where(in_order, other, one)
    order = lengths.argsort()
    if not np.diff(lengths[order]).all():
        order = np.lexsort((ranks[first] * len(data) + ranks[second], lengths))
    return SpanningTree(first[order], second[order], in_metric(data, lengths[order]))


def prim_tree(points: Points, cores: Floats, by_ends: bool = False) -> tuple[Ints, Ints, Floats]:
    """Return the rows, parents and reaches of the tree that `prim_kernels` grows from row 0.

    Like those of `neighbors.search`, reaches are Euclidean lengths where the metric follows them.
    """
    n, values = len(points), points.euclidean_values
    frontier = prim.first_frontier(cores, np.empty((n, 0)) if values is None else values)
    edges, distances = np.empty((prim.AXES, n - 1)), np.zeros(frontier.shape[1])

    def grow(steps: slice) -> None:
        outside, count = n - 1 - steps.start, steps.stop - steps.start
        if values is not None:
            prim.grow_by_coordinates(frontier, edges, outside, count, by_ends)
            return
        for left in range(outside, outside - count, -1):
            rows = frontier[prim.ROW].astype(np.int64)
            distances[:left] = between(points.take(rows[-1:]), points.take(rows[:left]))[0]
            prim.grow(frontier, edges, left, distances, by_ends)

    list(ordered_map(grow, blocks(n - 1, BLOCK_WORK // max(n, points.storage.size)), threads=1))
    return edges[prim.ROW].astype(np.int64), edges[prim.PARENT].astype(np.int64), edges[prim.REACH]


def _suits_prim(data: Dataset, min_samples: int) -> bool:
    """Prim's method measures each pair once and prepares nothing, which wins on few rows.

    It loses sooner where the kd-tree prunes best, where the rows overflow the cache, and where the
    cores need the neighbour graph anyway.
    """
    d = data.points.n_columns
    most = min(750 * d, PRIM_ROWS, PRIM_CELLS / d) / (1 if min_samples == 1 else 3)
    has_coordinates = data.points.euclidean_values is not None
    return len(data) <= most and has_coordinates and data.settings.device == "cpu"


def _by_prim(data: Dataset, min_samples: int, ranks: Ints) -> tuple[Ints, ...]:
    order = ranks.argsort()
    cores = _cores(data, min_samples)[order]
    one, other, lengths = prim_tree(data.points.take(order), cores, by_ends=True)
    return order[one], order[other], lengths


def _by_distinct_rows(data: Dataset, ranks: Ints) -> tuple[Ints, ...]:
    """Where many rows repeat, span the first of each, and join its copies to it."""
    order, is_copy = np.empty_like(ranks), np.arange(len(data)) > 0
    order[ranks] = np.arange(len(data))
    for column in data.points.values.T:
        ordered = column[order]
        is_copy[1:] &= ordered[1:] == ordered[:-1]
        if np.count_nonzero(is_copy) < REPEATED_SHARE * len(data):
            return _by_boruvka(data, 1, ranks)
    firsts, copies = order[~is_copy], order[is_copy]
    distinct = Dataset(replace(data.points.take(firsts), metric=Metric()), data.settings)
    one, other, lengths = spanning_tree(distinct, ties="rows")
    originals = firsts[(~is_copy).cumsum()[is_copy] - 1]
    ends = np.append(firsts[one], originals), np.append(firsts[other], copies)
    return *ends, np.append(lengths, np.zeros(len(copies)))


def _by_boruvka(data: Dataset, min_samples: int, ranks: Ints) -> tuple[Ints, ...]:
    values, is_narrow = data.points.euclidean_values, data.points.n_columns <= FEW_COLUMNS
    may_be_lattice = values is not None and not is_narrow and min_samples == 1
    if may_be_lattice and (start := short_edges(data.points.values, ranks, data.settings.budget)):
        listed = 10 if start.groups.max() > UNLISTED_SHARE * len(data) else 0
        rest = _Boruvka(data, 1, ranks, listed, start.groups).complete()
        return tuple(map(np.append, start[:-1], rest))
    tree = kd_tree(data)
    if tree is None or not is_narrow:
        return _Boruvka(data, min_samples, ranks, listed=10).complete()
    # Here fetching rows costs more than measuring them, so a sorted copy repays its own graph.
    forest = _Boruvka(in_tree_order(data, tree), min_samples, ranks[tree.order], listed=7)
    one, other, lengths = forest.complete()
    return tree.order[one], tree.order[other], lengths


def _cores(data: Dataset, min_samples: int) -> Floats:
    if min_samples == 1:
        return np.zeros(len(data))
    return widest_graph(data, min_samples - 1).distances[:, min_samples - 2].copy()


class _Boruvka:
    """The components so far, as the groups of a search."""

    def __init__(
        self, data: Dataset, min_samples: int, ranks: Ints, listed: int, groups: Ints | None = None
    ) -> None:
        n = len(data)
        self.data, self.graph = data, widest_graph(data, min_samples - 1 + listed)
        groups = np.arange(n) if groups is None else groups
        self.tags, self.count = Tags(groups, _cores(data, min_samples), ranks), groups.max() + 1
        floors = self.graph.distances[:, -1].copy() if self.graph.rows.size else np.zeros(n)
        self.leads = kernels.Leads(np.arange(n), np.empty(n), floors)

    def complete(self) -> tuple[Ints, ...]:
        """Return the two ends and the length of every edge that the tree still lacks."""
        rounds = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
        while self.count > 1:
            rounds.append(self._grow())
        return tuple(map(np.concatenate, zip(*rounds)))

    @cached_property
    def order(self) -> Ints:
        return search_order(self.data)

    def _grow(self) -> tuple[Ints, Ints, Floats]:
        """Join components along their shortest ways out, and return those edges."""
        groups, limits = self.tags.groups, np.full(self.count, np.inf)
        kernels.renew_partners(*self.graph, self.tags, self.leads, limits)
        # The largest component is the dearest to search from, and the others will come to it.
        limits[np.bincount(groups).argmax()] = -1.0
        self._search(limits)
        exits = np.full(self.count, -1)
        kernels.shortest_exits(self.tags, self.leads, limits, exits)
        rows, (partners, reaches, _) = exits[exits >= 0], self.leads
        merged, needed = np.arange(self.count), np.empty(len(rows), np.bool_)
        self.count = join_groups(groups[rows], groups[partners[rows]], merged, needed)
        groups[:] = merged[groups]
        rows = rows[needed]
        return rows, partners[rows], reaches[rows]

    def _search(self, limits: Floats) -> None:
        groups, picks = self.tags.groups, np.empty_like(self.order)
        picks = picks[: kernels.list_doubtful(self.order, groups, self.leads.floors, limits, picks)]
        if len(picks):
            search = NeighborSearch(
                self.data, self.tags, self.data.points, self.tags, limits=limits
            )
            kernels.adopt_answers(picks, *search.answer(picks), groups, self.leads, limits)
