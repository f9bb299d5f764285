"""Leiden communities of the neighbour graph, at a resolution or steered to a number of clusters."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from clustval.clusterers.graph.communities import WeightedGraph, communities
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Clustering, Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.data.partition import Partition
from clustval.geometry.neighbors.links import LINKED_NEIGHBORS, modularity_terms, neighbor_links
from clustval.geometry.spanning_tree.merges import (
    join_nearest,
    too_few_distinct,
    twin_groups,
)
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Ints
from clustval.runtime.ranges import require_positive, require_whole

STRIDE, BISECTIONS = 4.0, 6  # the search ends at resolutions 2% apart


@clusterer(
    source="Traag, Waltman and van Eck (2019)",
    cost="n log n",
    k="optional",
    sets_k=frozenset({"resolution"}),
    takes=Takes.DISTANCES,
)
def leiden(
    data: Dataset,
    *,
    resolution: float | None = None,
    n_neighbors: int = LINKED_NEIGHBORS,
    n_iter: int = 2,
) -> Cut:
    """Find connected communities of high `modularity` in the graph of nearest neighbours.

    A higher `resolution` gives more clusters. It is 1 unless given, or is searched for if k is.
    Identical rows stay together. `info` has the resolution, and the modularity at it.
    """
    if resolution is not None:
        require_positive("resolution", resolution)
    require_whole("n_iter", n_iter, least=1)
    require_whole("n_neighbors", n_neighbors, least=1)
    if len(data) == 1:
        return lambda k: np.zeros(1, np.int64)
    links, twins = neighbor_links(data, n_neighbors), twin_groups(data)
    graph = WeightedGraph.of(links)
    if twins.max() + 1 < len(data):
        graph = graph.aggregated(twins)
    else:
        twins = np.arange(len(data))

    @cache
    def at(resolution: float) -> Ints:
        return communities(graph, resolution, data.settings.rng(), n_iter)

    @cache
    def islands() -> Clustering:
        return Clustering.of(data, components(len(graph.volumes), graph.sources, graph.ends)[twins])

    def cut(k: int | None) -> Partition:
        if k is None or resolution is not None:
            used = 1.0 if resolution is None else float(resolution)
            labels = at(used)[twins]
        elif k > len(graph.volumes):
            raise too_few_distinct(len(graph.volumes), k)
        elif k <= islands().n_clusters:
            used, labels = 0.0, join_nearest(islands(), k)
        else:
            used = _resolution_for(k, lambda resolution: int(at(resolution).max()) + 1)
            labels = _merged(graph, at(used), used, k)[twins]
        modularity = float(modularity_terms(links, labels, used).sum())
        info = {"resolution": used, "modularity": modularity}
        return Partition(by_first_appearance(labels), info=info)

    return cut


def _resolution_for(k: int, count: Callable[[float], int]) -> float:
    """Return a resolution that gives k communities or, where their number jumps over k, more.

    The path depends on k alone, so a sweep agrees with a single run, and shares its first steps.
    """
    low = high = 1.0
    while count(high) < k:
        low, high = high, high * STRIDE
    while count(low) > k:
        low, high = low / STRIDE, low
    for _ in range(BISECTIONS):
        if k in (count(low), count(high)):
            break
        middle = math.sqrt(low * high)
        low, high = (middle, high) if count(middle) < k else (low, middle)
    return low if count(low) == k else high


def _merged(graph: WeightedGraph, labels: Ints, resolution: float, k: int) -> Ints:
    """Join the linked communities that cost the least modularity, until k are left."""
    parts, joined = labels, np.arange(labels.max() + 1)
    for count in range(len(joined), k, -1):
        graph = graph.aggregated(parts)
        sources, volumes = graph.sources, graph.volumes
        chance = volumes[sources] * volumes[graph.ends] / volumes.sum()
        best = (graph.weights - resolution * chance).argmax()
        kept, lost = sorted((sources[best], graph.ends[best]))
        parts = np.insert(np.arange(count - 1), lost, kept)
        joined = parts[joined]
    return joined[labels]
