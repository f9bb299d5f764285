"""Indices of the order of the distances.

Of the Nt pairs of points, Nw lie within clusters and Nb between them. Of the ways to take one
distance of each sort, s+ have the one within smaller, and s- have it larger. Ties count in neither.
"""

import math

from clustval.data.dataset import Clustering, Undefined
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.indices.registry import index, is_form, ratio
from clustval.statistics.pairs.sums import PairExtremes, PairSums
from clustval.statistics.ranks.pair_ranks import Ranks

ALL_TIED = "all distances are equal"


@index(
    best="max",
    bounds=(-1, 1),
    source="Baker and Hubert (1975)",
    aliases=("g2", "baker_hubert"),
    peers="clusterCrit 1.3.0 holds s+ and s- in 8 bits, and gives 31.5 on iris. Its version 1.2.8 "
    "counts ties in s+.",
)
def gamma(ranks: Ranks) -> float:
    """(s+ - s-) / (s+ + s-): how surely a distance within is smaller than one between."""
    return ratio(ranks.concordant - ranks.discordant, ranks.concordant + ranks.discordant, ALL_TIED)


@index(
    best="min",
    bounds=(0, 1),
    source="Rohlf (1974)",
    aliases=("gplus",),
    peers="NbClust divides by Nt only. clusterCrit miscounts as in `gamma`.",
)
def g_plus(ranks: Ranks) -> float:
    """s- / (Nt (Nt - 1) / 2): the share of all comparisons of distances that go the wrong way."""
    return ranks.discordant / math.comb(ranks.n_pairs, 2)


@index(
    best="max",
    bounds=(-1, 1),
    source="Rohlf (1974)",
    peers="NbClust's denominator counts pairs of points, not pairs of pairs, so its values pass "
    "1,000. clusterCrit miscounts as in `gamma`, and rounds Nt / 2 down.",
)
def tau(ranks: Ranks) -> float:
    """(s+ - s-) / sqrt(Nw Nb Nt (Nt - 1) / 2): Kendall's correlation of distance with parting."""
    comparisons = ranks.n_within * ranks.n_between * math.comb(ranks.n_pairs, 2)
    return (ranks.concordant - ranks.discordant) / math.sqrt(comparisons)


@index(
    best="min",
    bounds=(0, 1),
    source="Hubert and Levin (1976)",
    aliases=("cindex",),
    peers="NbClust takes Nw times the least and the greatest distance within clusters, and counts "
    'a singleton as a distance of 1. So does form="nbclust".',
)
def c_index(ranks: Ranks, *, form: str = "default") -> float:
    """(S - Smin) / (Smax - Smin), where S is the sum of the distances within clusters.

    Smin and Smax are the sums of the Nw least and of the Nw greatest of all distances.
    """
    if is_form(form, "nbclust"):
        value = _place_of_mean_within(ranks.clustering)
    else:
        value = ratio(ranks.excess, ranks.greatest_excess, ALL_TIED)
    return min(max(value, 0.0), 1.0)


def _place_of_mean_within(clustering: Clustering) -> float:
    """Say where the mean distance within clusters lies, from the least, 0, to the greatest, 1."""
    data = clustering.data
    if data.settings.sample_size is not None and len(data) > data.settings.sample_size:
        raise Undefined('form="nbclust" needs extremes, which a sample cannot estimate')
    extremes = []
    for rows, diameter in zip(clustering.members(), PairExtremes.of(clustering).diameters):
        if (data.weights[rows] > 1).any():
            extremes += [0.0, diameter]
        elif len(rows) > 1:
            extremes += [spanning_tree(data.take(rows)).lengths.min(), diameter]
        else:
            extremes.append(1 / data.points.distance_unit)
    least, greatest = min(extremes), max(extremes)
    return ratio(PairSums.of(clustering).mean_within - least, greatest - least, ALL_TIED)
