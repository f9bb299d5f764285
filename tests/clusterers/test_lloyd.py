"""The bounds and batches of k-means skip work, and must not change a round."""

import numpy as np
import pytest
from scipy import sparse

import clustval as cv
from clustval.clusterers.centers.lloyd import lloyd
from clustval.data.points import Points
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


def test_sparse_rounds_are_too():
    rng = np.random.default_rng(0)
    X, weights = rng.random((200, 30)) * (rng.random((200, 30)) < 0.3), rng.uniform(0.5, 3, 200)
    points = Points(SparseRows(sparse.csr_array(X)), Points.parse(X).metric, weights)
    fit = lloyd(cv.Dataset(points), X[:5], ROUNDS, tol=0)
    labels, centers = plain_rounds(X, weights, X[:5])
    np.testing.assert_array_equal(fit.labels, labels)
    np.testing.assert_allclose(fit.centers, centers, atol=1e-12)
