"""Every index and clusterer, on every kind of data: the same answer, or a reason."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cityblock, pdist, squareform
from sklearn.cluster import AgglomerativeClustering

import clustval as cv
from clustval.clusterers.registry import CLUSTERERS
from clustval.data.dataset import Takes
from clustval.data.points import Points
from clustval.data.storage.sparse import SparseRows
from clustval.indices.registry import INDICES

INTERNAL = [each for each in INDICES if each.kind == "internal"]


def requests(takes):
    chosen = [each for each in INTERNAL if takes in each.takes]
    return [cv.index(e.name, d=8) if e.name == "dbcv" else e.name for e in chosen]


def assert_same(found, expected, rel=1e-9):
    assert dict(found) == pytest.approx(dict(expected), rel=rel, abs=1e-12, nan_ok=True)
    assert len(found.reasons) < len(found) / 2


def as_distances(points, kind):
    if kind == "function":
        return points, cityblock
    condensed = pdist(points, "cityblock")
    return condensed if kind == "condensed" else squareform(condensed), "precomputed"


@pytest.mark.parametrize("kind", ["square", "condensed", "function"])
def test_indices_take_distances_in_any_form(patchy, kind):
    points, labels = patchy
    labels[:4] = -1
    X, metric = as_distances(points, kind)
    indices = requests(Takes.ANY_METRIC)
    expected = cv.evaluate(points, labels, indices, metric="manhattan")
    assert_same(cv.evaluate(X, labels, indices, metric=metric), expected)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine"])
def test_shortcuts_for_a_metric_agree_with_its_matrix(patchy, metric):
    points, labels = patchy
    indices = requests(Takes.ANY_METRIC)
    expected = cv.evaluate(pdist(points, metric), labels, indices, metric="precomputed")
    assert_same(cv.evaluate(points, labels, indices, metric=metric), expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("weights", [None, np.arange(60) % 3], ids=["plain", "weighted"])
def test_indices_take_sparse_rows(patchy, widened, metric, weights):
    points, labels = patchy
    labels[:4] = -1
    indices = requests(Takes.SPARSE if metric == "euclidean" else Takes.DISTANCES)
    options = {"metric": metric, "sample_weight": weights}
    expected = cv.evaluate(points, labels, indices, **options)
    assert_same(cv.evaluate(widened(points), labels, indices, **options), expected)


def test_the_other_indices_say_why_not(patchy, widened):
    points, labels = patchy
    by_metric = cv.evaluate(points, labels, "all", metric="manhattan").reasons
    by_storage = cv.evaluate(widened(points), labels, "all").reasons
    for index in INTERNAL:
        assert ("manhattan" in by_metric.get(index.name, "")) != (Takes.ANY_METRIC in index.takes)
        assert ("toarray" in by_storage.get(index.name, "")) != (Takes.SPARSE in index.takes)


@pytest.mark.parametrize("noise", ["nearest", "drop", "singletons", "cluster"])
def test_weights_equal_repeated_rows(patchy, noise):
    points, labels = patchy
    weights = np.arange(60) % 4
    labels[:6] = [3, -1, -1, -1, -1, 0]  # a cluster and some noise with no weight at all
    points[0] *= 100
    rows, indices = np.arange(60).repeat(weights), requests(Takes.PLAIN)
    options = {"noise": noise, "scale": "standard"}
    expected = cv.evaluate(points[rows], labels[rows], indices, **options)
    assert_same(cv.evaluate(points, labels, indices, sample_weight=weights, **options), expected)


def test_fractional_weights_are_taken_or_explained(patchy):
    found = cv.evaluate(*patchy, ["silhouette", "gamma"], sample_weight=np.full(60, 1.5))
    assert 0 < found["silhouette"] < 1
    assert "whole numbers" in found.reasons["gamma"]
    with pytest.raises(cv.InputError, match="whole numbers"):
        cv.cluster(patchy[0], "single", k=3, sample_weight=np.full(60, 1.5))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "precomputed"])
def test_float32_loses_nothing_more(patchy, metric):
    points, labels = patchy
    X = (squareform(pdist(points)) if metric == "precomputed" else points + 1e3).astype(np.float32)
    names = ["silhouette", "dunn"]
    expected = cv.evaluate(X.astype(float), labels, names, metric=metric)
    assert_same(cv.evaluate(X, labels, names, metric=metric), expected, rel=1e-13)


def cluster_with(clusterer, X, **options):
    try:
        k = None if clusterer.k == "ignored" else 3
        return cv.cluster(X, clusterer.name, k, **options).labels.tolist()
    except cv.NoPartitionError as error:
        return str(error)


@pytest.fixture
def separate(blobs):
    return blobs(60, 3)[0]


@pytest.mark.parametrize("clusterer", list(CLUSTERERS), ids=lambda each: each.name)
class TestClusterers:
    def test_take_sparse_rows_or_say_so(self, clusterer, separate, widened):
        if Takes.SPARSE in clusterer.takes:
            assert cluster_with(clusterer, widened(separate)) == cluster_with(clusterer, separate)
        else:
            with pytest.raises(cv.InputError, match="dense rows"):
                cluster_with(clusterer, widened(separate))

    def test_take_a_matrix_or_say_so(self, clusterer, separate):
        if Takes.ANY_METRIC in clusterer.takes:
            found = cluster_with(clusterer, pdist(separate, "cityblock"), metric="precomputed")
            assert found == cluster_with(clusterer, separate, metric="manhattan")
        else:
            with pytest.raises(cv.InputError, match="precomputed metric"):
                cluster_with(clusterer, pdist(separate), metric="precomputed")

    def test_take_weights_as_repeated_rows(self, clusterer, separate):
        weights = np.arange(60) % 3
        rows = np.arange(60).repeat(weights)
        found = np.array(cluster_with(clusterer, separate, sample_weight=weights))
        assert cv.agreement(found[rows], cluster_with(clusterer, separate[rows])) == 1


def test_an_estimator_gets_a_condensed_matrix_as_a_square(blobs):
    points, labels = blobs()
    model = AgglomerativeClustering(metric="precomputed", linkage="average")
    assert cv.agreement(labels, cv.cluster(pdist(points), model, 3, metric="precomputed")) == 1


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_any_sparse_format_is_taken_and_left_unchanged(patchy, widened, form):
    points, labels = patchy
    for X in (form(points), form(widened(points))):
        before = X.copy()
        assert cv.score(X, labels, metric="cosine") == pytest.approx(
            cv.score(points, labels, metric="cosine")
        )
        assert (before != X).nnz == 0


def test_sparse_rows_are_never_made_dense(peak_megabytes):
    rng = np.random.default_rng(0)
    X = sparse.random_array((1500, 100_000), density=2e-4, random_state=rng)  # 1,144 MB if dense

    def work():
        assert not cv.evaluate(X, cv.cluster(X, k=3, n_init=1), n_jobs=1).reasons

    assert peak_megabytes(work) < 60


def test_sparse_rows_keep_their_precision(patchy, widened):
    points, labels = patchy
    points[:, 0] = points[:, 0].round()
    shifted = points.copy()
    shifted[:, 0] += 1.7e9
    names = ["silhouette", "calinski_harabasz", "davies_bouldin", "cip"]
    found = cv.evaluate(widened(shifted * 2.0**-200), labels, names)
    assert_same(found, cv.evaluate(points, labels, names))
    assert cv.score(widened(points[labels]), labels, "calinski_harabasz") == np.inf


def test_a_sparse_matrix_of_zeros_is_identical_rows():
    X, labels = sparse.csr_array((100, 50_000)), np.arange(100) % 2
    assert cv.score(X, labels) == 0
    assert "are equal" in cv.evaluate(X, labels, "gamma", sample_size=20).reasons["gamma"]


def test_sparse_rows_sort_as_dense_ones_do():
    points = np.random.default_rng(0).integers(-2, 3, (200, 3)) * 1.5
    expected = np.lexsort(points.T[::-1]).argsort()
    assert (SparseRows(sparse.csr_array(points)).coordinate_ranks() == expected).all()


def test_what_sparse_rows_cannot_take_is_named(patchy, widened):
    X = widened(patchy[0])
    with pytest.raises(cv.InputError, match="chebyshev metric needs dense rows"):
        Points.parse(X, "chebyshev")
    with pytest.raises(cv.InputError, match="would fill a sparse matrix"):
        Points.parse(X, scale="standard")
    X.data[X.indptr[7]] = np.nan
    with pytest.raises(cv.InputError, match="row 7"):
        Points.parse(X)
