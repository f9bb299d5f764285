"""External indices that count the pairs of rows on which two labelings agree.

Of all pairs, yy are together in both, yn only in the reference, ny only in the labels, and nn in
neither.
"""

import math

from clustval.indices.registry import index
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
    aliases=("folkes_mallows", "fowlkes_mallows_score"),
    peers="scikit-learn gives 0 for all singletons against themselves.",
)
def fowlkes_mallows(table: Contingency) -> float:
    """yy / sqrt((yy + yn)(yy + ny)): the geometric mean of pair precision and recall."""
    yy, yn, ny, _ = table.pairs
    return table.ratio(yy, math.sqrt((yy + yn) * (yy + ny)))
