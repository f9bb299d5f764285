"""The classical internal indices against their definitions, and where they have no value."""

import math

import numpy as np
import pytest
from indices import naive_classical as naive
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import pdist, squareform

import clustval as cv


def requests(names):
    """Read "name:option=value" as an index with that option."""
    for text in names:
        name, _, setting = text.partition(":")
        option, _, value = setting.partition("=")
        yield cv.index(name, **{option: int(value) if value.isdigit() else value} if option else {})


def matches(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-13, nan_ok=True)


def test_indices_match_their_definitions(case):
    expected = naive.of_partition(case.points, case.labels)
    found = cv.evaluate(case.points, case.labels, list(requests(expected)))
    assert dict(found) == matches(expected)


@pytest.mark.parametrize("metric", ["cityblock", "cosine", "chebyshev", "precomputed"])
def test_indices_of_distances_take_any_metric(blobs, metric):
    points, labels = blobs(50, 3, 4)
    points += np.random.default_rng(0).normal(0, 6, points.shape)
    distances = pdist(points, "canberra" if metric == "precomputed" else metric)
    expected = naive.of_distances(distances, labels)
    given = squareform(distances) if metric == "precomputed" else points
    assert dict(cv.evaluate(given, labels, list(expected), metric=metric)) == matches(expected)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_series_indices_match_their_definitions(blobs, d):
    points, _ = blobs(60, d, 4)
    cuts = {k: cut_tree(ward(points), k).ravel() for k in range(1, 7)}
    expected = {k: naive.of_series(points, cuts, k, largest_k=5) for k in range(2, 6)}
    table = cv.sweep(points, "ward", list(expected), list(expected[2])).table
    for k, values in expected.items():
        assert table.loc[k].to_dict() == matches(values)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # Within: 1 and 4. Between: 2, 3, 6 and 7. So s+ is 6 and s- is 2, of 15 comparisons.
        ("gamma", 4 / 8),
        ("g_plus", 2 / 15),
        ("tau", 4 / math.sqrt(2 * 4 * 15)),
        ("c_index", (5 - 3) / (13 - 3)),
        ("mcclain_rao", 2.5 / 4.5),
        ("dunn", 2 / 4),
        ("gdi22", 7 / 4),
        ("trace_w", 8.5),
        ("ray_turi", 8.5 / 4 / 4.5**2),
        ("davies_bouldin", 2.5 / 4.5),
        ("silhouette", (4 / 5 + 3 / 4 - 1.5 / 4 + 2.5 / 6.5) / 4),
    ],
)
def test_worked_example(name, expected):
    assert cv.score([0, 1, 3, 7], [0, 0, 1, 1], name) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["det_ratio", "log_det_ratio", "ksq_detw", "trace_wib"])
def test_collinear_columns_are_singular_but_unequal_units_are_not(blobs, name):
    points, labels = blobs(60, 3)
    with pytest.raises(cv.UndefinedIndexError, match="singular"):
        cv.score(np.column_stack([points, points @ [0.1, 0.7, 0]]), labels, name)
    value = cv.score(points * [1e-8, 1, 1e8], labels, name)
    assert value == pytest.approx(cv.score(points, labels, name), rel=1e-9)


def test_ccc_allows_more_columns_than_rows(blobs):
    points, labels = blobs(12, 30)
    weights = np.arange(12) % 3 + 1
    rows, repeated = points.repeat(weights, 0), labels.repeat(weights)
    total = naive.scatter_matrix(rows)
    expected = naive.ccc(len(rows), 3, total, np.trace(total) / naive.wss(rows, repeated))
    assert cv.score(points, labels, "ccc", sample_weight=weights) == matches(expected)


def test_a_determinant_past_floating_point_is_undefined(blobs):
    points, labels = blobs(300, 60)
    found = cv.evaluate(points * 1e6, labels, ["ksq_detw", "log_det_ratio"])
    assert "outside the range" in found.reasons["ksq_detw"]
    assert found["log_det_ratio"] == pytest.approx(cv.score(points, labels, "log_det_ratio"))


@pytest.mark.parametrize("name", ["davies_bouldin", "ray_turi"])
def test_coincident_centers_are_the_worst_case(name):
    assert cv.score([-1, 1, -2, 2], [0, 0, 1, 1], name) == math.inf


@pytest.mark.parametrize("name", ["gamma", "c_index", "point_biserial", "modified_hubert"])
def test_equal_distances_are_undefined(name):
    with pytest.raises(cv.UndefinedIndexError, match="all distances are equal"):
        cv.score(np.eye(7) / 3, [0, 0, 0, 1, 1, 2, 2], name)


def test_one_cluster_has_a_value_only_where_the_definition_gives_one(blobs):
    points, labels = blobs(30)
    found = cv.evaluate(points, labels * 0, ["trace_ratio", "det_ratio", "trace_wib", "ccc", "tau"])
    assert list(found.values()) == matches([1, 1, 0, math.nan, math.nan])


def test_sums_over_different_rows_are_not_compared():
    cuts = {"two": [0, 0, 0, 1, 1, 1], "three": [0, 0, 1, 2, 2, -1]}
    reasons = cv.compare([0, 1, 2, 4, 5, 70], cuts, ["hartigan"], noise="drop").reasons
    assert "other rows" in reasons["hartigan"]["two"]


def test_a_division_is_needed_to_test_one():
    cuts = {"two": [0, 0, 0, 1, 1, 1], "three": [0, 0, 1, 1, 2, 2]}
    reasons = cv.compare([0, 1, 2, 4, 5, 7], cuts, ["duda_hart"]).reasons
    assert "hierarchy" in reasons["duda_hart"]["two"]


@pytest.mark.parametrize("name", ["duda_hart", "pseudo_t2", "beale"])
def test_stopping_rules_find_no_clusters_in_one_gaussian_and_three_in_three(blobs, name):
    assert cv.sweep(blobs(200, 6, 1)[0], "ward", range(1, 7), [name]).best(name).k == 1
    assert cv.sweep(5 * blobs(200, 6, 3)[0], "ward", range(1, 7), [name]).best(name).k == 3


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("davies_bouldin", {"q": 0}),
        ("trace_cov_w", {"form": "rows"}),
        ("ratkowsky_lance", {"average": "median"}),
        ("gdi51", {"centroid": "both"}),
        ("cdbw", {"n_representatives": 0}),
    ],
)
def test_a_bad_option_is_named(blobs, name, option):
    with pytest.raises(cv.InputError, match=next(iter(option))):
        cv.score(*blobs(30), name, **option)
