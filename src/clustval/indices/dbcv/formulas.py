"""Density-based clustering validation."""

import numpy as np

from clustval.data.dataset import Undefined
from clustval.indices.dbcv.reachability import Reachability
from clustval.indices.registry import Score, index, ratios_or_zero
from clustval.runtime.errors import require_choice
from clustval.runtime.ranges import require_whole


@index(
    best="max",
    bounds=(-1, 1),
    source="Moulavi, Jaskowiak, Campello, Zimek and Sander (2014)",
    aliases=("validity_index",),
    peers='Every peer depends on the row order. The R package dbscan matches order="rows", and the '
    'original program that with metric="sqeuclidean". hdbscan breaks ties in a third way.',
    noise="drop",
)
def dbcv(reachability: Reachability, *, order: str = "core", d: int | None = None) -> Score:
    """Sum over clusters of their share of all rows times (apart - sparse) / max(apart, sparse).

    A point's core distance is the power mean, with exponent -d, of its distances to its mates, and
    the reach between two points is the greatest of their distance and their core distances.
    `sparse` is the longest edge between inner points of the cluster's minimum spanning tree under
    reach, and `apart` the least reach from an inner point to one of another cluster. Unassigned
    rows and singletons count as rows and score 0.

    Many trees are equally short. The one taken is grown from the densest point, so that the row
    order plays no part, or with order="rows" from the first row. `d` is the number of columns
    unless given, as it must be with a distance matrix.
    """
    require_choice("order", order, ("core", "rows"))
    clustering = reachability.clustering
    points = clustering.data.points
    if d is None and points.metric.name == "precomputed":
        raise Undefined("a distance matrix does not tell the number of dimensions; give it as d")
    if d is None:
        d = 2 if points.metric.name == "haversine" else points.n_columns
    require_whole("d", d, least=1)
    clusters, sparse, apart = reachability.extents(d, by_rows=order == "rows")
    validity = np.zeros(clustering.n_clusters)
    validity[clusters] = ratios_or_zero(apart - sparse, np.maximum(apart, sparse))
    mean = float(validity @ clustering.sizes / clustering.n_points)
    return Score(mean * clustering.coverage, per_cluster=validity)
