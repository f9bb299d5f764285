"""Fuzzy c-means and the fuzzy indices."""

import numpy as np
from skfuzzy.cluster import cmeans

import clustval as cv
from benchmarks.harness import blobs, memory_row, race, ratio_row, timed

K, ROUNDS = 10, 20


def rows():
    yield fit(100_000, 2, 2.0, target=15)
    yield fit(100_000, 16, 2.0, target=7)
    for n, fuzzifier in [(100_000, 1.7), (1000, 2.0), (1000, 1.7)]:
        yield from (fit(n, d, fuzzifier, target=3) for d in (2, 16))
    yield from (all_indices(d, fuzzifier) for d in (2, 16) for fuzzifier in (2.0, 1.7))
    yield memory_row(
        "fcm, 5,000,000 x 10, 10 clusters (memberships take 381 MB)",
        "import clustval as cv; from benchmarks.harness import blobs\n"
        "X, _ = blobs(5_000_000, 10, 10); cv.cluster(X[:999], 'fcm', 10)",
        "cv.cluster(X, 'fcm', 10, n_jobs=1)",
        limit_mb=381,
    )


def fit(n, d, fuzzifier, target):
    """Both make the same number of rounds. Our time includes the start and the memberships."""
    X, _ = blobs(n, d, K)

    def ours():
        options = {"fuzzifier": fuzzifier, "n_init": 1, "max_iter": ROUNDS, "tol": 0, "n_jobs": 1}
        return cv.cluster(X, "fcm", K, **options).memberships

    work = f"fcm, {n:,} x {d}, fuzzifier {fuzzifier:g}, {ROUNDS} rounds"
    return race(
        work, ours, "scikit-fuzzy", lambda: cmeans(X.T, K, fuzzifier, 0, ROUNDS), target, rtol=None
    )


def all_indices(d, fuzzifier):
    X, _ = blobs(100_000, d, K)
    names = list(cv.catalogue().query("kind == 'fuzzy'").index)
    peer_time, (centers, shares, *_, fpc) = timed(lambda: cmeans(X.T, K, fuzzifier, 0, ROUNDS))
    partition = cv.Partition(memberships=shares.T, centers=centers, fuzzifier=fuzzifier)
    our_time, scores = timed(lambda: cv.evaluate(X, partition, names, n_jobs=1))
    np.testing.assert_allclose(scores["partition_coefficient"], fpc)
    work = f"{len(names)} fuzzy indices, 100,000 x {d}, fuzzifier {fuzzifier:g}"
    return ratio_row(work, our_time, "a round of scikit-fuzzy", peer_time / ROUNDS, target=1)
