"""ANCV: separation less compactness, both measured across edges of the spanning tree."""

import numpy as np

from clustval.data.dataset import Clustering, Undefined
from clustval.indices.ancv.augmented_pairs import AugmentedTree, TreeEdges
from clustval.indices.registry import Score, index, is_form, ratios_or_zero
from clustval.runtime.arrays import Bools, Floats
from clustval.runtime.errors import InputError
from clustval.runtime.ranges import require_whole
from clustval.statistics.pairs.sums import PairSums


@index(
    best="max",
    source="Duan, Ma, Zhou, Huang and Wang (2023)",
    peers="The authors' program drops the edges between duplicate rows; here they stay.",
    degree=1,
)
def ancv(
    tree: AugmentedTree, *, n_neighbors: int = 10, epsilon: int = 3, form: str = "default"
) -> Score:
    """Mean distance across the gaps between clusters, less that across the gaps within them.

    Each end of an edge of the minimum spanning tree has a side: itself, and those of its
    neighbours that the other end does not share. Separation is the mean, over adjacent clusters,
    of the mean distance between the sides of the edges that join them. Compactness is the mean,
    over clusters, of the same for their loose edges: those whose ends share fewer than `epsilon`
    neighbours. The value is a distance, so compare it only between partitions of the same rows.

    The default follows the authors' program, which gives more of the results in their tables.
    `form="printed"` follows their equations 10, 12 and 15: a side keeps only the rows of its end's
    cluster, separation is a sum over k - 1, and a cluster with no edge inside leaves it undefined.
    """
    printed = is_form(form, "printed")
    require_whole("n_neighbors", n_neighbors, least=1)
    if not 1 <= epsilon <= n_neighbors + 1:
        raise InputError(
            f"epsilon of ancv must be from 1 to n_neighbors + 1 = {n_neighbors + 1}, not {epsilon}."
        )
    k, edges = tree.n_clusters, tree.edges(n_neighbors)
    inside = edges.first == edges.second
    chosen = edges.measured(epsilon)
    lower, higher = np.sort([edges.first[chosen], edges.second[chosen]], axis=0).astype(np.int64)
    keys, means = tree.facing_means(n_neighbors, chosen, lower * k + higher, printed)
    is_within = keys // k == keys % k

    widths = _plain_widths(tree.clustering, edges, inside, printed)
    widths[keys[is_within] // k] = means[is_within]
    if not printed:
        widths[widths == 0] = widths.max()
    gaps = means[~is_within]
    separation = float(gaps.sum()) / (k - 1 if printed else len(gaps))
    compactness = float(widths.mean())
    return Score(
        separation - compactness, parts={"separation": separation, "compactness": compactness}
    )


def _plain_widths(clustering: Clustering, edges: TreeEdges, inside: Bools, printed: bool) -> Floats:
    """Return each cluster's mean inner edge, or if it has none, its mean distance."""
    k, clusters = clustering.n_clusters, edges.first[inside].astype(np.int64)
    counts = np.bincount(clusters, minlength=k)
    if printed and not counts.all():
        name = clustering.name(int(counts.argmin()))
        raise Undefined(f"no edge of the spanning tree lies inside {name}")
    widths = ratios_or_zero(np.bincount(clusters, edges.lengths[inside], k), counts)
    scattered = np.flatnonzero((counts == 0) & (clustering.sizes > 1))
    members = clustering.members() if len(scattered) else []
    for cluster in scattered:
        alone = clustering.data.take(members[cluster]).as_one_cluster()
        widths[cluster] = PairSums.of(alone).own.sum() / alone.n_points**2
    return widths
