"""Latent classes of tables. `test_mixtures` checks each round against the definition."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.mixture import GaussianMixture

import clustval as cv


def survey(n=600, gaps=0.0):
    """Three classes, each with a favourite answer to each question."""
    rng = np.random.default_rng(0)
    labels = np.arange(n) % 3
    answers = np.where(rng.random((n, 6)) < 0.7, labels[:, None], rng.integers(3, size=(n, 6)))
    frame = pd.DataFrame(
        {f"q{j}": np.array(["no", "so-so", "yes"])[answers[:, j]] for j in range(3)}
    )
    for j in range(3, 6):
        frame[f"rating{j}"] = np.array([1.0, 5.0, 2.0])[answers[:, j]]
    return frame.mask(rng.random(frame.shape) < gaps), labels


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_the_fit_is_a_fixed_point_of_the_definition_with_gaps_left_out(gaps):
    frame, labels = survey(gaps=gaps)
    found = cv.cluster(frame, "latent_classes", 3, tol=1e-14)
    shares = found.memberships
    joint = np.tile(shares.mean(axis=0), (len(frame), 1))
    for _, column in frame.items():
        chosen = pd.get_dummies(column).to_numpy(float)
        counts = shares.T @ chosen + chosen.sum(axis=0) / chosen.sum()
        joint *= np.exp(chosen @ np.log(counts / counts.sum(axis=1, keepdims=True)).T)
    likelihood = np.log(joint.sum(axis=1)).sum()
    assert np.allclose(shares, joint / joint.sum(axis=1, keepdims=True), atol=1e-6)
    assert found.info["bic"] == pytest.approx((2 + 3 * 6 * 2) * np.log(600) - 2 * likelihood)
    assert cv.agreement(labels, found) > 0.85


def test_on_numbers_alone_it_is_scikit_learns_diagonal_mixture(blobs):
    points = blobs(n=300, d=3)[0] + 3 * np.random.default_rng(1).normal(size=(300, 3))
    peer = GaussianMixture(3, covariance_type="diag", tol=1e-10, random_state=0).fit(points)
    found = cv.cluster(points, "latent_classes", 3, tol=1e-10)
    assert found.info["bic"] == pytest.approx(peer.bic(points), rel=1e-8)
    assert cv.agreement(peer.predict(points), found) == 1


def test_a_sweep_with_bic_finds_the_classes_of_a_mixed_table():
    frame, labels = survey(gaps=0.1)
    frame["spend"] = np.random.default_rng(1).normal(1000 + 50 * labels, 40)
    result = cv.sweep(frame, "latent_classes", range(1, 7), ["bic", "icl"])
    assert [result.best(name).k for name in ("bic", "icl")] == [3, 3]


def test_the_unit_of_a_column_the_scale_and_the_threads_change_nothing():
    frame, labels = survey(gaps=0.1)
    frame["spend"] = np.random.default_rng(1).normal(labels, 1)
    plain = cv.cluster(frame, "latent_classes", 3, n_jobs=1)
    assert np.array_equal(plain.memberships, cv.cluster(frame, "latent_classes", 3).memberships)
    other = frame.assign(spend=1e4 * frame["spend"] + 1e6)
    for scale in (False, "standard", "minmax"):
        found = cv.cluster(other, "latent_classes", 3, scale=scale)
        assert np.allclose(found.memberships, plain.memberships, atol=1e-3)


def test_a_mostly_zero_column_does_not_make_the_classes():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 2
    points = rng.normal(size=(600, 5)) + 3 * labels[:, None]
    points[:, 0] = rng.exponential(size=600) * (rng.random(600) < 0.4)
    assert cv.agreement(labels, cv.cluster(points, "latent_classes", 2)) > 0.95


def test_weights_count_as_repeated_rows_and_the_result_can_be_saved():
    frame, _ = survey()
    weights = np.arange(len(frame)) // 3 % 3
    weighted = cv.cluster(frame, "latent_classes", 3, sample_weight=weights, tol=1e-12)
    repeated = cv.cluster(frame.loc[frame.index.repeat(weights)], "latent_classes", 3, tol=1e-12)
    assert weighted.info == pytest.approx(repeated.info)
    assert np.array_equal(pickle.loads(pickle.dumps(weighted)).memberships, weighted.memberships)
