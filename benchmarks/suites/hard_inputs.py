"""k-means on overlapping embeddings, and single linkage on tied distances."""

from functools import partial

import genieclust
import numpy as np
from sklearn.cluster import KMeans

import clustval as cv
from benchmarks.harness import data_folder, race

EQUAL_COST = 1.005  # the most that our sum of squares may be, over the peer's


def rows():
    """Blobs flatter both: k-means settles at once on them, and no two distances tie."""
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(60, 384))[rng.integers(60, size=10_000)]
    shared = rng.normal(size=(10_000, 12)) @ rng.normal(size=(12, 384))
    embeddings = 0.35 * topics + 0.3 * shared + 0.5 * rng.normal(size=topics.shape)
    for X in (embeddings, embeddings.astype(np.float32)):
        yield kmeans("generated", X, 40)
    for name in ("text-banking77", "image-coil20") if data_folder() else ():
        with np.load(data_folder() / "real" / f"{name}.npz") as arrays:
            yield kmeans(name, arrays["X"].astype(np.float32), len(np.unique(arrays["y"])))
    for d, target in [(4, 2), (7, 1), (10, None)]:
        yield single(f"{d} independent", rng.integers(1, 6, (20_000, d)), target)
    for d, target in [(7, 1), (10, None)]:
        traits = rng.normal(size=(20_000, 3)) @ rng.normal(0, 0.5, (3, d))
        answers = np.clip(np.round(3 + traits + rng.normal(0, 0.8, traits.shape)), 1, 5)
        yield single(f"{d} correlated", answers, target)


def kmeans(name, X, k):
    def ours():
        return cv.cluster(X, "kmeans", k, n_init=2, n_jobs=1).labels

    def peer():
        return KMeans(k, n_init=2, random_state=0).fit_predict(X)

    def cost(labels):
        return sum(
            X[labels == c].var(axis=0, dtype=float).sum() * np.sum(labels == c) for c in range(k)
        )

    share = cost(ours()) / cost(peer())
    assert share <= EQUAL_COST, (name, share)
    shape = f"{len(X):,} x {X.shape[1]:,} {X.dtype}"
    work = f"k-means, {name}, {shape}, k = {k}, at {share:.3f} of the peer's cost"
    return race(work, ours, "scikit-learn", peer, target=2, rtol=None)


def single(kind, answers, target):
    X = answers.astype(float)
    return race(
        f"single, {len(X):,} rows of {kind} answers from 1 to 5",
        partial(cv.cluster, X, "single", 5, n_jobs=1),
        "genieclust",
        lambda: genieclust.Genie(5, gini_threshold=1).fit(X),  # a used one would keep its tree
        target,
        rtol=None,  # it takes another of the equally short trees
    )
