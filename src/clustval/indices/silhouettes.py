"""Indices that set each point's own cluster against the nearest other."""

from dataclasses import replace

import numpy as np

from clustval.data.dataset import Clustering
from clustval.indices.registry import Score, index
from clustval.runtime.arrays import Floats
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.pairs.sums import PairSums


@index(
    best="max",
    bounds=(-1, 1),
    source="Rousseeuw (1987)",
    aliases=("silhouette_score", "silhouette_index", "asw"),
    peers="NbClust scores a singleton 1. clusterCrit's Silhouette is `silhouette_cluster_mean`.",
)
def silhouette(pairs: PairSums) -> Score:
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
def silhouette_cluster_mean(pairs: PairSums) -> Score:
    """Mean over clusters of their mean silhouette, so that each cluster counts alike."""
    score = silhouette(pairs)
    return replace(score, value=float(score.per_cluster.mean()))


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


def _mean_contrast(margins: Floats, scales: Floats, clustering: Clustering) -> Score:
    contrasts = margins / np.where(scales > 0, scales, 1.0)  # without a scale there is no margin
    if len(singletons := (clustering.sizes <= 1).nonzero()[0]):
        contrasts = np.where(np.isin(clustering.labels, singletons), 0.0, contrasts)
    return Score.mean_of(contrasts, clustering)
