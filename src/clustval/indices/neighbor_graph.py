"""Indices of how often, and how closely, a point's nearest neighbours lie in another cluster."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from clustval.data.dataset import Undefined
from clustval.geometry.neighbors.graph import Neighbors
from clustval.geometry.neighbors.links import LINKED_NEIGHBORS, modularity_terms, neighbor_links
from clustval.indices.registry import Score, index, is_form, ratio, ratios_or_zero
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError, require_choice
from clustval.runtime.ranges import require_between, require_whole
from clustval.statistics.pairs.sums import OwnSums


@index(best="max", bounds=(0, 1), source="Kapp and Tibshirani (2007)")
def igp(neighbors: Neighbors) -> Score:
    """In-group proportion: the mean over clusters of the share whose nearest point is a mate.

    It is 1 for every merger of well-separated groups, so it tends to choose two clusters.
    """
    shares = neighbors.clustering.cluster_means(1.0 - neighbors.crossing(1)[:, 0])
    return Score(float(shares.mean()), per_cluster=shares)


@index(
    best="min",
    bounds=(0, inf),
    source="Handl, Knowles and Kell (2005)",
    peers="clValid orders equally near neighbours by row.",
)
def connectivity(neighbors: Neighbors, *, n_neighbors: int = 10) -> float:
    """Sum of 1 / j over every point whose j-th nearest neighbour lies in another cluster."""
    counts = np.count_nonzero(neighbors.crossing(n_neighbors), axis=0)
    return float(np.sum(counts / np.arange(1, len(counts) + 1)))


@index(
    best="max",
    bounds=(0, 1),
    source="Gagolewski, Bartoszuk and Cena (2021)",
    aliases=("wcnn_index",),
    peers="genieclust gives -inf where this is undefined.",
)
def wcnn(neighbors: Neighbors, *, n_neighbors: int = 25) -> float:
    """The share of all points' nearest neighbours that lie in the point's own cluster.

    Undefined unless every cluster has more than `n_neighbors` points.
    """
    _require_larger_clusters(neighbors, n_neighbors)
    crossing = neighbors.crossing(n_neighbors)
    return float(1 - np.count_nonzero(crossing) / crossing.size)


@index(
    best="max",
    bounds=(0, inf),
    source="Gagolewski, Bartoszuk and Cena (2021)",
    aliases=("dunnowa", "dunnowa_index"),
    peers="genieclust gives -inf where this is undefined.",
    degree=None,
)
def dunn_owa(
    neighbors: Neighbors,
    *,
    n_neighbors: int = 25,
    numerator: str = "smin:5",
    denominator: str = "const",
) -> float:
    """An average of the neighbour edges between clusters over an average of those within.

    An average is "min", "max", "mean", "const" (always 1), or "smin:h" or "smax:h": the mean of the
    3h shortest or longest edges, the j-th weighing exp(-(j - 1)² / 2h²). Infinite if no edge
    crosses, and undefined unless every cluster has more than `n_neighbors` points.
    """
    between, within = _parse_average(numerator), _parse_average(denominator)
    _require_larger_clusters(neighbors, n_neighbors)
    lengths, crossing = neighbors.lengths(n_neighbors), neighbors.crossing(n_neighbors)
    if not crossing.any():
        return inf
    if crossing.all() and denominator != "const":
        raise Undefined("no point has a neighbour in its own cluster")
    return ratio(between(lengths[crossing]), within(lengths[~crossing]))


def _normalize_cvnn(scores: Sequence[Score], *, normalize: bool = True) -> Sequence[Score]:
    if not normalize:
        return scores
    if len(scores) == 1:
        raise Undefined(
            "it is normalised over several partitions; for one, read its parts or set "
            "normalize to false"
        )
    parts = np.array([list(score.parts.values()) for score in scores])
    values = ratios_or_zero(parts, parts.max(axis=0)).sum(axis=1)
    return [replace(score, value=float(value)) for score, value in zip(scores, values)]


@index(
    best="min",
    bounds=(0, inf),
    source="Liu, Li, Xiong, Gao, Wu and Wu (2013)",
    peers="The default is fpc's.",
    across=_normalize_cvnn,
)
def cvnn(
    neighbors: Neighbors,
    pairs: OwnSums,
    *,
    n_neighbors: int = 10,
    compactness: str | None = None,
    normalize: bool = True,
    form: str = "default",
) -> Score:
    """Separation plus compactness, each divided by its greatest value among the candidates.

    Separation is the largest, over clusters, of the share of neighbours that lie elsewhere.
    Compactness is the mean distance over all pairs within clusters ("pooled"). `form="printed"`, or
    `compactness="sum"`, adds up each cluster's own mean as the paper does, which grows with k. The
    value depends on which candidates are compared, unless `normalize` is false.
    """
    of_form = "sum" if is_form(form, "printed") else "pooled"
    compactness = of_form if compactness is None else compactness
    require_choice("compactness", compactness, ("pooled", "sum"))
    clustering = neighbors.clustering
    separation = float(clustering.cluster_means(neighbors.crossing(n_neighbors).mean(axis=1)).max())
    if compactness == "pooled":
        spread = pairs.mean_within
    else:
        spread = float(ratios_or_zero(pairs.within_by_cluster, pairs.pairs_by_cluster).sum())
    spread *= clustering.data.points.distance_unit
    return Score(separation + spread, parts={"separation": separation, "compactness": spread})


@index(
    best="max",
    bounds=(-inf, 1),
    source="Newman and Girvan (2004); Reichardt and Bornholdt (2006)",
    peers="networkx and igraph give the same on this graph. scanpy weighs its links otherwise.",
    one_cluster=True,
)
def modularity(
    neighbors: Neighbors, *, resolution: float = 1.0, n_neighbors: int = LINKED_NEIGHBORS
) -> Score:
    """The share of the links within clusters, less `resolution` times the share that chance gives.

    Each point is linked to its j-th nearest neighbour with weight 1 / sqrt(j), and both directions
    add up. Chance gives a cluster the square of its share of the links' ends. The clusterer
    `leiden` maximises this. It is high for any tiling, so it cuts large clusters into pieces.
    """
    require_between("resolution", resolution, 0, inf)
    require_whole("n_neighbors", n_neighbors, least=1)
    links = neighbor_links(neighbors.clustering.data, n_neighbors)
    terms = modularity_terms(links, neighbors.clustering.labels, resolution)
    return Score(min(float(terms.sum()), 1.0), per_cluster=terms)


def _require_larger_clusters(neighbors: Neighbors, n_neighbors: int) -> None:
    smallest = int(neighbors.sizes.argmin())
    if neighbors.sizes[smallest] <= n_neighbors:
        name = neighbors.clustering.name(smallest)
        raise Undefined(f"{name} has no more than n_neighbors={n_neighbors} points")


def _parse_average(name: str) -> Callable[[Floats], float]:
    plain: dict[str, Callable[[Floats], float]] = {
        "min": np.min,
        "max": np.max,
        "mean": np.mean,
        "const": lambda _: 1.0,
    }
    if name in plain:
        return plain[name]
    smooth = re.fullmatch(r"(smin|smax):([1-9]\d*)", str(name))
    if not smooth:
        raise InputError(
            f"{name!r} is no average of dunn_owa. Choose from min, max, mean, const, smin:h and "
            "smax:h, where h is a positive whole number."
        )
    sign, h = 1 if smooth[1] == "smin" else -1, int(smooth[2])
    return lambda lengths: sign * _smooth_minimum(sign * lengths, h)


def _smooth_minimum(values: Floats, h: int) -> float:
    count = min(3 * h, len(values))
    least = np.sort(np.partition(values, count - 1)[:count])
    return float(np.average(least, weights=np.exp(-0.5 * (np.arange(count) / h) ** 2)))
