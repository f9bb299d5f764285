"""A Dask array or frame as X gives what its rows give in memory.

Tests without `client` use Dask's scheduler in this process, which builds the same graphs.
"""

import pickle

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval import metrics
from clustval.api.dask_choosing import DaskVerdict
from clustval.data.dataset import Takes
from clustval.indices.registry import INDICES
from clustval.statistics import dask_dataset as dask_rows

LINEAR = [each.name for each in INDICES if Takes.DASK in each.takes and each.name != "scott_symons"]
FUZZY = [each.name for each in INDICES if each.kind == "fuzzy"]
EXTERNAL = [each.name for each in INDICES if each.kind == "external"]
FEW = ["calinski_harabasz", "cip", "sv"]


def chunked(array):
    """Uneven chunks, one of them empty, that also cut the columns."""
    rows = (1, len(array) // 3, 0, len(array) - len(array) // 3 - 1)
    return da.from_array(array, (rows, 2)[: array.ndim])


def assert_same(there, here):
    assert there.reasons == here.reasons
    assert dict(there) == pytest.approx(dict(here), rel=1e-9, nan_ok=True)
    assert (there.coverage, there.notes) == (here.coverage, here.notes)


def test_parquet_is_scored_on_the_workers(client, busy_workers, blobs, tmp_path):
    X, y = blobs(3000)
    frame = pd.DataFrame(X + 1.7e9).add_prefix("x").assign(constant=1.0)
    labels, truth = pd.Series(list("cab")).take(y).to_numpy(), (y + (X[:, 0] > 3)) % 3
    for part, rows in enumerate(np.array_split(np.arange(len(X)), 3)):
        frame.assign(label=labels).iloc[rows].to_parquet(tmp_path / f"{part}.parquet")
    table, indices = dd.read_parquet(tmp_path), LINEAR + EXTERNAL
    there = cv.evaluate(
        table.drop(columns="label"), table.label, indices, truth=truth, client=client
    )
    here = cv.evaluate(frame, labels, indices, truth=truth)
    assert len(there) - len(there.reasons) > 50
    assert_same(there, here)
    assert busy_workers() > 0
    assert there.details["cip"].per_cluster == pytest.approx(here.details["cip"].per_cluster)
    copy = pickle.loads(pickle.dumps(there))
    assert repr(copy) == repr(here)
    widths = copy.details["cip"].per_point
    np.testing.assert_allclose(widths.compute(), here.details["cip"].per_point, atol=1e-9)


def test_the_rows_are_never_gathered(blobs):
    X, y = blobs(40_000)
    sizes = []

    def measuring(graph, keys, **options):
        results = dask.get(graph, keys, **options)
        sizes.append(len(pickle.dumps(results)))
        return results

    with dask.config.set(scheduler=measuring):
        lazy = chunked(X)
        indices = [*LINEAR, "silhouette", "adjusted_rand"]
        cv.evaluate(lazy, chunked(y), indices, truth=chunked(y), sample_size=100)
        soft = cv.cluster(lazy, "fcm", k=3, n_init=2)
        cv.score(lazy, soft, "xie_beni")
    assert max(sizes) < X.nbytes / 3  # the sample that starts fuzzy c-means is a quarter
    assert sorted(sizes)[-3] < y.nbytes / 4


@pytest.mark.parametrize("noise", ["nearest", "drop", "cluster", "singletons"])
def test_noise_policies_and_weights(blobs, noise):
    X, y = blobs(200)
    y[::17], y[5] = -1, 7
    weights = np.where(y < 0, 1, np.arange(len(y)) % 3)
    weights[5] = 0  # a whole cluster
    there = cv.evaluate(chunked(X), y, FEW, noise=noise, sample_weight=chunked(weights))
    here = cv.evaluate(X, y, FEW, noise=noise, sample_weight=weights)
    assert_same(there, here)
    widths = there.details["cip"].per_point.compute()
    np.testing.assert_allclose(widths, here.details["cip"].per_point, atol=1e-12)


@pytest.mark.parametrize("scale", ["standard", "minmax", "auto", False])
def test_scaling(blobs, scale):
    X, y = blobs(200)
    X = X * [1, 1000, 1, 0] + 1e6
    options = {"scale": scale, "sample_weight": np.arange(len(y)) % 3}
    assert_same(*(cv.evaluate(each, y, "trace_w", **options) for each in (chunked(X), X)))


def test_labels_with_gaps_in_other_partitions(blobs):
    X, y = blobs(200)
    labels = pd.Series(y, dtype="Int64").mask(np.arange(len(y)) > 190)
    frame = dd.from_pandas(pd.DataFrame(X), npartitions=3)
    lazy = dd.from_pandas(labels, npartitions=5)
    assert_same(cv.evaluate(frame, lazy, FEW), cv.evaluate(X, labels, FEW))
    assert cv.score(X, lazy, "cip") == cv.score(X, labels, "cip")
    other = (y + (X[:, 0] > 3)).astype(str)
    for weights in (None, np.linspace(1, 2, len(y))):
        there = cv.agreement(other, lazy, sample_weight=weights)
        assert there == pytest.approx(cv.agreement(other, labels, sample_weight=weights), rel=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_an_estimate_draws_the_same_sample(blobs, metric):
    X, y = blobs(2000)
    y[:5] = 3
    options = {"sample_size": 200, "metric": metric, "sample_weight": 1 + np.arange(len(y)) % 2}
    there, here = (cv.evaluate(each, y, "silhouette", **options) for each in (chunked(X), X))
    assert_same(there, here)
    errors = [each.details["silhouette"].standard_error for each in (there, here)]
    assert errors[0] == pytest.approx(errors[1], rel=1e-6)


def test_a_sample_of_all_rows_is_exact(blobs):
    X, y = blobs(100)
    assert cv.score(chunked(X), y, sample_size=1000) == pytest.approx(cv.score(X, y), rel=1e-12)


def test_fuzzy_c_means(client, busy_workers, blobs):
    X, _ = blobs(25_000)
    lazy = chunked(X)
    there, here = cv.cluster(lazy, "fcm", k=3, client=client), cv.cluster(X, "fcm", k=3)
    assert busy_workers() > 0
    assert there.info == pytest.approx(here.info, rel=1e-9)
    np.testing.assert_allclose(there.centers, here.centers, rtol=1e-9)
    np.testing.assert_allclose(there.memberships.compute(), here.memberships, atol=1e-9)
    np.testing.assert_array_equal(there.labels.compute(), here.labels)
    assert_same(cv.evaluate(lazy, there, FUZZY), cv.evaluate(X, here, FUZZY))
    given = [
        cv.Partition(memberships=each) for each in (chunked(here.memberships), here.memberships)
    ]
    assert_same(cv.evaluate(lazy, given[0], FUZZY), cv.evaluate(X, given[1], FUZZY))


def test_sweeping_and_comparing(blobs):
    X, y = blobs(300)
    for work in (
        lambda X: cv.sweep(X, "fcm", [2, 3, 4], ["xie_beni", "hy"], n_init=2),
        lambda X: cv.compare(X, {"halves": y // 2, "true": y}, FEW),
    ):
        there, here = work(chunked(X)), work(X)
        pd.testing.assert_frame_equal(there.table, here.table, rtol=1e-9)
        assert there.best().k == 3
        assert sorted(repr(there).splitlines()) == sorted(repr(here).splitlines())


def test_choose_labels_every_block(client, blobs, monkeypatch):
    monkeypatch.setattr("clustval.data.dask.sampling.MAX_ROWS", 400)
    X, y = blobs(3000)
    frame = pd.DataFrame(X).add_prefix("x").mask(np.arange(X.size).reshape(X.shape) % 997 == 0)
    frame = frame.assign(id=np.arange(len(X)), plan=np.array(["free", "team", "site"])[y])
    frame = frame.sort_values("plan", ignore_index=True)  # so that a block lacks a category
    for lazy, truth in ((chunked(X), y), (dd.from_pandas(frame, npartitions=4), frame.plan)):
        verdict = cv.choose(lazy, client=client)
        assert isinstance(verdict, DaskVerdict)
        assert verdict.k == 3
        assert "3,000 rows" in repr(verdict)
        labels = pickle.loads(pickle.dumps(verdict)).labels.compute(scheduler=client)
        assert cv.agreement(truth, labels) > 0.99
        assert cv.agreement(labels[verdict.sampled_rows], verdict.partition) > 0.99


def test_an_index_that_cannot_run_says_why(blobs, monkeypatch):
    X, y = blobs(100)
    assert not cv.evaluate(chunked(X), y).reasons
    assert "set sample_size" in cv.evaluate(chunked(X), y, metric="cosine").reasons["silhouette"]
    found = cv.evaluate(chunked(X), y, "all")
    assert set(found) - set(found.reasons) <= set(LINEAR)
    assert "set sample_size" in found.reasons["silhouette"]
    assert "all pairs" in found.reasons["dunn"]
    monkeypatch.setattr(dask_rows, "MAX_PLACED_ROWS", 5)
    with pytest.raises(cv.UndefinedIndexError, match="'cluster' and 'drop' have no limit"):
        cv.score(chunked(X), y - 1, "cip")


@pytest.mark.parametrize(
    "work",
    [
        lambda X, y: cv.cluster(X, "kmeans", k=2),
        lambda X, y: cv.sweep(X, "ward"),
        lambda X, y: cv.study([(X, y)]),
        lambda X, y: cv.FuzzyCMeans().fit(X),
        lambda X, y: cv.AutoCluster().fit(X),
        lambda X, y: cv.score(X, y, metric="gower"),
        lambda X, y: cv.evaluate(X, y, "cip").plot(),
        lambda X, y: metrics.silhouette_score(X, y),
    ],
)
def test_what_needs_all_rows_refuses_them(blobs, work):
    X, y = blobs(60)
    with pytest.raises(cv.InputError, match="needs the rows in memory"):
        work(chunked(X), y)


def test_bad_input_names_its_place(client, blobs):
    X, y = blobs(60)
    with pytest.raises(cv.InputError, match="59 labels for 60 rows"):
        cv.score(chunked(X), chunked(y[1:]), "cip")
    with pytest.raises(cv.InputError, match="0 or more"):
        cv.score(chunked(X), y, "cip", sample_weight=chunked(y - 1))
    with pytest.raises(cv.InputError, match="no rows in X"):
        cv.score(chunked(X)[chunked(y) > 9], y, "cip")
    X[33, 1] = np.inf
    frame = dd.from_pandas(pd.DataFrame(X).add_prefix("x"), npartitions=2)
    with pytest.raises(cv.InputError, match="'x1' is infinite in row 34"):
        cv.score(frame, y, "cip", client=client)
