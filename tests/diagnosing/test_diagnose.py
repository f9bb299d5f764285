import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import clustval as cv

TRUTH = np.repeat([0, 1, 2, 3], 90)
CENTERS = np.array([[12, 0, 0], [0, 12, 0], [0, 0, 12], [-9, -9, -9]])
X = CENTERS[TRUTH] + np.random.default_rng(0).normal(size=(360, 3))
# Group 0 is cut in two, groups 1 and 2 share a label, and two rows of group 3 have their own.
FLAWED = np.array(["a", "c", "c", "d"])[TRUTH]
FLAWED[(TRUTH == 0) & (X[:, 1] > 0)], FLAWED[-2:] = "b", "e"
ADVICE = {"a": "merge", "b": "merge", "c": "split", "d": "keep", "e": "dissolve"}


def test_each_flaw_gets_its_advice_and_is_repaired():
    found = cv.diagnose(X, FLAWED)
    table = found.clusters
    assert table["advice"].to_dict() == ADVICE
    assert table["merge_with"].to_dict() == dict.fromkeys("cde") | {"a": "b", "b": "a"}
    assert table.loc["a", "p_value"] > 0.05 > table.loc[["c", "d"], "p_value"].max()
    assert table.loc["d", "stability"] > 0.9
    assert "90 and 90 rows" in table.loc["c", "reason"]
    assert cv.agreement(TRUTH, found.repaired) == 1


@pytest.mark.parametrize(
    ("points", "metric"),
    [(X, "cosine"), (cdist(X, X), "precomputed"), (X, "gower"), (sparse.csr_array(X), "manhattan")],
)
def test_any_metric(points, metric):
    assert cv.agreement(TRUTH, cv.diagnose(points, FLAWED, metric=metric).repaired) == 1


@pytest.mark.parametrize("d", [2, 10, 100])
@pytest.mark.parametrize(("algorithm", "k"), [("kmeans", 2), ("kmeans", 6), ("leiden", None)])
def test_cuts_of_one_cloud_are_not_upheld(d, algorithm, k):
    cloud = np.random.default_rng(d).normal(size=(400, d))
    assert cv.diagnose(cloud, cv.cluster(cloud, algorithm, k)).k == 1


def test_the_sparse_rows_that_a_clusterer_left_out_dig_no_valley():
    cloud = np.random.default_rng(1).normal(size=(500, 2))
    labels = np.where(abs(cloud[:, 0]) < 0.4, -1, cloud[:, 0] > 0)
    assert cv.diagnose(cloud, labels).repaired.tolist() == np.minimum(labels, 0).tolist()
    assert cv.diagnose(cloud, labels, noise="drop").k == 2


def test_misplaced_rows_are_doubtful():
    labels = TRUTH.copy()
    labels[[0, 100]] = 3
    found = cv.diagnose(X, labels)
    assert np.flatnonzero(found.doubtful).tolist() == [0, 100]
    assert found.clusters["doubtful"].tolist() == [0, 0, 0, 2]


def test_row_order_threads_and_a_sample_leave_the_advice():
    order, plain = np.random.default_rng(0).permutation(360), cv.diagnose(X, FLAWED)
    assert cv.diagnose(X[order], FLAWED[order], n_jobs=1).to_dict() == plain.to_dict()
    assert cv.agreement(TRUTH, cv.diagnose(X, FLAWED, sample_size=250).repaired) == 1


def test_one_cluster_is_split_and_singletons_are_merged():
    assert cv.agreement(TRUTH, cv.diagnose(X, np.zeros(360, int)).repaired) == 1
    assert cv.agreement(TRUTH[::2], cv.diagnose(X[::2], np.arange(180)).repaired) > 0.9


@pytest.mark.parametrize(
    ("points", "labels"),
    [([0, 1], [0, 1]), ([0, 1, 9, 10], [0, 0, 1, 1]), (np.ones((40, 2)), np.arange(40) % 2)],
)
def test_awkward_data_uphold_nothing(points, labels, tmp_path):
    found = cv.diagnose(points, labels)
    assert found.k == 1
    assert found.report(tmp_path / "page.html").exists()


