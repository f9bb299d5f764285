"""Walks along the edges of a graph on which density falls."""

import heapq
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


class Counts(NamedTuple):
    """A sparse table of whole numbers, stored row by row."""

    offsets: Ints
    columns: Ints
    values: Ints


@kernel
def reach(offsets: Ints, targets: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """Return how many rows each start reaches, itself included, and those rows in turn."""
    seen, counts = np.full(len(offsets) - 1, -1), np.empty(len(starts), np.int64)
    reached = [starts[0] for _ in range(0)]
    for place, start in enumerate(starts):
        first = done = len(reached)
        reached.append(start)
        while done < len(reached):
            row = reached[done]
            done += 1
            for other in targets[offsets[row] : offsets[row + 1]]:
                if seen[other] != start:
                    seen[other] = start
                    reached.append(other)
        counts[place] = done - first
    return counts, np.array(reached)


@kernel
def label_downhill(
    offsets: Ints, denser: Ints, lengths: Floats, by_density: Ints, labels: Ints
) -> None:
    """Label the rows in rounds, each from its nearest denser neighbour of an earlier round."""
    rounds = np.zeros(len(labels), np.int64)
    for row in by_density:
        if labels[row] < 0:
            best = (len(labels), np.inf, 0)
            for edge in range(offsets[row], offsets[row + 1]):
                key = (rounds[denser[edge]], lengths[edge], denser[edge])
                if key < best:
                    best = key
            rounds[row], labels[row] = best[0] + 1, labels[best[2]]


@kernel
def assign_minors(by_rows: Counts, by_centres: Counts, k: int, mains: Ints) -> None:
    """Give subclusters, most strongly tied first, to the first k. `mains` is -1 for the others.

    `by_rows[a, b]` counts the rows of a that the centres of b reach; `by_centres` is its transpose.
    """
    heap = [(0, 0, 0) for _ in range(0)]
    for main in range(k):
        for entry in range(by_centres.offsets[main], by_centres.offsets[main + 1]):
            heap.append((-by_centres.values[entry], by_centres.columns[entry], main))
    heapq.heapify(heap)
    while heap:  # ties only strengthen, so the first entry of a subcluster is its current one
        _, minor, main = heapq.heappop(heap)
        if mains[minor] < 0:
            mains[minor] = main
            for other in by_rows.columns[by_rows.offsets[minor] : by_rows.offsets[minor + 1]]:
                if mains[other] < 0:
                    strength = _strength(by_rows, by_centres, k, mains, other, main)
                    heapq.heappush(heap, (-strength, other, main))


@kernel
def _strength(
    by_rows: Counts, by_centres: Counts, k: int, mains: Ints, minor: int, main: int
) -> int:
    """Count the minor's rows that the main reaches, and its reach into the main's other minors."""
    strength = 0
    for entry in range(by_rows.offsets[minor], by_rows.offsets[minor + 1]):
        if by_rows.columns[entry] == main:
            strength += by_rows.values[entry]
    for entry in range(by_centres.offsets[minor], by_centres.offsets[minor + 1]):
        other = by_centres.columns[entry]
        if other >= k and mains[other] == main:
            strength += by_centres.values[entry]
    return strength
