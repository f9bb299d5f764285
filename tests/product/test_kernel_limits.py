"""Kernels take labels and lengths on trust, so what users hand in must be checked before."""

import numpy as np
import pytest

import clustval as cv
from clustval.data.points import Points
from clustval.geometry.distances.nearest_center_kernels import nearest_centers
from clustval.geometry.neighbors import search
from clustval.geometry.neighbors.graph import neighbor_graph

X = np.random.default_rng(0).normal(size=(300, 3))
LABELS = np.arange(300) % 3


@pytest.mark.parametrize("label", [-1, 7])
def test_editing_labels_leaves_their_partition_as_it_was(label):
    partition = cv.Partition(LABELS)
    partition.labels[:50] = label
    assert (partition.labels[:50] == label).all()
    np.testing.assert_array_equal(partition.codes, LABELS)
    assert cv.score(X, partition, "calinski_harabasz") == cv.score(X, LABELS, "calinski_harabasz")


@pytest.mark.parametrize("labels", [LABELS[:-1], np.tile(LABELS, 2), LABELS - 1])
def test_a_clustering_needs_a_cluster_for_each_row(labels):
    with pytest.raises(cv.InputError, match="each of 300 rows"):
        cv.Clustering.of(cv.Dataset(Points.parse(X)), labels)


@pytest.mark.parametrize("per_point", [1.0, np.ones(5), np.ones(301), X])
def test_sums_need_one_value_for_each_point(per_point):
    clustering = cv.Clustering.of(cv.Dataset(Points.parse(X)), LABELS)
    with pytest.raises(cv.InputError, match="each of 300 points"):
        cv.Score.mean_of(per_point, clustering)


@pytest.mark.parametrize("d", [3, 30])
@pytest.mark.parametrize("size", [1e200, 1e300])
def test_a_row_whose_squares_overflow_gets_a_centre_that_exists(d, size):
    rng, nearest = np.random.default_rng(d), np.empty(50, int)
    nearest_centers(size * rng.normal(size=(50, d)), 1e20 * rng.normal(size=(11, d)), nearest)
    assert set(nearest) <= set(range(11))


def test_a_huge_radius_links_all_rows_without_a_warning(recwarn):
    assert cv.cluster(np.random.default_rng(0).normal(size=(300, 40)), "dbscan", eps=1e200).k == 1
    assert not recwarn


@pytest.mark.parametrize("method", ["ward", "median"])
def test_tied_merges_do_not_depend_on_memory(method):
    bits = np.random.default_rng(0).random((600, 40)) < 0.2
    tight, roomy = (cv.cluster(bits, method, k=5, memory=each) for each in ("1MB", "1GB"))
    np.testing.assert_array_equal(tight.labels, roomy.labels)


def test_long_lists_of_neighbours_are_sought_in_short_calls(monkeypatch):
    asked = []
    run = search.NeighborSearch._run

    def noted(self, work, picks, size):
        asked.append(size)
        return run(self, work, picks, size)

    monkeypatch.setattr(search.NeighborSearch, "_run", noted)
    found = neighbor_graph(cv.Dataset(Points.parse(np.arange(2500.0))), 2000)
    assert found.distances[0].tolist() == list(range(1, 2001))
    assert max(asked) < 500


@pytest.mark.parametrize("algorithm", ["kmeans", "fcm", "gmm", "ward"])
def test_a_huge_row_of_weight_zero_changes_no_other_label(algorithm):
    X = np.array([[0, 0], [0, 1], [1, 0], [9, 9], [9, 10], [10, 9], [1e200, -1e200]])
    labels = cv.cluster(X, algorithm, 2, sample_weight=[1] * 6 + [0]).labels
    assert cv.agreement(labels[:6], [0, 0, 0, 1, 1, 1]) == 1
