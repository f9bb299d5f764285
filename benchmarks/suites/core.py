"""The everyday indices."""

import time
from functools import partial

import genieclust
import numpy as np
from sklearn import metrics

import clustval as cv
from benchmarks.harness import blobs, memory_row, race, ratio_row, timed, topics


def rows():
    for d, k, target in [(2, 10, 60), (16, 10, 30), (128, 10, 9), (2, 50, 150), (16, 50, 60)]:
        yield silhouette(d, k, "scikit-learn", metrics.silhouette_score, target)
    yield silhouette(2, 10, "genieclust", genieclust.cluster_validity.silhouette_index, 4)
    yield pruned("silhouette", "200,000 x 16, k = 100", *blobs(200_000, 16, 100), target=15)
    yield from pruned_elsewhere()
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


def silhouette(d, k, peer_name, peer, target):
    X, y = blobs(20_000, d, k)
    work = f"silhouette, 20,000 x {d}, k = {k}"
    ours = partial(cv.score, X, y, n_jobs=1)
    return race(work, ours, peer_name, partial(peer, X, y), target, rtol=1e-9)


def pruned(index, shape, X, labels, target=None):
    """Beside an index that needs every pair, another is read from that same pass."""
    both = [index, "mcclain_rao" if index == "silhouette" else "wint"]
    cv.evaluate(X[:999], labels[:999], both)
    return race(
        f"{index}, {shape}",
        lambda: cv.evaluate(X, labels, index, n_jobs=1)[index],
        "all pairs",
        lambda: cv.evaluate(X, labels, both, n_jobs=1)[index],
        target,
        rtol=1e-9,
    )


def pruned_elsewhere():
    """Blobs flatter the bounds. Cuts through one cloud and overlapping topics do not."""
    rng = np.random.default_rng(1)
    clouds = {
        "20,000 x 2, uniform": rng.random((20_000, 2)),
        "20,000 x 10, one cloud": rng.normal(size=(20_000, 10)),
        "20,000 x 128, 96 topics": topics(20_000, 128, 96)[0],
    }
    for name, X in clouds.items():
        for k in (10, 50):
            labels = cv.cluster(X, k=k, n_init=1, repair=False).labels
            for index in ("silhouette", "dunn"):
                yield pruned(index, f"{name}, k-means at {k}", X, labels)
    X, labels = blobs(20_000, 16, 10)
    yield pruned("dunn", "20,000 x 16, k = 10", X, labels)
    for index in ("silhouette", "dunn"):
        yield pruned(index, "20,000 x 16, random labels", X, rng.permutation(labels), target=0.95)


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
