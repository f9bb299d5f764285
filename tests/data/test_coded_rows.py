"""A table whose 0/1 columns are too large to lay out gives the values of one that is not."""

import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.api import reading
from clustval.api.options import open_data
from clustval.data.storage import coded
from clustval.data.storage.sparse import SparseRows
from clustval.statistics.centers import scatter
from clustval.tables.features import encoding

N_ROWS = 2400
SMALL = {"memory": "1MB"}  # which the matrix of these rows exceeds
INDICES = ["silhouette", "calinski_harabasz", "davies_bouldin"]


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(reading, "MAX_DENSE_BYTES", 0)
    monkeypatch.setattr(encoding, "_FILLED_CELLS", 20_000)
    monkeypatch.setattr(scatter, "SPARSE_BLOCK_ENTRIES", 3000)


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=N_ROWS)
    frame = pd.DataFrame({"spend": 1e3 * (8 * labels + rng.normal(size=N_ROWS)), "fee": 5.0})
    for name in ("plan", "town", "shop", "job"):
        codes = np.where(rng.random(N_ROWS) < 0.8, labels, rng.integers(20, size=N_ROWS))
        frame[name] = [f"{name} {chr(97 + code)}" for code in codes]
    frame["hour"] = rng.uniform(0, 24, N_ROWS)
    frame = frame.mask(rng.random(frame.shape) < 0.03)
    frame.iloc[7] = np.nan
    return frame, labels


@pytest.mark.parametrize("scale", [False, "minmax", "auto"])
def test_sparse_rows_score_as_dense_ones(survey, scale):
    frame, labels = survey
    options = {"scale": scale, "columns": list(frame)}
    sparse, dense = (cv.evaluate(frame, labels, INDICES, **options, **each) for each in (SMALL, {}))
    assert isinstance(sparse.data.points.storage, SparseRows)
    # Gaps are filled in other blocks, where BLAS may round a tie between donors the other way.
    expected = pytest.approx([dense[name] for name in INDICES], rel=1e-4)
    assert [sparse[name] for name in INDICES] == expected
    assert sparse.notes == dense.notes


def test_coded_rows_are_the_dense_ones(survey):
    kept, dense = (open_data(survey[0], each, for_model=True)[0].points for each in (SMALL, {}))
    assert isinstance(kept.storage, coded.CodedRows)
    rows = np.arange(N_ROWS)[::-3]
    np.testing.assert_array_equal(kept.take(rows).values, dense.take(rows).values)
    np.testing.assert_array_equal(
        *(each.working_provenance.lay_out_gaps() for each in (kept, dense))
    )


def test_choose_finds_the_groups_and_places_new_rows(survey, monkeypatch):
    frame, labels = survey
    verdict = cv.choose(frame, sample_size=300, **SMALL)
    assert isinstance(verdict.data.points.storage, coded.CodedRows)
    assert cv.agreement(verdict.labels, labels) > 0.9
    assert verdict.predict(frame[10:60]).tolist() == verdict.labels[10:60].tolist()
    whole = verdict.evaluate("cip")["cip"]
    monkeypatch.setattr(coded, "MAX_DENSE_BYTES", 10**6)  # so that only blocks are laid out
    monkeypatch.setattr("clustval.judge.preparing.projections.BLOCK_ROWS", 1000)
    assert verdict.evaluate("cip")["cip"] == pytest.approx(whole)


def test_a_refusal_names_the_memory_that_lifts_it(survey):
    with pytest.raises(cv.InputError, match="memory='1GB'"):
        cv.cluster(survey[0], "gmm", k=3, **SMALL)


def test_too_many_categories_are_refused_before_they_are_laid_out():
    frame = pd.DataFrame({"x": np.linspace(0, 1, 30_000), "user": np.arange(30_000)})
    with pytest.raises(cv.InputError, match="7 GB, and 'user' has the most: 30,000"):
        cv.choose(frame, categorical="user")
