"""Indices of the sums of squares within and between clusters.

There are n points in k clusters. Cluster a has n_a points, whose squared distances to its centre
add up to w_a. WSS is the sum of the w_a, TSS is the same about the centre of all points, and BSS is
TSS - WSS.
"""

import math
from math import inf

import numpy as np

from clustval.data.dataset import Undefined
from clustval.indices.registry import index, ratio
from clustval.runtime.errors import require_choice
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.centers.scatter_matrices import ScatterMatrices
from clustval.statistics.pairs.sums import LeastGap

COINCIDE = "all points coincide"
SHARED_POINT = "every cluster is one repeated point, and two share it"


@index(
    best="max",
    bounds=(0, inf),
    source="Caliński and Harabasz (1974)",
    aliases=("ch", "calinski_harabasz_score", "calinski_harabasz_index"),
    peers="scikit-learn gives 1 when WSS is 0.",
)
def calinski_harabasz(scatter: Scatter) -> float:
    """(BSS / (k - 1)) / (WSS / (n - k)): scatter between clusters over scatter within."""
    n, k = scatter.n_points, scatter.n_clusters
    return ratio(scatter.between / (k - 1), scatter.within / (n - k), COINCIDE)


@index(
    best="elbow",
    bounds=(0, inf),
    source="Edwards and Cavalli-Sforza (1965)",
    aliases=("tracew", "wss", "inertia", "negated_wcss", "negated_wcss_index"),
    peers="genieclust negates it.",
    degree=2,
    one_cluster=True,
)
def trace_w(scatter: Scatter) -> float:
    """WSS: what k-means minimises."""
    return scatter.within


@index(
    best="step",
    bounds=(0, inf),
    source="Ball and Hall (1965)",
    peers="This is NbClust's reading of the paper, and `ball_hall` is clusterCrit's.",
    degree=2,
    one_cluster=True,
)
def ball(scatter: Scatter) -> float:
    """WSS / k: the mean sum of squares of a cluster."""
    return scatter.within / scatter.n_clusters


@index(
    best="elbow",
    bounds=(0, inf),
    source="Ball and Hall (1965)",
    aliases=("negated_ball_hall", "negated_ball_hall_index"),
    peers="This is clusterCrit's reading of the paper, and `ball` is NbClust's. genieclust gives "
    "the negated sum instead of the mean.",
    degree=2,
    one_cluster=True,
)
def ball_hall(scatter: Scatter) -> float:
    """Mean over clusters of w_a / n_a, their variance."""
    return float(np.mean(scatter.within_by_cluster / scatter.sizes))


@index(
    best="min",
    source="Banfield and Raftery (1993)",
    aliases=("banfeld_raftery",),
    degree=None,
    one_cluster=True,
)
def banfield_raftery(scatter: Scatter) -> float:
    """Sum over clusters of n_a log(w_a / n_a): the fit of round Gaussians of any size."""
    if not scatter.within_by_cluster.all():
        name = scatter.clustering.name(int(scatter.within_by_cluster.argmin()))
        raise Undefined(f"{name} has no scatter, and it takes the logarithm of that")
    return float(scatter.sizes @ np.log(scatter.within_by_cluster / scatter.sizes))


@index(best="knee", source="Hartigan (1975)")
def log_ss_ratio(scatter: Scatter) -> float:
    """log(BSS / WSS): scatter between clusters over scatter within, on a log scale."""
    if scatter.between == 0:
        raise Undefined("all centres coincide")
    return math.log(ratio(scatter.between, scatter.within))


@index(
    best="knee",
    bounds=(1, inf),
    source="Charrad, Ghazzali, Boiteau and Niknafs (2014)",
    aliases=("NbClust.rubin",),
    peers="NbClust computes this as `rubin`, without centring. Rubin's criterion is `det_ratio`.",
    one_cluster=True,
)
def trace_ratio(scatter: Scatter) -> float:
    """TSS / WSS: by what factor the clusters cut the scatter."""
    return ratio(scatter.total, scatter.within, COINCIDE)


@index(
    best="step",
    bounds=(0, inf),
    source="Milligan and Cooper (1985)",
    aliases=("trcovw",),
    peers='NbClust computes form="columns".',
    degree=2,
    one_cluster=True,
)
def trace_cov_w(scatter: Scatter, *, form: str = "pooled") -> float:
    """WSS / (n - k): the trace of the pooled covariance matrix.

    With form="columns" it is the sum of the sample variances of the columns of the scatter matrix
    within clusters, which grows with the fourth power of the unit.
    """
    require_choice("form", form, ("pooled", "columns"))
    if form == "pooled":
        return scatter.within / (scatter.n_points - scatter.n_clusters)
    if scatter.n_columns == 1:
        raise Undefined('form="columns" needs two columns or more')
    if scatter.clustering.data.points.unit != 1:
        raise Undefined('these numbers are too extreme for form="columns"; rescale them')
    return float(ScatterMatrices.of(scatter.clustering).within.var(axis=0, ddof=1).sum())


@index(
    best="max",
    bounds=(0, 1),
    source="Ratkowsky and Lance (1978)",
    aliases=("ratkowsky",),
    peers='clusterCrit computes average="rms".',
)
def ratkowsky_lance(scatter: Scatter, *, average: str = "mean") -> float:
    """Mean over columns of sqrt(BSS / TSS) in that column, divided by sqrt(k).

    With average="rms" the mean is taken before the root.
    """
    require_choice("average", average, ("mean", "rms"))
    totals = scatter.between_by_column + scatter.squares.sum(axis=0)
    if not totals.any():
        raise Undefined(COINCIDE)
    shares = scatter.between_by_column[totals > 0] / totals[totals > 0]
    mean = np.sqrt(shares).mean() if average == "mean" else np.sqrt(shares.mean())
    return float(mean) / math.sqrt(scatter.n_clusters)


@index(best="min", bounds=(0, inf), source="Ray and Turi (1999)")
def ray_turi(scatter: Scatter) -> float:
    """WSS / n, over the least squared distance between two centres."""
    gap = scatter.nearest_center_gaps.min()
    return ratio(scatter.within / scatter.n_points, gap**2, SHARED_POINT)


@index(
    best="min",
    bounds=(0, inf),
    source="Desgraupes (2017)",
    aliases=("clusterCrit.Xie_Beni",),
    peers="This is clusterCrit's Xie_Beni. Xie and Beni's own index is `xie_beni`.",
)
def xie_beni_nearest_pair(scatter: Scatter, gap: LeastGap) -> float:
    """WSS / n, over the least squared distance between points of different clusters."""
    return ratio(scatter.within / scatter.n_points, gap.value**2, SHARED_POINT)
