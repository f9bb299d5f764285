"""The gap statistic."""

import math

import numpy as np
import pytest

import clustval as cv
from clustval.clusterers.registry import CLUSTERERS
from clustval.indices.gap.formulas import gap_and_error

QUICK = cv.index("gap", n_refs=10)


def test_it_takes_the_mean_of_the_logs():
    assert gap_and_error(1, np.array([1, 100]))[0] == pytest.approx(math.log(10))
    expected = math.log(4), math.log(2) * math.sqrt(1.5)
    assert gap_and_error(4, np.array([8, 32])) == pytest.approx(expected)


def test_on_a_line_the_references_have_the_scatter_of_equal_intervals(blobs):
    points, labels = blobs(n=900, d=1, k=2)
    within = sum(450 * points[labels == label].var() for label in (0, 1))
    expected = math.log(900 * (np.ptp(points) / 2) ** 2 / 12 / within)
    found = cv.score(points, labels, "gap", algorithm="kmeans", n_refs=30)
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(10))
def test_three_blobs_always_give_three(seed, blobs):
    result = cv.sweep(
        blobs(seed=seed)[0], k=range(1, 15), indices=QUICK, n_init=2, random_state=seed
    )
    assert result.best("gap").k == 3
    assert all(each.standard_error > 0 for each in result.details[str(QUICK)])


def test_uniform_data_give_one():
    points = np.random.default_rng(0).random((500, 4))
    assert cv.sweep(points, k=range(1, 5), indices=QUICK).best("gap").k == 1


@pytest.mark.parametrize("reference", ["pca", "box"])
def test_the_seed_alone_decides_the_value(reference, blobs):
    points, labels = blobs(d=4)
    index = cv.index("gap", algorithm="ward", n_refs=5, reference=reference)
    value = cv.score(points, labels, index, n_jobs=1)
    assert cv.score(points[::-1] * 1e-9, labels[::-1], index, n_jobs=2) == pytest.approx(value)
    assert cv.score(points, labels, index, random_state=1) != pytest.approx(value)


def test_each_reference_set_is_fitted_once_for_all_k(blobs, monkeypatch):
    fits = []
    monkeypatch.setattr(CLUSTERERS, "_entries", {each.name: each for each in CLUSTERERS})

    @cv.register_clusterer()
    def counted_slices(data):
        fits.append(data)
        ranks = data.points.values[:, 0].argsort().argsort()
        return lambda k: ranks * k // len(ranks)

    cv.sweep(blobs()[0], "counted_slices", range(2, 9), QUICK)
    assert len(fits) == 1 + 10


def test_it_says_why_it_has_no_value(blobs):
    points, labels = blobs()
    with pytest.raises(cv.UndefinedIndexError, match="set its option `algorithm`"):
        cv.score(points, labels, "gap")
    with pytest.raises(cv.UndefinedIndexError, match="cannot put all rows of uniform data"):
        cv.sweep(points, "dbscan", indices="gap", eps=2).best("gap")


def test_oracles(reference):
    cases = [each for each in reference.oracle("grid") if each["index"] == "gap" and "data" in each]
    assert cases
    for case in cases:
        assert cv.score(*reference.inputs(case), "gap", **case["params"]) == reference.expected(
            case
        )


@pytest.mark.parametrize("seed", range(10))
def test_the_curve_of_kmeans_never_rises(seed):
    rng = np.random.default_rng(seed)
    clouds = [(0, 1, 400), (8, 0.3, 20), (15, 2, 150), (30, 0.5, 8)]
    points = np.vstack([rng.normal(mean, spread, (size, 2)) for mean, spread, size in clouds])
    result = cv.sweep(points, k=range(1, 11), indices="trace_w", random_state=seed)
    curve = result.table["trace_w"]
    assert curve.is_monotonic_decreasing
    assert curve[4] == cv.score(points, result.candidates[3].labels, "trace_w")
