"""Noise, degenerate clusterings and precision: inputs on which other tools go wrong."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_iris

import clustval as cv

NOISY = [0, 1, 10, 11, -20, 30], [0, 0, 1, 1, -1, -1]


@pytest.mark.parametrize(
    ("noise", "expected"),
    [(None, 0.39739), ("cluster", 0.39983), ("singletons", 0.59983), ("drop", 0.89975)],
)
def test_noise_policies(noise, expected):
    found = cv.evaluate(*NOISY, noise=noise)
    assert found["silhouette"] == pytest.approx(expected, abs=1e-5)
    assert found.coverage == 4 / 6
    assert found.to_dict()["noise"] == (noise or "nearest")


def test_dropped_rows_keep_their_place():
    per_point = cv.evaluate(*NOISY, noise="drop").details["silhouette"].per_point
    assert np.isnan(per_point).tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize("noise", ["nearest", "drop"])
def test_discarding_points_does_not_win(blobs, noise):
    points, labels = blobs(300)
    centers = np.array([points[labels == each].mean(axis=0) for each in range(3)])
    radii = np.linalg.norm(points - centers[labels], axis=1)
    cores = np.where(radii < np.quantile(radii, 0.1), labels, -1)
    compared = cv.compare(points, {"cores": cores, "full": labels}, noise=noise)
    assert {each.name for each in compared.choices.values()} == {compared.best().name} == {"full"}


def test_singletons_score_zero():
    found = cv.evaluate([0, 1, 2, 10], [0, 0, 1, 3])
    assert found.details["silhouette"].per_point.tolist() == [0.5, 0, 0, 0]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [([0] * 4, "one cluster"), ([-1] * 4, "no row is assigned"), (range(4), "of its own")],
)
def test_undefined_is_not_a_number(labels, reason):
    found = cv.evaluate([0, 1, 5, 6], labels)
    assert all(np.isnan(found[name]) and reason in found.reasons[name] for name in found)
    assert json.loads(json.dumps(found.to_dict()))["scores"]["silhouette"] is None
    with pytest.raises(cv.UndefinedIndexError, match=reason):
        cv.score([0, 1, 5, 6], labels)


def test_davies_bouldin_is_worst_when_centres_coincide():
    assert cv.score([-1, 1, -2, 2], [0, 0, 1, 1], "davies_bouldin") == np.inf


@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1, 1.7e9), (1e200, 0), (1e-200, 0)])
def test_unit_and_offset_change_nothing(unit, offset):
    points, labels = load_iris(return_X_y=True)
    found = cv.evaluate(points * unit + offset, labels, ["silhouette", "davies_bouldin"])
    assert found["silhouette"] == pytest.approx(0.50348, abs=1e-5)
    assert found["davies_bouldin"] == pytest.approx(0.75137, abs=1e-5)


def test_a_value_with_a_unit_comes_back_in_the_users_own(patchy):
    points, labels = patchy
    expected = cv.score(points, labels, "trace_w") * 1e100
    assert cv.score(points * 1e50, labels, "trace_w") == pytest.approx(expected)
    with pytest.raises(cv.UndefinedIndexError, match="range of floating point"):
        cv.score(points * 1e200, labels, "trace_w")
