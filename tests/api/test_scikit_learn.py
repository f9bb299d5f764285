"""`cv.scorer` in searches, and `clustval.metrics` against `sklearn.metrics`."""

import inspect
import pickle
import re
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn import metrics as theirs
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustval as cv
from clustval import metrics as ours
from clustval.runtime.settings import Settings

OF_POINTS = ["silhouette_score", "silhouette_samples"]
OF_POINTS += ["calinski_harabasz_score", "davies_bouldin_score"]
OF_LABELS = [name for name in ours.__all__ if name not in OF_POINTS]
ALL_ROWS = [(np.arange(150), np.arange(150))]


@pytest.mark.parametrize("index", ["silhouette", "davies_bouldin", "adjusted_rand"])
@pytest.mark.parametrize("folds", [3, ALL_ROWS])
@pytest.mark.parametrize("model", [KMeans(random_state=0), AgglomerativeClustering()])
def test_a_search_finds_three_clusters(blobs, model, folds, index):
    points, labels = blobs()
    search = GridSearchCV(model, {"n_clusters": [2, 3, 5]}, scoring=cv.scorer(index), cv=folds)
    search.fit(points, labels if index == "adjusted_rand" else None)
    assert search.best_params_ == {"n_clusters": 3}


def test_a_fuzzy_index_gets_memberships(blobs):
    points, _ = blobs()
    model = GaussianMixture(5, random_state=0).fit(points)
    expected = (model.predict_proba(points) ** 2).sum(axis=1).mean()
    assert cv.scorer("partition_coefficient")(model, points) == pytest.approx(expected)


@pytest.mark.parametrize("last", [KMeans(3, random_state=0), AgglomerativeClustering(3)])
def test_a_pipeline_is_judged_where_it_clusters(blobs, last):
    points, labels = blobs()
    points[:, 0] *= 100
    model = make_pipeline(StandardScaler(), last).fit(points)
    assert cv.scorer()(model, points) == pytest.approx(cv.score(points, labels, scale="standard"))
    assert cv.scorer(transformed=False)(model, points) == pytest.approx(cv.score(points, labels))


def test_degenerate_results_cannot_win_a_search(blobs):
    grid = {"eps": [1e-6, 0.4, 100, 1.5]}
    with warnings.catch_warnings(record=True, action="always") as caught:
        search = GridSearchCV(DBSCAN(), grid, scoring=cv.scorer(), cv=ALL_ROWS).fit(blobs()[0])
    assert search.best_params_ == {"eps": 1.5}
    said = " ".join(str(each.message) for each in caught)
    assert "only one cluster" in said
    assert "min_coverage" in said


def test_a_scorer_pickles_and_passes_its_keywords(patchy):
    points, weights = patchy[0], np.arange(60) % 3
    model = KMeans(3, random_state=0).fit(points)
    scorer = pickle.loads(pickle.dumps(cv.scorer(cv.index("db", q=2), scale="minmax")))
    expected = cv.score(points, model.labels_, "db", q=2, scale="minmax", sample_weight=weights)
    assert scorer(model, points, sample_weight=weights) == -expected


WEIGHTS = 1 + 9 * (np.arange(150) % 7 == 0)


@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize(("wanted", "weights"), [(True, WEIGHTS), ("w", WEIGHTS), (False, None)])
def test_routing_takes_weights_to_the_scorer_that_asks(blobs, is_piped, wanted, weights):
    points, labels = blobs()
    with config_context(enable_metadata_routing=True):
        model = KMeans(3, random_state=0).set_fit_request(sample_weight=wanted is False)
        model = make_pipeline("passthrough", model) if is_piped else model
        search = GridSearchCV(model, {}, scoring=cv.scorer(), cv=ALL_ROWS)
        with pytest.raises(UnsetMetadataPassedError):
            search.fit(points, sample_weight=WEIGHTS)
        search.scoring.set_score_request(sample_weight=wanted)
        search.fit(points, **{"w" if wanted == "w" else "sample_weight": WEIGHTS})
    assert search.best_score_ == pytest.approx(cv.score(points, labels, sample_weight=weights))


def test_weights_reach_each_of_several_scorers_and_the_refit(blobs):
    points, _ = blobs()
    model = DBSCAN(1.5, min_samples=60)  # more than a cluster has, but for the weights
    labels = model.fit_predict(points, sample_weight=WEIGHTS)
    scoring = {"a": cv.scorer(), "b": cv.scorer("calinski_harabasz")}
    with config_context(enable_metadata_routing=True):
        assert scoring["a"].set_score_request(sample_weight=True) is scoring["a"]
    expected = cv.score(points, labels, sample_weight=WEIGHTS)
    assert scoring["a"](model, points, sample_weight=WEIGHTS) == pytest.approx(expected)
    if hasattr(GridSearchCV, "_check_scorers_accept_sample_weight"):  # since scikit-learn 1.7
        search = GridSearchCV(model, {}, scoring=scoring, refit="a", cv=ALL_ROWS)
        assert search.fit(points, sample_weight=WEIGHTS).best_score_ == pytest.approx(expected)


