"""Faults and requests that users of other tools have reported, and that no other file covers."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

import clustval as cv


def traced(function):
    """Return the result of a call, and the most megabytes that it held."""
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_the_silhouette_of_50_000_rows_is_exact_within_the_budget(blobs):
    points, labels = blobs(50_000, 10, 5)
    found, peak = traced(lambda: cv.evaluate(points, labels, "silhouette", memory="256MB"))
    assert peak < 256
    for row in range(5):
        sums = np.bincount(labels, cdist(points[[row]], points)[0])
        own, nearest = sums[labels[row]] / 9999, np.delete(sums, labels[row]).min() / 10_000
        assert found.details["silhouette"].per_point[row] == pytest.approx(1 - own / nearest)


@pytest.mark.slow
def test_dbcv_of_100_000_rows_stays_within_the_budget(blobs):
    value, peak = traced(lambda: cv.score(*blobs(100_000, 5), "dbcv"))
    assert 0 < value <= 1
    assert peak < 256


def test_dbcv_counts_a_pair_and_gives_a_singleton_nothing(blobs):
    points, labels = blobs(40, k=2)
    points, labels = np.vstack([points, [[0, 30], [0, 31], [0, -30]]]), [*labels, 2, 2, 3]
    without_singleton = cv.score(points[:-1], labels[:-1], "dbcv")
    assert cv.score(points, labels, "dbcv") == pytest.approx(without_singleton * 42 / 43)


def test_a_blank_cell_is_treated_alike_in_fitting_and_scoring(blobs, command, tmp_path):
    points, labels = blobs(20, k=2)
    frame = pd.DataFrame(points, columns=["x", "y"])
    frame.loc[7, "y"] = np.nan
    given, written = tmp_path / "in.csv", tmp_path / "out.csv"
    frame.to_csv(given, index=False)
    swept = command("sweep", given, "--k", "2", "--labels-out", written, "--json").json
    assert any("Filled 1 gap in y" in note for note in swept["notes"])
    assert cv.agreement(labels, pd.read_csv(written)["cluster"]) == 1
    scored = command("score", written, "--labels", "cluster", "--columns", "x,y", "--json").json
    assert scored["scores"] == pytest.approx(swept["candidates"][0]["scores"])


def test_a_missing_label_does_not_stop_the_silhouette_plot():
    found = cv.evaluate([0, 1, 10, 11, 5], ["a", "a", "b", "b", None])
    axes = cv.plots.silhouettes(found, ax=Figure().add_subplot())
    assert [label.get_text()[0] for label in axes.get_yticklabels()] == ["a", "b"]


def test_indices_that_disagree_get_a_recommendation_a_runner_up_and_an_account():
    swept = cv.sweep(load_iris().data, ["kmeans", "ward"], range(2, 8), ["silhouette", "ch", "cip"])
    assert swept.best().k in (2, 3)
    assert cv.agreement(swept.best().labels, swept.runner_up.labels) < 1
    assert {each.k for each in swept.choices.values()} == {2, 3}
    assert all(each.name in repr(swept) for each in swept.choices.values())


@pytest.mark.parametrize("seed", range(3))
def test_of_two_imperfect_candidates_the_one_nearer_to_a_confident_answer_ranks_higher(seed):
    swept = cv.sweep(load_iris().data, "kmeans", [3, 5], "silhouette", random_state=seed)
    three, five = swept.merits.values()
    assert three > five + 0.02
