"""`sample_size`: estimates whose 95% intervals cover the exact value."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import clustval as cv

ESTIMATED = ["silhouette", "silhouette_cluster_mean", "gamma", "c_index", "tau", "g_plus"]
ESTIMATED += ["mcclain_rao", "point_biserial"]


def mixture(k, d, spread, shares=None, tail=None, n=3000):
    rng = np.random.default_rng(1)
    labels = rng.choice(k, n, p=shares)
    scatter = rng.normal(size=(n, d)) if tail is None else rng.standard_t(tail, (n, d))
    return rng.normal(0, spread, (k, d))[labels] + scatter, labels


MIXTURES = {
    "separate": (3, 2, 8),
    "overlapping": (5, 4, 1),
    "random labels": (10, 2, 0),
    "a tiny cluster": (3, 3, 3, [0.9, 0.096, 0.004]),
    "30 clusters": (30, 8, 1.5),
    "heavy tails": (4, 3, 3, None, 2),
}


def coverage(points, labels, indices, runs, **options):
    """Return, for each index, the share of intervals that cover and their mean standard error."""
    exact = np.array(list(cv.evaluate(points, labels, indices, **options).values()))
    estimates = [
        cv.evaluate(
            points, labels, indices, sample_size=300, random_state=seed, n_jobs=1, **options
        )
        for seed in range(runs)
    ]
    values = np.array([list(each.values()) for each in estimates])
    errors = np.array([[s.standard_error for s in each.details.values()] for each in estimates])
    return (abs(values - exact) <= 1.96 * errors + 1e-12).mean(axis=0), errors.mean(axis=0)


@pytest.mark.parametrize("name", ["overlapping", "random labels"])
def test_intervals_cover(name):
    covered, errors = coverage(*mixture(*MIXTURES[name], n=1500), ESTIMATED, runs=15)
    assert covered.min() >= 0.8
    assert errors.max() < 0.1


def test_intervals_cover_under_uneven_weights():
    points, labels = mixture(*MIXTURES["overlapping"])
    weights = np.exp(points[:, 0]) * (points[:, 1] > -1)
    indices = ["silhouette", "point_biserial"]
    covered, errors = coverage(points, labels, indices, runs=20, sample_weight=weights)
    assert covered.min() >= 0.8
    assert errors.max() < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", MIXTURES)
def test_intervals_cover_at_length(name):
    covered, _ = coverage(*mixture(*MIXTURES[name]), ESTIMATED, runs=200)
    print(name, dict(zip(ESTIMATED, covered.round(3).tolist())))
    assert covered.min() >= 0.9


def test_the_sample_is_drawn_before_any_distance():
    points, labels = mixture(3, 1, 5, n=90_000)
    calls = 0

    def distance(a, b):
        nonlocal calls
        calls += 1
        return abs(a[0] - b[0])

    found = cv.evaluate(points, labels, metric=distance, sample_size=200)
    assert calls <= 202**2
    assert found.to_dict()["standard_errors"]["silhouette"] > 0


def test_a_tiny_cluster_is_kept_and_weighs_what_it_should():
    points = np.random.default_rng(0).normal(size=(100_012, 2))
    labels = np.repeat(["large", "tiny"], [100_000, 12])
    points[-12:] += 8
    exact = cv.evaluate(points, labels, metric="sqeuclidean").details["silhouette"]
    found = cv.evaluate(points, labels, metric="sqeuclidean", sample_size=1000).details[
        "silhouette"
    ]
    assert found.per_cluster == pytest.approx(exact.per_cluster, abs=0.01)
    assert 0 < abs(found.value - exact.value) < 3 * found.standard_error < 0.01


def test_each_index_is_estimated_exact_or_refused():
    points, labels = mixture(*MIXTURES["overlapping"], n=600)
    exact = cv.evaluate(points, labels, "all")
    for name, score in cv.evaluate(points, labels, "all", sample_size=200).details.items():
        if score.standard_error is not None:
            assert abs(score.value - exact[name]) < 4 * score.standard_error, name
        elif score.reason is None:
            assert score.value == pytest.approx(exact[name]), name
        else:
            assert name in exact.reasons or "'sample_size' out" in score.reason
    with pytest.raises(cv.UndefinedIndexError, match="'sample_size' out"):
        cv.score(points, labels, "dunn", sample_size=200)


@pytest.mark.parametrize("sample_size", [10, 60, 1000])
def test_a_sample_that_holds_every_row_is_exact(patchy, sample_size):
    score = cv.evaluate(*patchy, sample_size=sample_size).details["silhouette"]
    assert (score.value, score.standard_error) == (cv.score(*patchy), None)


def test_every_kind_of_data_gives_the_same_estimate(widened):
    points, labels = mixture(*MIXTURES["overlapping"], n=900)
    labels[:50] = -1
    options = {"indices": ["silhouette", "gamma"], "sample_size": 600, "noise": "drop"}
    expected = dict(cv.evaluate(points, labels, **options))
    for X, metric in [(widened(points), "euclidean"), (pdist(points), "precomputed")]:
        assert dict(cv.evaluate(X, labels, metric=metric, **options)) == pytest.approx(expected)


def test_a_sweep_estimates_too(blobs):
    swept = cv.sweep(blobs(2000, k=4)[0], k=range(2, 7), indices="silhouette", sample_size=200)
    assert swept.best("silhouette").k == 4
    assert all(score.standard_error > 0 for score in swept.details["silhouette"])
