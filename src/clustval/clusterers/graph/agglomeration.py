"""Merging adjacent clusters of a graph, closest pair first."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustval.clusterers.graph.border_kernels import OUTSIDE, WAITING, Rings, members
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import stop_if_abandoned

# Given the rows that have just joined a cluster: the clusters whose distance to it is new, and
# those distances. They must include every cluster that was adjacent to those rows.
Revise = Callable[[Rings, Ints], tuple[Ints, Floats]]
# Given the rows of two clusters: what decides between pairs at equal distances.
TieBreak = Callable[[Ints, Ints], float]

# A heap entry: the distance, what breaks a tie, and the pair. Ties are measured when they occur.
_Entry = tuple[float, tuple[float, ...], int, int]
_UNMEASURED = ()


class Agglomeration(NamedTuple):
    """Merge e joins the starting clusters `first[e]` and `second[e]`."""

    n_start: int
    first: Ints
    second: Ints

    @property
    def n_end(self) -> int:
        return self.n_start - len(self.first)

    def cut(self, k: int) -> Ints:
        """Return the label of each starting cluster when k are left, from `n_start` to `n_end`."""
        done = self.n_start - k
        return components(self.n_start, self.first[:done], self.second[:done])


def agglomerate(labels: Ints, revise: Revise, tie_break: TieBreak) -> Agglomeration:
    """Merge the clusters 0, 1, ... until no two are adjacent. Rows labelled -1 are in none."""
    queue = _Queue(_groups(labels), revise, tie_break)
    merged = labels[np.array(list(iter(queue.merge_closest, None)), np.int64).reshape(-1, 2)]
    return Agglomeration(int(labels.max()) + 1, merged[:, 0].copy(), merged[:, 1].copy())


def _groups(labels: Ints) -> Rings:
    n, rows = len(labels), np.flatnonzero(labels >= 0)
    names = np.full(n, OUTSIDE)
    names[rows] = rows[np.unique(labels[rows], return_index=True)[1]][labels[rows]]
    sizes = np.bincount(names[rows], minlength=n)
    return Rings(names, sizes, rings(names), np.zeros(n, np.bool_), np.empty(n + 1, np.int64))


def rings(labels: Ints) -> Ints:
    """Return the next item with the same label as each, or after the last, the first."""
    order = labels.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(labels[order], prepend=-2))
    successors = np.empty_like(order)
    successors[order] = np.roll(order, -1)
    successors[order[np.roll(firsts, -1) - 1]] = order[firsts]
    return successors


class _Queue:
    """A heap of adjacent pairs. An entry is void unless it is the latest of two living clusters."""

    def __init__(self, groups: Rings, revise: Revise, tie_break: TieBreak) -> None:
        self.groups, self.revise, self.tie_break = groups, revise, tie_break
        self.heap: list[_Entry] = []
        self.latest: dict[int, dict[int, _Entry]] = {}  # by the lower name, then the higher
        self.measured: defaultdict[int, list[_Entry]] = defaultdict(list)
        # The clusters come in one at a time, so that each pair is measured once.
        groups.labels[groups.labels >= 0] = WAITING
        for cluster in np.flatnonzero(groups.sizes).tolist():
            self.latest[cluster] = {}
            self._join(cluster, self._members(cluster))

    def merge_closest(self) -> tuple[int, int] | None:
        """Merge a pair and return it, if there is one."""
        while self._top():
            distance, tie, one, other = heapq.heappop(self.heap)
            rival = self._top()
            if tie or not rival or rival[0] > distance:
                self._merge(*sorted((one, other), key=self.groups.sizes.item))
                return one, other
            self._measure_tie(distance, one, other)
        return None

    def _top(self) -> _Entry | None:
        while self.heap and not self._is_valid(self.heap[0]):
            heapq.heappop(self.heap)
        return self.heap[0] if self.heap else None

    def _is_valid(self, entry: _Entry) -> bool:
        _, _, one, other = entry
        return one in self.latest and other in self.latest and self.latest[one][other] is entry

    def _push(self, entry: _Entry) -> None:
        self.latest[entry[2]][entry[3]] = entry
        heapq.heappush(self.heap, entry)

    def _members(self, cluster: int) -> Ints:
        return members(self.groups.successors, cluster, self.groups.sizes[cluster])

    def _measure_tie(self, distance: float, one: int, other: int) -> None:
        sides = self._members(one), self._members(other)
        tie = (_rounded(self.tie_break(*sides)), *sorted(rows.min() for rows in sides))
        self._push(entry := (distance, tie, one, other))
        self.measured[one].append(entry)
        self.measured[other].append(entry)

    def _merge(self, small: int, large: int) -> None:
        stop_if_abandoned()
        rows, sizes, successors = self._members(small), self.groups.sizes, self.groups.successors
        sizes[large] += sizes[small]
        successors[small], successors[large] = successors[large], successors[small]
        del self.latest[small]
        for distance, _, one, other in filter(self._is_valid, self.measured.pop(large, ())):
            self._push((distance, _UNMEASURED, one, other))
        self._join(large, rows)

    def _join(self, cluster: int, rows: Ints) -> None:
        self.groups.labels[rows] = cluster
        others, distances = self.revise(self.groups, rows)
        for other, distance in zip(others.tolist(), map(_rounded, distances.tolist())):
            one, two = (cluster, other) if cluster < other else (other, cluster)
            self._push((distance, _UNMEASURED, one, two))


def _rounded(distance: float) -> float:
    """Drop the digits that depend on the order of a sum, so that equal distances tie."""
    return float(f"{distance:.11e}")
