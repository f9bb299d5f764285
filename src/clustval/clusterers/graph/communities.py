"""The communities of a weighted graph, by the Leiden method."""

from typing import Any, NamedTuple

import numpy as np

from clustval.clusterers.graph import leiden_kernels as kernels
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import stop_if_abandoned


class WeightedGraph(NamedTuple):
    """An undirected graph in the form that `leiden_kernels` describes."""

    starts: Ints
    ends: Ints
    weights: Floats
    volumes: Floats

    @classmethod
    def of(cls, adjacency: Any) -> "WeightedGraph":
        """Take a symmetric `csr_array` of positive weights, with an empty diagonal."""
        starts, ends = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
        return cls(starts, ends, adjacency.data, adjacency.sum(axis=1))

    @property
    def sources(self) -> Ints:
        """The node that each edge leaves."""
        return np.arange(len(self.volumes)).repeat(np.diff(self.starts))

    def aggregated(self, parts: Ints) -> "WeightedGraph":
        """Return the graph that has a node for each part."""
        volumes = np.bincount(parts, self.volumes)
        edges = np.empty_like(self.ends), np.empty_like(self.weights)
        starts = np.empty(len(volumes) + 1, np.int64)
        kernels.aggregate(self.starts, self.ends, self.weights, parts, starts, *edges)
        return WeightedGraph(starts, edges[0][: starts[-1]], edges[1][: starts[-1]], volumes)


def communities(
    graph: WeightedGraph, resolution: float, rng: np.random.Generator, n_iter: int = 2
) -> Ints:
    """Return labels from 0 that maximise modularity. Each iteration starts from the one before."""
    labels, price = np.arange(len(graph.volumes)), resolution / graph.volumes.sum()
    for _ in range(n_iter):
        stop_if_abandoned()
        labels = _improved(graph, price, rng, labels)
    return labels


def _improved(graph: WeightedGraph, price: float, rng: np.random.Generator, labels: Ints) -> Ints:
    n = len(labels)
    kernels.move_nodes(*graph, price, rng.permutation(n), labels)
    parts = np.arange(n)
    kernels.refine(*graph, price, rng.permutation(n), labels, parts)
    is_root = parts == np.arange(n)
    if is_root.all():
        return parts
    parts = (is_root.cumsum() - 1)[parts]
    coarse_labels = np.unique(labels[is_root], return_inverse=True)[1]
    return _improved(graph.aggregated(parts), price, rng, coarse_labels)[parts]
