"""HDBSCAN's tree of clusters. Nodes 0..n-1 are the rows, and node n + e is merge e."""

import numpy as np

from clustval.geometry.union_find import root
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def build_dendrogram(first: Ints, second: Ints, children: Ints, sizes: Ints, tops: Ints) -> None:
    """Fill each merge's two child nodes and each node's size. Sizes start at 1, tops at 0, 1..."""
    n = len(first) + 1
    for merge in range(n - 1):
        for side in range(2):
            node = root(tops, second[merge] if side else first[merge])
            children[merge, side], tops[node] = node, n + merge
        sizes[n + merge] = sizes[children[merge, 0]] + sizes[children[merge, 1]]


@kernel
def condense(
    children: Ints,
    sizes: Ints,
    heights: Floats,
    least_size: int,
    owners: Ints,
    parents: Ints,
    stabilities: Floats,
) -> int:
    """Fill the last cluster that holds each node, and each cluster's parent and stability.

    All start at zero. Cluster 0 is the root, and parents precede children. Return their number.
    """
    n, count = len(heights) + 1, 1
    births = np.zeros(len(parents))
    for merge in range(n - 2, -1, -1):
        cluster, density = owners[n + merge], 1 / heights[merge]
        smaller = min(sizes[children[merge, 0]], sizes[children[merge, 1]])
        splits = smaller >= least_size and density < np.inf
        for side in range(2):
            child = children[merge, side]
            owners[child] = cluster
            if splits or sizes[child] < least_size <= sizes[n + merge] or density == np.inf:
                stabilities[cluster] += (density - births[cluster]) * sizes[child]
            if splits:
                owners[child], parents[count], births[count] = count, cluster, density
                count += 1
    return count


@kernel
def select_clusters(parents: Ints, stabilities: Floats, leaves_only: bool, chosen: Ints) -> None:
    """Fill `chosen`, at first -1, with the selected cluster at or above each cluster."""
    below = np.zeros(len(parents))
    for cluster in range(len(parents) - 1, 0, -1):
        own = (0.0 if below[cluster] else 1.0) if leaves_only else stabilities[cluster]
        if own >= below[cluster]:
            chosen[cluster] = cluster
        below[parents[cluster]] += max(own, below[cluster])
    for cluster in range(1, len(parents)):
        if chosen[parents[cluster]] >= 0:
            chosen[cluster] = chosen[parents[cluster]]
