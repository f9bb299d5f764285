"""External indices that match classes with clusters.

C_rl of the n rows are in class r of the reference and cluster l of the labels. The kr classes have
sizes R_r, and the kl clusters L_l. match(A) is the largest sum of entries of A with at most one in
each row and column.
"""

import numpy as np

from clustval.indices.registry import index
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.contingency import Contingency


@index(best="max", bounds=(0, 1), source="Zhao and Karypis (2001)", aliases=("purity_score",))
def purity(table: Contingency) -> float:
    """The share of rows that are in the commonest class of their cluster.

    It is 1 when every row is a cluster of its own.
    """
    return float(_maxima(table.clusters, table.counts).sum() / table.n_points)


@index(
    best="max",
    bounds=(0, 1),
    source="Larsen and Aone (1999)",
    peers="The F-measure of permetrics is `pair_f_measure`.",
)
def f_measure(table: Contingency) -> float:
    """Mean over classes, by size, of the F-score of their best cluster: 2 C_rl / (R_r + L_l)."""
    sizes = table.class_sizes[table.classes] + table.cluster_sizes[table.clusters]
    best = _maxima(table.classes, 2 * table.counts / sizes)
    return float(np.average(best, weights=table.class_sizes))


@index(
    best="max",
    bounds=(-1, 1),
    source="Gagolewski (2024)",
    aliases=("nca",),
    peers="genieclust refuses unequal numbers of classes and clusters.",
)
def normalized_clustering_accuracy(table: Contingency) -> float:
    """(match(C_rl / R_r) - 1) / (kr - 1): the mean share of a class in its cluster, from chance.

    It can be negative only when there are more clusters than classes.
    """
    matched = table.best_match(table.counts / table.class_sizes[table.classes])
    return table.ratio(matched - 1, len(table.class_sizes) - 1)


@index(best="max", bounds=(0, 1), source="Rezaei and Fränti (2016)", aliases=("psi",))
def pair_sets_index(table: Contingency, *, simplified: bool = False) -> float:
    """(match(C_rl / max(R_r, L_l)) - E) / (max(kr, kl) - E), or 0 if that is negative.

    E is what chance gives: pair the classes and clusters in order of size, add up the smaller size
    of each pair, and divide by n. With `simplified` it is 1.
    """
    larger = np.maximum(table.class_sizes[table.classes], table.cluster_sizes[table.clusters])
    fewer, more = sorted(map(np.sort, (table.class_sizes, table.cluster_sizes)), key=len)
    chance = 1.0 if simplified else np.minimum(fewer, more[-len(fewer) :]).sum() / table.n_points
    return max(table.ratio(table.best_match(table.counts / larger) - chance, len(more) - chance), 0)


def _maxima(groups: Ints, values: Floats) -> Floats:
    maxima = np.zeros(groups.max() + 1)
    np.maximum.at(maxima, groups, values)
    return maxima
