"""External indices of the information that two labelings share.

Hr and Hl are the entropies of the reference and of the labels, and MI is their mutual information,
all with natural logarithms. 0/0 is read as 1 if the labelings are the same, and as 0 if not.
"""

import math
from collections.abc import Callable
from math import inf

from clustval.indices.registry import index
from clustval.runtime.errors import require_choice
from clustval.runtime.ranges import require_between
from clustval.statistics.contingency import Contingency

AVERAGES: dict[str, Callable[[float, float], float]] = {
    "arithmetic": lambda first, second: (first + second) / 2,
    "geometric": lambda first, second: math.sqrt(first * second),
    "min": min,
    "max": max,
}


@index(
    best="max",
    bounds=(0, inf),
    source="Shannon (1948)",
    aliases=("mi", "mi_score", "mutual_info_score"),
)
def mutual_info(table: Contingency) -> float:
    """Sum over classes r and clusters l of p(r, l) log(p(r, l) / (p(r) p(l)))."""
    return table.mutual_information


@index(
    best="max",
    bounds=(0, 1),
    source="Strehl and Ghosh (2002)",
    aliases=("nmi", "normalized_mi_score", "normalized_mutual_info_score"),
)
def normalized_mutual_info(table: Contingency, *, average: str = "arithmetic") -> float:
    """MI over an average of Hr and Hl: "arithmetic", "geometric", "min" or "max"."""
    return table.ratio(table.mutual_information, _mean_entropy(table, average))


@index(
    best="max",
    bounds=(-inf, 1),
    source="Vinh, Epps and Bailey (2010)",
    aliases=("ami", "adjusted_mi_score", "adjusted_mutual_info_score"),
)
def adjusted_mutual_info(table: Contingency, *, average: str = "arithmetic") -> float:
    """(MI - E) / (average(Hr, Hl) - E): normalised mutual information, with chance at 0.

    E is the mean of MI over all shuffles of one labeling. `average` is "arithmetic", "geometric",
    "min" or "max".
    """
    entropy = _mean_entropy(table, average)
    if {len(table.class_sizes), len(table.cluster_sizes)} & {1, table.n_points}:
        return float(table.is_identity)  # no shuffle changes MI
    expected = table.expected_information
    return (table.mutual_information - expected) / (entropy - expected)


@index(
    best="max",
    bounds=(0, 1),
    source="Rosenberg and Hirschberg (2007)",
    aliases=("homogeneity_score",),
)
def homogeneity(table: Contingency) -> float:
    """MI / Hr: 1 when no cluster mixes classes."""
    return _explained(table.conditional_entropies[0], table.class_entropy)


@index(
    best="max",
    bounds=(0, 1),
    source="Rosenberg and Hirschberg (2007)",
    aliases=("completeness_score",),
)
def completeness(table: Contingency) -> float:
    """MI / Hl: 1 when no class is split between clusters."""
    return _explained(table.conditional_entropies[1], table.cluster_entropy)


@index(
    best="max",
    bounds=(0, 1),
    source="Rosenberg and Hirschberg (2007)",
    aliases=("v_measure_score",),
    same_as="normalized_mutual_info",
)
def v_measure(table: Contingency, *, beta: float = 1) -> float:
    """(1 + beta) h c / (beta h + c), of the homogeneity h and the completeness c."""
    require_between("beta of v_measure", beta, 0, inf)
    h, c = homogeneity(table), completeness(table)
    return table.ratio((1 + beta) * h * c, beta * h + c)


@index(best="min", bounds=(0, inf), source="Meilă (2007)", aliases=("vi",))
def variation_of_information(table: Contingency) -> float:
    """Hr + Hl - 2 MI: a distance between labelings."""
    return sum(table.conditional_entropies)


def _mean_entropy(table: Contingency, average: str) -> float:
    require_choice("average", average, AVERAGES)
    return AVERAGES[average](table.class_entropy, table.cluster_entropy)


def _explained(remaining: float, entropy: float) -> float:
    return max(1 - remaining / entropy, 0.0) if remaining else 1.0
