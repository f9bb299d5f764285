"""`choose` reads a large float32 array by blocks, with no float64 copy of it."""

import numpy as np
import pytest

import clustval as cv
from clustval.api.options import open_data
from clustval.data.storage.single import SingleRows


@pytest.fixture
def wide(blobs, monkeypatch):
    monkeypatch.setattr("clustval.data.points.MAX_SINGLE_BYTES", 1000)
    monkeypatch.setattr("clustval.data.snapshots.MAX_COPIED_BYTES", 10_000)
    X, labels = blobs(300, d=130)
    X[:, 5], X[:, 6] = 1, X[:, 6] + 1e4  # a constant and an offset
    return np.float32(X), labels


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_rows_are_those_of_a_float64_copy(wide, metric):
    X, _ = wide
    single, double = (
        open_data(each, {"metric": metric}, for_model=True)[0].points
        for each in (X, X.astype(float))
    )
    X[:] = 1
    assert isinstance(single.storage, SingleRows)
    assert (single.n_columns, single.may_rescale) == (double.n_columns, double.may_rescale)
    for rows in (slice(7, 90), np.array([299, 3, 3]), slice(0)):
        np.testing.assert_array_equal(single.take(rows).values, double.take(rows).values)


def test_a_verdict_prints_reports_and_predicts(wide, tmp_path):
    X, labels = wide
    model = cv.AutoCluster().fit(X)
    assert isinstance(model.verdict_.data.points.storage, SingleRows)
    assert cv.agreement(labels, model.labels_) == 1
    np.testing.assert_array_equal(model.predict(X[:20]), model.labels_[:20])
    assert "3 clusters" in repr(model.verdict_)
    assert "column 0" in model.verdict_.report(tmp_path / "page.html").read_text(encoding="utf-8")


def test_bad_cells_are_named(wide):
    X, _ = wide
    X[40] = 0
    with pytest.raises(cv.InputError, match="Row 40 is all zeros"):
        cv.choose(X, metric="cosine")
    X[250, 9] = np.inf
    with pytest.raises(cv.InputError, match="row 250, column 9 is infinite"):
        cv.choose(X)