@pytest.mark.parametrize("routing", [False, True])
def test_the_steps_of_a_pipeline_get_the_weights(routing):
    points = np.random.default_rng(0).random((150, 2))
    model = make_pipeline(StandardScaler(), "passthrough", KMeans(4, random_state=0))
    with config_context(enable_metadata_routing=routing):
        found = cv.cluster(points, model, k=4, sample_weight=WEIGHTS, scale=False)
    each = {f"{step}__sample_weight": WEIGHTS for step in ("standardscaler", "kmeans")}
    assert cv.agreement(model.fit_predict(points, **each), found) == 1
    assert cv.agreement(model.fit_predict(points), found) < 1


def test_negative_jobs_count_back_from_all_cores(monkeypatch):
    monkeypatch.setattr("clustval.runtime.settings.usable_cores", lambda: 8)
    assert [Settings(n_jobs=n).threads for n in (None, -1, -2, -99, 3)] == [8, 8, 7, 1, 3]


def test_a_scorer_refuses_what_cannot_rank():
    with pytest.raises(cv.InputError, match=r"cv\.sweep"):
        cv.scorer("trace_w")
    with pytest.raises(cv.InputError, match="no parameter 'q'"):
        cv.scorer(q=2)


def test_every_name_and_signature_is_scikit_learns():
    def signature(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    for name in ours.__all__:
        expected = [each for each in signature(getattr(theirs, name)) if each[0] != "sparse"]
        assert signature(getattr(ours, name)) == expected
    assert all(hasattr(ours, name) for name in theirs.cluster.__all__)
    assert ours.pairwise_distances is theirs.pairwise_distances


@pytest.mark.parametrize("name", OF_POINTS)
def test_internal_scores_agree_and_count_minus_one_as_a_cluster(patchy, name):
    points, labels = patchy
    by_position = pd.Series(labels - 1, index=range(59, -1, -1))
    expected = getattr(theirs, name)(points, labels)
    assert getattr(ours, name)(pd.DataFrame(points), by_position) == pytest.approx(expected)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "cityblock", "n_jobs": 1},
        {"metric": "minkowski", "p": 3},
        {"metric": "minkowski", "p": 3, "w": np.arange(8.0)},
        {"metric": "mahalanobis"},
        {"metric": "nan_euclidean"},
        {"metric": "cosine", "sample_size": 30, "random_state": 4},
        {"metric": "precomputed", "sample_size": 30, "random_state": 4},
    ],
)
def test_silhouette_options_mean_the_same(patchy, options):
    points, labels = patchy
    X = cdist(points, points) if options["metric"] == "precomputed" else points
    expected = theirs.silhouette_score(X, labels, **options)
    assert ours.silhouette_score(X, labels, **options) == pytest.approx(expected)


def test_what_clustval_refuses_goes_to_scikit_learn(patchy):
    points, labels = patchy
    points[0] = 0
    X = sparse.csr_matrix(points)
    expected = theirs.silhouette_score(X, labels, metric="cosine")
    assert ours.silhouette_score(X, labels, metric="cosine") == expected
    with pytest.raises(ValueError, match="Number of labels is 1"):
        ours.silhouette_score(points, labels * 0)
    table = theirs.cluster.contingency_matrix(labels, labels)
    assert ours.mutual_info_score(None, None, contingency=table) == pytest.approx(np.log(3))


def test_wrong_results_of_scikit_learn_are_put_right(patchy):
    points, labels = patchy
    assert ours.silhouette_score(points + 1e9, labels) == pytest.approx(cv.score(points, labels))
    assert ours.davies_bouldin_score([[-1], [1], [-2], [2]], [0, 0, 1, 1]) == np.inf


@pytest.mark.parametrize("name", OF_LABELS)
@pytest.mark.parametrize(
    "labelings",
    [
        np.random.default_rng(0).integers(-1, 4, (2, 200)),
        (list("aabbcc"), [-1, -1, -2, 7, 7, 7]),
        ([0, 0, 1, 1], [0, 1, 0, 1]),
        ([0, 0, 0], [0, 0, 0]),
        ([0, 1, 2], [0, 1, 2]),
        ([0, 0, 0], [0, 1, 2]),
        ([0], [1]),
    ],
)
def test_external_scores_agree(name, labelings):
    expected = getattr(theirs, name)(*labelings)
    assert getattr(ours, name)(*labelings) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("adjusted_mutual_info_score", {"average_method": "max"}),
        ("normalized_mutual_info_score", {"average_method": "geometric"}),
        ("v_measure_score", {"beta": 2}),
        ("homogeneity_completeness_v_measure", {"beta": 0.5}),
    ],
)
def test_external_options_mean_the_same(name, options):
    labelings = [0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 2, 3, 3]
    expected = getattr(theirs, name)(*labelings, **options)
    assert getattr(ours, name)(*labelings, **options) == pytest.approx(expected)


