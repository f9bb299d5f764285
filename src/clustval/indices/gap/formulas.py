"""The gap statistic."""

import math
from typing import Any

import numpy as np

from clustval.data.dataset import Clustering, Takes, Undefined
from clustval.indices.gap.references import reference_scatters
from clustval.indices.registry import Score, index
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import require_choice
from clustval.runtime.ranges import require_whole
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.series import Series


@index(
    best="first",
    source="Tibshirani, Walther and Hastie (2001)",
    aliases=("gap_statistic",),
    peers="R's clusGap uses unsquared distances and another rule by default. NbClust's reference "
    "sets are all alike and lie on a line.",
    one_cluster=True,
    neighbors=(1,),
    takes=Takes.PLAIN,
    cost="n_refs sweeps",
)
def gap(
    series: Series, *, algorithm: Any = None, n_refs: int = 100, reference: str = "pca"
) -> Score:
    """How far log WSS lies below its mean over `n_refs` sets of uniform data, clustered alike.

    It selects the smallest k with gap(k) >= gap(k + 1) - s(k + 1), where s is the standard error,
    so it can answer 1 if the sweep starts there. The sets fill the data's bounding box, along the
    principal axes ("pca") or the columns ("box"). Outside a sweep, name the `algorithm` that made
    the labels.
    """
    require_whole("n_refs", n_refs, least=2)
    require_choice("reference", reference, ("pca", "box"))
    if algorithm is None:
        raise Undefined("it clusters uniform data too, so set its option `algorithm`")

    def gap_of(clustering: Clustering) -> tuple[float, float]:
        if (within := Scatter.of(clustering).within) == 0:
            raise Undefined("the clusters have no scatter")
        return gap_and_error(within, reference_scatters(clustering, algorithm, n_refs, reference))

    value, error = gap_of(series.clustering)
    try:
        next_value, next_error = gap_of(series.at(1))
    except Undefined:
        return Score(value, standard_error=error)
    return Score(value, standard_error=error, passes=value >= next_value - next_error)


def gap_and_error(within: float, references: Floats) -> tuple[float, float]:
    """Return the gap and its standard error, given the data's and the references' WSS."""
    logs = np.log(references / within)
    return float(logs.mean()), float(logs.std() * math.sqrt(1 + 1 / len(logs)))
