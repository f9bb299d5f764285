"""Indices that compare a partition with its neighbours in a series over k."""

from math import inf

from clustval.indices.registry import index, ratio
from clustval.statistics.scatter import Scatter
from clustval.statistics.series import Series


@index(
    best="max",
    bounds=(0, inf),
    source="Krzanowski and Lai (1988)",
    aliases=("kl",),
    neighbors=(-1, 1),
)
def krzanowski_lai(scatter: Scatter, series: Series) -> float:
    """|Q(k) / Q(k + 1)|, where Q(k) = (k - 1)^(2/d) WSS(k - 1) - k^(2/d) WSS(k)."""
    before, here, after = (
        each.n_clusters ** (2 / scatter.n_columns) * each.within
        for each in (Scatter.of(series.at(-1)), scatter, Scatter.of(series.at(1)))
    )
    return abs(ratio(before - here, here - after, "the clusters have no scatter left to remove"))
