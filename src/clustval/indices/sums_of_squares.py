"""Indices of the sums of squares within and between clusters."""

from math import inf

from clustval.indices.registry import index, ratio
from clustval.statistics.scatter import Scatter


@index(
    best="max",
    bounds=(0, inf),
    source="Caliński and Harabasz (1974)",
    aliases=("ch", "calinski_harabasz_score"),
    peers="scikit-learn gives 1 when WSS is 0.",
)
def calinski_harabasz(scatter: Scatter) -> float:
    """(BSS / (k - 1)) / (WSS / (n - k)): scatter between clusters over scatter within."""
    n, k = scatter.n_points, scatter.n_clusters
    return ratio(scatter.between / (k - 1), scatter.within / (n - k), "all points coincide")
