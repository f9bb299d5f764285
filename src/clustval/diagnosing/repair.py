"""Splitting the clusters that hide several, and merging those that are one."""

import heapq
from collections.abc import Iterator
from itertools import product
from math import comb
from typing import Any, NamedTuple

import numpy as np

from clustval.clusterers.graph.communities import WeightedGraph
from clustval.data.dataset import Clustering, Dataset
from clustval.diagnosing.borders import SEVERED, Border, crossing, shuffled_p_value
from clustval.diagnosing.links import ClusterLinks, sparsest_cut
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.runtime.arrays import Ints
from clustval.runtime.threads import stop_if_abandoned

LEVEL = 0.05
# Every merge before it has worked to make the last border clear, which no twin repeats.
LAST_BORDER = 5
FEW_GROUPS = 3  # among so few, a chance valley between two pieces would pass for the answer
ENTANGLED = 0.04  # the strength of links from which two clusters are one, even if they differ
DEEP = 0.3  # a valley with so low a floor parts even those
TESTED_NEIGHBORS = 2
FAIR_SHARE = 0.2  # of the links across a border, which two pieces need to speak for it
FEWEST_PART_ROWS, LEAST_PART_SHARE = 10, 0.04
SPLIT_FLOOR, SPLIT_NECK = 0.45, 0.35  # two like Gaussians, 3.7 deviations apart, have such a floor
SPLIT_CROSSING, LOOSE_CROSSING = 0.1, 0.01  # links across a cut, over those of chance


class Ruling(NamedTuple):
    """A tested border between two sets of pieces. Its p-value is corrected for their number."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    p_value: float
    is_upheld: bool


def split(data: Dataset, adjacency: Any, rows: Ints, n_tests: int) -> tuple[list[Ints], float]:
    """Return the parts of a cluster that stand clearly apart, and the least p-value of the cuts."""
    stop_if_abandoned()
    fewest = max(FEWEST_PART_ROWS, LEAST_PART_SHARE * len(rows))
    if len(rows) < 2 * fewest:
        return [rows], 1.0
    inner = adjacency[rows][:, rows]
    is_first = sparsest_cut(inner, data.settings.rng(len(rows)))
    sides = rows[is_first], rows[~is_first]
    if min(map(len, sides)) < FEWEST_PART_ROWS or crossing(inner, is_first) > SPLIT_CROSSING:
        return [rows], 1.0
    border = Border(data, adjacency, *sides)
    is_clear = (border.neck < SPLIT_NECK and border.floor < SPLIT_FLOOR) or border.neck < SEVERED
    p_value = border.p_value() * n_tests if is_clear else 1.0
    if p_value > LEVEL and crossing(inner, is_first) > LOOSE_CROSSING:
        return [rows], 1.0
    # A side that is itself several groups hides the border, so a loose one is looked into anyway.
    found = [split(data, adjacency, side, n_tests) for side in sides]
    parts, p_value = found[0][0] + found[1][0], min(p_value, found[0][1], found[1][1])
    has_two = len(rows) - max(map(len, parts)) >= fewest
    return (parts, p_value) if has_two and p_value <= LEVEL else ([rows], 1.0)


class Merging:
    """Merges the most strongly linked pieces first, until every border left is upheld.

    `pieces` has each row's piece once the rows have settled, and `given` that of its own label.
    """

    def __init__(self, data: Dataset, adjacency: Any, pieces: Ints, given: Ints) -> None:
        self.data, self.adjacency, self.given = data, adjacency, given
        graph = WeightedGraph.of(adjacency)
        self.links, self.piece_links = ClusterLinks(graph, pieces), ClusterLinks(graph, pieces)
        self.rows = dict(enumerate(Clustering.of(data, pieces).members()))
        self.groups: dict[int, tuple[int, ...]] = {piece: (piece,) for piece in self.rows}
        self.n_pieces = len(self.groups)
        self._borders: dict[tuple[int, int], Border] = {}

    def run(self) -> list[Ruling]:
        """Return the merges in their order, and then the borders that stand."""
        merges: list[Ruling] = []
        while len(self.groups) > 1:
            self._join_isolated()
            rulings = list(self._one_pass())
            if all(each.is_upheld for each in rulings):
                return merges + rulings
            merges += [each for each in rulings if not each.is_upheld]
        return merges

    def _one_pass(self) -> Iterator[Ruling]:
        links = self.links
        queue = [(-links.strength(a, b), a, b) for a in self.groups for b in links.between[a]]
        heapq.heapify(queue := [each for each in queue if each[1] > each[2]])
        while queue:
            weakness, a, b = heapq.heappop(queue)
            if a in self.groups and b in self.groups and self._is_tested(a, b, -weakness):
                stop_if_abandoned()
                yield (ruling := self._ruling(a, b, -weakness))
                if not ruling.is_upheld:
                    merged = links.merge(a, b)
                    self.groups[merged] = self.groups.pop(a) + self.groups.pop(b)
                    self.rows[merged] = np.concatenate([self.rows[a], self.rows[b]])
                    for other in links.between[merged]:
                        heapq.heappush(queue, (-links.strength(merged, other), merged, other))

    def _is_tested(self, a: int, b: int, strength: float) -> bool:
        """A cluster is tested against its closest larger neighbours, which could absorb it."""
        small, large = sorted((a, b), key=lambda each: self.links.volumes[each])
        return (
            strength > ENTANGLED
            or large in self.links.closest(small, TESTED_NEIGHBORS)
            or small in self.links.closest(large, 1)
        )

    def _ruling(self, a: int, b: int, strength: float) -> Ruling:
        border, margin = self._border(a, b), LAST_BORDER if len(self.groups) == 2 else 1
        # A valley can lie by chance between any pair. The twins of the links repeat the merging.
        p_value = border.p_value(pairs := margin * self._pairs, margin)
        is_loose = strength <= ENTANGLED
        is_upheld = (p_value if is_loose else _gap_p_value(border, pairs)) <= LEVEL
        if not is_upheld and (other := self._second_look(a, b, is_loose, pairs)) <= LEVEL:
            p_value, is_upheld = other, True
        return Ruling(self.groups[a], self.groups[b], p_value, is_upheld)

    @property
    def _pairs(self) -> float:
        """The pairs of pieces for each pair left: Benjamini and Hochberg's (1995) factor."""
        return comb(self.n_pieces, 2) / comb(len(self.groups), 2)

    def _second_look(self, a: int, b: int, is_loose: bool, pairs: float) -> float:
        """Return the p-value of a border that settling or merging may have blurred."""
        if max(a, b) < self.n_pieces:
            # Where neighbours are poor guides, rows settle across a gap that their labels follow.
            first, second = (np.flatnonzero(self.given == piece) for piece in (a, b))
            if not len(first) or not len(second):
                return 1.0
            border = Border(self.data, self.adjacency, first, second, self.links.inner_share(a, b))
            return _gap_p_value(border, pairs)
        if is_loose and len(self.groups) > FEW_GROUPS:
            # A merged group may be too varied to show a valley that its nearest piece does.
            near, far = self._touching(a, b)
            shared = self.piece_links.between[near].get(far, 0.0)
            if shared >= FAIR_SHARE * self.links.between[a][b]:
                return 2 * self._border(near, far).p_value(pairs, pairs)
        return 1.0

    def _border(self, a: int, b: int) -> Border:
        if (key := (max(a, b), min(a, b))) not in self._borders:
            links = self.links if key[0] >= self.n_pieces else self.piece_links
            sides, share = (self.rows[key[0]], self.rows[key[1]]), links.inner_share(a, b)
            self._borders[key] = Border(self.data, self.adjacency, *sides, share)
        return self._borders[key]

    def _touching(self, a: int, b: int) -> tuple[int, int]:
        """Return the piece of each group that have the most links to each other."""
        pairs = product(self.groups[a], self.groups[b])
        return max(pairs, key=lambda pair: self.piece_links.between[pair[0]].get(pair[1], 0.0))

    def _join_isolated(self) -> None:
        """Give a group that has no links its nearest as a neighbour, so that it is tested too."""
        groups = list(self.groups)
        if all(self.links.between[each] for each in groups):
            return
        degrees = self.adjacency.sum(axis=1)
        hubs = np.array([self.rows[each][degrees[self.rows[each]].argmax()] for each in groups])
        for group, nearest in zip(groups, neighbor_graph(self.data.take(hubs), 1).rows[:, 0]):
            if not self.links.between[group]:
                self.links.join(group, groups[nearest])