def test_bad_input_is_named():
    with pytest.raises(cv.InputError, match="Fewer than two rows"):
        cv.diagnose(X, np.full(360, -1))
    with pytest.raises(cv.InputError, match="give them a label"):
        cv.diagnose(X, TRUTH, noise="cluster")


def test_the_command_repairs_several_labelings(command, tmp_path):
    table = pd.DataFrame(X, columns=list("xyz")).assign(coarse=TRUTH // 2, flawed=FLAWED)
    table.replace({"flawed": {"d": "<b>$d$"}}).to_csv(path := tmp_path / "rows.csv", index=False)
    out, page = tmp_path / "out.csv", tmp_path / "page.html"
    labels = "--labels", "coarse", "--labels", "flawed"
    found = command("diagnose", path, *labels, "--json", "--labels-out", out, "--report", page).json
    assert [(each["k"], each["repaired_k"]) for each in found["labelings"]] == [(2, 4), (5, 4)]
    assert cv.agreement(TRUTH, pd.read_csv(out)["repaired"]) == 1
    assert page.read_text("utf-8").count("<img") == 2
    other = cv.diagnose(table, ["coarse", "flawed"]).of("flawed")
    assert json.loads(json.dumps(other.to_dict(), allow_nan=False))["best"] == "flawed"
    assert "merge with b" in repr(other)


def test_wide_clusters_whose_neighbours_are_in_tight_ones_are_kept():
    rng, labels = np.random.default_rng(0), np.arange(400) % 4
    noise = rng.normal(size=(400, 300)) * np.array([1, 1, 2, 2])[labels, None]
    points = 15 * np.eye(300)[labels] + noise
    assert np.mean(labels[cdist(points, points).argsort()[labels > 1, 1]] < 2) > 0.9
    found = cv.diagnose(points, labels)
    assert (found.clusters["advice"] == "keep").all()
    assert found.doubtful.mean() < 0.05


def test_two_groups_that_touch_are_split():
    halves = np.arange(600) % 2
    points = np.random.default_rng(0).normal(size=(600, 3)) + 4.5 * np.eye(3)[0] * halves[:, None]
    assert cv.agreement(halves, cv.diagnose(points, np.zeros(600, int)).repaired) > 0.85


def test_unassigned_rows_cost_no_stability_and_a_tiny_cluster_has_none():
    labels = np.where(np.arange(360) % 3 == 0, -1, TRUTH)
    labels[-1] = 4
    stability = cv.diagnose(X, labels).clusters["stability"]
    assert stability[:4].min() > 0.9
    assert np.isnan(stability[4])


def test_many_parts_are_counted():
    points = 20 * np.eye(6)[np.arange(243) % 6] + np.random.default_rng(0).normal(size=(243, 6))
    reason = cv.diagnose(points, np.zeros(243, int)).clusters["reason"][0]
    assert reason == "It holds 6 separate parts of 40 to 41 rows."


def test_close_rings_are_kept_but_a_cut_between_little_clumps_is_not():
    angles, ring = np.linspace(0, 2 * np.pi, 400, endpoint=False), np.arange(400) % 2
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + 0.13 * ring[:, None])
    assert cv.diagnose(rings, ring).k == 2
    rng = np.random.default_rng(0)
    clumps = rng.normal(size=(150, 3)).repeat(6, axis=0) + rng.normal(0, 0.01, (900, 3))
    assert cv.diagnose(clumps, clumps[:, 0].reshape(-1, 6)[:, 0].repeat(6) > 0).k == 1


def test_labels_are_tested_in_the_preparation_that_they_fit(blobs):
    points, labels = blobs(300)
    unlike_units = np.column_stack([points, 1000 * np.random.default_rng(1).normal(size=300)])
    found = cv.diagnose(unlike_units, labels)
    assert found.clusters["advice"].tolist() == ["keep"] * 3
    assert "were tested there" in found.notes[-1]
    assert cv.diagnose(unlike_units, labels, scale=False).k < 3
