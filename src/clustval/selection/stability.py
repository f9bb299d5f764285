"""How well the clusters of a sweep's candidate come back on resamples."""

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.errors import InputError
from clustval.selection.candidates import Candidate
from clustval.statistics.base import Dataset

RESAMPLES, RESAMPLED_SHARE, MOST_RESAMPLED_ROWS = 4, 0.8, 2000


def best_jaccard(labels: Ints, others: Ints, k: int) -> Floats:
    """Return, for each of k clusters, the Jaccard index with its best match among `others`.

    It is NaN for a cluster with no row here. Rows labelled -1 are in no cluster.
    """
    width = others.max() + 2
    cells = np.bincount((labels + 1) * width + others + 1, minlength=(k + 1) * width)
    shared = cells.reshape(k + 1, width)
    sizes = shared.sum(axis=1)
    unions = (shared.sum(axis=0) + sizes[:, None] - shared).clip(min=1)
    return np.where(sizes[1:] > 0, (shared / unions)[1:, 1:].max(axis=1, initial=0), np.nan)


def mean_where_defined(values: Floats) -> Floats:
    """Return the mean of each column, skipping NaN."""
    return np.ma.filled(np.ma.masked_invalid(values).mean(axis=0), np.nan)


def refitted_stability(data: Dataset, candidate: Candidate) -> Floats | None:
    """Cluster resamples again at the same k, and return each cluster's mean best match.

    This is Hennig's (2007) measure. It is None for labels that came without a clusterer, and where
    a parameter such as `eps` settled k, since that means something else on fewer rows.
    """
    method, partition = candidate.method, candidate.partition
    if method is None or candidate.name == candidate.series:
        return None
    size = min(MOST_RESAMPLED_ROWS, round(RESAMPLED_SHARE * len(data)))
    matches = []
    for number in range(RESAMPLES):
        rows = np.sort(data.settings.rng(number + 1).choice(len(data), size, replace=False))
        try:
            again = method(data.take(rows))(candidate.k)
        except InputError:  # too few distinct rows are left for this k
            return None
        matches.append(best_jaccard(partition.codes[rows], again.codes, len(partition.names)))
    return mean_where_defined(np.array(matches))
