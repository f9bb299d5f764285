"""Matrices and functions that are not what the metric says, and those that only seem so."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

import clustval as cv

SIMILARITIES = {
    "gaussian": lambda X: np.exp(-pdist(X, "sqeuclidean") / 50),
    "inverse": lambda X: 1 / (1 + pdist(X)),
    "reversed": lambda X: pdist(X).max() - pdist(X),
    "cosine": lambda X: 1 - pdist(X - X.min(), "cosine"),
}
GRAPHS = {
    "distances": lambda X: kneighbors_graph(X, 5, mode="distance"),
    "mutual": lambda X: (graph := kneighbors_graph(X, 10, mode="distance")).maximum(graph.T),
    "links": lambda X: (graph := kneighbors_graph(X, 10)) + graph.T,
    "radius": lambda X: radius_neighbors_graph(X, 8, mode="distance"),
}


@pytest.mark.parametrize("form", [np.asarray, squareform])
@pytest.mark.parametrize("n", [12, 180, 1000])
@pytest.mark.parametrize("kind", SIMILARITIES)
def test_similarities_with_a_zero_diagonal(blobs, kind, n, form):
    X, labels = blobs(n)
    with pytest.raises(cv.InputError, match="looks like similarities"):
        cv.score(form(SIMILARITIES[kind](X)), labels, metric="precomputed")


@pytest.mark.parametrize("n", [60, 1000])
@pytest.mark.parametrize("kind", GRAPHS)
def test_a_dense_graph_of_neighbours(blobs, kind, n):
    X, _ = blobs(n)
    with pytest.raises(cv.InputError, match="graph of neighbours"):
        cv.choose(GRAPHS[kind](X).toarray(), metric="precomputed")


@pytest.mark.parametrize("metric", ["sqeuclidean", "chebyshev", "cosine", "canberra", "hamming"])
@pytest.mark.parametrize("n", [5, 8, 30, 200])
def test_true_distances_pass(metric, n):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.integers(1, 5, (n, rng.choice([2, 5, 100])))
        X[rng.random(n) < seed % 2 * 0.8] = X[0]  # so that most distances are 0
        matrix = pdist(X, metric).round(12)
        assert abs(cv.score(matrix, np.arange(n) % 2, metric="precomputed")) <= 1


def test_distances_under_the_default_metric(blobs):
    X, labels = blobs(60)
    matrix = squareform(pdist(X))
    for call in (
        lambda: cv.score(matrix, labels),
        lambda: cv.sweep(pd.DataFrame(matrix.astype(np.float32))),
        lambda: cv.choose(matrix),
    ):
        with pytest.raises(cv.InputError, match="pass metric='precomputed'"):
            call()
    expected = cv.score(pdist(matrix), labels, metric="precomputed")
    assert cv.score(matrix, labels, metric="l2") == pytest.approx(expected)
    assert cv.score(matrix + np.eye(60), labels) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (lambda a, b: np.maximum(a - b, 0).sum(), "not symmetric"),
        (lambda a, b: (a * np.log(a / b) - a + b).sum(), "not symmetric"),
        (lambda a, b: np.exp(-abs(a - b).sum()), "is a similarity"),
    ],
)
def test_a_function_that_is_no_distance(blobs, metric, message):
    X, labels = blobs(60)
    with pytest.raises(cv.InputError, match=message):
        cv.score(X + 20, labels, metric=metric)


def test_a_file_of_distances(blobs, command, tmp_path):
    X, _ = blobs(60)
    names = [f"sample {row}" for row in range(60)]
    pd.DataFrame(squareform(pdist(X)), names, names).to_csv(file := tmp_path / "distances.csv")
    assert "pass --metric precomputed" in command("choose", file).err
    assert command("choose", file, "--metric", "precomputed", "--json").json["k"] == 3
