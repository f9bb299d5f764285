"""The indices built on neighbours and spanning trees, and ANCV's other comparators."""

import math

import numpy as np
import pytest
from indices import naive_graph as naive
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons

import clustval as cv
from clustval.indices.ancv import augmented_pairs
from clustval.indices.dbcv import reachability
from clustval.indices.density_cores import natural_neighbors
from clustval.indices.registry import INDICES
from clustval.indices.ssdd import backbones
from clustval.indices.unequal_clusters import mirrors

ANY_METRIC = [
    ("ancv", {}),
    ("ancv", {"n_neighbors": 3, "epsilon": 1}),
    ("ancv", {"n_neighbors": 4, "epsilon": 5}),
    ("connectivity", {}),
    ("cvnn", {"normalize": False}),
    ("cvnn", {"normalize": False, "compactness": "sum"}),
    ("dbcv", {}),
    ("dcvi", {}),
    ("dunn_owa", {"n_neighbors": 7, "numerator": "smin:2", "denominator": "smax:30"}),
    ("dunn_owa", {"n_neighbors": 4, "numerator": "mean", "denominator": "const"}),
    ("igp", {}),
    ("wcnn", {"n_neighbors": 7}),
]
EUCLIDEAN = [("cop", {}), ("cop", {"separation": "cluster"})]
EUCLIDEAN += [(name, {}) for name in ("lccv", "os", "ssdd", "sv", "sym")]
NAMES = sorted({name for name, _ in ANY_METRIC + EUCLIDEAN})


def value(X, labels, name, params=None, **keywords):
    (found,) = cv.evaluate(X, labels, [cv.index(name, **params or {})], **keywords).values()
    return found


def definition(X, labels, name, params, metric="euclidean"):
    if params.get("order") != "rows":
        X, labels = naive.in_coordinate_order(X, labels)
    distances = cdist(X, X, metric)
    np.fill_diagonal(distances, 0)
    expected = getattr(naive, name)(X, labels, distances, **params)
    return pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True)


def overlapping(n=120, d=3, k=3, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=n)
    return rng.normal(0, 2, (k, d))[labels] + rng.normal(size=(n, d)), labels


@pytest.mark.parametrize(("name", "params"), [*ANY_METRIC, *EUCLIDEAN, ("dbcv", {"order": "rows"})])
def test_matches_its_definition(case, name, params):
    found = value(case.points, case.labels, name, params)
    assert found == definition(case.points, case.labels, name, params)


@pytest.mark.parametrize(("name", "params"), ANY_METRIC + EUCLIDEAN)
def test_matches_its_definition_in_small_blocks_with_mixed_labels(name, params, monkeypatch):
    monkeypatch.setattr(augmented_pairs, "BLOCK_PAIRS", 300)
    monkeypatch.setattr(reachability, "BLOCK_WORK", 1000)
    monkeypatch.setattr(reachability, "CACHED_CELLS", 100)
    monkeypatch.setattr(backbones, "BLOCK_WORK", 1000)
    monkeypatch.setattr(mirrors, "FEW_ROWS", 40)
    X, labels = overlapping()
    labels[::4] = np.arange(30) % 3
    expected = definition(X, labels, name, params)
    assert math.isfinite(expected.expected)
    assert value(X, labels, name, params, n_jobs=2) == expected


@pytest.mark.parametrize("metric", ["cityblock", "cosine", "sqeuclidean"])
@pytest.mark.parametrize(("name", "params"), ANY_METRIC)
def test_other_metrics_and_their_matrices(name, params, metric):
    X, labels = overlapping(n=60)
    expected = definition(X, labels, name, params, metric)
    assert value(X, labels, name, params, metric=metric) == expected
    params = {"d": 3} if name == "dbcv" else params
    assert (
        value(cdist(X, X, metric).clip(0), labels, name, params, metric="precomputed") == expected
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("name", "params"), ANY_METRIC)
def test_sparse_rows(name, params, metric):
    X, labels = overlapping(n=60)
    expected = definition(X, labels, name, params, metric)
    padded = sparse.hstack([sparse.csr_array(X), sparse.csr_array((60, 100_000))])
    assert value(padded, labels, name, params, metric=metric) == expected


@pytest.mark.parametrize("name", NAMES)
def test_row_order_plays_no_part_even_on_a_lattice(name):
    X, labels = overlapping(n=400, d=2)
    X, first_rows = np.unique((4 * X).round(), axis=0, return_index=True)
    labels, order = labels[first_rows], np.random.default_rng(0).permutation(len(X))
    params = {"normalize": False} if name == "cvnn" else {}
    expected = cv.score(X, labels, name, **params)
    assert cv.score(X[order], 7 - labels[order], name, **params) == pytest.approx(expected, 1e-12)


@pytest.mark.parametrize("source", ["ancv", "classical", "cip"])
def test_reference_values(reference, source):
    oracle = reference.oracle(source)
    cases = oracle if isinstance(oracle, list) else oracle["cases"]
    cases = [case for case in cases if case["index"] in NAMES]
    assert cases
    for case in cases:
        X, labels = reference.inputs(case)
        if "candidates" in case:
            table = cv.compare(X, dict(enumerate(case["candidates"])), ["cvnn"]).table
            assert table["cvnn"].tolist() == reference.expected(case, case["candidate_values"])
            continue
        params = case["params"]
        if case.get("ties"):  # broken by row, as clustval does when it has no coordinates
            X, params = cdist(X, X), {**params, "metric": "precomputed"}
        found = cv.score(X, labels, case["index"], **params)
        assert found == reference.expected(case), case


