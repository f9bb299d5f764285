"""Indices of the distances to and between cluster centres.

Each of the n points lies at distance e from its own centre, and f from the nearest other. M_ab is
the distance between two of the k centres, and Mmin and Mmax are its extremes.
"""

from math import inf, isnan

import numpy as np

from clustval.data.dataset import Cost, Dataset, Undefined, cached_on_data
from clustval.indices.registry import Score, index, ratio
from clustval.runtime.arrays import Floats
from clustval.runtime.ranges import require_positive
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.centers.scatter import Scatter


@index(
    best="min",
    bounds=(0, inf),
    source="Davies and Bouldin (1979)",
    aliases=(
        "db",
        "davies_bouldin_score",
        "negated_davies_bouldin",
        "negated_davies_bouldin_index",
    ),
    cost=Cost.CELLS,
    peers="NbClust uses q=2. scikit-learn gives 0 for coincident centres and for tiny units. "
    "genieclust negates it.",
)
def davies_bouldin(scatter: Scatter, distances: CenterDistances, *, q: float = 1) -> Score:
    """Mean over clusters a of the largest (R_a + R_b) / M_ab.

    R_a is the power mean, with exponent q, of e over the points of a.
    """
    require_positive("q of davies_bouldin", q)
    radii = distances.radii if q == 1 else _power_means(distances, q)
    worst = np.zeros(scatter.n_clusters)
    for rows, gaps in scatter.center_gaps_by_blocks(upper=True):
        overlap = (radii[rows, None] + radii[rows.start :]) / gaps
        np.fill_diagonal(overlap, 0.0)
        worst[rows] = np.maximum(worst[rows], overlap.max(axis=1))
        if rows.stop < len(worst):
            worst[rows.start :] = np.maximum(worst[rows.start :], overlap.max(axis=0))
    if isnan(value := float(worst.sum()) / len(worst)):
        name = scatter.clustering.name(int(np.isnan(worst).argmax()))
        raise Undefined(f"{name} and another consist of one and the same point")
    return Score(value, per_cluster=worst)


@index(
    best="elbow",
    bounds=(0, inf),
    source="Lebart, Morineau and Piron (2000)",
    aliases=("dindex",),
    cost=Cost.CELLS,
    peers="NbClust only plots it.",
    degree=1,
    one_cluster=True,
)
def d_index(distances: CenterDistances) -> Score:
    """mean(e): the mean distance from a point to its centre."""
    return Score.mean_of(distances.own, distances.clustering)


@index(
    best="max",
    bounds=(0, inf),
    source="Pakhira, Bandyopadhyay and Maulik (2004)",
    cost=Cost.CELLS,
    degree=2,
)
def pbm(scatter: Scatter, distances: CenterDistances) -> float:
    """(Mmax E / (k mean(e)))², where E is the mean distance to the centre of all points."""
    whole, own = _mean_radius(scatter.clustering.data), d_index(distances).value
    spread = scatter.center_gaps.max() * whole
    return ratio(spread, scatter.n_clusters * own, "all points coincide") ** 2


@index(best="max", bounds=(0, 1), source="Wemmert and Gançarski, as given by Desgraupes (2017)")
def wemmert_gancarski(distances: CenterDistances) -> Score:
    """Mean over clusters, by size, of max(0, 1 - mean(e / f)): how much nearer its centre is."""
    ratios = distances.own / distances.other
    if np.isnan(ratios).any():
        raise Undefined("a point lies on two centres at once")
    merits = np.maximum(1 - distances.clustering.cluster_means(ratios), 0.0)
    return Score(float(np.average(merits, weights=distances.sizes)), per_cluster=merits)


@cached_on_data
def _mean_radius(data: Dataset) -> float:
    return d_index(CenterDistances.of(data.as_one_cluster())).value


def _power_means(distances: CenterDistances, q: float) -> Floats:
    longest = float(distances.own.max()) or 1.0
    return longest * distances.clustering.cluster_means((distances.own / longest) ** q) ** (1 / q)
