"""External indices that count the pairs of rows on which two labelings agree.

Of all pairs, yy are together in both, yn only in the reference, ny only in the labels, and nn in
neither. 0/0 is read as 1 if the labelings are the same, and as 0 if not.
"""

import math

from clustval.indices.registry import index
from clustval.runtime.ranges import require_between
from clustval.statistics.contingency import Contingency


@index(best="max", bounds=(0, 1), source="Rand (1971)", aliases=("rand_score",))
def rand(table: Contingency) -> float:
    """(yy + nn) / (yy + yn + ny + nn): the share of pairs treated alike."""
    yy, yn, ny, nn = table.pairs
    return table.ratio(yy + nn, yy + yn + ny + nn)


@index(
    best="max",
    bounds=(-0.5, 1),
    source="Hubert and Arabie (1985)",
    aliases=("ari", "adjusted_rand_score"),
)
def adjusted_rand(table: Contingency) -> float:
    """2 (yy nn - yn ny) / ((yy + yn)(yn + nn) + (yy + ny)(ny + nn)): Rand's, with chance at 0."""
    yy, yn, ny, nn = table.pairs
    return table.ratio(2 * (yy * nn - yn * ny), (yy + yn) * (yn + nn) + (yy + ny) * (ny + nn))


@index(
    best="max",
    bounds=(0, 1),
    source="Jaccard (1901)",
    peers="Not scikit-learn's jaccard_score, which is for classifiers.",
)
def jaccard(table: Contingency) -> float:
    """yy / (yy + yn + ny): of the pairs together in either labeling, the share in both."""
    yy, yn, ny, _ = table.pairs
    return table.ratio(yy, yy + yn + ny)


@index(
    best="max",
    bounds=(0, 1),
    source="Fowlkes and Mallows (1983)",
    aliases=("folkes_mallows", "fm_score", "fowlkes_mallows_score"),
    peers="scikit-learn gives 0 for all singletons against themselves.",
)
def fowlkes_mallows(table: Contingency) -> float:
    """yy / sqrt((yy + yn)(yy + ny)): the geometric mean of pair precision and recall."""
    yy, yn, ny, _ = table.pairs
    return table.ratio(yy, math.sqrt((yy + yn) * (yy + ny)))


@index(best="max", bounds=(0, 1), source="Wallace (1983)", aliases=("precision",))
def pair_precision(table: Contingency) -> float:
    """yy / (yy + ny): of the pairs together in the labels, the share that belong together."""
    yy, _, ny, _ = table.pairs
    return table.ratio(yy, yy + ny)


@index(best="max", bounds=(0, 1), source="Wallace (1983)", aliases=("recall",))
def pair_recall(table: Contingency) -> float:
    """yy / (yy + yn): of the pairs together in the reference, the share that the labels keep."""
    yy, yn, _, _ = table.pairs
    return table.ratio(yy, yy + yn)


@index(
    best="max",
    bounds=(0, 1),
    source="van Rijsbergen (1979)",
    aliases=("f_measure_score",),
    peers="permetrics calls this the F-measure. Our `f_measure` matches classes with clusters.",
)
def pair_f_measure(table: Contingency, *, beta: float = 1) -> float:
    """(1 + beta²) yy / ((1 + beta²) yy + beta² yn + ny): pair precision and recall in one."""
    require_between("beta of pair_f_measure", beta, 0, math.inf)
    yy, yn, ny, _ = table.pairs
    return table.ratio((1 + beta**2) * yy, (1 + beta**2) * yy + beta**2 * yn + ny)


@index(best="max", bounds=(0, 1), source="Dice (1945)", same_as="pair_f_measure")
def czekanowski_dice(table: Contingency) -> float:
    """2 yy / (2 yy + yn + ny): the harmonic mean of pair precision and recall."""
    return pair_f_measure(table)


@index(best="max", bounds=(0, 1), source="Kulczyński (1927)")
def kulczynski(table: Contingency) -> float:
    """(yy / (yy + ny) + yy / (yy + yn)) / 2: the mean of pair precision and recall."""
    return (pair_precision(table) + pair_recall(table)) / 2


@index(
    best="max",
    bounds=(-1, 1),
    source="Hubert (1977)",
    aliases=("clusterCrit.Hubert",),
    peers="A bare `hubert` means this in `agreement`, and elsewhere NbClust's `modified_hubert`.",
)
def hubert_gamma(table: Contingency) -> float:
    """(yy nn - yn ny) / sqrt((yy + yn)(yy + ny)(nn + yn)(nn + ny)): the correlation over pairs."""
    yy, yn, ny, nn = table.pairs
    covariance, variances = yy * nn - yn * ny, (yy + yn) * (yy + ny) * (nn + yn) * (nn + ny)
    # Dividing the exact squares gives exactly 1 for equal labelings.
    return math.copysign(math.sqrt(table.ratio(covariance**2, variances)), covariance)


@index(
    best="max",
    bounds=(-1, 1),
    source="Yule (1912)",
    peers="clusterCrit omits the square root.",
    same_as="hubert_gamma",
)
def phi(table: Contingency) -> float:
    """The phi coefficient of the table of yy, yn, ny and nn."""
    return hubert_gamma(table)


@index(best="none", source="McNemar (1947)")
def mcnemar(table: Contingency) -> float:
    """(yn - ny) / sqrt(yn + ny): positive when the labels are finer than the reference.

    It is no measure of similarity, and is 0 for equal labelings.
    """
    _, yn, ny, _ = table.pairs
    return (yn - ny) / math.sqrt(yn + ny) if yn + ny else 0.0


@index(best="max", bounds=(0, 1), source="Rogers and Tanimoto (1960)")
def rogers_tanimoto(table: Contingency) -> float:
    """(yy + nn) / (yy + nn + 2 (yn + ny)): Rand's, with disagreements counted twice."""
    yy, yn, ny, nn = table.pairs
    return (yy + nn) / (yy + nn + 2 * (yn + ny))


@index(best="max", bounds=(0, 1), source="Russell and Rao (1940)", aliases=("russel_rao",))
def russell_rao(table: Contingency) -> float:
    """yy / (yy + yn + ny + nn): the share of all pairs that are together in both.

    It stays below 1 even for equal labelings.
    """
    return table.pairs.both / sum(table.pairs)


@index(best="max", bounds=(0, 1), source="Sokal and Sneath (1963)")
def sokal_sneath1(table: Contingency) -> float:
    """yy / (yy + 2 (yn + ny)): Jaccard's, with disagreements counted twice."""
    yy, yn, ny, _ = table.pairs
    return table.ratio(yy, yy + 2 * (yn + ny))


@index(best="max", bounds=(0, 1), source="Sokal and Sneath (1963)")
def sokal_sneath2(table: Contingency) -> float:
    """(yy + nn) / (yy + nn + (yn + ny) / 2): Rand's, with disagreements counted half."""
    yy, yn, ny, nn = table.pairs
    return (yy + nn) / (yy + nn + (yn + ny) / 2)
