"""`client=` spreads the work, and changes no result."""

import json
import os
import pickle
import subprocess
import sys

import distributed
import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.cli import run
from clustval.statistics.pairs import pair_blocks

PAIR_INDICES = ["silhouette", "dunn", "gdi33"]


@pytest.mark.parametrize("k", [3, 100], ids=["each pair once", "many clusters"])
def test_pair_statistics_run_on_the_workers(client, busy_workers, blobs, monkeypatch, k):
    monkeypatch.setattr(pair_blocks, "CLUSTER_TASKS", 4)  # so that a task holds several blocks
    X, y = blobs(4000, k=k)
    weights = 1 + np.arange(len(X)) % 3
    there = cv.evaluate(X, y, PAIR_INDICES, sample_weight=weights, client=client)
    here = cv.evaluate(X, y, PAIR_INDICES, sample_weight=weights)
    assert dict(there) == pytest.approx(dict(here), rel=1e-13)
    widths = [each.details["silhouette"].per_point for each in (there, here)]
    np.testing.assert_allclose(*widths, atol=1e-13)
    assert busy_workers() > 0


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("kmeans", {"n_init": 1, "init": "random"}),  # such starts need the fit at k - 1
        ("fcm", {"n_init": 2}),
        (["ward", "kmeans"], {}),
        ("kmeans", {"grid": {"n_init": [1, 2, 3]}, "k": [4, 500]}),
    ],
)
def test_a_sweep_makes_the_same_candidates(client, busy_workers, blobs, algorithm, options):
    X, _ = blobs(300, k=8)
    options = {"k": range(2, 12), "indices": ["calinski_harabasz", "hartigan"]} | options
    there, here = (cv.sweep(X, algorithm, client=each, **options) for each in (client, None))
    pd.testing.assert_frame_equal(there.table, here.table, check_exact=True)
    assert there.failures == here.failures
    for one, other in zip(there.candidates, here.candidates):
        np.testing.assert_array_equal(one.labels, other.labels)
    assert busy_workers() > 0


def test_a_k_that_fails_on_a_worker_is_reported(client):
    X = np.repeat([[0.0], [1], [5]], 4, axis=0)
    there, here = (cv.sweep(X, k=range(1, 6), indices="cip", client=c) for c in (client, None))
    assert list(there.failures) == ["kmeans k=4", "kmeans k=5"]
    assert there.failures == here.failures


def test_a_study_gives_the_same_tables(client, busy_workers, blobs):
    sets = [blobs(90, k=k) for k in (2, 3, 4, 5)]
    options = {"k": range(2, 7), "indices": ["calinski_harabasz", "cip"]}
    there, here = (cv.study(sets, client=each, **options) for each in (client, None))
    pd.testing.assert_frame_equal(there.scores, here.scores, check_exact=True)
    assert busy_workers() > 0


def test_a_result_outlives_its_client(client, blobs):
    X, _ = blobs(200)
    with distributed.Client(client.scheduler.address, set_as_default=False) as brief:
        found = cv.sweep(X, k=range(2, 5), client=brief)
    for result in (found, pickle.loads(pickle.dumps(found))):
        assert result.best().k == 3
    with pytest.raises(cv.InputError, match="client is closed"):
        cv.sweep(X, client=brief)


def test_the_command_takes_an_address(client, busy_workers, blobs, tmp_path, capsys):
    pd.DataFrame(blobs(200)[0]).add_prefix("x").to_csv(path := tmp_path / "x.csv", index=False)
    run(["sweep", str(path), "--k", "2:5", "--json", "--scheduler", client.scheduler.address])
    assert json.loads(capsys.readouterr().out)["best"]["silhouette"] == 3
    assert busy_workers() > 0


def test_a_client_of_the_wrong_kind_is_refused(client):
    with pytest.raises(cv.InputError, match="must be a Dask Client"):
        cv.score([0, 1, 5, 6], [0, 0, 1, 1], client=4)
    with pytest.raises(cv.InputError, match="set device or client"):
        cv.score([0, 1, 5, 6], [0, 0, 1, 1], client=client, device="cuda")


def test_local_work_does_not_import_dask():
    script = (
        "import sys, clustval as cv; cv.score([0, 1, 5, 6], [0, 0, 1, 1], 'cip');"
        "assert not {'dask', 'distributed'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_worker_that_dies_loses_nothing(client, blobs, tmp_path):
    X, _ = blobs(200)
    home, death = os.getpid(), tmp_path / "death"

    class Slices:
        n_clusters = 2

        def fit_predict(self, X):
            if os.getpid() != home and self.n_clusters == 9 and not death.exists():
                death.touch()
                os._exit(1)
            return X[:, 0].argsort().argsort() * self.n_clusters // len(X)

    there, here = (cv.sweep(X, Slices(), range(2, 14), "cip", client=c) for c in (client, None))
    assert death.exists()
    pd.testing.assert_frame_equal(there.table, here.table, check_exact=True)
    client.wait_for_workers(2)
