"""Kernel k-means."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import clustval as cv
from clustval.clusterers.centers.kernel_kmeans import _improve
from replication.papers.ancv import parameters


def naive_costs(X, labels, sigma):
    """Return the squared distance in feature space from each row to each cluster's centre."""
    K = np.exp(-cdist(X, X, "sqeuclidean") / (2 * sigma**2))
    clusters = [labels == label for label in range(labels.max() + 1)]
    return np.column_stack([1 - 2 * K[:, c].mean(axis=1) + K[c][:, c].mean() for c in clusters])


def test_ends_with_each_row_in_its_cheapest_cluster(case):
    found = cv.cluster(case.points, "kernel_kmeans", k=4)
    distances = pdist(case.points)
    assert found.info["sigma"] == pytest.approx(np.median(distances[distances > 0]))
    costs = naive_costs(case.points, found.labels, found.info["sigma"])
    own = costs[np.arange(len(costs)), found.labels]
    assert own == pytest.approx(costs.min(axis=1))
    assert found.info["cost"] == pytest.approx(own.sum())


def test_the_cost_never_rises():
    X = np.random.default_rng(0).normal(size=(300, 2))
    costs = [
        cv.cluster(X, "kernel_kmeans", k=8, sigma=0.7, n_init=1, max_iter=rounds).info["cost"]
        for rounds in range(1, 15)
    ]
    assert all(later <= earlier for earlier, later in pairwise(costs))
    assert costs[-1] < costs[0]


def test_an_emptied_cluster_is_refilled():
    X = np.array([[0.0], [0.1], [0.2], [10.0], [10.05], [10.5]])
    gaps = 1 - np.exp(-cdist(X, X, "sqeuclidean") / 2)
    _, labels = _improve(gaps, np.array([0, 0, 1, 1, 2, 2]), k=3, max_iter=10)
    assert labels.tolist() == [0, 0, 0, 1, 1, 2]


def test_a_seed_repeats_alone_in_a_sweep_and_on_threads():
    X = np.random.default_rng(0).random((200, 2))
    swept = cv.sweep(X, "kernel_kmeans", [3, 12], ["cip"], random_state=5, n_jobs=2)
    best = swept.best("cip")
    alone = cv.cluster(X, "kernel_kmeans", k=best.k, random_state=5, n_jobs=1)
    assert alone.labels.tolist() == best.labels.tolist()
    first, second = (cv.cluster(X, "kernel_kmeans", k=12, random_state=seed) for seed in (5, 6))
    assert first.labels.tolist() != second.labels.tolist()


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e200])
def test_sigma_is_in_the_units_of_the_data(unit):
    X = np.random.default_rng(0).normal(size=(100, 2))
    plain = cv.cluster(X, "kernel_kmeans", k=4, sigma=0.5)
    scaled = cv.cluster(X * unit, "kernel_kmeans", k=4, sigma=0.5 * unit)
    assert scaled.labels.tolist() == plain.labels.tolist()
    assert scaled.info["sigma"] / unit == pytest.approx(0.5)


@pytest.mark.parametrize("options", [{}, {"sigma": 1e12}, {"sigma": 2.0}, {"metric": "manhattan"}])
def test_finds_blobs(options, blobs):
    X, truth = blobs()
    assert cv.agreement(truth, cv.cluster(X, "kernel_kmeans", k=3, **options)) == 1


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([0, 0, 0, 1, 1], {}, "2 distinct rows cannot make 3"),
        (np.zeros(9), {}, "1 distinct row cannot make 3"),
        (np.arange(9), {"sigma": 0}, "sigma must be"),
        (np.arange(50_000), {}, "GB for the pairs of 50,000 rows"),
    ],
)
def test_refuses(X, options, message):
    with pytest.raises(cv.InputError, match=message):
        cv.cluster(X, "kernel_kmeans", k=3, **options)


@pytest.mark.parametrize("key", ["ds01", "ds09"])
def test_recovers_blobs_and_rings_with_the_papers_sigma(key, reference):
    name, params = f"papers/ancv-{key}", parameters("kernel_kmeans", key)
    found = cv.cluster(reference.points(name), "kernel_kmeans", k=3, scale="minmax", **params)
    assert cv.agreement(reference.labels(name), found) > 0.99
