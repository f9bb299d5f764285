"""Indices of the scatter matrices.

For n points in d columns and k clusters, W_a is the d x d scatter matrix of the n_a points of
cluster a, W is the sum of the W_a, T is the scatter matrix of all points, and B = T - W. An index
that needs the determinant or the inverse of a singular matrix is undefined.
"""

import math
from math import inf

import numpy as np

from clustval.data.dataset import Cost, Undefined
from clustval.indices.registry import index, is_form, ratio
from clustval.runtime.arrays import Floats
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.centers.scatter_matrices import ScatterMatrices, principal_spreads

LARGEST_LOG = 700  # of a normal float64, roughly
WRONG_SIGN = "clusterCrit's determinants can have the wrong sign"


@index(
    best="knee",
    bounds=(1, inf),
    source="Friedman and Rubin (1967)",
    aliases=("rubin",),
    peers=f"{WRONG_SIGN}: it gives -42.5 on iris. NbClust's `rubin` computes `trace_ratio`.",
    one_cluster=True,
)
def det_ratio(matrices: ScatterMatrices) -> float:
    """det(T) / det(W): the volume of all points over that within clusters."""
    return _exp(float(np.log1p(matrices.discriminants).sum()))


@index(
    best="step",
    bounds=(0, inf),
    source="Scott and Symons (1971)",
    aliases=("scott",),
    peers=f"{WRONG_SIGN}, giving NaN, and it selects by the knee. NbClust does not centre T.",
    one_cluster=True,
)
def log_det_ratio(matrices: ScatterMatrices) -> float:
    """n log(det(T) / det(W)): the likelihood ratio of k Gaussians of one shape against one."""
    return matrices.n_points * float(np.log1p(matrices.discriminants).sum())


@index(
    best="elbow",
    bounds=(0, inf),
    source="Marriott (1971)",
    aliases=("marriot", "marriott"),
    peers=f"{WRONG_SIGN}.",
    degree=None,
    one_cluster=True,
)
def ksq_detw(matrices: ScatterMatrices) -> float:
    """k² det(W): the volume within clusters, which this keeps level on uniform data."""
    return _exp(2 * math.log(matrices.n_clusters) + matrices.log_det_within)


@index(
    best="step",
    bounds=(0, inf),
    source="Friedman and Rubin (1967)",
    aliases=("friedman",),
    peers='NbClust multiplies entry by entry, and does not centre B. So does form="nbclust". '
    "clusterCrit takes the elbow.",
    one_cluster=True,
)
def trace_wib(matrices: ScatterMatrices, *, form: str = "default") -> float:
    """trace(inverse(W) B): the scatter between clusters, in units of that within."""
    if is_form(form, "nbclust"):
        between = matrices.sizes @ _centers_from_origin(matrices.scatter) ** 2
        return float(matrices.inverse_within.diagonal() @ between)
    return float(matrices.discriminants.sum())


@index(
    best="min",
    source="Scott and Symons (1971)",
    peers=f"{WRONG_SIGN}, giving NaN.",
    degree=None,
    one_cluster=True,
)
def scott_symons(matrices: ScatterMatrices) -> float:
    """Sum over clusters of n_a log det(W_a / n_a): the fit of Gaussians of any shape.

    Every cluster needs more than d points.
    """
    sizes = matrices.sizes
    return float(sizes @ (matrices.log_dets_by_cluster - matrices.n_columns * np.log(sizes)))


@index(
    best="max",
    source="Sarle (1983)",
    aliases=("cubic_clustering_criterion",),
    cost=Cost.COVARIANCES,
    peers="NbClust does not centre, and chooses p in one pass over all axes, often too large. So "
    'does form="nbclust".',
)
def ccc(scatter: Scatter, *, form: str = "default") -> float:
    """The cubic clustering criterion: BSS / TSS against what k cubes cut from a box would give.

    It is log((1 - E) TSS / WSS) sqrt(n p / 2) / (0.001 + E)^1.2, where E is that expected share.
    The box has the spreads along the principal axes for sides, and is cut along the p longest: as
    many, below k, as are each at least one cube long.
    """
    n, k = scatter.n_points, scatter.n_clusters
    if as_nbclust := is_form(form, "nbclust"):
        sides = _sides_from_origin(scatter)
        total = float(sides @ sides)
    else:
        sides, total = principal_spreads(scatter.clustering.data), scatter.total
    gain = ratio(total, scatter.within, "all points coincide")
    p, u = _sides_in_cubes(sides, k, in_one_pass=as_nbclust)
    remainder = (1 / (n + u[:p])).sum() + (u[p:] ** 2 / (n + u[p:])).sum()
    unexplained = (n - k) ** 2 / n * (1 + 4 / n) * remainder / (u**2).sum()
    return float(np.log(unexplained * gain) * math.sqrt(n * p / 2) / (1.001 - unexplained) ** 1.2)


def _sides_in_cubes(sides: Floats, k: int, in_one_pass: bool) -> tuple[int, Floats]:
    logs = np.log(sides[sides > 0])
    log_cubes = (logs.cumsum() - math.log(k)) / np.arange(1, len(logs) + 1)
    fits = logs >= (log_cubes[-1] if in_one_pass else log_cubes)
    p = int(np.flatnonzero(fits[: k - 1])[-1]) + 1
    return p, sides / math.exp(log_cubes[p - 1])


def _sides_from_origin(scatter: Scatter) -> Floats:
    """Like `principal_spreads`, of the rows as they lie about the origin."""
    centers = _centers_from_origin(scatter)
    products = ScatterMatrices.of(scatter.clustering).within + scatter.sizes * centers.T @ centers
    return np.sqrt(np.linalg.eigvalsh(products)[::-1].clip(0))


def _centers_from_origin(scatter: Scatter) -> Floats:
    """Put back the offset that was removed for precision, unless the user asked for a scale."""
    points = scatter.clustering.data.points
    if points.scale or (coordinates := points.coordinates) is None:
        return scatter.centers
    return scatter.centers + (coordinates.origin / coordinates.divisor)[coordinates.kept]


def _exp(log: float) -> float:
    if abs(log) > LARGEST_LOG:
        raise Undefined(
            f"its value, about 1e{log / math.log(10):.0f}, is outside the range of floating point; "
            "log_det_ratio has no such limit"
        )
    return math.exp(log)
