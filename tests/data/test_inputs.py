"""What X and labels may be, and what is said when they may not."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import clustval as cv

ROWS, LABELS = [[0, 0], [1, 0], [0, 2], [9, 9], [9, 8], [7, 9]], [0, 0, 0, 1, 1, 1]


def read_only(rows):
    array = np.array(rows, float)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        read_only,
        np.asfortranarray,
        np.ma.array,
        lambda rows: np.array(rows, np.uint8),
        lambda rows: np.array(rows, ">f4"),
        lambda rows: np.array(rows, float).repeat(2, axis=1)[:, ::2],
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows, dtype="Int64"),
        lambda rows: pl.DataFrame(rows, orient="row"),
    ],
)
def test_points_in_any_container(convert):
    assert dict(cv.evaluate(convert(ROWS), LABELS)) == dict(cv.evaluate(ROWS, LABELS))


@pytest.mark.parametrize(
    "labels",
    [
        list("aaabbb"),
        [True] * 3 + [False] * 3,
        [(1, 2)] * 3 + [(2, 1)] * 3,
        [1, 1, 1, "1", "1", "1"],
        [2**70] * 3 + [-5] * 3,
        np.array(LABELS, np.uint8),
        np.array(LABELS, float)[:, None],
        pd.Categorical(list("cccaaa"), list("abc")),
        pd.Series(LABELS, dtype="Int64"),
        pl.Series(list("aaabbb")),
        cv.Partition(LABELS),
    ],
)
def test_labels_of_any_hashable_kind(labels):
    assert cv.score(ROWS, labels) == pytest.approx(cv.score(ROWS, LABELS))


@pytest.mark.parametrize("missing", [-1, None, np.nan, pd.NA])
def test_a_missing_label_is_one_unassigned_row(missing):
    found = cv.evaluate([0, 1, 10, 11, 5], ["a", "a", "b", "b", missing])
    assert found.coverage == 0.8
    assert "1 unassigned row" in found.notes[-1]
    assert found.details["silhouette"].per_point.shape == (5,)
    assert list(found.details["silhouette"].per_cluster) == ["a", "b"]


def test_misaligned_pandas_indexes_are_refused():
    frame, labels = pd.DataFrame(ROWS), pd.Series(LABELS)
    shuffled = labels.iloc[[5, 0, 1, 2, 3, 4]]
    with pytest.raises(cv.InputError, match="labels have a different row index"):
        cv.score(frame, shuffled)
    with pytest.raises(cv.InputError, match="weights have a different row index"):
        cv.score(frame, labels, sample_weight=shuffled + 1)
    with pytest.raises(cv.InputError, match="different row index"):
        cv.agreement(labels, shuffled)
    assert cv.score(frame.set_axis(list("uvwxyz")), labels) == cv.score(ROWS, LABELS)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0, 1], [np.nan, 2]], "row 1, column 0 is missing"),
        (pd.DataFrame({"a": [1, 2], "b": [np.inf, 0]}), "'b' is infinite in row 1"),
        (pd.DataFrame({"day": pd.to_datetime(["2020", "2021"])}), "No column is left.*day .dates"),
        (np.ma.array([1, 2], mask=[0, 1]), "row 1"),
        ([[0, 1], [2]], "row 1 has 1 values"),
        (np.zeros((2, 2, 2)), "shape"),
        ([], "no rows"),
        ([1j, 2], "real numbers"),
        ("points.csv", "read_table"),
        ([1, 2, 3], "2 labels for 3 rows"),
    ],
)
def test_bad_points_name_their_cause(X, message):
    with pytest.raises(cv.InputError, match=message):
        cv.score(X, [0, 1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"index": "silhuette"}, "Did you mean 'silhouette'"),
        ({"index": "adjusted_rand"}, "cv.agreement"),
        ({"metric": "cosin"}, "Did you mean 'cosine'"),
        ({"metric": "cosine"}, "Row 0 is all zeros"),
        ({"metric": "correlation"}, "Row 0 is constant"),
        ({"metric": "jensenshannon"}, "Row 0 .* no distribution"),
        ({"metric": "jaccard", "scale": "standard"}, "scale='standard' cannot be used"),
        ({"noise": "ignore"}, "noise policy"),
        ({"scale": "standardize"}, "Did you mean 'standard'"),
        ({"memory": "lots"}, "256MB"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"sample_size": 0.5}, "sample_size"),
        ({"sample_weight": [1, 2]}, "2 weights for 6 rows"),
        ({"sample_weight": [1, 1, -1, 1, 1, 1]}, "row 2"),
        ({"sample_weight": [0] * 6}, "zero"),
        ({"neighbours": 3}, "no parameter 'neighbours'"),
        ({"labels": None}, "one entry per row"),
        ({"labels": np.eye(6)}, "memberships"),
    ],
)
def test_bad_options_name_their_cause(keywords, message):
    with pytest.raises(cv.InputError, match=message):
        cv.score(ROWS, **{"labels": LABELS, **keywords})


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "mahalanobis", "gower"])
def test_inputs_are_left_unchanged(patchy, metric):
    points, labels = patchy
    labels[0] = -1
    before = points.copy(), labels.copy()
    cv.evaluate(points, labels, metric=metric)
    np.testing.assert_equal((points, labels), before)


def test_scaling_is_stated_and_a_dominant_column_named(patchy):
    points, labels = patchy
    points[:, 3] *= 1000
    assert "column 3 dominates" in cv.evaluate(points, labels).notes[0]
    standard = (points - points.mean(axis=0)) / points.std(axis=0)
    minmax = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    for scale, expected in {"auto": standard, "standard": standard, "minmax": minmax}.items():
        found = cv.evaluate(points, labels, scale=scale)
        assert dict(found) == pytest.approx(dict(cv.evaluate(expected, labels)))
        assert "scaled" in found.notes[0]


@pytest.mark.parametrize("axis", [1, 2])
def test_series_of_one_channel_are_rows(blobs, axis):
    X, labels = blobs(d=6)
    series = np.expand_dims(X, axis)
    assert cv.score(series, labels) == cv.score(series.tolist(), labels) == cv.score(X, labels)
    series[3, 0, 0] = np.nan
    assert cv.agreement(labels, cv.choose(series).labels) > 0.95