def outcome(function, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = np.round(function(*arguments, **options), 9).tolist()
        except (TypeError, ValueError) as error:
            result = type(error), str(error)
    return result, {(each.category, str(each.message)) for each in caught}


ODD_LABELS = [
    [0, 0, 1, 1, np.nan, np.nan],
    [0, 0, 1, 1, np.inf, np.inf],
    [0, 0, 1, 1, None, None],
    [0.5, 0.5, 1.5, 1.5, 2, 2],
    [1.0, 1.0, -1.0, -1.0, 2.0, 2.0],
    [1, "1", "a", "a", "-1", -1],
    [b"a", b"a", b"b", b"b", b"c", b"c"],
    [(0, 1), (0, 1), (1, 1), (1, 1), (0, 0), (0, 0)],
    np.arange(6)[:, None] // 2,
    np.ma.masked_equal([0, 0, 1, 2, 2, 2], 2),
    pd.Series(["a", "a", "b", "b", None, None]),
    pd.Series([0, 0, 1, 1, None, None], dtype="Int64"),
    pd.Categorical(list("aabbcc")),
    [0, 0, 1],
    [],
    "aabbcc",
    None,
]
SIX_ROWS = np.random.default_rng(0).normal(size=(6, 2))
ODD_POINTS = [
    np.where(np.eye(6, 2), np.nan, SIX_ROWS),
    pd.DataFrame(np.where(np.eye(6, 2), np.nan, SIX_ROWS)),
    pd.DataFrame(SIX_ROWS, columns=["x", "y"]).assign(id=range(6), label=[0, 0, 1, 1, 2, 2]),
    pd.DataFrame(SIX_ROWS, columns=["x", "y"]).assign(flag=[True, False] * 3),
    pd.DataFrame(SIX_ROWS, columns=["x", "y"]).assign(kind=list("ababab")),
    SIX_ROWS[:, 0],
    SIX_ROWS[:, :, None],
    SIX_ROWS * 1j,
    SIX_ROWS[:, :0],
]


@pytest.mark.parametrize("name", ours.__all__)
def test_odd_input_gets_the_answers_errors_and_warnings_of_scikit_learn(name):
    good = [0, 0, 1, 1, 2, 2]
    calls = [(SIX_ROWS if name in OF_POINTS else good, each) for each in ODD_LABELS]
    calls += [(each, good) for each in (ODD_POINTS if name in OF_POINTS else ODD_LABELS)]
    for call in calls:
        assert outcome(getattr(ours, name), *call) == outcome(getattr(theirs, name), *call), call


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("silhouette_score", {"sample_size": 0}),
        ("silhouette_score", {"sample_size": 2.5}),
        ("silhouette_score", {"sample_size": 2, "random_state": 0}),
        ("silhouette_score", {"metric": "taxi"}),
        ("silhouette_score", {"metric": "precomputed"}),
        ("silhouette_score", {"n_jobs": -2}),
        ("v_measure_score", {"beta": -1}),
        ("v_measure_score", {"beta": 0}),
        ("adjusted_mutual_info_score", {"average_method": "mean"}),
    ],
)
def test_odd_options_too(name, options):
    call = SIX_ROWS if name in OF_POINTS else [0, 1, 1, 1, 2, 2], [0, 0, 1, 1, 2, 2]
    expected = outcome(getattr(theirs, name), *call, **options)
    assert outcome(getattr(ours, name), *call, **options) == expected


THEIR_TESTS = """
import sys, pytest
from sklearn.metrics import cluster
from clustval import metrics

for name in metrics.__all__:
    setattr(cluster, name, getattr(metrics, name))
files = [f"{cluster.__name__}.tests.test_{n}" for n in ("common", "supervised", "unsupervised")]
sys.exit(pytest.main(["-q", "-rf", "--tb=line", "-p", "no:cacheprovider", "--pyargs", *files]))
"""


def test_scikit_learns_own_tests_pass(tmp_path):
    command = [sys.executable, "-c", THEIR_TESTS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    failed = set(re.findall(r"^FAILED \S*::(\w+)", done.stdout, re.MULTILINE))
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 100
    # It wants the best value, 0, for two clusters with one centre. The manual says why we differ.
    assert failed == {"test_davies_bouldin_score"}, done.stdout
