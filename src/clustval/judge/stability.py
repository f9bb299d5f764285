"""How well clusters come back on resamples: each one's mean best Jaccard index (Hennig 2007)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.judge.measuring.overlaps import best_jaccard
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings
from clustval.selection.candidates import Candidate

RESAMPLES, RESAMPLED_SHARE, MAX_RESAMPLED_ROWS = 4, 0.8, 2000


def refitted_stability(data: Dataset, candidate: Candidate) -> Floats | None:
    """Cluster resamples again at the same k.

    It is None for labels that came without a clusterer, and where a parameter such as `eps` settled
    k, since that means something else on fewer rows.
    """
    method, partition = candidate.method, candidate.partition
    if method is None or candidate.asked_k is None:
        return None

    def refit(rows: Ints) -> list[Ints]:
        return [method(data.take(rows))(candidate.k).codes]

    one_by_one = replace(data.settings, n_jobs=1)  # a user's clusterer may not be thread-safe
    try:
        return mean_matches(partition.codes, len(partition.names), refit, one_by_one)
    except InputError:  # too few distinct rows are left for this k
        return None


def mean_matches(
    labels: Ints, k: int, cluster_again: Callable[[Ints], list[Ints]], settings: Settings
) -> Floats:
    def matches(number: int) -> Floats:
        rows = settings.rng(number + 1).choice(len(labels), resample_size(labels), replace=False)
        return np.max([best_jaccard(labels[rows], each, k) for each in cluster_again(rows)], axis=0)

    found = np.array(list(settings.map(matches, range(RESAMPLES), "Resampling")))
    return np.ma.filled(np.ma.masked_invalid(found).mean(axis=0), np.nan)


def resample_size(labels: Ints) -> int:
    return min(MAX_RESAMPLED_ROWS, round(RESAMPLED_SHARE * len(labels)))
