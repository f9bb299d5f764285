import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN

import clustval as cv


def naive_adaptive_dbscan(distances):
    previous = None
    for step in range(1, len(distances)):
        eps = np.sort(distances)[:, step].mean() + 1e-11
        min_samples = int((distances <= eps).sum(axis=1).mean() + 0.5)
        labels = DBSCAN(eps, min_samples=min_samples, metric="precomputed").fit_predict(distances)
        if labels.max() == previous and np.mean(labels < 0) <= 0.5:
            break
        previous = labels.max()
    return step, min_samples, labels


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_it_follows_its_definition(case, metric):
    step, min_samples, labels = naive_adaptive_dbscan(cdist(case.points, case.points, metric))
    found = cv.cluster(case.points, "adaptive_dbscan", metric=metric)
    assert (found.info["step"], found.info["min_samples"]) == (step, min_samples)
    assert found.k == labels.max() + 1
    np.testing.assert_array_equal(found.labels < 0, labels < 0)


def test_it_matches_the_oracle(reference):
    for case in reference.oracle("index-selection")["adaptive_dbscan"]:
        found = cv.cluster(reference.points(case["data"]), "adaptive_dbscan")
        expected = {"step": case["i"], "eps": case["eps"], "min_samples": case["min_pts"]}
        assert found.info == pytest.approx(expected)
        assert (found.k, np.sum(found.labels < 0)) == (case["clusters"], case["noise"])


@pytest.mark.parametrize("points", [[1.0], [1.0, 2.0], np.ones((30, 2))])
def test_too_few_distinct_rows_are_one_cluster(points):
    assert cv.cluster(points, "adaptive_dbscan").labels.tolist() == [0] * len(points)
