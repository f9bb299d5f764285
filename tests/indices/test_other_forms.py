"""`form="printed"` against the papers' equations, and `form="nbclust"` against NbClust."""

import numpy as np
import pandas as pd
import pytest
from indices import naive_fuzzy, naive_graph, naive_printed
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

import clustval as cv
from clustval.indices.ancv import augmented_pairs

FUZZY = ["bensaid", "pcaes", "hf", "zhu"]
# NbClust 3.0.1 on iris with ward.D2 and k = 2..10: its choice, and its values at k = 2..5.
NBCLUST = {
    "hartigan": (3, [141.1928, 51.1723, 36.4455, 26.7316]),
    "ccc": (3, [35.7286, 37.5901, 36.0938, 35.0978]),
    "friedman": (9, [761.2242, 800.4543, 879.9623, 1028.7511]),
    "cindex": (2, [0.2718, 0.3319, 0.326, 0.2994]),
    "beale": (6, [2.8184, 2.1939, 2.8279, 2.2147]),
    "mcclain": (2, [0.2622, 0.5165, 0.722, 0.7771]),
    "sdbw": (10, [0.1578, 0.293, 0.153, 0.0542]),
    "db": (2, [0.436, 0.7192, 0.8637, 0.8719]),
    "trcovw": (3, [948.8461, 268.1053, 184.3719, 119.4645]),
}


def printed(X, labels, name, options=None, **keywords):
    index = cv.index(name, form="printed", **options or {})
    (value,) = cv.evaluate(X, labels, [index], **keywords).values()
    return value


def definitions(X, labels):
    X, labels = naive_graph.in_coordinate_order(X, labels)
    D, k = cdist(X, X), len(set(labels))
    shares = np.eye(k)[labels]
    moved = X - X[0]
    return naive_printed.fuzzy(moved, shares, naive_fuzzy.centers_of(moved, shares, 2)) | {
        "ancv": naive_printed.ancv(X, labels, D),
        "gpvi": naive_printed.gpvi(X, labels),
        "ssdd": 2 * k * naive_graph.ssdd(X, labels, D),  # a sum of both terms, not a mean of means
    }


def test_printed_forms_match_their_equations(case):
    expected = definitions(case.points, case.labels)
    found = {name: printed(case.points, case.labels, name) for name in expected}
    assert found == pytest.approx(expected, rel=1e-9, nan_ok=True)


def test_printed_ancv_with_clusters_in_pieces_and_small_blocks(blobs, monkeypatch):
    monkeypatch.setattr(augmented_pairs, "BLOCK_PAIRS", 300)
    X, labels = blobs(90)
    labels[::4] = np.arange(23) % 3
    expected = naive_printed.ancv(X, labels, cdist(X, X), 6, 4)
    options = {"n_neighbors": 6, "epsilon": 4}
    assert printed(X, labels, "ancv", options) == pytest.approx(expected, rel=1e-9)
    assert cv.score(X, labels, "ancv", **options) != pytest.approx(expected, rel=0.01)


def test_printed_ancv_names_a_cluster_without_an_edge():
    with pytest.raises(cv.UndefinedIndexError, match="inside cluster b"):
        cv.score([0, 1, 2, 9], list("aaab"), "ancv", form="printed")


def test_printed_cvnn_adds_up_the_clusters(blobs):
    X, labels = blobs(40)
    expected = naive_graph.cvnn(X, labels, cdist(X, X), normalize=False, compactness="sum")
    assert printed(X, labels, "cvnn", {"normalize": False}) == pytest.approx(expected)


@pytest.mark.parametrize("m", [1.4, 2])
def test_printed_fuzzy_indices_of_weighted_memberships(blobs, m):
    X, _ = blobs(40)
    centers, weights = X[:4] + 0.3, np.arange(40) % 3
    shares = naive_fuzzy.memberships(X, centers, m)
    soft = cv.Partition(memberships=shares, centers=centers, fuzzifier=m)
    expected = naive_printed.fuzzy(X.repeat(weights, 0), shares.repeat(weights, 0), centers)
    found = {name: printed(X, soft, name, sample_weight=weights) for name in FUZZY}
    assert found == pytest.approx(expected, rel=1e-9)


def test_an_option_that_is_given_overrides_the_form(blobs):
    X, labels = blobs()
    found = printed(X, labels, "gpvi", {"depth": 8, "radius": "max", "fill": "rows"})
    assert found == cv.score(X, labels, "gpvi") != printed(X, labels, "gpvi")


def test_the_command_takes_the_printed_forms(blobs, command, tmp_path):
    X, labels = blobs(45)
    pd.DataFrame(X, columns=["x", "y"]).assign(c=labels).to_csv(tmp_path / "t.csv", index=False)
    expected = {f"{name}:form=printed": value for name, value in definitions(X, labels).items()}
    indices = (part for name in expected for part in ("--index", name))
    found = command("score", tmp_path / "t.csv", "--labels", "c", *indices, "--json").json
    assert found["scores"] == pytest.approx(expected)


@pytest.mark.parametrize("name", [*FUZZY, "ancv", "gpvi", "ssdd", "cvnn", "ccc", "c_index"])
def test_an_unknown_form_is_refused(blobs, name):
    with pytest.raises(cv.InputError, match="form"):
        cv.score(*blobs(45), name, form="paper")


@pytest.mark.parametrize("name", NBCLUST)
def test_nbclusts_values_and_choice(name):
    options = {"db": {"q": 2}, "trcovw": {"form": "columns"}}.get(name, {"form": "nbclust"})
    index, (k, values) = cv.index(name, **options), NBCLUST[name]
    found = cv.sweep(load_iris().data, "ward", range(2, 11), [index], scale=False)
    assert found.table[str(index)].tolist()[:4] == pytest.approx(values, abs=1e-4)
    assert found.best(index).k == k


def test_nbclusts_origin_survives_the_removal_of_an_offset(blobs):
    X, labels = blobs(45)
    X += 1e5
    centers = np.array([X[labels == label].mean(axis=0) for label in range(3)])[labels]
    expected = np.trace(np.linalg.inv((X - centers).T @ (X - centers)) * (centers.T @ centers))
    assert cv.score(X, labels, "friedman", form="nbclust") == pytest.approx(expected)
