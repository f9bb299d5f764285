"""Density-based validation that also scores the noise."""

import numpy as np

from clustval.data.dataset import Clustering, Cost, Takes
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.indices.disco.kernels import merged_nodes, reach_cluster
from clustval.indices.registry import Score, index, ratios_or_zero
from clustval.runtime.arrays import Floats
from clustval.runtime.ranges import require_whole


@index(
    best="max",
    bounds=(-1, 1),
    source="Beer, Krieger, Weber, Ritzert, Assent and Plant (2025)",
    aliases=("disco_score",),
    peers="ClustPy's disco_score gives the same values, and calls `min_samples` min_points.",
    noise="cluster",
    takes=Takes.DISTANCES,
    cost=Cost.NEIGHBORS,
)
def disco(clustering: Clustering, *, min_samples: int = 5) -> Score:
    """Mean over points of a silhouette along dense paths, or for noise of how sparse it lies.

    A point's core distance is the radius that holds `min_samples` points, itself included. Two
    points are as far apart as the longest step on the best path between them, where no step is
    shorter than the core distance of its ends. A clustered point scores its silhouette under that
    distance. An unassigned one scores the least (x - c) / max(x, c) over the clusters, where c is
    the cluster's greatest core distance, and x the point's own. A lone cluster is set against the
    nearest unassigned point.
    """
    require_whole("min_samples", min_samples, least=2)
    data, labels, n = clustering.data, clustering.labels, len(clustering.labels)
    cores = neighbor_graph(data, min_samples - 1).distances[:, -1]
    first, second, heights = spanning_tree(data, min_samples)
    children = np.empty((n - 1, 2), np.int64)
    merged_nodes(np.ascontiguousarray(first), np.ascontiguousarray(second), children)
    own, nearest, as_noise = np.zeros(n), np.full(n, np.inf), np.ones(n)
    sums, least, is_noise = np.empty(2 * n - 1), np.empty(2 * n - 1), clustering.codes < 0
    for cluster, size in enumerate(clustering.sizes.tolist()):
        reach_cluster(children, heights, is_member := labels == cluster, sums, least)
        if not is_noise[cluster]:
            own[is_member] = sums[:n][is_member] / max(size - 1, 1)
            nearest = np.where(is_member, nearest, np.minimum(nearest, sums[:n] / size))
        elif clustering.n_clusters == 2:
            nearest = np.where(is_member, nearest, least[:n])
        if is_noise.any() and not is_noise[cluster]:
            # The paper also scores the path to the cluster, which is never the lesser of the two.
            as_noise = np.minimum(as_noise, _contrast(cores, cores[is_member].max()))
    as_member = np.where(clustering.sizes[labels] > 1, _contrast(nearest, own), 0.0)
    return Score.mean_of(np.where(is_noise[labels], as_noise, as_member), clustering)


def _contrast(far: Floats, near: Floats) -> Floats:
    return ratios_or_zero(far - near, np.maximum(far, near))
