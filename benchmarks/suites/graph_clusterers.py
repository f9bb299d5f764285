"""The clusterers for any shape."""

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.harness import blobs, memory_row, ratio_row, timed
from clustval.clusterers.registry import CLUSTERERS
from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.runtime.settings import Settings

NAMES = ["ctcehc", "nthc", "smknn", "ddc"]
KS = range(2, 51)


def rows():
    X, _ = blobs(100_000, 2, 10)
    peer_time, _ = timed(lambda: [KMeans(k, n_init=1, random_state=0).fit(X) for k in KS])
    for name in NAMES:
        sweep(X[:5000], name, [2, 9])
        our_time, partitions = timed(lambda name=name: sweep(X, name))
        np.testing.assert_array_equal([each.k for each in partitions], KS)
        work = f"{name}, k = 2..50, 100,000 x 2"
        yield ratio_row(work, our_time, "scikit-learn's k-means, one start", peer_time, target=1)
    for name in NAMES:
        yield memory_row(
            f"{name}, k = 10, 100,000 x 2",
            "import clustval as cv; from benchmarks.harness import blobs\n"
            f"X, _ = blobs(100_000, 2, 10); cv.cluster(X[:9999], '{name}', k=10)",
            f"cv.cluster(X, '{name}', k=10, n_jobs=1)",
            limit_mb=256,
        )


def sweep(X, name, ks=KS):
    """Make the partitions from scratch, neighbours and spanning tree included, and score none."""
    partition_at = CLUSTERERS[name].start(Dataset(Points.parse(X), Settings(n_jobs=1)), {})
    return [partition_at(k) for k in ks]