def test_ancv_by_hand():
    # With one neighbour every edge is loose. Across the gap, {1, 3} faces {10, 12}. Within the
    # clusters face 0-1, 0-3 and 1-3, and 10-12.
    X, labels = [0, 1, 3, 10, 12], [0, 0, 0, 1, 1]
    (score,) = cv.evaluate(X, labels, [cv.index("ancv", n_neighbors=1, epsilon=1)]).details.values()
    assert score.parts == pytest.approx({"separation": 9, "compactness": 2})
    assert score.value == pytest.approx(7)


def test_ancv_of_a_cluster_that_holds_no_edge():
    X, labels = overlapping(n=60)
    labels[[X[:, 0].argmin(), X[:, 0].argmax()]] = 9
    assert value(X, labels, "ancv") == definition(X, labels, "ancv", {})


def test_ancv_and_dbcv_prefer_moons_to_halves():
    X, moons = make_moons(400, noise=0.04, random_state=0)
    comparison = cv.compare(X, {"halves": X[:, 0] > 0.5, "moons": moons}, ["ancv", "dbcv"])
    assert comparison.best("ancv").name == comparison.best("dbcv").name == "moons"


def test_dbcv_counts_noise_and_singletons_but_leaves_them_out():
    X, labels = overlapping(n=60)
    labels[:9] = [-1, -1, -1, -1, -1, -1, 5, 6, 6]
    assert cv.score(X, labels, "dbcv") == definition(X, labels, "dbcv", {})


def test_dbcv_takes_weights_as_repeats_of_noise_too():
    X, labels = overlapping(n=60)
    labels[:5], weights = -1, np.where(np.arange(60) < 10, 3, 1)
    repeated = cv.score(X.repeat(weights, axis=0), labels.repeat(weights), "dbcv")
    assert cv.score(X, labels, "dbcv", sample_weight=weights) == pytest.approx(repeated)


@pytest.mark.parametrize("name", ["dbcv", "ssdd"])
def test_powers_of_the_dimension_do_not_overflow(name):
    X, labels = overlapping(n=90, d=801)
    small, large = (cv.score(X * unit, labels, name) for unit in (2.0**-20, 2.0**20))
    assert 0 < small <= 1
    assert small == pytest.approx(large)


def test_cvnn_is_normalised_over_the_candidates():
    X, labels = overlapping()
    runs = {"true": labels, "merged": labels > 0, "mixed": np.arange(120) % 3}
    lone = [cv.evaluate(X, each, ["cvnn"]) for each in runs.values()]
    assert "normalize" in lone[0].reasons["cvnn"]
    parts = np.array([list(each.details["cvnn"].parts.values()) for each in lone])
    table = cv.compare(X, runs, ["cvnn"]).table
    assert table["cvnn"].tolist() == pytest.approx((parts / parts.max(axis=0)).sum(axis=1))


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        (np.ones((40, 2)), np.arange(40) % 2),
        (np.arange(40) % 2, np.arange(40) % 2),
        (np.arange(40) % 2, np.arange(40) // 20),
        ([0, 1, 5], [0, 0, 1]),
        (np.eye(6, 30), [0, 0, 0, 1, 1, 1]),
    ],
)
def test_degenerate_data_gives_a_value_in_range_or_a_reason(X, labels):
    result = cv.evaluate(X, labels, NAMES)
    for name in NAMES:
        low, high = INDICES[name].bounds
        assert low <= result[name] <= high or result.reasons[name]


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("ancv", {"epsilon": 12}, "from 1 to n_neighbors"),
        ("ancv", {"n_neighbors": 0}, "n_neighbors must be"),
        ("cop", {"separation": "clustr"}, "Did you mean 'cluster'"),
        ("cvnn", {"compactness": "mean"}, "pooled"),
        ("dbcv", {"order": "row"}, "Did you mean 'rows'"),
        ("dbcv", {"d": 0}, "d must be"),
        ("dunn_owa", {"numerator": "smin:0"}, "no average"),
        ("wcnn", {"n_neighbors": 2.5}, "n_neighbors must be"),
    ],
)
def test_bad_options_are_named(name, params, message):
    with pytest.raises(cv.InputError, match=message):
        cv.score(*overlapping(), name, **params)


@pytest.mark.parametrize(
    ("name", "module", "limit"),
    [
        ("dbcv", reachability, "MAX_PAIRS"),
        ("lccv", natural_neighbors, "MAX_LOCAL_CORES"),
        ("lccv", natural_neighbors, "MAX_LISTED_NEIGHBORS"),
        ("ssdd", backbones, "MAX_ROWS"),
    ],
)
def test_work_past_a_limit_is_refused_with_an_alternative(name, module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(cv.UndefinedIndexError, match="ancv"):
        cv.score(*overlapping(), name)


def test_dbcv_of_a_matrix_asks_for_the_dimension():
    X, labels = overlapping()
    with pytest.raises(cv.UndefinedIndexError, match="give it as d"):
        cv.score(cdist(X, X), labels, "dbcv", metric="precomputed")
