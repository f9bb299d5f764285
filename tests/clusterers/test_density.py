"""DBSCAN, HDBSCAN and density peaks."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, HDBSCAN

import clustval as cv


@pytest.fixture(scope="module")
def cloudy():
    rng = np.random.default_rng(0)
    clouds = [rng.normal(rng.uniform(0, 20, 2), rng.uniform(0.3, 1), (90, 2)) for _ in range(7)]
    return np.vstack([*clouds, rng.uniform(0, 20, (70, 2))])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("eps", "min_samples"), [(0.3, 5), (0.7, 12), (0.5, 1), (0.01, 3)])
def test_dbscan_has_the_cores_and_noise_of_scikit_learn(cloudy, metric, eps, min_samples):
    assert_like_scikit_learn(cloudy, eps=eps, min_samples=min_samples, metric=metric)


@pytest.mark.parametrize(("eps", "min_samples"), [(5.5, 1), (5.5, 2), (6, 5), (7, 60), (7, 2000)])
def test_dbscan_of_wide_rows_has_the_cores_and_noise_of_scikit_learn(eps, min_samples):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 32)) + rng.normal(size=(5, 32))[rng.integers(5, size=1200)]
    assert_like_scikit_learn(X, eps=eps, min_samples=min_samples)


def assert_like_scikit_learn(X, **options):
    peer, ours = DBSCAN(**options).fit(X), cv.cluster(X, "dbscan", **options)
    cores = peer.core_sample_indices_
    assert np.array_equal(ours.labels < 0, peer.labels_ < 0)
    assert len(set(zip(ours.labels[cores], peer.labels_[cores]))) == ours.k
    assert ours.k == peer.labels_.max() + 1


def test_dbscan_reports_the_eps_that_gives_each_k(cloudy):
    result = cv.sweep(cloudy * 1e200, "dbscan", range(2, 40), "cip", max_noise=0.1)
    assert len(result.candidates) > 3
    assert "No eps gives 39 clusters" in result.failures["dbscan k=39"]
    for each in result.candidates:
        assert each.coverage >= 0.9
        again = cv.cluster(cloudy * 1e200, "dbscan", eps=each.partition.info["eps"])
        assert np.array_equal(again, each.labels)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "manhattan"])
def test_dbscan_at_one_radius_agrees_with_a_grid_where_distances_tie(metric):
    X = np.random.default_rng(1).integers(1, 30, size=(400, 2))
    radii = [1e-5, 3e-5, 1e-4] if metric == "cosine" else [0.5, 1, 2]
    result = cv.sweep(X, "dbscan", indices="cip", grid={"eps": radii}, metric=metric, min_samples=3)
    assert len(result.candidates) == len(radii)
    for eps, each in zip(radii, result.candidates):
        alone = cv.cluster(X, "dbscan", eps=eps, metric=metric, min_samples=3)
        assert np.array_equal(alone, each.labels)


def test_a_grid_of_eps_outlives_all_noise_and_one_cluster(blobs):
    result = cv.sweep(blobs()[0], "dbscan", grid={"eps": [1e-6, 2, 100]})
    assert result.best("silhouette").name == "dbscan eps=2"
    assert len(result.reasons["silhouette"]) == 2


@pytest.mark.parametrize("method", ["eom", "leaf"])
@pytest.mark.parametrize("size", [2, 5, 30, 400])
def test_hdbscan_equals_scikit_learn_where_no_edges_tie(cloudy, method, size):
    options = {"min_cluster_size": size, "min_samples": 1, "cluster_selection_method": method}
    peer = HDBSCAN(**options, copy=True).fit_predict(cloudy)
    ours = cv.cluster(cloudy, "hdbscan", **options).labels
    assert np.array_equal(ours < 0, peer < 0)
    assert cv.agreement(peer, ours) == 1


@pytest.mark.parametrize("size", [5, 15, 40])
def test_hdbscan_is_close_to_scikit_learn_and_ignores_row_order(cloudy, size):
    ours = cv.cluster(cloudy, "hdbscan", min_cluster_size=size).labels
    backwards = cv.cluster(cloudy[::-1], "hdbscan", min_cluster_size=size).labels[::-1]
    assert cv.agreement(HDBSCAN(size, copy=True).fit_predict(cloudy), ours) > 0.97
    assert cv.agreement(backwards, ours) == 1


def test_hdbscan_sweeps_its_own_grid(blobs):
    result = cv.sweep(blobs()[0], "hdbscan")
    assert [each.params["min_cluster_size"] for each in result.candidates] == [5, 10, 20]
    assert result.best("silhouette").k == 3


def naive_density_peaks(points, k, kernel):
    pairs = np.sort(pdist(points))
    dc, distances = pairs[math.ceil(len(pairs) / 50) - 1], squareform(pdist(points))
    terms = distances <= dc * (1 + 1e-9) if kernel == "cutoff" else np.exp(-((distances / dc) ** 2))
    rho = (terms * (1 - np.eye(len(points)))).sum(axis=1)
    ranked = sorted(range(len(points)), key=lambda i: -rho[i])
    parent = {i: min(ranked[:p], key=distances[i].item) for p, i in enumerate(ranked) if p}
    others = sorted(parent, key=lambda i: -rho[i] * distances[i, parent[i]])
    labels = {center: center for center in [ranked[0], *others[: k - 1]]}
    for i in ranked:
        labels[i] = labels[i] if i in labels else labels[parent[i]]
    return [labels[i] for i in range(len(points))], dc


@pytest.mark.parametrize("kernel", ["cutoff", "gaussian"])
def test_density_peaks_matches_its_definition(cloudy, kernel):
    labels, dc = naive_density_peaks(cloudy, 9, kernel)
    ours = cv.cluster(cloudy, "density_peaks", 9, kernel=kernel)
    assert ours.info["dc"] == pytest.approx(dc)
    assert cv.agreement(labels, ours) == 1
    assert np.array_equal(
        ours, cv.cluster(cloudy * 1e200, "density_peaks", 9, kernel=kernel, dc=dc * 1e200)
    )
