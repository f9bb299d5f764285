import numpy as np
import pandas as pd
import pytest
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustval as cv

SHARES = np.array([[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.0, 1.0]])
POINTS = [0, 1, 10, 11]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"memberships": [[1.2, -0.2], [0, 1]]}, "row 0, column 1 is negative"),
        ({"memberships": [[0, 1], [np.nan, 1]]}, "row 1, column 0 is missing"),
        ({"memberships": [[0, 1], [np.inf, 1]]}, "row 1 sum to inf"),
        ({"memberships": [[0, 1], [0.5, 0.4], [1, 0]]}, "row 1 sum to 0.9;"),
        ({"memberships": [[0, 1], [0.5, 0.4987], [1, 0]]}, "row 1 sum to 0.9987;"),
        ({"memberships": SHARES.T}, "transposed"),
        ({"memberships": [0.5, 0.5]}, "a column for each cluster"),
        ({"memberships": [["a", "b"]]}, "numbers"),
        ({"memberships": SHARES, "fuzzifier": 1}, "greater than 1"),
        ({"memberships": SHARES, "centers": [0, 1, 2]}, "2 clusters"),
        ({"memberships": SHARES, "centers": [0, np.nan]}, "Centre 1"),
        ({"memberships": SHARES, "labels": [0, 0, 1, 1]}, "not both"),
        ({"labels": [0, 0, 1, 1], "centers": [0, 1]}, "go with memberships"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(cv.InputError, match=message):
        cv.Partition(**arguments)


def test_centres_must_have_the_columns_of_the_data():
    with pytest.raises(cv.InputError, match="2 columns, and the data 1"):
        cv.score(POINTS, cv.Partition(memberships=SHARES, centers=np.eye(2)), "xie_beni")


def test_rounded_memberships_are_rescaled_in_a_copy():
    given = np.array([[0.33, 0.33, 0.33], [0.67, 0.17, 0.17]])
    assert cv.Partition(memberships=given).memberships.sum(axis=1) == pytest.approx(1)
    assert given[0, 0] == 0.33


def test_crisp_indices_harden_a_soft_partition():
    partition = cv.Partition(memberships=pd.DataFrame(SHARES))
    assert list(partition.labels) == [0, 0, 1, 1]
    assert cv.score(POINTS, partition) == cv.score(POINTS, [0, 0, 1, 1])
    assert cv.agreement([5, 5, 6, 6], partition) == 1


def test_a_mixture_gives_its_probabilities(blobs):
    points = blobs()[0] + np.random.default_rng(0).normal(0, 3, (150, 2))
    expected = GaussianMixture(3, random_state=0).fit(points).predict_proba(points)
    assert cv.cluster(points, GaussianMixture(), 3).memberships == pytest.approx(expected)


def test_components_that_win_no_row_are_not_clusters(blobs):
    points, labels = blobs()
    partition = cv.cluster(points, BayesianGaussianMixture(n_components=8, max_iter=999))
    assert partition.memberships.shape == (150, 3)
    assert cv.agreement(labels, partition) == 1


def test_a_pipeline_hands_on_its_fuzzifier(blobs):
    pipeline = make_pipeline(StandardScaler(), cv.FuzzyCMeans(fuzzifier=1.5))
    best = cv.sweep(blobs()[0], pipeline, range(2, 5), "xie_beni").best("xie_beni")
    assert (best.k, best.partition.fuzzifier) == (3, 1.5)


def test_the_command_scores_membership_columns(command, tmp_path):
    path = tmp_path / "soft.csv"
    pd.DataFrame({"x": POINTS, "u1": SHARES[:, 0], "u2": SHARES[:, 1]}).to_csv(path, index=False)
    scores = command("score", path, "--memberships", "u1,u2", "--fuzzifier", 1.5, "--json").json
    partition = cv.Partition(memberships=SHARES, fuzzifier=1.5)
    assert scores["scores"]["xie_beni"] == pytest.approx(cv.score(POINTS, partition, "xie_beni"))
    assert "row 0 sum to 0.9" in command("score", path, "--memberships", "u1").err
    assert "either --labels or --memberships" in command("score", path).err
