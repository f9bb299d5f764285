"""`cv.scorer` in searches, and `clustval.metrics` against `sklearn.metrics`."""

import inspect
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics as theirs
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustval as cv
from clustval import metrics as ours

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
