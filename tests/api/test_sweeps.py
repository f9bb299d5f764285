"""k-means, sweeps and comparisons."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustval as cv
from clustval.clusterers.centers import kmeans


@pytest.mark.parametrize(("n", "d", "k"), [(150, 2, 3), (400, 20, 8), (25_000, 2, 5)])
@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_kmeans_finds_separate_clusters(blobs, n, d, k, init):
    points, labels = blobs(n, d, k)
    assert cv.agreement(labels, cv.cluster(points, k=k, init=init)) == 1


def test_kmeans_is_as_tight_as_scikit_learns_and_repeats():
    points = np.random.default_rng(0).random((600, 3))
    one, three = (cv.cluster(points, k=9, n_jobs=n).labels for n in (1, 3))
    assert (one == three).all()
    theirs = KMeans(9, n_init=10, random_state=0).fit(points).inertia_
    assert cv.score(points, one, "trace_w") < 1.01 * theirs


def test_kmeans_follows_weights_and_angles():
    assert cv.cluster([0, 4, 10], k=2).labels.tolist() == [0, 0, 1]
    assert cv.cluster([0, 4, 10], k=2, sample_weight=[99, 99, 1]).labels.tolist() == [0, 1, 1]
    rays = [[1, 0], [90, 1], [0, 1], [1, 90]]
    assert cv.cluster(rays, k=2, metric="cosine").labels.tolist() == [0, 0, 1, 1]


def test_kmeans_says_when_rows_are_too_few(widened):
    points = np.array([[1.0], [1], [2], [2]])
    for X in (points, widened(points)):
        with pytest.raises(cv.NoPartitionError, match="2 distinct rows"):
            cv.cluster(X, k=3)
    assert list(cv.sweep(points, k=[2, 3]).failures) == ["kmeans k=3"]


@pytest.mark.parametrize("seed", range(3))
def test_the_elbow_curve_never_rises(seed):
    centers = np.repeat([[0, 0], [8, 0], [0, 9], [20, 20]], [300, 60, 20, 8], axis=0)
    points = centers + np.random.default_rng(0).normal(size=centers.shape)
    swept = cv.sweep(points, k=range(1, 11), indices="trace_w", random_state=seed)
    assert swept.table["trace_w"].is_monotonic_decreasing


def test_a_sweep_finds_k_and_reports_it(blobs):
    points, labels = blobs(100, k=4)
    swept = cv.sweep(points)
    assert swept.table.index.tolist() == list(range(2, 11))
    assert {each.k for each in swept.choices.values()} == {4}
    assert cv.agreement(labels, swept.best().labels) == 1
    assert swept.table.loc[4].to_dict() == pytest.approx(dict(cv.evaluate(points, labels)))
    assert json.loads(json.dumps(swept.to_dict(), allow_nan=False))["k"] == 4


def test_a_short_range_is_pointed_out(blobs):
    swept = cv.sweep(blobs(360, k=12)[0], k=range(4, 12))
    assert any("is the largest k tried, 11" in note for note in swept.notes)


def test_degenerate_candidates_carry_a_reason_and_cannot_win(blobs):
    swept = cv.sweep(blobs()[0], DBSCAN(), grid={"eps": [1e-6, 1.5, 100]})
    assert swept.reasons["silhouette"] == {
        "DBSCAN eps=1e-06": "no row is assigned to a cluster",
        "DBSCAN eps=100": "there is only one cluster",
    }
    assert (
        {each.name for each in swept.choices.values()} == {swept.best().name} == {"DBSCAN eps=1.5"}
    )
    with pytest.raises(cv.UndefinedIndexError, match="one cluster"):
        cv.sweep(blobs()[0], DBSCAN(), grid={"eps": [100]}).best("silhouette")


class Sectors:
    """No base class and no get_params."""

    n_clusters = 2

    def fit_predict(self, X):
        turns = np.arctan2(X[:, 1], X[:, 0]) / (2 * np.pi)
        return (turns * self.n_clusters).round().astype(int) % self.n_clusters


@pytest.mark.parametrize(
    "model", [KMeans(), GaussianMixture(), make_pipeline(StandardScaler(), KMeans()), Sectors()]
)
def test_any_object_with_fit_predict_is_swept_and_left_alone(blobs, model):
    before = repr(vars(model))
    assert cv.sweep(blobs()[0], model, k=range(2, 6)).best("silhouette").k == 3
    assert repr(vars(model)) == before


def test_compare_takes_a_mapping_a_frame_or_a_list(blobs):
    points, labels = blobs()
    runs = {"merged": labels // 2, "true": labels}
    assert cv.compare(points, runs).best().name == "true"
    assert cv.compare(points, pd.DataFrame(runs)).best("cip").name == "true"
    assert cv.compare(points, list(runs.values())).best("grid_valley").name == "1"
    with pytest.raises(cv.InputError, match="'short' has 2 labels for 150 rows"):
        cv.compare(points, {"short": [0, 1]})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"algorithm": "kmean"}, "Did you mean 'kmeans'"),
        ({"algorithm": KMeans}, "object with fit_predict"),
        ({"k": []}, "empty"),
        ({"k": 0}, "at least 1"),
        ({"k": [500]}, "150 rows cannot make 500"),
        ({"grid": {"n_init": 3}}, "list of values"),
        ({"eps": 1}, "no parameter 'eps'"),
    ],
)
def test_a_bad_sweep_names_its_cause(blobs, keywords, message):
    with pytest.raises(cv.InputError, match=message):
        cv.sweep(blobs()[0], **keywords)


@pytest.mark.parametrize(
    ("params", "expected"),
    [({}, [10, 10, 2, 10]), ({"n_init": 3}, [3] * 4), ({"repair": False}, [10] * 4)],
)
def test_a_sweep_spares_starts_only_where_it_builds_on_the_last_fit(monkeypatch, params, expected):
    started, draw = [], kmeans.plus_plus_seeds
    monkeypatch.setattr(
        kmeans, "plus_plus_seeds", lambda data, k, rng: started.append(k) or draw(data, k, rng)
    )
    ks = [19, 20, 21, 23]
    cv.sweep(np.random.default_rng(0).random((90, 2)), k=ks, indices="silhouette", **params)
    assert [started.count(k) for k in ks] == expected


def test_a_sweep_finds_many_clusters_with_its_few_starts():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(36), rng.integers(5, 40, 36))
    points = np.c_[labels // 6, labels % 6] + rng.normal(0, 0.05, (len(labels), 2))
    found = cv.sweep(points, k=range(30, 38), indices="calinski_harabasz")
    assert cv.agreement(labels, found.best("calinski_harabasz").labels) == 1
