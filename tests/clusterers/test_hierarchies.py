"""The linkages and DIANA."""

import math
import tracemalloc
from itertools import pairwise
from statistics import fmean

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

import clustval as cv

LINKAGES = ["single", "average", "complete", "median", "ward"]


def after_merges(tree, k):
    n = len(tree) + 1
    nodes = np.arange(n)
    for step, children in enumerate(tree[: n - k, :2]):
        nodes[np.isin(nodes, children)] = n + step
    return nodes


def naive_diana(points, k):
    def mean_distance(row, rows):
        return fmean(math.dist(points[row], points[other]) for other in rows if other != row)

    def diameter(rows):
        return max(math.dist(points[i], points[j]) for i in rows for j in rows)

    clusters = [list(range(len(points)))]
    while len(clusters) < k:
        staying = max(sorted(clusters), key=diameter)
        mover, leaving = max(staying, key=lambda row: mean_distance(row, staying)), []
        while True:
            staying.remove(mover)
            leaving.append(mover)
            if len(staying) == 1:
                break
            gains = {i: mean_distance(i, staying) - mean_distance(i, leaving) for i in staying}
            mover = max(gains, key=gains.get)
            if gains[mover] <= 0:
                break
        clusters.append(sorted(leaving))
    return [next(c for c, rows in enumerate(clusters) if i in rows) for i in range(len(points))]


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("shape", [(40, 1), (700, 2), (96, 20), (150, 40)])
def test_linkages_follow_scipy_in_merge_order(method, shape):
    points = np.random.default_rng(0).normal(size=shape)
    tree = linkage(points, method)
    for each in cv.sweep(points, method, [2, 3, 7, 20, 39], "cip").candidates:
        assert cv.agreement(after_merges(tree, each.k), each.labels) == 1


@pytest.mark.parametrize("method", ["average", "complete"])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("d", [3, 40])
def test_ties_fall_as_in_scipy(method, metric, d):
    points = np.random.default_rng(0).integers(7, size=(130, d)) / 10
    tree = linkage(points, method, metric)
    for k in (2, 7, 30):
        assert (
            cv.agreement(after_merges(tree, k), cv.cluster(points, method, k, metric=metric)) == 1
        )


@pytest.mark.parametrize("metric", ["cosine", "sqeuclidean"])
@pytest.mark.parametrize("d", [3, 40])
def test_average_linkage_takes_squared_metrics(metric, d):
    points = np.random.default_rng(0).normal(size=(100, d))
    expected = after_merges(linkage(points, "average", metric), 9)
    assert cv.agreement(expected, cv.cluster(points, "average", 9, metric=metric)) == 1


@pytest.mark.parametrize("method", LINKAGES[1:])
@pytest.mark.parametrize("memory", ["1MB", "16MB"])
def test_merging_resumes_after_each_search_within_any_memory(method, memory, monkeypatch):
    monkeypatch.setattr("clustval.clusterers.hierarchical.linkage_merges.CALL_WORK", 1)
    points = np.random.default_rng(0).normal(size=(400, 40))
    expected = after_merges(linkage(points, method), 50)
    assert cv.agreement(expected, cv.cluster(points, method, 50, memory=memory)) == 1


def test_ward_on_a_lattice_merges_a_cheapest_pair_each_time():
    points = np.indices((6, 5)).reshape(2, -1).T * 0.1
    runs = [cv.cluster(points, "ward", k).labels for k in range(30, 1, -1)]
    for finer, coarser in pairwise(runs):
        groups = [points[finer == label] for label in np.unique(finer)]
        costs = [
            math.dist(a.mean(0), b.mean(0)) ** 2 / (1 / len(a) + 1 / len(b))
            for i, a in enumerate(groups)
            for b in groups[:i]
        ]
        added = within(points, coarser) - within(points, finer)
        assert added == pytest.approx(min(costs))


def within(points, labels):
    return sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


@pytest.mark.parametrize("k", [2, 5, 17])
def test_diana_matches_its_definition(k):
    points = np.random.default_rng(k).normal(size=(50, 3))
    assert cv.agreement(naive_diana(points, k), cv.cluster(points, "diana", k)) == 1


@pytest.mark.parametrize("method", ["single", "average", "complete", "diana", "density_peaks"])
def test_a_metric_and_its_matrix_give_one_partition(method):
    points = np.random.default_rng(1).normal(size=(400, 3))
    matrix = squareform(pdist(points, "cityblock"))
    named = cv.cluster(points, method, 6, metric="manhattan")
    assert np.array_equal(named, cv.cluster(matrix, method, 6, metric="precomputed"))


@pytest.mark.parametrize("method", ["single", "median", "ward"])
def test_memory_is_linear(method, blobs):
    points, labels = blobs(n=6000)
    cv.cluster(points, method, 3)  # so that compiling is not counted
    tracemalloc.start()
    found = cv.cluster(points, method, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(points)
    assert cv.agreement(labels, found) > 0.99


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("d", [1, 40])
def test_linkages_join_copies_first(method, d):
    labels = np.arange(99) % 3
    copies = np.outer(labels**2, np.ones(d))
    assert cv.agreement(labels, cv.cluster(copies, method, 3)) == 1
    with pytest.raises(cv.NoPartitionError, match="3 distinct rows"):
        cv.cluster(copies, method, 4)