class ClassMerging(Merging):
    """Merging for labels from outside. No search drew their borders, so they need only differ.

    `classes` has each row's label, and `owners` each piece's.
    """

    def __init__(
        self, data: Dataset, adjacency: Any, pieces: Ints, given: Ints, classes: Ints, owners: Ints
    ) -> None:
        super().__init__(data, adjacency, pieces, given)
        self.classes, self.owners = classes, owners

    def _ruling(self, a: int, b: int, strength: float) -> Ruling:
        """A border that the labels do not mark, as inside a class, can still hold against twins."""
        groups = self.groups[a], self.groups[b]
        is_near = np.isin(self.given, groups[0] + groups[1])
        first, second = (is_near & np.isin(self.classes, self.owners[list(g)]) for g in groups)
        if (first & second).any():
            return super()._ruling(a, b, strength)
        p_value = shuffled_p_value(self.adjacency, first, second, self.data.settings.rng(a, b))
        if (p_value := min(1.0, p_value * self._pairs)) <= LEVEL:
            return Ruling(*groups, p_value, True)
        searched = super()._ruling(a, b, strength)
        return searched if searched.is_upheld else Ruling(*groups, p_value, False)


def _gap_p_value(border: Border, pairs: float) -> float:
    """Return the p-value of a valley that can part entangled clusters, or else 1.

    Real vectors have shallow valleys all over, even inside a class, so there it must be deep.
    """
    is_deep = border.floor < DEEP or not border.has_many_axes
    return 2 * pairs * border.valley_p_value if is_deep else 1.0
