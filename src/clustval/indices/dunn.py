"""Dunn's index and its generalisations: the least separation over the greatest width."""

from math import inf

from clustval.indices.registry import Score, index, ratio
from clustval.statistics.pairs import PairExtremes


@index(best="max", bounds=(0, inf), source="Dunn (1974)")
def dunn(extremes: PairExtremes) -> Score:
    """The least distance between clusters over the greatest distance within one."""
    separation, diameter = float(extremes.gaps.min()), float(extremes.diameters.max())
    value = ratio(separation, diameter, "every cluster is one repeated point, and two share it")
    return Score(value, parts={"separation": separation, "diameter": diameter})
