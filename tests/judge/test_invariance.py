"""On clear groups the answer depends neither on the rows' number and order, nor on their form."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.judge.preparing.sample import MAX_ROWS


def counts(n, seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=n)
    return rng.poisson(np.array([[2, 30, 5], [30, 2, 5], [15, 15, 45]])[truth]), truth


@pytest.mark.parametrize("n", [90, 99, 101, 1001, MAX_ROWS + 1, 2 * MAX_ROWS + 1, 60_000])
def test_the_number_of_rows_does_not_matter(n):
    points, truth = counts(n, seed=n)
    verdict = cv.choose(points)
    assert verdict.k == 3
    assert cv.agreement(truth, verdict.labels) > 0.99


@pytest.mark.parametrize("d", [3, 29, 31, 64, 65, 99, 101, 121, 300])
def test_the_number_of_columns_does_not_matter(d):
    rng, truth = np.random.default_rng(d), np.arange(200) % 4
    turn = np.linalg.qr(rng.normal(size=(d, 3)))[0].T
    points = 12 * np.eye(4, 3)[truth] @ turn + rng.normal(size=(200, d))
    assert cv.agreement(truth, cv.choose(points).labels) == 1


@pytest.mark.parametrize("sample_size", [None, 200])
def test_the_order_of_the_rows_changes_nothing_even_where_groups_overlap(sample_size):
    rng, truth = np.random.default_rng(0), np.arange(500) % 3
    frame = pd.DataFrame(rng.normal(size=(500, 3)) + 3 * np.eye(3)[truth], columns=list("xyz"))
    frame["kind"] = np.where(rng.random(500) < 0.2 + 0.3 * truth, "a", "b")
    order = rng.permutation(500)
    one, other = (cv.choose(each, sample_size=sample_size) for each in (frame, frame.iloc[order]))
    assert one.k > 1
    assert (one.labels[order] == other.labels).all()
    assert one.confidence == pytest.approx(other.confidence)


@pytest.mark.parametrize("seed", range(2))
def test_an_array_a_frame_a_file_and_a_dask_frame_agree(seed, tmp_path):
    points, truth = counts(400, seed)
    frame = pd.DataFrame(points, columns=["calls", "texts", "visits"])
    frame.to_csv(tmp_path / "counts.csv", index=False)
    forms = [points, frame, cv.read_table(tmp_path / "counts.csv"), dd.from_pandas(frame, 3)]
    first, *others = (np.asarray(cv.choose(each).labels) for each in forms)
    assert cv.agreement(truth, first) == 1
    assert all((each == first).all() for each in others)


def test_empty_rows_get_no_cluster(blobs):
    points, labels = blobs(150)
    points[:5] = np.nan
    verdict = cv.choose(pd.DataFrame(points, columns=["a", "b"]))
    assert (verdict.labels[:5] == -1).all()
    assert np.isnan(verdict.certainty[:5]).all()
    assert cv.agreement(labels[5:], verdict.labels[5:]) == 1


def test_hours_wrap_around_midnight_and_an_idle_weekday_splits_nothing():
    rng, truth = np.random.default_rng(0), np.arange(450) % 3
    hours = (8 * truth + rng.normal(0, 0.8, 450)) % 24
    verdict = cv.choose(pd.DataFrame({"hour": hours, "weekday": rng.integers(7, size=450)}))
    assert cv.agreement(truth, verdict.labels) > 0.98
