"""How the clusters of two labelings overlap, for labels that are numbered from 0 already."""

import numpy as np

from clustval.runtime.arrays import Floats, Ints


def shared_rows(labels: Ints, k: int, others: Ints, other_k: int) -> Ints:
    """Return table[a, b], the number of rows in cluster a of `labels` and b of `others`."""
    return np.bincount(labels * other_k + others, minlength=k * other_k).reshape(k, other_k)


def jaccards(shared: Ints) -> Floats:
    """Return each cell's share of the rows that are in either of its two clusters."""
    return shared / (shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared).clip(min=1)


def best_jaccard(labels: Ints, others: Ints, k: int) -> Floats:
    """Return, for each of k clusters, the Jaccard index with its best match among `others`.

    It is NaN for a cluster with no row here. Rows labelled -1 are in no cluster.
    """
    shared = shared_rows(labels + 1, k + 1, others + 1, others.max() + 2)
    return np.where(shared[1:].any(axis=1), jaccards(shared)[1:, 1:].max(axis=1, initial=0), np.nan)
