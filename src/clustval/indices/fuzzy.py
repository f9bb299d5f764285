"""Indices of soft partitions.

In their formulas u is a membership, m the fuzzifier, d a squared distance from a point to a centre,
s one between two centres, and g one from a centre to the mean of the data. J is the sum of u^m d.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from clustval.data.dataset import Undefined
from clustval.indices.registry import Score, index, is_form, ratio
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import require_choice
from clustval.statistics.fuzzy.scatter import FuzzyScatter, each_pair

COINCIDENT = "the points lie on their centres, and two centres coincide"


@index(best="min", bounds=(0, inf), source="Wang, Wang and Zhu (2021)", degree=None, scale="minmax")
def hy(fuzzy: FuzzyScatter) -> Score:
    """Compactness J + O / k over separation: the least sum of u^m of a cluster, plus the least s.

    J sums u^m times the squared distance to each centre, s is a squared distance between centres,
    and O is the mean over points of the smaller membership, summed over each two clusters. It adds
    counts to squared distances, so its choice depends on the units: it presumes columns in [0, 1].
    """
    compactness = fuzzy.objective + fuzzy.sums.overlap / fuzzy.n_points / fuzzy.n_clusters
    separation = float(fuzzy.sums.masses.min() + fuzzy.pair_gaps.min())
    parts = {"compactness": compactness, "separation": separation}
    return Score(ratio(compactness, separation), parts=parts)


@index(
    best="max",
    bounds=(0, 1),
    source="Bezdek (1974)",
    aliases=("pc", "fpc"),
    peers="scikit-fuzzy's fpc.",
)
def partition_coefficient(fuzzy: FuzzyScatter) -> float:
    """The mean over points of the sum of squared memberships: from 1 / k, to 1 if crisp."""
    return float(fuzzy.sums.squares.sum() / fuzzy.n_points)


@index(best="min", bounds=(0, inf), source="Bezdek (1975)", aliases=("pe",))
def partition_entropy(fuzzy: FuzzyScatter) -> float:
    """The mean over points of the entropy of their memberships, in natural logarithms."""
    return fuzzy.sums.entropy / fuzzy.n_points


@index(best="max", bounds=(0, 1), source="Dave (1996)", aliases=("mpc",))
def modified_partition_coefficient(fuzzy: FuzzyScatter) -> float:
    """The partition coefficient, stretched from [1 / k, 1] to [0, 1] to take out its trend in k."""
    k = fuzzy.n_clusters
    return max(0.0, 1 - k / (k - 1) * (1 - partition_coefficient(fuzzy)))


@index(
    best="min",
    bounds=(0, inf),
    source="Xie and Beni (1991)",
    aliases=("xb",),
    same_as="ray_turi",
    peers="UniversalCVI uses u^2 at any fuzzifier. clusterCrit's is xie_beni_nearest_pair.",
)
def xie_beni(fuzzy: FuzzyScatter) -> float:
    """The fuzzy c-means objective per point, over the least squared distance between centres.

    For crisp labels it equals ray_turi.
    """
    return ratio(fuzzy.objective / fuzzy.n_points, fuzzy.pair_gaps.min(), COINCIDENT)


@index(best="max", bounds=(0, 1), source="Chen and Linkens (2004)")
def chen_linkens(fuzzy: FuzzyScatter) -> float:
    """The mean largest membership of a point, minus the mean smaller one of each two clusters."""
    n_pairs = fuzzy.n_clusters * (fuzzy.n_clusters - 1) / 2
    return max(0.0, fuzzy.sums.peaks - fuzzy.sums.overlap / n_pairs) / fuzzy.n_points


@index(best="min", bounds=(0, inf), source="Bensaid et al. (1996)", votes=False)
def bensaid(fuzzy: FuzzyScatter, *, form: str = "default") -> float:
    """The sum over clusters of their part of the objective, per member, over their separation.

    A cluster's separation sums the squared distances from its centre to the others. The index falls
    as k grows, so compare it only at one k. `form="printed"` weighs each squared distance by u
    instead of u^m, as in equation 9 of Wang, Wang and Zhu (2021).
    """
    costs = fuzzy.sums.size_costs if is_form(form, "printed") else fuzzy.sums.costs
    if not fuzzy.gaps.any():
        return ratio(fuzzy.objective, 0, COINCIDENT)
    return float((costs / (fuzzy.sizes * fuzzy.gaps.sum(axis=1))).sum())


@index(
    best="min",
    source="Fukuyama and Sugeno (1989)",
    degree=2,
    peers="e1071 measures from the mean of the centres.",
)
def fukuyama_sugeno(fuzzy: FuzzyScatter) -> float:
    """Fuzzy scatter within clusters, minus that of the centres about the mean of the data."""
    return fuzzy.objective - float(fuzzy.offsets @ fuzzy.sums.masses)


@index(best="min", bounds=(0, inf), source="Kwon (1998)")
def kwon(fuzzy: FuzzyScatter) -> float:
    """The sum of u^2 d plus the mean g, over the least squared distance between centres.

    d is the squared distance from a point to a centre, and g that from a centre to the mean.
    """
    penalised = fuzzy.sums.square_costs.sum() + fuzzy.offsets.mean()
    return ratio(penalised, fuzzy.pair_gaps.min(), COINCIDENT)


@index(best="max", source="Wu and Yang (2005)")
def pcaes(fuzzy: FuzzyScatter, *, normaliser: str | None = None, form: str = "default") -> float:
    """Partition coefficient and exponential separation: the sum of Q / max Q - exp(-s / mean g).

    For each cluster, Q sums its squared memberships, and s and g are the squared distances from its
    centre to the nearest other and to the mean. `form="printed"` divides by the least Q, as in
    equation 12 of Wang, Wang and Zhu (2021), which rewards one tiny cluster. So does
    `normaliser="min"`.
    """
    of_form = "min" if is_form(form, "printed") else "max"
    normaliser = of_form if normaliser is None else normaliser
    require_choice("normaliser", normaliser, ("max", "min"))
    if not fuzzy.offsets.any():
        raise Undefined("all centres coincide")
    squares = fuzzy.sums.squares
    nearest = np.partition(fuzzy.gaps, 1, axis=1)[:, 1]
    compactness = squares / (squares.max() if normaliser == "max" else squares.min())
    return float((compactness - np.exp(-nearest / fuzzy.offsets.mean())).sum())


@index(
    best="min",
    bounds=(0, inf),
    source="Haouas et al. (2017)",
    peers="UniversalCVI 1.3.0 returns this over k^2.",
)
def hf(fuzzy: FuzzyScatter, *, form: str = "default") -> float:
    """(J + mean s) / (n / 2k * (min s + median s)).

    J is the fuzzy c-means objective, and s a squared distance between two centres.
    `form="printed"` is equation 13 of Wang, Wang and Zhu (2021). It weighs by u instead of u^m, and
    divides only that sum by n, not the mean s.
    """
    gaps, n = fuzzy.pair_gaps, fuzzy.n_points
    separation = n / (2 * fuzzy.n_clusters) * (gaps.min() + np.median(gaps))
    if is_form(form, "printed"):
        return ratio(fuzzy.sums.size_costs.sum() + n * gaps.mean(), separation, COINCIDENT)
    return ratio(fuzzy.objective + gaps.mean(), separation, COINCIDENT)


@index(
    best="min",
    bounds=(0, inf),
    source="Zhu, Wang and Wang (2019)",
    status="experimental",
    degree=-2,
)
def zhu(fuzzy: FuzzyScatter, *, form: str = "default") -> float:
    """The sum over points of (1 - largest membership) / distance to the nearest centre.

    That is divided by twice the mean distance from a centre to the mean of the data. This is our
    reading of equation 14 of Wang, Wang and Zhu (2021), and gives more of their results.
    `form="printed"` takes the smallest membership and the sum of the distances to all centres.
    """
    doubt = fuzzy.summed(_printed_doubt) if is_form(form, "printed") else fuzzy.sums.doubt
    return ratio(doubt, 2 * np.sqrt(fuzzy.offsets).mean(), "all centres coincide")


def _printed_doubt(values: Floats, shares: Floats, weights: Floats, centers: Floats) -> float:
    distances = sum(np.linalg.norm(values - center, axis=1) for center in centers)
    return float(weights @ ((1 - shares.min(axis=1)) / distances))


def _add_scaled_parts(scores: Sequence[Score]) -> list[Score]:
    if len(scores) < 2:
        raise Undefined("it is scaled over the candidates of a sweep, so it needs two or more")
    parts = np.array([list(each.parts.values()) for each in scores])
    spans = np.ptp(parts, axis=0)
    totals = ((parts - parts.min(axis=0)) / np.where(spans > 0, spans, 1.0)).sum(axis=1)
    return [replace(each, value=float(total)) for each, total in zip(scores, totals)]


@index(best="min", bounds=(0, 2), source="Ouchicha et al. (2020)", across=_add_scaled_parts)
def ecs(fuzzy: FuzzyScatter) -> Score:
    """SC + PEC, after each is scaled to [0, 1] over the candidates.

    SC is the mean over points of the sum of u d, over the mean squared distance from a centre to
    the mean; d is a squared distance to a centre. PEC is the sum of ln(u^m + (1 - u)^m), over
    n (1 - m) times the partition coefficient.
    """
    if flaw := fuzzy.clustering.partition.flaw:
        raise Undefined(flaw)  # it cannot be selected, so it must not set the scale either
    if not fuzzy.offsets.any():
        raise Undefined("all centres coincide")
    sums = fuzzy.sums
    sc = float(sums.size_costs.sum() / fuzzy.n_points / fuzzy.offsets.mean())
    pec = float(sums.log_certainty / (1 - fuzzy.fuzzifier) / sums.squares.sum())
    return Score(sc + pec, parts={"SC": sc, "PEC": pec})


@index(best="min", bounds=(0, inf), source="Liu, Jiang, Hou and Liu (2021)")
def imi(fuzzy: FuzzyScatter) -> float:
    """For imbalanced clusters: the sum of each one's u^2 d per member, over min t + median t.

    d is the squared distance from a point to a centre, and t that between two centres, multiplied
    by the larger cluster's size over the smaller's.
    """
    sizes = fuzzy.sizes
    imbalance = each_pair(np.maximum.outer(sizes, sizes) / np.minimum.outer(sizes, sizes))
    stretched = fuzzy.pair_gaps * imbalance
    compactness = (fuzzy.sums.square_costs / sizes).sum()
    return ratio(compactness, stretched.min() + np.median(stretched), COINCIDENT)
