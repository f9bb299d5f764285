"""Dask frames whose rows have moved between partitions keep their labels and weights."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval import metrics

COLUMNS = ["x0", "x1", "x2", "x3"]
KEYS = pd.DataFrame({"key": np.arange(50), "extra": np.arange(50) * 2})
MOVES = {
    "merge": lambda frame: frame.merge(dd.from_pandas(KEYS, npartitions=3), on="key"),
    "shuffle": lambda frame: frame.shuffle("key"),
    "on disk": lambda frame: frame.shuffle("key", shuffle_method="disk").repartition(npartitions=2),
    "set_index": lambda frame: frame.set_index("key"),
    "sort_values": lambda frame: frame.sort_values("key"),
    "drop_duplicates": lambda frame: frame.drop_duplicates(split_out=3),
}


@pytest.fixture(scope="module")
def rows(blobs):
    X, y = blobs(1200)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(X, columns=COLUMNS).assign(label=y, again=y, weight=1 + y)
    return frame.assign(key=rng.integers(50, size=len(y)))


@pytest.fixture
def stored(rows, tmp_path):
    """From Parquet, where Dask cuts each selection of columns differently."""
    dd.from_pandas(rows, npartitions=6).to_parquet(tmp_path)
    return dd.read_parquet(tmp_path)


@pytest.mark.parametrize("move", MOVES)
def test_scores_are_the_local_ones(rows, stored, move):
    frame = MOVES[move](stored)
    there, here = (
        cv.score(each[COLUMNS], each.label, "calinski_harabasz", sample_weight=each.weight)
        for each in (frame, rows)
    )
    assert there == pytest.approx(here, rel=1e-9)
    assert cv.agreement(frame.label, frame.again, sample_weight=frame.weight) == 1
    assert metrics.adjusted_rand_score(frame.label, frame.again.astype(str)) == 1


def test_on_a_cluster(rows, stored, client):
    frame = MOVES["merge"](stored)
    with client.as_current(), dask.config.set({"dataframe.shuffle.method": "p2p"}):
        there = cv.score(frame[COLUMNS], frame.label, sample_size=2000, client=client)
    assert there == pytest.approx(cv.score(rows[COLUMNS], rows.label), rel=1e-9)


@pytest.mark.parametrize("move", ["merge", "shuffle", "set_index"])
def test_found_labels_belong_to_their_rows(stored, move):
    frame = MOVES[move](stored)
    labels = cv.choose(frame[COLUMNS]).labels
    assert cv.agreement(frame.label, labels) > 0.99
    both = frame.assign(cluster=labels).compute()
    assert cv.agreement(both.label, both.cluster) > 0.99
    assert cv.agreement(*map(np.asarray, dask.compute(frame.label, labels))) > 0.99


def test_fuzzy_labels_belong_to_their_rows(stored):
    frame = MOVES["merge"](stored)
    soft = cv.cluster(frame[COLUMNS], "fcm", k=3, n_init=2, max_iter=3)
    assert cv.agreement(frame.label, soft) > 0.99
    assert (
        cv.evaluate(frame[COLUMNS], frame.label, "adjusted_rand", truth=soft)["adjusted_rand"]
        > 0.99
    )
    both = frame.assign(cluster=soft.labels).compute()
    assert cv.agreement(both.label, both.cluster) > 0.99


def test_what_cannot_be_matched_is_refused(rows, stored):
    frame = MOVES["merge"](stored)
    arrays = frame[COLUMNS].values, frame.label.values
    for X, labels in (
        arrays,
        (frame[COLUMNS], frame.label.compute()),
        (frame[COLUMNS].compute(), frame.label),
    ):
        with pytest.raises(cv.InputError, match=r"Call \.persist\(\)"):
            cv.score(X, labels, "cip")
    frame = frame.persist()
    found = cv.score(frame[COLUMNS].values, frame.label.compute(), "cip")
    assert found == pytest.approx(cv.score(rows[COLUMNS], rows.label, "cip"))


def test_a_sorted_frame_matches_labels_in_memory(rows, stored):
    frame, labels = stored.sort_values("x0")[COLUMNS], rows.sort_values("x0").label.to_numpy()
    expected = cv.score(rows[COLUMNS], rows.label, "cip")
    assert cv.score(frame, labels, "cip") == pytest.approx(expected)


@pytest.mark.parametrize("move", [lambda frame: frame, MOVES["shuffle"]])
def test_fuzzy_labels_of_a_table_follow_its_rows_and_skip_the_empty_ones(rows, move):
    table = rows[[*COLUMNS, "label", "key"]].copy()
    table.loc[[3, 700], COLUMNS] = np.nan
    frame = move(dd.from_pandas(table, 3))
    labels = cv.cluster(frame, "fcm", k=3, n_init=2, max_iter=3, ignore="key").labels
    both = frame.assign(cluster=labels).compute().sort_index()
    assert both.index[both.cluster == -1].tolist() == [3, 700]
    assert cv.agreement(both.label, both.cluster) > 0.99
