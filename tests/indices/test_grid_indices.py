"""`gpvi`, `grid_valley`, `dual_center` and `wint`."""

import numpy as np
import pytest
from indices import naive_grid
from sklearn.datasets import make_circles, make_moons

import clustval as cv
from clustval.api.options import open_data
from clustval.indices.grid.cells import make_grid, occupied_cells, one_cell_per_row

POOLED = ["kmeans", "density_peaks", "dbscan"]


@pytest.mark.parametrize("name", ["wint", "dual_center", "grid_valley"])
def test_values_match_their_definitions(name, case):
    expected = getattr(naive_grid, name)(case.points, case.labels)
    assert cv.score(case.points, case.labels, name) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    "options", [{}, {"radius": "diameter"}, {"radius": "rms"}, {"fill": "random"}]
)
def test_gpvi_matches_its_definition(options, case):
    expected = naive_grid.gpvi(case.points, case.labels, **options)
    assert cv.score(case.points, case.labels, "gpvi", **options) == pytest.approx(expected)


def test_the_papers_depth_is_two_past_the_greatest_contrast():
    # Rows in cells of middle density, per row in dense ones: 5/13 in two cells, 9/9 in more.
    points = np.repeat([0.0, 5, 16], [9, 4, 5])
    labels = points > 10
    by_depth = [cv.score(points, labels, "gpvi", depth=depth) for depth in (3, 4)]
    assert cv.score(points, labels, "gpvi", depth="paper") == by_depth[0] != by_depth[1]


@pytest.mark.parametrize("options", [{"depth": 0}, {"depth": 25}, {"depth": "x"}, {"fill": "x"}])
def test_gpvi_names_a_bad_option(options, blobs):
    with pytest.raises(cv.InputError, match=next(iter(options))):
        cv.score(*blobs(), "gpvi", **options)


@pytest.mark.parametrize(
    ("oracle", "name"), [("cip", "wint"), ("grid", "gpvi"), ("grid", "dual_center")]
)
def test_oracles(oracle, name, reference):
    cases = [each for each in reference.oracle(oracle) if each["index"] == name]
    assert cases
    for case in cases:
        result = cv.evaluate(*reference.inputs(case), cv.index(name, **case["params"]))
        (score,) = result.details.values()
        assert score.value == reference.expected(case)
        assert dict(score.parts) == {part: case[part] for part in case.keys() & {"empty", "cross"}}


def test_the_grid_does_not_grow_with_the_columns():
    data, _ = open_data(np.random.default_rng(0).normal(size=(1024, 128)), {})
    assert make_grid(data, one_cell_per_row(data)).counts.size == 1024


@pytest.mark.parametrize(
    ("name", "k", "radius"),
    [
        ("sipu-s1", 15, "max"),
        ("sipu-a1", 20, "max"),
        ("sipu-d31", 31, "max"),
        ("wut-x1", 3, "max"),
        ("wut-mk1", 3, "max"),
        ("fcps-twodiamonds", 2, "max"),
        ("sipu-r15", 15, "rms"),
    ],
)
def test_gpvi_finds_round_clusters(name, k, radius, reference):
    points, index = reference.points(f"suite/{name}"), cv.index("gpvi", radius=radius)
    assert cv.sweep(points, "kmeans", range(2, max(20, k + 5) + 1), index).best("gpvi").k == k


@pytest.mark.parametrize("make", [make_moons, lambda **given: make_circles(factor=0.4, **given)])
@pytest.mark.parametrize("n", [600, 12_000])
def test_grid_valley_chooses_curved_clusters(make, n):
    points, labels = make(n_samples=n, noise=0.06, random_state=0)
    best = cv.sweep(points, ["kmeans", "dbscan"], range(2, 7), "grid_valley").best("grid_valley")
    assert cv.agreement(labels, best.labels) > 0.98


def test_grid_valley_chooses_round_clusters(blobs):
    points, labels = blobs(n=500, d=5, k=6)
    best = cv.sweep(points, POOLED, range(2, 12), "grid_valley").best("grid_valley")
    assert cv.agreement(labels, best.labels) > 0.98


def test_grid_valley_sees_a_cluster_whose_parts_another_keeps_apart():
    parts = np.repeat([0, 1, 2], 60)
    points = np.random.default_rng(0).normal(20 * parts)
    scores = cv.evaluate(points, parts % 2, "grid_valley").details["grid_valley"].per_cluster
    assert scores[0] < 0.1 < 0.8 < scores[1]


def test_grid_valley_holds_on_many_rows_with_a_wild_one(blobs):
    points, labels = blobs(n=30_000, k=4)
    points[0] = 1e6
    cells = occupied_cells(open_data(points, {})[0], 8192)
    assert 2048 < cells.max() < 8192
    shuffled = np.random.default_rng(0).permutation(labels)
    runs = {"true": labels, "merged": labels // 2, "shuffled": shuffled}
    true, merged, random = cv.compare(points, runs, "grid_valley").table["grid_valley"]
    assert true > 0.6 > 0.2 > merged > -0.5 > random
