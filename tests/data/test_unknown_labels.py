"""Labels that are masked, and truth that is unknown."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest

import clustval as cv

UNKNOWN = np.arange(150) % 5 < 3
GAPPED = {
    "none": lambda y: [None if gap else each for gap, each in zip(UNKNOWN, y)],
    "nan": lambda y: np.where(UNKNOWN, np.nan, y),
    "text": lambda y: pd.Series(y.astype(str)).mask(UNKNOWN),
    "nullable": lambda y: pd.Series(y, dtype="Int64").mask(UNKNOWN),
    "categories": lambda y: pd.Series(y, dtype="category").mask(UNKNOWN),
    "masked": lambda y: np.ma.array(y, mask=UNKNOWN),
    "masked text": lambda y: np.ma.array(y.astype(str), mask=UNKNOWN),
    "list of masked": lambda y: list(np.ma.array(y, mask=UNKNOWN)),
    "partition": lambda y: cv.Partition(np.ma.array(y, mask=UNKNOWN)),
    "dask": lambda y: da.from_array(np.where(UNKNOWN, np.nan, y), ((3, 147),)),
    "dask masked": lambda y: da.ma.masked_array(da.from_array(y, 40), UNKNOWN),
}


@pytest.mark.parametrize("form", GAPPED)
def test_missing_labels_are_unassigned(blobs, form):
    X, labels = blobs()
    found = cv.evaluate(X, GAPPED[form](labels), "silhouette", noise="drop")
    assert found.coverage == 0.4
    assert found["silhouette"] == pytest.approx(cv.score(X[~UNKNOWN], labels[~UNKNOWN]))


@pytest.mark.parametrize("form", GAPPED)
def test_unknown_truth_is_left_out_and_minus_one_is_a_class(blobs, form):
    X, labels = blobs()
    truth, weights = GAPPED[form](labels - 1), 1 + np.arange(150) % 2
    assert cv.agreement(truth, labels) == 1
    merged = np.maximum(labels, 1)  # wrong only in the class -1
    expected = cv.agreement(labels[~UNKNOWN], merged[~UNKNOWN], sample_weight=weights[~UNKNOWN])
    assert expected < 0.7
    assert cv.agreement(truth, merged, sample_weight=weights) == pytest.approx(expected)
    found = cv.evaluate(X, merged, truth=truth, sample_weight=weights)
    assert found["adjusted_rand"] == pytest.approx(expected)
    assert "Agreement leaves out 90 rows of unknown truth." in found.notes


def test_a_study_counts_unknown_truth(blobs):
    X, labels = blobs()
    study = cv.study([(X, GAPPED["masked"](labels))], k=[2, 3], indices="silhouette")
    assert study.picks["agreement"].tolist() == [1]
    assert "Agreement leaves out 90 rows of unknown truth." in study.notes


def test_a_file_keeps_minus_one_apart_from_a_blank(command, tmp_path):
    rows = ["0,a,-1", "1,a,-1", "9,b,x", "10,b,x", "11,b,", "20,c,-1", "21,c,-1"]
    (file := tmp_path / "rows.csv").write_text("\n".join(["size,found,truth", *rows]))
    found = command("score", file, "--labels", "found", "--truth", "truth", "--json").json
    expected = cv.agreement([0, 0, 1, 1, 0, 0], list("aabbcc"))
    assert found["scores"]["adjusted_rand"] == pytest.approx(expected)


def test_nothing_known_and_masked_numbers_are_refused(blobs):
    X, labels = blobs()
    with pytest.raises(cv.InputError, match="reference label is known"):
        cv.agreement([None] * 150, labels)
    with pytest.raises(cv.InputError, match="weight of row 0 is nan"):
        cv.score(X, labels, sample_weight=np.ma.array(np.ones(150), mask=UNKNOWN))
    with pytest.raises(cv.InputError, match="row 0, column 0 is missing"):
        cv.Partition(memberships=np.ma.masked_equal(np.eye(3), 1))
