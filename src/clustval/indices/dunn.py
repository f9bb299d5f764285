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
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import require_choice
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.centers.probes import Probes
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.pairs.sums import PairExtremes, PairSums, PairTables

HALVED_MEAN = "clusterCrit and genieclust halve the width, which doubles the value."
HALVED_RADIUS = "clv halves the width, which doubles the value."
OWN_CENTER = 'clusterCrit and genieclust use centroid="own", which measures no separation.'


def _generalised(*peers: str, **declaration: Any) -> Callable[[Formula], Formula]:
    source = "Bezdek and Pal (1998)"
    return index(best="max", bounds=(0, inf), source=source, peers=" ".join(peers), **declaration)


@index(best="max", bounds=(0, inf), source="Dunn (1974)", aliases=("dunn_index",))
def dunn(extremes: PairExtremes) -> Score:
    """The least distance between clusters over the greatest distance within one."""
    return _quotient(_nearest(extremes), _diameter(extremes))


@_generalised(same_as="dunn")
def gdi11(extremes: PairExtremes) -> Score:
    """The least distance between clusters over the greatest diameter."""
    return _quotient(_nearest(extremes), _diameter(extremes))


@_generalised(HALVED_MEAN)
def gdi12(extremes: PairExtremes, pairs: PairSums) -> Score:
    """The least distance between clusters over the greatest mean distance within."""
    return _quotient(_nearest(extremes), _mean_width(pairs))


@_generalised(HALVED_RADIUS)
def gdi13(extremes: PairExtremes, distances: CenterDistances) -> Score:
    """The least distance between clusters over twice the greatest mean radius."""
    return _quotient(_nearest(extremes), _radial_width(distances))


@_generalised()
def gdi21(tables: PairTables, extremes: PairExtremes) -> Score:
    """The least farthest-pair distance of two clusters over the greatest diameter."""
    return _quotient(_farthest(tables), _diameter(extremes))


@_generalised(HALVED_MEAN)
def gdi22(tables: PairTables, pairs: PairSums) -> Score:
    """The least farthest-pair distance of two clusters over the greatest mean distance within."""
    return _quotient(_farthest(tables), _mean_width(pairs))


@_generalised(HALVED_RADIUS)
def gdi23(tables: PairTables, distances: CenterDistances) -> Score:
    """The least farthest-pair distance of two clusters over twice the greatest mean radius."""
    return _quotient(_farthest(tables), _radial_width(distances))


@_generalised()
def gdi31(tables: PairTables, extremes: PairExtremes) -> Score:
    """The least mean distance between clusters over the greatest diameter."""
    return _quotient(_average(tables), _diameter(extremes))


@_generalised(HALVED_MEAN)
def gdi32(tables: PairTables, pairs: PairSums) -> Score:
    """The least mean distance between clusters over the greatest mean distance within."""
    return _quotient(_average(tables), _mean_width(pairs))


@_generalised(HALVED_RADIUS)
def gdi33(tables: PairTables, distances: CenterDistances) -> Score:
    """The least mean distance between clusters over twice the greatest mean radius."""
    return _quotient(_average(tables), _radial_width(distances))


@_generalised()
def gdi41(scatter: Scatter, extremes: PairExtremes) -> Score:
    """The least distance between centres over the greatest diameter."""
    return _quotient(_of_centers(scatter), _diameter(extremes))


@_generalised(HALVED_MEAN)
def gdi42(scatter: Scatter, pairs: PairSums) -> Score:
    """The least distance between centres over the greatest mean distance within."""
    return _quotient(_of_centers(scatter), _mean_width(pairs))


@_generalised(HALVED_RADIUS, cost=Cost.CELLS)
def gdi43(scatter: Scatter, distances: CenterDistances) -> Score:
    """The least distance between centres over twice the greatest mean radius."""
    return _quotient(_of_centers(scatter), _radial_width(distances))


@_generalised(OWN_CENTER)
def gdi51(probes: Probes, extremes: PairExtremes, *, centroid: str = "other") -> Score:
    """The least mean distance to each other's centre over the greatest diameter."""
    return _quotient(_to_centers(probes, centroid), _diameter(extremes))


@_generalised(OWN_CENTER, HALVED_MEAN)
def gdi52(probes: Probes, pairs: PairSums, *, centroid: str = "other") -> Score:
    """The least mean distance to each other's centre over the greatest mean distance within."""
    return _quotient(_to_centers(probes, centroid), _mean_width(pairs))


@_generalised(OWN_CENTER, HALVED_RADIUS)
def gdi53(probes: Probes, distances: CenterDistances, *, centroid: str = "other") -> Score:
    """The least mean distance to each other's centre over twice the greatest mean radius."""
    return _quotient(_to_centers(probes, centroid), _radial_width(distances))


def _quotient(separation: float, width: float) -> Score:
    value = ratio(separation, width, "the separation and every width are 0")
    return Score(value, parts={"separation": float(separation), "width": float(width)})


def _nearest(extremes: PairExtremes) -> float:
    return extremes.gaps.min()


def _farthest(tables: PairTables) -> float:
    return _least_between(tables.greatest.copy())


def _average(tables: PairTables) -> float:
    return _least_between(tables.sums / tables.sizes / tables.sizes[:, None])


def _of_centers(scatter: Scatter) -> float:
    return scatter.nearest_center_gaps.min()


def _to_centers(probes: Probes, centroid: str) -> float:
    require_choice("centroid", centroid, ("other", "own"))
    sums = probes.center_sums if centroid == "other" else probes.center_sums.diagonal()[None]
    return _least_between((sums + sums.T) / np.add.outer(probes.sizes, probes.sizes))


def _least_between(table: Floats) -> float:
    np.fill_diagonal(table, inf)
    return table.min()


def _diameter(extremes: PairExtremes) -> float:
    return extremes.diameters.max()


def _mean_width(pairs: PairSums) -> float:
    return ratios_or_zero(pairs.within_by_cluster, pairs.pairs_by_cluster).max()


def _radial_width(distances: CenterDistances) -> float:
    return 2 * distances.radii.max()
