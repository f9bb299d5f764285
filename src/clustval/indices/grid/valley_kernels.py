"""Flooding a graph of cells, lowest level first.

A level is the logarithm of a length between rows, so dense regions are basins. The *evidence* for
a set of flooded cells is the sum of their depths under water, over the root of their number.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.geometry.union_find import root
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


class CellGraph(NamedTuple):
    """Each cell's level, the cells in order of level, and the links between them in that order."""

    levels: Floats
    order: Ints
    first: Ints
    second: Ints
    link_levels: Floats


@kernel
def flood_borders(graph: CellGraph, labels: Ints, borders: Floats) -> None:
    """Fill, for each cluster, the lesser evidence of it and of the first cluster that it meets."""
    levels, order, first, second, link_levels = graph
    counts, sums = np.zeros(len(borders)), np.zeros(len(borders))
    has_met, flooded = np.zeros(len(borders)), 0
    for link in range(len(first)):
        a, b, water = labels[first[link]], labels[second[link]], link_levels[link]
        while flooded < len(order) and levels[order[flooded]] <= water:
            counts[labels[order[flooded]]] += 1
            sums[labels[order[flooded]]] += levels[order[flooded]]
            flooded += 1
        if a != b:
            lesser = min(_evidence(counts[a], sums[a], water), _evidence(counts[b], sums[b], water))
            for cluster in (a, b):
                if not has_met[cluster]:
                    has_met[cluster], borders[cluster] = 1, lesser


@kernel
def flood_insides(graph: CellGraph, labels: Ints, parents: Ints, dips: Floats) -> None:
    """Fill, for each cluster, the greatest lesser evidence of two of its pools as they join.

    `parents` starts as 0, 1, 2... Pools that other clusters keep apart count as joining with the
    evidence that each has at its last link.
    """
    levels, _, first, second, link_levels = graph
    counts, sums, latest = np.ones(len(levels)), levels.copy(), np.zeros(len(levels))
    for link in range(len(first)):
        a, b, water = root(parents, first[link]), root(parents, second[link]), link_levels[link]
        latest[a] = _evidence(counts[a], sums[a], water)
        latest[b] = _evidence(counts[b], sums[b], water)
        if a != b and labels[a] == labels[b]:
            dips[labels[a]] = max(dips[labels[a]], min(latest[a], latest[b]))
            parents[b], counts[a], sums[a] = a, counts[a] + counts[b], sums[a] + sums[b]
            latest[a] = _evidence(counts[a], sums[a], water)
    greatest = np.zeros(len(dips))
    for pool in range(len(levels)):
        if parents[pool] == pool:
            cluster = labels[pool]
            dips[cluster] = max(dips[cluster], min(latest[pool], greatest[cluster]))
            greatest[cluster] = max(greatest[cluster], latest[pool])


@kernel
def _evidence(count: float, total: float, water: float) -> float:
    return max(0.0, count * water - total) / math.sqrt(count)
