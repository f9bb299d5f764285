"""The weighted inter-intra index."""

from math import inf

import numpy as np

from clustval.data.dataset import Undefined
from clustval.indices.registry import index
from clustval.statistics.pairs.sums import PairExtremes, PairSums


@index(
    best="max",
    bounds=(-inf, 1),
    source="Strehl (2002)",
    status="approximation",
    peers="The CVAP toolbox compares a cluster only with those of a higher number, so its value "
    "depends on the labels' names.",
)
def wint(extremes: PairExtremes, pairs: PairSums, *, penalty: bool = True) -> float:
    """1 - (similarity between clusters) / (similarity within), both weighted by cluster size.

    Two points' similarity is 1 less their distance as a share of the largest, and a singleton has
    none within. `penalty` multiplies the value by 1 - 2k/n.
    """
    sizes, n, k = pairs.sizes, pairs.n_points, pairs.n_clusters
    if extremes.largest == 0:
        raise Undefined("all points coincide")
    if penalty and 2 * k > n:
        raise Undefined("its penalty needs at least two points for each cluster")
    mean_outside = pairs.clustering.cluster_means(pairs.others) / (n - sizes)
    mean_inside = pairs.clustering.cluster_means(pairs.own_mean)
    between = sizes @ (1 - mean_outside / extremes.largest)
    within = sizes @ np.where(sizes > 1, 1 - mean_inside / extremes.largest, 0.0)
    if within <= 1e-12 * n:
        raise Undefined("no two points of a cluster are nearer than the furthest pair")
    return float((1 - between / within) * (1 - 2 * k / n if penalty else 1))
