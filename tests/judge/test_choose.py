import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles, make_moons
from sklearn.utils.estimator_checks import check_estimator

import clustval as cv


def families(seed=0):
    """Twelve groups in four families."""
    rng = np.random.default_rng(seed)
    groups = np.arange(600) % 12
    corners = 60 * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    offsets = 10 * np.array([[0, 0], [1, 0], [0.5, 0.9]])
    return corners[groups // 3] + offsets[groups % 3] + rng.normal(size=(600, 2)), groups


def segments(n, seed, loyalty=0.85):
    """Four segments: four measures in different units, and a category that mostly follows them."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=n)
    centers = np.array([[0, 0, 0, 4], [4, 4, 0, 0], [0, 4, 4, 1], [4, 0, 4, 4]])
    measures = (centers[truth] + rng.normal(size=(n, 4)) + 8) * [1, 5000, 0.01, 30]
    table = pd.DataFrame(measures, columns=["visits", "income", "rate", "basket"])
    plans = np.where(rng.random(n) < loyalty, truth, rng.integers(4, size=n))
    table["plan"] = np.array(["free", "basic", "plus", "pro"])[plans]
    table["region"] = rng.choice(["north", "south", "west"], n)
    return table, truth


@pytest.mark.parametrize(("k", "d"), [(2, 1), (3, 2), (7, 5), (5, 300)])
def test_finds_separated_clusters(blobs, k, d):
    points, labels = blobs(40 * k, d, k)
    verdict = cv.choose(points)
    assert (verdict.k, verdict.kind) == (k, "clear")
    assert cv.agreement(labels, verdict.labels) == 1
    assert verdict.comparison.best().k == k != verdict.runner_up.k


@pytest.mark.parametrize(
    "drawn",
    [
        make_moons(400, noise=0.06, random_state=0),
        make_circles(400, noise=0.04, factor=0.4, random_state=0),
    ],
    ids=["moons", "circles"],
)
def test_finds_curved_clusters(drawn):
    points, labels = drawn
    assert cv.agreement(labels, cv.choose(points).labels) > 0.98


@pytest.mark.parametrize("draw", ["uniform", "normal", "exponential"])
def test_says_when_there_are_no_clusters(draw):
    verdict = cv.choose(getattr(np.random.default_rng(0), draw)(size=(500, 4)))
    assert (verdict.k, verdict.kind) == (1, "none")
    assert not verdict.labels.any()
    assert "No evidence of clusters" in repr(verdict)
    assert "uniform, Gaussian" in repr(verdict)


@pytest.mark.parametrize("points", [np.ones((40, 3)), np.arange(40.0)], ids=["identical", "even"])
def test_featureless_rows_are_one_cluster(points):
    assert cv.choose(points).k == 1


def test_a_few_repeated_points_are_their_own_clusters():
    labels = np.arange(90) % 3
    points = np.array([[0, 0], [10, 10], [20, 0]])[labels]
    assert cv.agreement(labels, cv.choose(points).labels) == 1


def test_shows_both_levels_and_how_they_nest():
    points, groups = families()
    verdict = cv.choose(points)
    by_k = {level.k: level for level in verdict.levels}
    assert (verdict.kind, set(by_k)) == ("levels", {4, 12})
    assert cv.agreement(groups, by_k[12].labels) == 1
    assert (verdict.nesting[12][by_k[12].labels] == by_k[4].labels).all()


@pytest.mark.parametrize("seed", range(3))
def test_messy_table_yields_its_segments(seed, tmp_path, command):
    table, truth = segments(800, seed)
    table = table.mask(np.random.default_rng(seed).random(table.shape) < 0.05)
    table.insert(0, "customer", [f"C{row:05}" for row in range(800)])
    table.assign(country="NZ").to_csv(tmp_path / "in.csv", index=False)
    outcome = command("choose", tmp_path / "in.csv", "--labels-out", tmp_path / "out.csv", "--json")
    assert outcome.json["k"] == 4
    assert any("unrelated" in note and "region" in note for note in outcome.json["notes"])
    assert cv.agreement(truth, pd.read_csv(tmp_path / "out.csv")["cluster"]) > 0.9


def test_mixed_data_ignore_units_and_category_names():
    rng = np.random.default_rng(1)
    truth = np.arange(60) % 3
    table = pd.DataFrame(np.array([[0, 0], [6, 0], [3, 6]])[truth] + rng.normal(size=(60, 2)))
    table = table.assign(a=np.array(list("xyz"))[truth], b=np.array(list("pqq"))[truth])
    changed = table.replace({"x": "zz", "p": "r"})
    changed[0] *= 1000
    assert cv.agreement(truth, cv.choose(table).labels) == 1
    assert cv.agreement(truth, cv.choose(changed).labels) == 1


def test_an_array_may_have_gaps(blobs):
    points, labels = blobs(150, 4)
    points[:, 2:] += points[:, :2]
    points[::10, 0] = np.nan
    assert cv.agreement(labels, cv.choose(points).labels) > 0.95


def test_says_what_it_rescaled_and_obeys_a_given_scale(blobs):
    points, labels = blobs(200, 2, 4)
    points *= [1, 1e5]
    verdict = cv.choose(points)
    assert cv.agreement(labels, verdict.labels) == 1
    assert "The columns were standardised." in verdict.notes
    assert cv.choose(points, scale=False).k == 3


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "precomputed"])
def test_other_metrics(blobs, metric):
    points, labels = blobs(150, 3)
    X = cdist(points, points) if metric == "precomputed" else points
    assert cv.agreement(labels, cv.choose(X, metric=metric).labels) == 1


def test_rows_of_weight_zero_get_a_label_but_no_say(blobs):
    points, labels = blobs(240, 2, 4)
    verdict = cv.choose(points, sample_weight=np.where(labels == 3, 0, 1))
    assert (verdict.k, len(verdict.labels)) == (3, 240)


def test_a_small_distinct_cluster_survives_sampling(blobs):
    points, labels = blobs(30_000, 3)
    points[:12], labels[:12] = points[:12] / 50 + 40, 3
    verdict = cv.choose(points, sample_size=500)
    assert verdict.k == 4
    assert (np.flatnonzero(verdict.labels == 3) == np.arange(12)).all()
    assert cv.agreement(labels, verdict.labels) > 0.999
    assert any("sample of 500" in note for note in verdict.notes)


def test_marks_outlying_and_doubtful_rows():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(600, 2)) + np.arange(600)[:, None] % 2 * [4.5, 0]
    points[0] = 2, 9
    verdict = cv.choose(points)
    assert verdict.outliers[0]
    assert verdict.outliers.mean() < 0.05
    assert verdict.doubtful.any()
    assert np.abs(points[verdict.doubtful, 0] - 2.25).max() < 1.2


def test_results_repeat_on_any_threads_and_can_be_stored():
    table, _ = segments(200, 0)
    one, two = cv.choose(table, n_jobs=1), pickle.loads(pickle.dumps(cv.choose(table, n_jobs=2)))
    assert (one.labels == two.labels).all()
    assert json.dumps(one.to_dict(), allow_nan=False) == json.dumps(two.to_dict())
    assert (one.stability > 0.8).all()


def test_too_few_rows_is_a_clear_error():
    with pytest.raises(cv.InputError, match="6 rows"):
        cv.choose([0, 1, 10])


def test_auto_cluster_predicts_new_rows(blobs):
    points, labels = blobs(400, 2, 4)
    model = cv.AutoCluster().fit(points[:200])
    assert (model.predict(points[:200]) == model.labels_).all()
    assert cv.agreement(labels, model.predict(points)) == 1


def test_auto_cluster_passes_the_estimator_checks():
    check_estimator(cv.AutoCluster(n_jobs=1), on_skip=None)


class TestRecommendation:
    def test_prefers_the_true_shapes_to_what_the_silhouette_likes(self):
        points, labels = make_moons(400, noise=0.06, random_state=0)
        comparison = cv.compare(points, {"kmeans": cv.cluster(points, k=2), "true": labels})
        assert (comparison.best("silhouette").name, comparison.best().name) == ("kmeans", "true")

    def test_shows_the_supported_levels_and_the_runner_up(self):
        points, groups = families()
        halves = 2 * groups + (np.arange(600) // 12 % 2)
        runs = {4: groups // 3, 8: np.maximum(groups, groups // 3 * 3 + 1), 12: groups, 24: halves}
        comparison = cv.compare(points, runs)
        assert {level.k for level in comparison.levels} == {4, 12}
        assert comparison.runner_up is not comparison.best()
        assert "another level" in repr(comparison)

    def test_discarding_rows_does_not_pay(self, blobs):
        points, labels = blobs(300)
        offsets = cv.evaluate(points, labels, "cip").details["cip"].per_point
        cores = np.where(offsets > np.quantile(offsets, 0.9), labels, -1)
        assert cv.compare(points, {"cores": cores, "full": labels}).best().name == "full"

    def test_leaving_out_real_outliers_costs_nothing(self, blobs):
        points, labels = blobs(300)
        points[:30] = np.random.default_rng(0).uniform(-25, 25, (30, 2))
        labels[:30] = -1
        rivals = {f"k={k}": cv.cluster(points, k=k) for k in (2, 5)}
        assert cv.compare(points, rivals | {"noise": labels}).best().name == "noise"

    def test_one_cluster_and_all_noise_cannot_win(self, blobs):
        points, labels = blobs()
        degenerate = {"one": labels * 0, "noise": labels * 0 - 1}
        assert cv.compare(points, degenerate | {"poor": labels % 2}).best().name == "poor"
        with pytest.raises(cv.UndefinedIndexError, match="more than one cluster"):
            cv.compare(points, degenerate).best()

    def test_works_on_a_handful_of_rows(self):
        assert cv.compare([0, 1, 10, 11], {"a": [0, 1, 1, 1], "b": [0, 0, 1, 1]}).best().name == "b"
