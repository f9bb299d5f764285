"""Indices that set each point's own cluster against the nearest other."""

import numpy as np

from clustval.data.dataset import Clustering, Cost, Takes
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.search import coordinate_ranks
from clustval.indices.registry import Score, index, ratios_or_zero
from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.pairs.sums import NearSums, OwnSums

TIE = 1e-10  # sums of distances that differ by less are equal but for rounding
BLOCK_CELLS = 2**18


@index(
    best="max",
    bounds=(-1, 1),
    source="Rousseeuw (1987)",
    aliases=("silhouette_score", "silhouette_index", "asw"),
    peers="NbClust scores a singleton 1. clusterCrit's Silhouette is `silhouette_cluster_mean`.",
)
def silhouette(pairs: NearSums) -> Score:
    """Mean over points of (b - a) / max(a, b).

    a is the point's mean distance to the rest of its cluster, and b its mean distance to the
    nearest other cluster. A singleton scores 0.
    """
    own, nearest = pairs.own_mean, pairs.nearest_mean
    return _mean_contrast(nearest - own, np.maximum(own, nearest), pairs.clustering)


@index(
    best="max",
    bounds=(-1, 1),
    source="Rousseeuw (1987)",
    aliases=("silhouette_w", "silhouette_w_index", "clusterCrit.Silhouette"),
    peers="This is clusterCrit's Silhouette. With a singleton, clusterCrit gives NaN and "
    "genieclust leaves that cluster out.",
)
def silhouette_cluster_mean(pairs: NearSums) -> Score:
    """Mean over clusters of their mean silhouette, so that each cluster counts alike."""
    score = silhouette(pairs)
    means = score.per_cluster
    return Score(float(means.sum()) / len(means), score.per_point, means)


@index(best="max", bounds=(-1, 1), source="Hruschka, de Castro and Campello (2004)")
def simplified_silhouette(distances: CenterDistances) -> Score:
    """Mean over points of (f - e) / max(e, f): the silhouette of distances to centres.

    e is the distance to the point's own centre, and f to the nearest other. A singleton scores 0.
    """
    own, other = distances.own, distances.other
    return _mean_contrast(other - own, np.maximum(own, other), distances.clustering)


@index(best="max", bounds=(-1, 1), source="Zhou and Liu (2020), doi:10.3233/JIFS-191361")
def cip(distances: CenterDistances) -> Score:
    """Mean over points of (f - e) / (f + e): a silhouette-like index in linear time.

    e is the distance to the point's own centre, and f to the nearest other. A singleton scores 0.
    """
    own, other = distances.own, distances.other
    return _mean_contrast(other - own, other + own, distances.clustering)


@index(
    best="max",
    bounds=(-1, 1),
    source="Van der Laan, Pollard and Bryan (2003)",
    aliases=("ams",),
    peers="The kmedoids package takes medoids, and gives each point to the nearest. That is the "
    "same for labels from k-medoids.",
    takes=Takes.DISTANCES,
    cost=Cost.PAIRS,
)
def medoid_silhouette(clustering: Clustering) -> Score:
    """Mean over points of (f - e) / max(e, f): the silhouette of distances to medoids.

    A cluster's medoid is its point with the least sum of distances to the rest. e is the distance
    to the point's own medoid, and f to the nearest other. A medoid scores 1, even as a singleton.
    """
    data, labels = clustering.data, clustering.labels
    means = np.nan_to_num(OwnSums.of(clustering).own_mean)
    is_beaten = means > -clustering.cluster_maxima(-means)[labels] * (1 + TIE)
    order = np.lexsort((coordinate_ranks(data), is_beaten, labels))
    medoids = data.points.take(order[labels[order].searchsorted(np.arange(clustering.n_clusters))])
    contrasts = np.empty(len(labels))
    for rows in blocks(len(labels), BLOCK_CELLS // len(medoids)):
        block = between(data.points.take(rows), medoids)
        cells = np.arange(len(block)), labels[rows]
        own, block[cells] = block[cells], np.inf
        other = block.min(axis=1)
        contrasts[rows] = ratios_or_zero(other - own, np.maximum(own, other))
    return Score.mean_of(contrasts, clustering)


def _mean_contrast(margins: Floats, scales: Floats, clustering: Clustering) -> Score:
    contrasts = margins / np.where(scales > 0, scales, 1.0)  # without a scale there is no margin
    if len(singletons := (clustering.sizes <= 1).nonzero()[0]):
        contrasts = np.where(np.isin(clustering.labels, singletons), 0.0, contrasts)
    return Score.mean_of(contrasts, clustering)
