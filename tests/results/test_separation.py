"""The words of a score say what a low silhouette misses, and nothing that is not there."""

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import silhouette_score

import clustval as cv


def headline(X, labels, **keywords):
    return repr(cv.evaluate(X, labels, **keywords)).splitlines()[0]


def test_labels_that_are_distinct_once_standardised():
    customers = cv.datasets.example()
    customers["savings"] = np.random.default_rng(0).normal(1e6, 2e5, len(customers))
    found = cv.evaluate(customers, "segment")
    assert "well separated with the related columns standardised" in repr(found).splitlines()[0]
    expected = silhouette_score(customers.drop(columns="segment"), customers["segment"])
    assert found["silhouette"] == pytest.approx(expected)
    assert "standardised" not in headline(customers, "segment", scale=False)


@pytest.mark.parametrize("n", [150, 600, 5000])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_shapes_that_the_silhouette_cannot_see(n, metric):
    rings = make_circles(n, noise=0.04, factor=0.4, random_state=0)
    for X, labels in (rings, make_moons(n, noise=0.05, random_state=0)):
        assert "well separated, by gaps" in headline(X, labels, metric=metric)


def test_a_comparison_says_so_too():
    X, labels = make_circles(500, noise=0.04, factor=0.4, random_state=0)
    found = cv.compare(X, {"halves": X[:, 0] > 0, "rings": labels})
    assert found.best().name == "rings"
    assert "by gaps that the silhouette cannot see" in " ".join(repr(found).split())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n", [60, 400, 3000])
def test_cuts_of_one_shape_have_no_gaps(n, seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, n)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.01, (n, 2))
    for X in (rng.normal(size=(n, 2)), rng.random((n, 5)), rng.integers(1, 6, (n, 3)), ring):
        found = cv.evaluate(X, cv.cluster(X, k=2), "silhouette")
        assert not (found.separation and found.separation.has_gaps)
        assert cv.evaluate(X, rng.integers(0, 3, n), "silhouette").separation is None
