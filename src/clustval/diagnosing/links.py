"""The links between clusters in the graph of nearest neighbours, as clusters are merged."""

from itertools import pairwise
from typing import Any

import numpy as np

from clustval.clusterers.graph.communities import WeightedGraph, communities
from clustval.diagnosing.kernels import settle_rows
from clustval.runtime.arrays import Bools, Ints

SETTLING_ROUNDS = 5
SPILL = 15  # rows added to a cluster, as one that has fewer than its neighbours must link to others
CHANCE_SHARE = 0.3  # of the links that chance would give; at 1, large clusters could never merge


class ClusterLinks:
    """`between[a][b]` is the weight of the links from a to b, and `volumes[a]` that of all a's."""

    def __init__(self, graph: WeightedGraph, labels: Ints) -> None:
        starts, ends, weights, volumes = graph.aggregated(labels)
        self.volumes, self.whole = volumes.tolist(), float(volumes.sum())
        self.spill = SPILL * self.whole / len(labels)
        self.between: dict[int, dict[int, float]] = {
            cluster: dict(zip(ends[start:stop].tolist(), weights[start:stop].tolist()))
            for cluster, (start, stop) in enumerate(pairwise(starts))
        }

    def strength(self, a: int, b: int) -> float:
        """Return the mean share of its links that each has to the other, less some for chance."""
        first, second = self.volumes[a], self.volumes[b]
        excess = self.between[a].get(b, 0.0) - CHANCE_SHARE * first * second / self.whole
        return excess / (2 * first * second / (first + second) + self.spill)

    def inner_share(self, a: int, b: int) -> float:
        """Return the share of the two's links that lead to no third cluster."""
        leaving = sum(self.between[a].values()) + sum(self.between[b].values())
        return 1 - (leaving - 2 * self.between[a].get(b, 0.0)) / (self.volumes[a] + self.volumes[b])

    def closest(self, a: int, count: int) -> list[int]:
        return sorted(self.between[a], key=lambda b: -self.between[a][b])[:count]

    def join(self, a: int, b: int, weight: float = 0.0) -> None:
        self.between[a][b] = self.between[b][a] = self.between[a].get(b, 0.0) + weight

    def merge(self, a: int, b: int) -> int:
        """Replace two clusters by one, and return its new number."""
        merged = len(self.volumes)
        self.volumes.append(self.volumes[a] + self.volumes[b])
        self.between[merged] = {}
        for old in (a, b):
            for other, weight in self.between.pop(old).items():
                if other not in (a, b):
                    del self.between[other][old]
                    self.join(merged, other, weight)
        return merged


def settled(graph: WeightedGraph, labels: Ints) -> Ints:
    """Return the labels after rows have joined their neighbours. A cluster may end up empty."""
    labels = labels.copy()
    settle_rows(*graph, SETTLING_ROUNDS, labels)
    return labels


def sparsest_cut(adjacency: Any, rng: np.random.Generator) -> Bools:
    """Mark one side of a cut with few links: Leiden's communities, merged until two are left."""
    graph = WeightedGraph.of(adjacency)
    if not len(graph.ends):
        return np.zeros(len(graph.volumes), bool)
    labels = np.unique(communities(graph, 1.0, rng), return_inverse=True)[1]
    coarse = graph.aggregated(labels)
    volumes, owners = coarse.volumes + 1e-9, np.arange(len(coarse.volumes))
    table = np.zeros((len(owners), len(owners)))
    table[coarse.sources, coarse.ends] = coarse.weights
    for _ in range(len(owners) - 2):
        # The 1 lets the smallest go first among parts that have no links at all.
        merits = (table + 1) * np.add.outer(1 / volumes, 1 / volumes)
        is_gone = owners != np.arange(len(owners))
        merits[is_gone], merits[:, is_gone] = -1, -1
        np.fill_diagonal(merits, -1)
        a, b = divmod(int(merits.argmax()), len(owners))
        table[a] += table[b]
        table[:, a] += table[:, b]
        volumes[a] += volumes[b]
        owners[owners == b] = a
    return settled(graph, (owners[labels] == owners[0]).astype(np.int64)) == 1
