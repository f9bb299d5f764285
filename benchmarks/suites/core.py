"""The everyday indices."""

import time

import genieclust
import numpy as np
from sklearn import metrics

import clustval as cv
from benchmarks.harness import blobs, memory_row, race, ratio_row, timed


def rows():
    for n, d, target in [(20_000, 2, 20), (20_000, 16, 10), (20_000, 128, 3.5), (300, 4, 5)]:
        yield silhouette(n, d, "scikit-learn", metrics.silhouette_score, target)
    yield silhouette(20_000, 2, "genieclust", genieclust.cluster_validity.silhouette_index, 4)
    yield many_partitions()
    yield linear_indices()
    yield adjusted_rand()
    yield two_threads()
    yield memory_row(
        "silhouette, 200,000 x 16",
        "import clustval as cv; from benchmarks.harness import blobs\n"
        "X, y = blobs(200_000, 16, 10); cv.score(X[:999], y[:999])",
        "cv.score(X, y)",
        limit_mb=256,
    )


def silhouette(n, d, peer_name, peer, target):
    X, y = blobs(n, d, 10 if n > 1000 else 3)
    work = f"silhouette, {n:,} x {d}"
    return race(work, lambda: cv.score(X, y, n_jobs=1), peer_name, lambda: peer(X, y), target)


def many_partitions():
    X, _ = blobs(20_000, 2, 10)
    runs = {k: cv.cluster(X, k=k, n_init=1).labels for k in range(2, 21)}
    return race(
        "silhouette of 19 k-means partitions, 20,000 x 2",
        lambda: cv.compare(X, runs, ["silhouette"], n_jobs=1).table["silhouette"],
        "scikit-learn",
        lambda: [metrics.silhouette_score(X, labels) for labels in runs.values()],
        target=40,
    )


def linear_indices():
    X, y = blobs(1_000_000, 16, 10)
    names = ["calinski_harabasz", "davies_bouldin"]
    return race(
        "Calinski-Harabasz and Davies-Bouldin, 1,000,000 x 16",
        lambda: list(cv.evaluate(X, y, names, n_jobs=1).values()),
        "scikit-learn",
        lambda: [metrics.calinski_harabasz_score(X, y), metrics.davies_bouldin_score(X, y)],
        target=5,
    )


def adjusted_rand():
    first, second = np.random.default_rng(0).integers(20, size=(2, 1_000_000))
    second[::2] = first[::2]
    return race(
        "adjusted Rand, 1,000,000 labels",
        lambda: cv.agreement(first, second),
        "scikit-learn",
        lambda: metrics.adjusted_rand_score(first, second),
        target=15,
    )


def two_threads():
    X, y = blobs(20_000, 16, 10)
    one, _ = timed(lambda: cv.score(X, y, n_jobs=1), time.perf_counter, patience=3)
    two, _ = timed(lambda: cv.score(X, y, n_jobs=2), time.perf_counter, patience=3)
    return ratio_row("silhouette, 20,000 x 16, two threads", two, "one thread", one, target=1.7)
