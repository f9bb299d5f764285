"""Indices of distances to centres, proposed for clusters of unequal size, density or shape."""

from math import inf

import numpy as np

from clustval.data.dataset import Cost, Dataset, Takes, Undefined
from clustval.geometry.distances.between import between
from clustval.indices.registry import index, ratio
from clustval.indices.unequal_clusters.mirrors import mirror_gaps
from clustval.runtime.arrays import Bools, Floats
from clustval.runtime.errors import require_choice
from clustval.runtime.threads import blocks
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.pairs.sums import PairExtremes, PairSums, PairTables

OVERLAP_CONTRAST = 0.4
NO_SPREAD = "every cluster is one repeated point"


@index(
    best="min",
    bounds=(0, inf),
    source="Gurrutxaga et al. (2010)",
    peers='Duan et al. (2023) print separation="point", but report the results of "cluster". The '
    "CVIK toolbox differs from both.",
)
def cop(distances: CenterDistances, tables: PairTables, *, separation: str = "point") -> float:
    """Mean over points of the distance to their centre over their cluster's separation.

    The separation is the least, over the points outside the cluster ("point") or over the other
    clusters ("cluster"), of the greatest distance to a member. A singleton adds 0.
    """
    require_choice("separation", separation, ("point", "cluster"))
    table = tables.minimax if separation == "point" else tables.greatest
    separations = table.min(axis=0, initial=inf, where=~np.eye(len(table), dtype=bool))
    terms = np.where(tables.sizes == 1, 0.0, distances.radii / separations)
    if np.isnan(terms).any():
        name = tables.clustering.name(int(np.isnan(terms).argmax()))
        raise Undefined(f"{name} is one repeated point, which another cluster holds too")
    return float(np.average(terms, weights=tables.sizes))


@index(best="max", bounds=(0, inf), source="Žalik and Žalik (2011)")
def sv(scatter: Scatter, distances: CenterDistances) -> float:
    """Sum of each centre's distance to the nearest other, over the sum of the clusters' radii.

    A radius is the distance from the centre to the farthest member. That of a singleton is 0,
    which favours singletons.
    """
    radii = scatter.clustering.cluster_maxima(distances.own)
    return ratio(scatter.nearest_center_gaps.sum(), radii.sum(), f"{NO_SPREAD}, and shares it")


@index(
    best="min",
    bounds=(0, inf),
    source="Žalik and Žalik (2011)",
    status="approximation",
    peers="The overlap of a point has not been checked against its source.",
    degree=-1,
    takes=Takes.PLAIN,
)
def os(distances: CenterDistances, sums: PairSums, extremes: PairExtremes) -> float:
    """Total overlap of the points, over the sum of the clusters' outer radii.

    For a point in a cluster of size s, a is its mean distance to the s members, and b that to the
    s nearest points outside. Its overlap is a / b if (b - a) / (b + a) < 0.4, and otherwise 0. An
    outer radius is the mean distance to the centre of the farthest tenth of a cluster.
    """
    clustering = distances.clustering
    overlap = radii = 0.0
    for cluster, rows in enumerate(clustering.members()):
        radii += np.sort(distances.own[rows])[-len(rows) // 10 :].mean()
        inner = sums.own[rows] / len(rows)
        may_overlap = _overlaps(inner, extremes.gaps[rows])  # b is no less than the gap
        if may_overlap.any():
            outside = clustering.data.take(np.flatnonzero(clustering.labels != cluster))
            inner = inner[may_overlap]
            outer = _mean_nearest(clustering.data.take(rows[may_overlap]), outside, len(rows))
            overlap += np.sum(inner / outer, where=_overlaps(inner, outer))
    return ratio(overlap, radii, NO_SPREAD)


@index(
    best="max",
    bounds=(0, inf),
    source="Bandyopadhyay and Saha (2008)",
    peers="The CVIK toolbox omits the distance to the centre.",
    degree=-1,
    takes=Takes.PLAIN,
    cost=Cost.NEIGHBORS,
)
def sym(scatter: Scatter, distances: CenterDistances) -> float:
    """The greatest distance between centres, over k times the total asymmetry of the points.

    A point's asymmetry is its distance to its centre, times the mean distance from its mirror image
    in that centre to the two nearest members.
    """
    asymmetry = mirror_gaps(scatter.clustering, scatter.centers) @ distances.own
    return ratio(scatter.center_gaps.max(), scatter.n_clusters * asymmetry, "all centres coincide")


def _overlaps(inner: Floats, outer: Floats) -> Bools:
    return (inner > 0) & ((outer - inner) / (outer + inner) < OVERLAP_CONTRAST)


def _mean_nearest(queries: Dataset, others: Dataset, count: int) -> Floats:
    """Return each query's mean distance to its `count` nearest others, or to all if fewer."""
    count = min(count, len(others))

    def measure(rows: slice) -> Floats:
        block = between(queries.points.take(rows), others.points)
        block.partition(count - 1, axis=1)
        means: Floats = block[:, :count].mean(axis=1)
        return means

    parts = queries.settings.map(measure, blocks(len(queries), 2**18 // len(others)))
    return np.concatenate(list(parts))
