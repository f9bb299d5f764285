"""The Gaussian mixture, spectral clustering and affinity propagation."""

import numpy as np
import pytest
from sklearn.cluster import AffinityPropagation
from sklearn.datasets import make_circles, make_moons
from sklearn.mixture import GaussianMixture

import clustval as cv


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
def test_gmm_reaches_the_optimum_of_scikit_learn(blobs, covariance_type):
    points, labels = blobs(n=300, d=3)
    points = points + np.random.default_rng(1).normal(size=points.shape) * (1 + labels[:, None])
    options = {"covariance_type": covariance_type, "tol": 1e-9, "max_iter": 500}
    peer = GaussianMixture(3, random_state=0, **options).fit(points)
    ours = cv.cluster(points, "gmm", 3, **options)
    assert ours.info["bic"] == pytest.approx(peer.bic(points), rel=1e-6)
    assert cv.agreement(peer.predict(points), ours) == 1
    order, peer_order = ours.centers[:, 1].argsort(), peer.means_[:, 1].argsort()
    assert np.allclose(ours.centers[order], peer.means_[peer_order], atol=1e-3)
    assert np.allclose(
        ours.memberships[:, order], peer.predict_proba(points)[:, peer_order], atol=1e-3
    )


@pytest.mark.parametrize("d", [12, 2500])
def test_gmm_with_factors_looks_past_what_all_clusters_share(d):
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    shared = rng.normal(size=(200, 1)) * rng.choice([-1.0, 1.0], d)
    points = shared + rng.normal(size=(200, d)) + 2.5 * labels[:, None]
    found = cv.cluster(points, "gmm", 2, covariance_type="factor", n_factors=1)
    assert cv.agreement(labels, found) > 0.95
    assert found.info["bic"] < cv.cluster(points, "gmm", 2, covariance_type="diag").info["bic"]


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "factor"])
def test_gmm_on_many_blocks_is_the_same_on_any_number_of_threads(covariance_type):
    points = np.random.default_rng(0).exponential(size=(120_000, 6))
    options = {"covariance_type": covariance_type, "max_iter": 4, "n_init": 1}
    one, two = (cv.cluster(points, "gmm", 4, n_jobs=n_jobs, **options) for n_jobs in (1, 2))
    assert one.info == two.info
    some = one.soft[np.array([70_000, 3])]
    assert np.array_equal(one.memberships, two.memberships)
    assert np.array_equal(one.memberships.argmax(axis=1), one.labels)
    assert np.allclose(some, one.memberships[[70_000, 3]])


def test_gmm_keeps_the_digits_of_tight_clusters_under_a_tiny_reg_covar():
    points = np.random.default_rng(0).normal(size=(200, 2)) + 1e7 * (np.arange(200) % 2)[:, None]
    found = cv.cluster(points, "gmm", 2, reg_covar=1e-30)
    peer = GaussianMixture(2, reg_covar=0, random_state=0).fit(points)
    assert found.info["bic"] == pytest.approx(peer.bic(points), rel=1e-8)


def test_gmm_counts_a_weight_as_repeated_rows(blobs):
    points, _ = blobs()
    weights = np.arange(len(points)) % 3
    weighted = cv.cluster(points, "gmm", 3, sample_weight=weights)
    repeated = cv.cluster(points.repeat(weights, axis=0), "gmm", 3)
    assert weighted.info == pytest.approx(repeated.info)


@pytest.mark.parametrize("make", [make_moons, lambda **given: make_circles(factor=0.4, **given)])
@pytest.mark.parametrize("noise", [0.03, 0.08])
def test_spectral_follows_curves(make, noise):
    points, labels = make(n_samples=800, noise=noise, random_state=0)
    assert cv.agreement(labels, cv.cluster(points, "spectral", 2)) > 0.98


@pytest.mark.parametrize("d", [2, 12])
def test_spectral_separates_touching_clouds_alike_in_a_sweep(d):
    rng = np.random.default_rng(0)
    labels = np.arange(900) % 3
    points = rng.normal(size=(900, d))
    points[:, 0] += 5 * labels
    alone = cv.cluster(points, "spectral", 3)
    assert cv.agreement(labels, alone) > 0.9
    assert np.array_equal(alone, cv.sweep(points, "spectral", [2, 3, 40]).candidates[1].labels)


def test_spectral_finds_the_clusters_that_lie_in_one_of_several_parts():
    rng = np.random.default_rng(0)
    labels = np.arange(1600) % 8
    points = rng.normal(size=(1600, 2))
    points[:, 0] += np.array([0, 5, 10, 15, 20, 25, 100, 200])[labels]
    swept = cv.sweep(points, "spectral", range(2, 13), "cip").candidates
    assert cv.agreement(labels, swept[6].labels) > 0.9
    for each in swept:
        assert np.array_equal(each.labels, cv.cluster(points, "spectral", each.k))


def test_spectral_joins_the_nearest_parts_of_a_split_graph():
    points = np.repeat([0, 100, 1000, 1100], 20) + np.tile(np.arange(20), 4)
    assert cv.cluster(points, "spectral", 2).labels.tolist() == [0] * 40 + [1] * 40


@pytest.mark.parametrize("preference", [None, -0.5, -60])
def test_affinity_propagation_equals_scikit_learn(preference):
    points = np.random.default_rng(0).normal(size=(450, 2))
    options = {"damping": 0.9, "max_iter": 1000, "convergence_iter": 100, "preference": preference}
    peer = AffinityPropagation(**options, random_state=0).fit(points)
    ours = cv.cluster(points, "affinity_propagation", preference=preference)
    assert cv.agreement(peer.labels_, ours) == 1
    assert ours.labels[ours.info["exemplars"]].tolist() == list(range(ours.k))


def test_affinity_propagation_reports_the_preference_that_gives_k(blobs):
    points = blobs()[0] * 1e120
    steered = cv.cluster(points, "affinity_propagation", 5)
    again = cv.cluster(points, "affinity_propagation", preference=steered.info["preference"])
    assert steered.k == 5
    assert np.array_equal(steered, again)


def test_an_unsettled_run_is_flawed(blobs):
    assert "did not settle" in cv.cluster(blobs()[0], "affinity_propagation", max_iter=60).flaw
