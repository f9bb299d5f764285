"""The kernels that work in lanes, at every remainder and where digits are scarce."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.metrics import davies_bouldin_score

import clustval as cv
from clustval.data.labels import encode_with_sizes
from clustval.data.matrix import column_ranges
from clustval.data.points import Points
from clustval.geometry.distances.nearest_center_kernels import (
    nearest_center_distances,
    nearest_centers,
)
from clustval.statistics.centers.scatter import Moments

SHAPES = [(1, 1), (3, 2), (9, 3), (130, 7), (131, 8), (70, 17), (203, 25), (41, 67)]


@pytest.mark.parametrize("shape", SHAPES)
def test_ranges_see_every_cell(shape):
    X = np.random.default_rng(shape).normal(size=shape)
    np.testing.assert_array_equal(column_ranges(X, None), [X.min(axis=0), X.max(axis=0)])
    for place in {0, X.size // 2, X.size - 1}:
        for bad in (np.nan, -np.inf, 2e300):
            spoilt, (row, column) = X.copy(), divmod(place, shape[1])
            spoilt[row, column] = bad
            with pytest.raises(cv.InputError, match=f"row {row}, column {column} "):
                column_ranges(spoilt, None)


@pytest.mark.parametrize("top", [1, 7, 3000, 10**12])
@pytest.mark.parametrize("least", [-2, -1, 0])
def test_labels_are_counted_whatever_their_range(least, top):
    labels = np.append(np.random.default_rng(top).integers(least, top, 2001), least)
    codes, names, sizes = encode_with_sizes(labels)
    expected = np.unique(labels[labels != -1], return_counts=True)
    np.testing.assert_array_equal([names, sizes], expected)
    np.testing.assert_array_equal(np.array([*names, -1])[codes], labels)


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_moments_keep_their_digits_when_the_first_member_is_far_out(shape):
    rng = np.random.default_rng(shape)
    X, labels, weights = rng.normal(size=shape), np.zeros(shape[0], int), np.ones(shape[0])
    X[0], weights[0] = 1e6, 1e-14
    found, center = Moments.of_block(X, labels, weights, n_clusters=1), np.average(X, 0, weights)
    np.testing.assert_allclose(found.centers[0], center, atol=1e-14)
    np.testing.assert_allclose(found.squares[0], weights @ (X - center) ** 2, rtol=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("k", [2, 8, 19])
@pytest.mark.parametrize("kind", ["plain", "tied", "tight"])
def test_the_nearest_centres_are_those_of_subtracting(shape, k, kind):
    rng = np.random.default_rng([*shape, k])
    centers, excluded = rng.normal(size=(k, shape[1])), rng.integers(-1, k, shape[0])
    X = centers[rng.integers(k, size=shape[0])] + rng.normal(size=shape)
    if kind == "tied":
        X, centers = np.round(X / 2), np.round(centers / 2)
    elif kind == "tight":
        X = centers[rng.integers(k, size=shape[0])] + 1e-9 * X
    table, nearest, distances = cdist(X, centers), np.empty(len(X), int), np.empty(len(X))
    nearest_centers(X, centers, nearest)
    np.testing.assert_array_equal(nearest, table.argmin(axis=1))
    nearest_center_distances(X, excluded, centers, distances)
    table[excluded[:, None] == np.arange(k)] = np.inf
    np.testing.assert_allclose(distances, table.min(axis=1), rtol=1e-10)


@pytest.mark.parametrize("d", [1, 6, 7, 16, 48, 49])
@pytest.mark.parametrize("spread", [1, 1e-7])
def test_pairs_keep_their_digits_in_each_kernel(d, spread):
    rng = np.random.default_rng(d)
    labels = rng.integers(4, size=701)
    X = rng.normal(size=(2, d))[labels // 2] + spread * rng.normal(size=(701, d))
    table, is_within = cdist(X, X), labels[:, None] == labels
    clustering = cv.Clustering.of(cv.Dataset(Points.parse(X)), labels)
    np.testing.assert_allclose(cv.PairSums(clustering).own, (table * is_within).sum(1), rtol=1e-10)
    gaps = np.where(is_within, np.inf, table).min(axis=1)
    np.testing.assert_allclose(cv.PairExtremes(clustering).gaps, gaps, rtol=1e-10)


def test_a_matching_in_many_small_parts_is_the_best_one():
    rng = np.random.default_rng(0)
    classes = rng.permutation(3000) % 600
    clusters = classes // 4 * 4 + rng.integers(4, size=3000)
    shares = np.zeros((600, 600))
    np.add.at(shares, (classes, clusters), 1 / 5)
    best = shares[linear_sum_assignment(shares, maximize=True)].sum()
    assert cv.agreement(classes, clusters, "nca") == pytest.approx((best - 1) / 599)


def test_davies_bouldin_takes_the_centres_in_several_blocks():
    X, labels = np.random.default_rng(0).normal(size=(900, 3)), np.arange(900) % 300
    expected = davies_bouldin_score(X, labels)
    assert cv.score(X, labels, "davies_bouldin") == pytest.approx(expected, rel=1e-7)
