"""Dunn's index and its generalisations: the least separation over the greatest width.

In `gdi`, the first digit says how the separation of two clusters is measured: 1, by their nearest
points; 2, by their farthest points; 3, by the mean distance between their points; 4, by their
centres; 5, by the mean distance from their points to the other one's centre, or with centroid="own"
to their own. The second says how a cluster's width is measured: 1, by its diameter; 2, by the mean
distance between its points; 3, by twice the mean distance to its centre.
"""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np

from clustval.data.dataset import Cost
from clustval.indices.registry import Formula, Score, index, ratio, ratios_or_zero
from clustval.runtime.errors import require_choice
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.centers.probes import Probes
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.pairs.sums import (
    GreatestDiameter,
    LeastGap,
    LeastGreatest,
    LeastMean,
    OwnSums,
    least_between,
)

HALVED_MEAN = "clusterCrit and genieclust halve the width, which doubles the value."
HALVED_RADIUS = "clv halves the width, which doubles the value."
OWN_CENTER = 'clusterCrit and genieclust use centroid="own", which measures no separation.'


def _generalised(*peers: str, **declaration: Any) -> Callable[[Formula], Formula]:
    source = "Bezdek and Pal (1998)"
    return index(best="max", bounds=(0, inf), source=source, peers=" ".join(peers), **declaration)


@index(best="max", bounds=(0, inf), source="Dunn (1974)", aliases=("dunn_index",))
def dunn(gap: LeastGap, diameter: GreatestDiameter) -> Score:
    """The least distance between clusters over the greatest distance within one."""
    return _quotient(gap.value, diameter.value)


@_generalised(same_as="dunn")
def gdi11(gap: LeastGap, diameter: GreatestDiameter) -> Score:
    """The least distance between clusters over the greatest diameter."""
    return _quotient(gap.value, diameter.value)


@_generalised(HALVED_MEAN)
def gdi12(gap: LeastGap, pairs: OwnSums) -> Score:
    """The least distance between clusters over the greatest mean distance within."""
    return _quotient(gap.value, _mean_width(pairs))


@_generalised(HALVED_RADIUS)
def gdi13(gap: LeastGap, distances: CenterDistances) -> Score:
    """The least distance between clusters over twice the greatest mean radius."""
    return _quotient(gap.value, _radial_width(distances))


@_generalised()
def gdi21(farthest: LeastGreatest, diameter: GreatestDiameter) -> Score:
    """The least farthest-pair distance of two clusters over the greatest diameter."""
    return _quotient(farthest.value, diameter.value)


@_generalised(HALVED_MEAN)
def gdi22(farthest: LeastGreatest, pairs: OwnSums) -> Score:
    """The least farthest-pair distance of two clusters over the greatest mean distance within."""
    return _quotient(farthest.value, _mean_width(pairs))


@_generalised(HALVED_RADIUS)
def gdi23(farthest: LeastGreatest, distances: CenterDistances) -> Score:
    """The least farthest-pair distance of two clusters over twice the greatest mean radius."""
    return _quotient(farthest.value, _radial_width(distances))


@_generalised()
def gdi31(mean: LeastMean, diameter: GreatestDiameter) -> Score:
    """The least mean distance between clusters over the greatest diameter."""
    return _quotient(mean.value, diameter.value)


@_generalised(HALVED_MEAN)
def gdi32(mean: LeastMean, pairs: OwnSums) -> Score:
    """The least mean distance between clusters over the greatest mean distance within."""
    return _quotient(mean.value, _mean_width(pairs))


@_generalised(HALVED_RADIUS)
def gdi33(mean: LeastMean, distances: CenterDistances) -> Score:
    """The least mean distance between clusters over twice the greatest mean radius."""
    return _quotient(mean.value, _radial_width(distances))


@_generalised()
def gdi41(scatter: Scatter, diameter: GreatestDiameter) -> Score:
    """The least distance between centres over the greatest diameter."""
    return _quotient(_of_centers(scatter), diameter.value)


@_generalised(HALVED_MEAN)
def gdi42(scatter: Scatter, pairs: OwnSums) -> Score:
    """The least distance between centres over the greatest mean distance within."""
    return _quotient(_of_centers(scatter), _mean_width(pairs))


@_generalised(HALVED_RADIUS, cost=Cost.CELLS)
def gdi43(scatter: Scatter, distances: CenterDistances) -> Score:
    """The least distance between centres over twice the greatest mean radius."""
    return _quotient(_of_centers(scatter), _radial_width(distances))


@_generalised(OWN_CENTER)
def gdi51(probes: Probes, diameter: GreatestDiameter, *, centroid: str = "other") -> Score:
    """The least mean distance to each other's centre over the greatest diameter."""
    return _quotient(_to_centers(probes, centroid), diameter.value)


@_generalised(OWN_CENTER, HALVED_MEAN)
def gdi52(probes: Probes, pairs: OwnSums, *, centroid: str = "other") -> Score:
    """The least mean distance to each other's centre over the greatest mean distance within."""
    return _quotient(_to_centers(probes, centroid), _mean_width(pairs))


@_generalised(OWN_CENTER, HALVED_RADIUS)
def gdi53(probes: Probes, distances: CenterDistances, *, centroid: str = "other") -> Score:
    """The least mean distance to each other's centre over twice the greatest mean radius."""
    return _quotient(_to_centers(probes, centroid), _radial_width(distances))


def _quotient(separation: float, width: float) -> Score:
    value = ratio(separation, width, "the separation and every width are 0")
    return Score(value, parts={"separation": float(separation), "width": float(width)})


def _of_centers(scatter: Scatter) -> float:
    return scatter.nearest_center_gaps.min()


def _to_centers(probes: Probes, centroid: str) -> float:
    require_choice("centroid", centroid, ("other", "own"))
    sums = probes.center_sums if centroid == "other" else probes.center_sums.diagonal()[None]
    return least_between((sums + sums.T) / np.add.outer(probes.sizes, probes.sizes))


def _mean_width(pairs: OwnSums) -> float:
    return ratios_or_zero(pairs.within_by_cluster, pairs.pairs_by_cluster).max()


def _radial_width(distances: CenterDistances) -> float:
    return 2 * distances.radii.max()
