"""The pair statistics against a full matrix, by every route through the scan."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import clustval as cv
from clustval.api.options import open_data


def assert_matches_matrix(clustering, matrix, weights):
    labels, k = clustering.labels, clustering.n_clusters
    tables = cv.PairTables.of(clustering)
    members = [labels == each for each in range(k)]
    parts = [[matrix[np.ix_(a, b)] for b in members] for a in members]
    masses = np.array(members) * weights
    assert tables.sums == pytest.approx(masses @ matrix @ masses.T, rel=1e-9)
    assert tables.greatest == pytest.approx(np.array([[p.max() for p in row] for row in parts]))
    minimax = np.array([[p.max(axis=1).min() for p in row] for row in parts])
    assert tables.minimax == pytest.approx(minimax)

    extremes, is_mate = cv.PairExtremes.of(clustering), labels[:, None] == labels
    np.testing.assert_allclose(extremes.gaps, np.where(is_mate, np.inf, matrix).min(axis=1))
    assert extremes.diameters == pytest.approx(tables.greatest.diagonal())
    assert extremes.largest == pytest.approx(matrix.max())

    means = np.where(np.transpose(members), np.inf, matrix @ masses.T / masses.sum(axis=1))
    afresh = cv.Clustering.of(clustering.data, labels)
    for sums in map(cv.PairSums.of, (clustering, afresh)):
        np.testing.assert_allclose(sums.own, (matrix * is_mate) @ weights, rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(sums.others, (matrix * ~is_mate) @ weights, rtol=1e-9)
        np.testing.assert_allclose(sums.nearest_mean, means.min(axis=1), rtol=1e-9)


@pytest.mark.parametrize(
    ("k", "memory"),
    [(3, "256MB"), (40, "256MB"), (40, "1MB")],
    ids=["each pair once", "small cells", "narrow blocks"],
)
@pytest.mark.parametrize(
    ("metric", "d"),
    [("euclidean", 3), ("euclidean", 20), ("cityblock", 5), ("cosine", 4), ("precomputed", 2)],
)
def test_every_route_matches_the_matrix(blobs, metric, d, k, memory):
    points, labels = blobs(700, d, k)
    matrix = cdist(points, points, "euclidean" if metric == "precomputed" else metric)
    weights = np.random.default_rng(0).uniform(1, 3, 700)
    options = {"metric": metric, "memory": memory, "sample_weight": weights}
    data, _ = open_data(matrix if metric == "precomputed" else points, options)
    assert_matches_matrix(cv.Clustering.of(data, labels), matrix, weights)


def test_awkward_cases_match_the_matrix(case):
    clustering = cv.Clustering.of(open_data(case.points, {})[0], case.labels)
    assert_matches_matrix(clustering, cdist(case.points, case.points), np.ones(len(case.points)))


def test_close_points_far_from_the_centre_keep_their_digits(blobs):
    points, labels = blobs(90, 20)
    points += 1e8 * labels[:, None]
    clustering = cv.Clustering.of(open_data(points, {})[0], labels)
    assert_matches_matrix(clustering, cdist(points, points), np.ones(90))


def test_one_pass_serves_many_partitions(blobs):
    points, _ = blobs(800)
    runs = {str(k): cv.cluster(points, k=k, n_init=1) for k in range(2, 7)}
    table = cv.compare(points, runs, ["silhouette", "dunn"]).table
    for name, partition in runs.items():
        alone = cv.evaluate(points, partition, ["silhouette", "dunn"])
        assert table.loc[name, list(alone)].tolist() == pytest.approx(list(alone.values()))


@pytest.mark.parametrize(
    "options", [{}, {"metric": "manhattan"}, {"metric": "cosine"}, {"sample_size": 1000}]
)
@pytest.mark.parametrize("d", [2, 150])
def test_threads_give_identical_values(blobs, d, options):
    points, labels = blobs(2000, d, 4)
    one, three = (cv.evaluate(points, labels, n_jobs=n, **options) for n in (1, 3))
    assert dict(one) == dict(three)


def test_memory_stays_within_the_budget(blobs, peak_megabytes):
    points, labels = blobs(8000, 10, 400)  # 488 MB as a matrix, and 73 MB by point and cluster
    indices = ["silhouette", "dunn"]
    assert peak_megabytes(lambda: cv.evaluate(points, labels, indices, memory="8MB", n_jobs=2)) < 8
