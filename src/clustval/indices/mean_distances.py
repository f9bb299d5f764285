"""Indices that set the distances within clusters against those between them.

Of the Nt pairs of points, Nw lie within clusters, at mean distance mw, and Nb between them, at mean
distance mb.
"""

import math
from math import inf

import numpy as np

from clustval.indices.registry import index, is_form, ratio
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.pairs.spread import PairSpread
from clustval.statistics.pairs.sums import PairSums, PairTables


@index(
    best="min",
    bounds=(0, inf),
    source="McClain and Rao (1975)",
    aliases=("mcclain",),
    peers='NbClust divides by the numbers of pairs twice, as form="nbclust" does.',
)
def mcclain_rao(pairs: PairSums, *, form: str = "default") -> float:
    """mw / mb: the mean distance within clusters over that between them."""
    factor = pairs.n_between / pairs.n_within if is_form(form, "nbclust") else 1.0
    return factor * ratio(pairs.mean_within, pairs.mean_between, "all points coincide")


@index(
    best="max",
    bounds=(-1, 1),
    source="Milligan (1981)",
    aliases=("ptbiserial",),
    peers="clusterCrit omits s and reverses the sign, yet still maximises. NbClust's s has the "
    "divisor Nt - 1.",
)
def point_biserial(pairs: PairSums, spread: PairSpread) -> float:
    """(mb - mw) sqrt(Nw Nb) / (Nt s), where s is the standard deviation of all distances."""
    balance = math.sqrt(pairs.n_within * pairs.n_between) / spread.n_pairs
    return _correlation((pairs.mean_between - pairs.mean_within) * balance, spread.deviation)


@index(
    best="max",
    bounds=(-1, 1),
    source="Halkidi, Batistakis and Vazirgiannis (2001)",
    aliases=("pearsongamma",),
    same_as="point_biserial",
)
def pearson_gamma(pairs: PairSums, spread: PairSpread) -> float:
    """The correlation, over all pairs, of their distance with lying in different clusters."""
    return point_biserial(pairs, spread)


@index(
    best="knee",
    bounds=(-1, 1),
    source="Hubert and Arabie (1985)",
    aliases=("hubert",),
    peers="NbClust only plots it, and its denominator is not the product of the standard "
    "deviations. clusterCrit's Hubert is the external `hubert_gamma`.",
)
def modified_hubert(scatter: Scatter, tables: PairTables, spread: PairSpread) -> float:
    """The correlation, over all pairs, of their distance with that between their centres."""
    gaps, sizes = scatter.center_gaps, scatter.sizes
    mean = sizes @ gaps @ sizes / 2 / spread.n_pairs
    variance = scatter.n_points * scatter.between / spread.n_pairs - mean**2
    covariance = np.vdot(gaps, tables.sums) / 2 / spread.n_pairs - mean * spread.mean
    return _correlation(covariance, math.sqrt(max(variance, 0.0)) * spread.deviation)


def _correlation(covariance: float, deviations: float) -> float:
    return min(max(ratio(covariance, deviations, "all centres coincide"), -1.0), 1.0)
