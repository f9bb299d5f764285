"""ANCV: separation less compactness, both measured across edges of the spanning tree."""

import numpy as np

from clustval.data.dataset import Clustering
from clustval.indices.ancv.augmented_pairs import AugmentedTree, TreeEdges
from clustval.indices.registry import Score, index, ratios_or_zero
from clustval.runtime.arrays import Bools, Floats
from clustval.runtime.errors import InputError
from clustval.runtime.ranges import require_whole
from clustval.statistics.pairs.sums import PairSums


@index(
    best="max",
    source="Duan, Ma, Zhou, Huang and Wang (2023)",
    peers="Follows the authors' program where their equations differ from it. That program drops "
    "the edges between duplicate rows; here they stay.",
    degree=1,
)
def ancv(tree: AugmentedTree, *, n_neighbors: int = 10, epsilon: int = 3) -> Score:
    """Mean distance across the gaps between clusters, less that across the gaps within them.

    Each end of an edge of the minimum spanning tree has a side: itself, and those of its
    neighbours that the other end does not share. Separation is the mean, over adjacent clusters,
    of the mean distance between the sides of the edges that join them. Compactness is the mean,
    over clusters, of the same for their loose edges: those whose ends share fewer than `epsilon`
    neighbours. The value is a distance, so compare it only between partitions of the same rows.
    """
    require_whole("n_neighbors", n_neighbors, least=1)
    if not 1 <= epsilon <= n_neighbors + 1:
        raise InputError(
            f"epsilon of ancv must be from 1 to n_neighbors + 1 = {n_neighbors + 1}, not {epsilon}."
        )
    k, edges = tree.n_clusters, tree.edges(n_neighbors)
    inside = edges.first == edges.second
    chosen = np.flatnonzero(~inside | (edges.shared_counts < epsilon))
    lower, higher = np.sort([edges.first[chosen], edges.second[chosen]], axis=0).astype(np.int64)
    keys, means = tree.facing_means(n_neighbors, chosen, lower * k + higher)
    is_within = keys // k == keys % k

    widths = _plain_widths(tree.clustering, edges, inside)
    widths[keys[is_within] // k] = means[is_within]
    widths[widths == 0] = widths.max()
    separation, compactness = float(means[~is_within].mean()), float(widths.mean())
    return Score(
        separation - compactness, parts={"separation": separation, "compactness": compactness}
    )


def _plain_widths(clustering: Clustering, edges: TreeEdges, inside: Bools) -> Floats:
    """Return each cluster's mean inner edge, or if it has none, its mean distance."""
    k, clusters = clustering.n_clusters, edges.first[inside].astype(np.int64)
    counts = np.bincount(clusters, minlength=k)
    widths = ratios_or_zero(np.bincount(clusters, edges.lengths[inside], k), counts)
    scattered = np.flatnonzero((counts == 0) & (clustering.sizes > 1))
    members = clustering.members() if len(scattered) else []
    for cluster in scattered:
        alone = clustering.data.take(members[cluster]).as_one_cluster()
        widths[cluster] = PairSums.of(alone).own.sum() / alone.n_points**2
    return widths
