"""SSDD: how density varies along each cluster's backbone, and falls between clusters."""

from math import inf

import numpy as np

from clustval.indices.registry import Score, index, is_form
from clustval.indices.ssdd.backbones import Backbones
from clustval.runtime.arrays import Floats


@index(
    best="min",
    bounds=(0, inf),
    source="Liang, Han and Yang (2020)",
    status="experimental",
    peers="The default follows the CVIK toolbox. Neither form gives the choices that Duan et al. "
    "(2023) report.",
)
def ssdd(backbones: Backbones, *, form: str = "default") -> Score:
    """Mean over clusters of (density change + density ratio) / 2, from 0 to 1.

    A cluster's backbone is its peaks of density, joined by their minimum spanning tree. The change
    is 1 - least / greatest of the densities along those edges. The ratio is the mean density where
    the cluster meets others over the mean along its backbone, and at most 1. Both are 1 with a
    single peak. Undefined if a cluster has no peak, or fewer than three points.

    It chooses far too many clusters, since a short backbone changes little. `form="printed"` is the
    sum of both terms over the clusters, as Duan et al. (2023) tabulate it, and chooses too few.
    """
    printed = is_form(form, "printed")
    terms = np.ones(backbones.n_clusters)
    for cluster in range(backbones.n_clusters):
        if len(along := backbones.along(cluster)):
            change = -np.expm1(along.min() - along.max())
            log_ratio = _log_mean(backbones.at_borders(cluster)) - _log_mean(along)
            terms[cluster] = (change + np.exp(min(log_ratio, 0.0))) / 2
    if printed:
        return Score(2 * float(terms.sum()), per_cluster=2 * terms)
    return Score(float(terms.mean()), per_cluster=terms)


def _log_mean(logs: Floats) -> float:
    return float(np.logaddexp.reduce(logs) - np.log(len(logs)))
