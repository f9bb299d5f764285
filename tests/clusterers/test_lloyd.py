"""The bounds and batches of k-means skip work, and must not change a round."""

import numpy as np
import pytest
from scipy import sparse

import clustval as cv
from clustval.clusterers.centers import wide_rows
from clustval.clusterers.centers.lloyd import lloyd, plus_plus_seeds
from clustval.data.metric import Metric
from clustval.data.points import Points
from clustval.data.storage.dense import DenseRows
from clustval.data.storage.sparse import SparseRows

ROUNDS = 8


def plain_rounds(X, weights, centers):
    for _ in range(ROUNDS):
        labels = ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
        centers = np.array(
            [np.average(X[labels == c], 0, weights[labels == c]) for c in range(len(centers))]
        )
    return labels, centers


@pytest.mark.parametrize("d", [1, 2, 12, 13, 24, 25, 40])
@pytest.mark.parametrize("k", [1, 7, 30])
def test_rounds_are_those_of_the_plain_algorithm(d, k):
    rng = np.random.default_rng([d, k])
    X, weights = rng.normal(size=(700, d)), rng.uniform(0.5, 3, 700)
    fit = lloyd(cv.Dataset(Points.parse(X, sample_weight=weights)), X[:k], ROUNDS, tol=0)
    labels, centers = plain_rounds(X, weights, X[:k])
    np.testing.assert_array_equal(fit.labels, labels)
    np.testing.assert_allclose(fit.centers, centers, atol=1e-12)


@pytest.fixture
def all_wide(monkeypatch):
    monkeypatch.setattr(wide_rows, "MIN_COLUMNS", 0)
    monkeypatch.setattr(wide_rows, "MIN_CELLS", 0)


WIDE = {
    "cloud": lambda X: X,
    "beyond float32": lambda X: X + 1e5 * (np.arange(len(X)) % 2)[:, None],
    "a wild row": lambda X: np.vstack([np.full(X.shape[1], 1e25), X[1:]]),
    "ties": lambda X: X.round(),
}


@pytest.mark.parametrize("renewal_count", [-np.inf, 1, 1e9])
@pytest.mark.parametrize("k", [1, 7, 30])
@pytest.mark.parametrize("kind", WIDE)
def test_wide_rounds_are_too(all_wide, monkeypatch, kind, k, renewal_count):
    monkeypatch.setattr(wide_rows, "RENEWAL_COUNT", renewal_count)
    rng = np.random.default_rng(k)
    X, weights = WIDE[kind](rng.normal(size=(400, 33))), rng.uniform(0.5, 3, 400)
    fit = lloyd(cv.Dataset(Points(DenseRows(X), Metric(), weights)), X[:k], ROUNDS, tol=0)
    labels, centers = plain_rounds(X, weights, X[:k])
    np.testing.assert_array_equal(fit.labels, labels)
    np.testing.assert_allclose(fit.centers, centers, rtol=1e-12, atol=1e-12)


def test_wide_seeds_are_the_usual_ones(request):
    data = cv.Dataset(Points.parse(np.random.default_rng(0).normal(size=(400, 33))))
    expected = plus_plus_seeds(data, 20, np.random.default_rng(1))
    request.getfixturevalue("all_wide")
    np.testing.assert_array_equal(plus_plus_seeds(data, 20, np.random.default_rng(1)), expected)


def test_wide_seeds_need_distinct_rows(all_wide):
    X = np.random.default_rng(0).normal(size=(3, 33)).repeat(20, axis=0)
    with pytest.raises(cv.NoPartitionError, match="3 distinct rows cannot make 4"):
        cv.cluster(X, "kmeans", 4)


def test_sparse_rounds_are_too():
    rng = np.random.default_rng(0)
    X, weights = rng.random((200, 30)) * (rng.random((200, 30)) < 0.3), rng.uniform(0.5, 3, 200)
    points = Points(SparseRows(sparse.csr_array(X)), Points.parse(X).metric, weights)
    fit = lloyd(cv.Dataset(points), X[:5], ROUNDS, tol=0)
    labels, centers = plain_rounds(X, weights, X[:5])
    np.testing.assert_array_equal(fit.labels, labels)
    np.testing.assert_allclose(fit.centers, centers, atol=1e-12)
