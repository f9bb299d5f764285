"""Clusters' overlaps and centres, without checks, for labels that are numbered from 0."""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.centers.scatter import Moments
from clustval.statistics.contingency import shared_rows


def jaccards(shared: Ints) -> Floats:
    """Return each cell's share of the rows that are in either of its two clusters."""
    return shared / (shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared).clip(min=1)


def best_jaccard(labels: Ints, others: Ints, k: int) -> Floats:
    """Return, for each of k clusters, the Jaccard index with its best match among `others`.

    It is NaN for a cluster with no row here. Rows labelled -1 are in no cluster.
    """
    shared = shared_rows(labels + 1, k + 1, others + 1, others.max() + 2)
    return np.where(shared[1:].any(axis=1), jaccards(shared)[1:, 1:].max(axis=1, initial=0), np.nan)


def cluster_centers(values: Floats, labels: Ints) -> Floats:
    return Moments.of_block(values, labels, n_clusters=labels.max() + 1).centers
