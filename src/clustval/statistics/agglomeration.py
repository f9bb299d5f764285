"""Merging adjacent clusters of a graph, closest pair first."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.threads import stop_if_abandoned
from clustval.kernels.borders import Groups, members
from clustval.statistics.merges import components

# Given the rows that have just joined a cluster: the clusters whose distance to it is new, and
# those distances. They must include every cluster that was adjacent to those rows.
Revise = Callable[[Groups, Ints], tuple[Ints, Floats]]
# Given the rows of two clusters: what decides between pairs at equal distances.
TieBreak = Callable[[Ints, Ints], float]

_UNMEASURED = (-1.0,)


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


def _groups(labels: Ints) -> Groups:
    n, rows = len(labels), np.flatnonzero(labels >= 0)
    names = np.full(n, -1)
    names[rows] = rows[np.unique(labels[rows], return_index=True)[1]][labels[rows]]
    sizes = np.bincount(names[rows], minlength=n)
    return Groups(names, sizes, rings(names), np.zeros(n, np.bool_))


def rings(labels: Ints) -> Ints:
    """Return the next item with the same label as each, or after the last, the first."""
    order = labels.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(labels[order], prepend=-2))
    successors = np.empty_like(order)
    successors[order] = np.roll(order, -1)
    successors[order[np.roll(firsts, -1) - 1]] = order[firsts]
    return successors


class _Entry(NamedTuple):
    distance: float
    tie: tuple[float, ...]  # measured only if another pair is as close
    pair: tuple[int, int]


class _Queue:
    """A heap of adjacent pairs. An entry is void unless it is the latest of two living clusters."""

    def __init__(self, groups: Groups, revise: Revise, tie_break: TieBreak) -> None:
        self.groups, self.revise, self.tie_break = groups, revise, tie_break
        self.heap: list[_Entry] = []
        self.latest: dict[tuple[int, int], _Entry] = {}
        self.measured: defaultdict[int, list[_Entry]] = defaultdict(list)
        self.living = set(np.flatnonzero(groups.sizes).tolist())
        for cluster in self.living:
            self._revise(cluster, members(groups, cluster))

    def merge_closest(self) -> tuple[int, int] | None:
        """Merge a pair and return it, if there is one."""
        while self._top():
            entry = heapq.heappop(self.heap)
            rival = self._top()
            if entry.tie is not _UNMEASURED or not rival or rival.distance > entry.distance:
                self._merge(*sorted(entry.pair, key=self.groups.sizes.item))
                return entry.pair
            self._measure_tie(entry)
        return None

    def _top(self) -> _Entry | None:
        while self.heap and not self._is_valid(self.heap[0]):
            heapq.heappop(self.heap)
        return self.heap[0] if self.heap else None

    def _is_valid(self, entry: _Entry) -> bool:
        return self.latest[entry.pair] is entry and self.living.issuperset(entry.pair)

    def _push(self, entry: _Entry) -> None:
        self.latest[entry.pair] = entry
        heapq.heappush(self.heap, entry)

    def _measure_tie(self, entry: _Entry) -> None:
        one, other = (members(self.groups, cluster) for cluster in entry.pair)
        tie = (_rounded(self.tie_break(one, other)), *sorted([one.min(), other.min()]))
        self._push(entry := entry._replace(tie=tie))
        for cluster in entry.pair:
            self.measured[cluster].append(entry)

    def _merge(self, small: int, large: int) -> None:
        stop_if_abandoned()
        labels, sizes, successors, _ = self.groups
        rows = members(self.groups, small)
        labels[rows] = large
        sizes[large] += sizes[small]
        successors[small], successors[large] = successors[large], successors[small]
        self.living.remove(small)
        for entry in filter(self._is_valid, self.measured.pop(large, ())):
            self._push(entry._replace(tie=_UNMEASURED))
        self._revise(large, rows)

    def _revise(self, cluster: int, joined: Ints) -> None:
        others, distances = self.revise(self.groups, joined)
        for other, distance in zip(others.tolist(), distances.tolist()):
            pair = (cluster, other) if cluster < other else (other, cluster)
            self._push(_Entry(_rounded(distance), _UNMEASURED, pair))


def _rounded(distance: float) -> float:
    """Drop the digits that depend on the order of a sum, so that equal distances tie."""
    return float(f"{distance:.11e}")
