"""Other metrics, sparse rows and estimates."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics

import clustval as cv
from benchmarks.harness import blobs, race


def rows():
    X, y = blobs(20_000, 384, 10)
    yield silhouette("20,000 x 384 float32", X.astype(np.float32), y, "cosine", 50, rtol=1e-5)
    yield silhouette("20,000 x 16", *blobs(20_000, 16, 10), "manhattan", 5)
    X, y = blobs(10_000, 4, 10)
    yield silhouette("10,000 rows", cdist(X, X), y, "precomputed", 2)
    X, y = documents(10_000, 50_000)
    for metric in ("cosine", "euclidean"):
        yield silhouette("10,000 x 50,000 sparse", X, y, metric)


def silhouette(size, X, y, metric, target=None, rtol=1e-9):
    return race(
        f"{metric} silhouette, {size}",
        lambda: cv.score(X, y, metric=metric, n_jobs=1),
        "scikit-learn",
        lambda: metrics.silhouette_score(X, y, metric=metric),
        target,
        rtol,
    )


def documents(n, d, words=80, topics=10):
    """Return word counts that follow Zipf's law, half common to all topics, and the topics."""
    rng = np.random.default_rng(0)
    labels = rng.integers(topics, size=n)
    ranks = (d ** rng.random((n, words))).astype(int)
    ranks[:, ::2] += labels[:, None] * (d // topics)
    cells = np.arange(n).repeat(words), ranks.ravel() % d
    return sparse.csr_array((np.ones(n * words), cells), shape=(n, d)), labels
