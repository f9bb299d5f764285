"""The pruned pass against a full matrix, and when it is chosen."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import clustval as cv
from clustval.api.options import open_data
from clustval.statistics.pairs import bounds, pruning, sums

EXTREMES = (sums.LeastGap, sums.GreatestDiameter, sums.LeastGreatest, sums.LeastMean)


@pytest.fixture
def measured(monkeypatch):
    """The number of pairs in each task of the pruned passes so far."""
    counts, measure = [], pruning._measure

    def counting(clusters, layers, task):
        rows, near, far = measure(clusters, layers, task)
        counts.append(near.shape[2] * (len(rows) + near.shape[2] * task.is_mirrored / 2))
        return rows, near, far

    monkeypatch.setattr(pruning, "_measure", counting)
    return counts


@pytest.fixture
def forced(monkeypatch, measured):
    """Prune whatever it costs, in many small runs."""
    values = {"MIN_TIME": 0, "MAX_RISK": np.inf, "MAX_SHARE": np.inf, "BLOCK_ROWS": 8}
    for name, value in (values | {"MAX_BLOCK_ROWS": 16, "PIECE_CELLS": 500}).items():
        monkeypatch.setattr(pruning, name, value)
    yield
    assert measured


def awkward(kind, d, seed=0):
    rng = np.random.default_rng([seed, d])
    n, k = 400, 7
    labels = rng.permutation(
        np.r_[np.arange(k), rng.choice(k - 1, n - k, p=rng.dirichlet([2] * 6))]
    )
    points = (
        rng.normal(0, 1.5, (k, d))[labels] + rng.normal(size=(n, d)) * rng.random(k)[labels, None]
    )
    if kind == "cells":
        points = rng.normal(size=(n, d))
        labels = cdist(points, points[:k]).argmin(axis=1)
    elif kind == "random labels":
        labels = rng.permutation(labels)
    elif kind == "ties":
        points = points.round()
    elif kind == "copies":
        points = np.where(labels[:, None] < 4, points[labels // 2], points)
    elif kind == "far apart":
        points += 1e9 * (labels[:, None] % 2)
    elif kind == "heavy tails":
        points *= rng.pareto(1, (n, 1))
    elif kind == "unequal scales":
        points *= 10.0 ** (-25 * (labels[:, None] % 3))
    elif kind == "shells":
        points *= (1 + labels[:, None]) / np.linalg.norm(points, axis=1, keepdims=True)
    return points, labels, rng.uniform(1, 2, n) ** 6


KINDS = ["blobs", "cells", "random labels", "ties", "copies", "far apart", "heavy tails"]
KINDS += ["unequal scales", "shells"]


def assert_matches_matrix(points, labels, weights, metric="euclidean"):
    data, _ = open_data(points, {"sample_weight": weights, "metric": metric, "n_jobs": 1})
    matrix, members = cdist(points, points, metric), np.unique(labels)[:, None] == labels
    masses = members * weights
    totals = matrix @ masses.T
    near = sums.NearSums(cv.Clustering.of(data, labels))
    nearest = np.where(members.T, np.inf, totals / masses.sum(axis=1)).min(axis=1)
    np.testing.assert_allclose(near.nearest_mean, nearest, rtol=1e-9)
    np.testing.assert_allclose(near.own, totals[members.T], rtol=1e-9, atol=1e-13)

    is_mate, is_pair = labels[:, None] == labels, ~np.eye(len(members), dtype=bool)
    greatest = np.array([[matrix[a][:, b].max() for b in members] for a in members])
    means = masses @ totals / np.outer(masses.sum(axis=1), masses.sum(axis=1))
    expected = matrix[~is_mate].min(), matrix[is_mate].max()
    expected += greatest[is_pair].min(), means[is_pair].min()
    together = cv.Clustering.of(data, labels)
    sums.NearSums.prepare([together], [sums.NearSums, *EXTREMES])
    for statistic, value in zip(EXTREMES, expected):
        for clustering in (cv.Clustering.of(data, labels), together):
            assert statistic(clustering).value == pytest.approx(value, rel=1e-9, abs=0), statistic
    np.testing.assert_allclose(sums.NearSums(together).nearest_mean, nearest, rtol=1e-9)


@pytest.mark.parametrize("d", [2, 9, 60])
@pytest.mark.parametrize("kind", KINDS)
def test_pruned_values_match_the_matrix(forced, kind, d):
    assert_matches_matrix(*awkward(kind, d))


@pytest.mark.parametrize("kind", KINDS)
def test_the_tree_finds_the_least_gap(forced, monkeypatch, kind):
    monkeypatch.setattr(pruning, "MIN_TREE_ROWS", 0)
    assert_matches_matrix(*awkward(kind, 3))


@pytest.mark.parametrize("metric", ["cosine", "sqeuclidean"])
def test_squared_metrics_prune_their_extremes(forced, metric):
    assert_matches_matrix(*awkward("blobs", 9), metric)


@pytest.mark.parametrize("noise", ["nearest", "drop", "singletons", "cluster"])
def test_each_row_keeps_its_silhouette_under_a_noise_policy(request, noise):
    points, labels, _ = awkward("blobs", 9)
    labels[::13] = -1

    def by_row():
        return (
            cv.evaluate(points, labels, "silhouette", noise=noise).details["silhouette"].per_point
        )

    expected = by_row()
    request.getfixturevalue("forced")
    np.testing.assert_allclose(by_row(), expected, rtol=0, atol=1e-12)


def test_a_pruned_pass_is_not_read_for_what_it_left_out(forced):
    points, labels, _ = awkward("blobs", 2)
    clustering, matrix = cv.Clustering.of(open_data(points, {})[0], labels), cdist(points, points)
    sums.NearSums.of(clustering)
    pairs = cv.PairSums.of(clustering)
    np.testing.assert_allclose(pairs.own + pairs.others, matrix.sum(axis=1))
    sums.LeastGap.of(clustering)
    assert cv.PairExtremes.of(clustering).largest == pytest.approx(matrix.max())


def test_variances_settle_what_centres_cannot():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3000, 24))
    clustering = cv.Clustering.of(open_data(points, {})[0], points[:, :12].argmax(axis=1))
    marks = [
        bounds.may_be_nearest(
            bounds.SortedClusters(
                clustering.data.points, clustering.labels, clustering.sizes, each
            ),
            slice(None),
        )[0].sum()
        for each in (False, True)
    ]
    assert marks[1] < 0.4 * marks[0]


@pytest.mark.parametrize(("index", "share"), [("silhouette", 0.2), ("dunn", 0.03)])
def test_large_inputs_skip_most_pairs_whatever_the_threads(blobs, measured, index, share):
    points, labels = blobs(10_000, 10, 20)
    value = cv.score(points, labels, index, n_jobs=1)
    assert 0 < sum(measured) < share * len(points) ** 2 / 2
    assert cv.score(points, labels, index, n_jobs=3) == value


def test_memory_is_a_few_copies_of_the_data_whatever_the_threads(blobs, measured, peak_megabytes):
    points, labels = blobs(20_000, 10, 20)
    peak = peak_megabytes(lambda: cv.score(points, labels, memory="8MB", n_jobs=4))
    assert measured
    assert peak < 8 + 4 * points.nbytes / 2**20


def test_the_full_pass_is_kept_where_it_is_quicker(blobs, measured):
    points, labels = blobs(8000, 10, 10)
    cv.score(points[:2000], labels[:2000])
    cv.score(points, np.random.default_rng(0).permutation(labels))
    cv.evaluate(points, labels, ["silhouette", "mcclain_rao"])
    cv.compare(points, {k: labels % k for k in range(2, 11)}, ["silhouette"])
    assert not measured
