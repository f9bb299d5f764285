import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import clustval as cv

POINTS = np.random.default_rng(0).normal(size=(60, 3))
PAM_COST, PAM_SILHOUETTE = 57.319839004, 0.498405279  # the best of 20 runs of its fasterpam


@pytest.mark.parametrize("k", [2, 7])
def test_no_swap_lowers_the_weighted_cost(k):
    weights, matrix = np.arange(60) % 3 / 2, cdist(POINTS, POINTS, "cityblock")
    found = cv.cluster(POINTS, "kmedoids", k, metric="manhattan", sample_weight=weights)
    medoids = found.info["medoids"]
    assert found.labels.tolist() == matrix[medoids].argmin(axis=0).tolist()
    assert found.info["cost"] == pytest.approx(matrix[medoids].min(axis=0) @ weights)
    swaps = (
        np.append(np.delete(medoids, i), row) for i in range(k) for row in weights.nonzero()[0]
    )
    assert min(matrix[each].min(axis=0) @ weights for each in swaps) > found.info["cost"] - 1e-9


def test_cost_and_silhouette_are_those_of_the_kmedoids_package():
    found = cv.cluster(POINTS, "kmedoids", 4, n_init=20)
    assert found.info["cost"] == pytest.approx(PAM_COST)
    assert cv.score(POINTS, found, "medoid_silhouette") == pytest.approx(PAM_SILHOUETTE)


def test_a_mixed_table_under_gower():
    table = pd.DataFrame({"kind": list("aaabbb"), "size": [1, 2, 3, 7, 8, 9.5]})
    assert cv.cluster(table, "kmedoids", 2, metric="gower").info["medoids"].tolist() == [1, 4]
    with pytest.raises(cv.NoPartitionError, match="2 distinct rows"):
        cv.cluster([0, 0, 1, 1], "kmedoids", 3)
