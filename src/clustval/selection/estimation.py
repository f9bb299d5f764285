"""What `sample_size` does to an index: estimate it, leave it exact, or refuse."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from clustval.data.dataset import Clustering, Dataset, Undefined
from clustval.indices.registry import Index, Score
from clustval.runtime.caller import setting
from clustval.selection.estimates import ESTIMATORS, jackknife
from clustval.statistics.pairs.sums import NearSums, PairSums


def needs_estimate(index: Index, data: Dataset) -> bool:
    """Whether a sample was asked for, and the exact value would measure all pairs of rows."""
    if (size := data.settings.sample_size) is None:
        return False
    if data.points.storage.needs not in PairSums.takes:  # so even few rows are drawn from it
        return reads_only_sums(index)
    if len(data) <= size:
        return False
    return index.measures_all_pairs(has_tree=data.points.euclidean_values is not None)


def reads_only_sums(index: Index) -> bool:
    return index.statistics in ((NearSums,), (PairSums,))


def estimate(
    index: Index, clustering: Clustering, apply: Callable[[Sequence[Any]], Score]
) -> Score:
    """Return the score of a sample with its standard error. `apply` runs it on its statistics."""
    if index.kind != "internal" or not ESTIMATORS.keys() >= set(index.statistics):
        return Score.undefined(
            "it needs more than means and ranks of distances, which are all that a sample "
            f"estimates honestly; leave {setting('sample_size')} out"
        )
    try:
        samples = [ESTIMATORS[each](clustering) for each in index.statistics]
    except Undefined as reason:
        return Score.undefined(reason)
    count = max(map(len, samples))
    whole, *replicates = map(apply, zip(*(each * (count // len(each)) for each in samples)))
    if whole.reason or not replicates:
        return whole
    values = [each.value for each in replicates]
    if not math.isfinite(whole.value + sum(values)):
        return Score.undefined("the sample is too small to estimate it; raise sample_size")
    value, error = jackknife(whole.value, values)
    low, high = index.bounds
    value = float(min(max(value, low), high))
    return replace(whole, value=value, standard_error=error, per_point=None)
