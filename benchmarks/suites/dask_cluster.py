"""Dask: Parquet larger than the workers' memory, and a second worker."""

import math
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import clustval as cv
from benchmarks.harness import Row, blobs, megabytes, ratio_row, seconds, timed

FILES, FILE_ROWS, COLUMNS, CLUSTERS = 200, 250_000, 16, 10  # 6.4 GB in the temporary folder
FEW_FILES = 6
INDICES = ("calinski_harabasz", "davies_bouldin", "cip", "silhouette")
PAIR_ROWS = 200_000


def rows():
    yield from parquet_rows()
    yield second_worker()


@contextmanager
def workers(count):
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "1GB"}
    with (
        LocalCluster(n_workers=count, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def parquet_rows():
    with tempfile.TemporaryDirectory() as folder, workers(2) as client:
        paths = [Path(folder, f"{number}.parquet") for number in range(FILES)]
        sums = sum(client.gather(client.map(write_file, paths, range(FILES))))
        yield from rates(client, *read(paths[:FEW_FILES]))
        first_workers = client.nthreads().keys()
        X, labels = read(paths)
        took, found = worker_time(
            client, lambda: cv.evaluate(X, labels, INDICES, sample_size=10_000)
        )
        assert not found.reasons
        assert math.isclose(found["calinski_harabasz"], calinski_harabasz(sums), rel_tol=1e-9)
        # Not getrusage's peak, which a worker inherits from the process that started it.
        peaks = client.run(megabytes, "VmHWM")
        peak = 2**20 * max(peaks.values())
        yield Row(
            f"four indices, {FILES * FILE_ROWS:,} x {COLUMNS} of Parquet",
            seconds(took),
            result=f"{peak / 1e6:.0f} MB in a worker",
            target="under 1 GB, with no restart",
            met=peak < 1e9 and peaks.keys() == first_workers,
        )


def rates(client, X, labels):
    """Yield the cost of each kind of work, reading included."""
    n = FEW_FILES * FILE_ROWS

    def fcm(rounds):
        return cv.cluster(X, "fcm", k=CLUSTERS, n_init=1, max_iter=rounds, tol=0)

    def cost(work):
        work()  # so that the kernels are loaded
        return worker_time(client, work)[0]

    costs = {
        "calinski_harabasz": cost(lambda: cv.score(X, labels, "calinski_harabasz")),
        "cip": cost(lambda: cv.score(X, labels, "cip")),
        "silhouette, sample_size=1000": cost(lambda: cv.score(X, labels, sample_size=1000)),
        "adjusted_rand": cost(lambda: cv.agreement(labels % 3, labels)),
        "a round of fcm": (cost(lambda: fcm(5)) - worker_time(client, lambda: fcm(1))[0]) / 4,
        "the labels of choose": cost(cv.choose(X).labels.max().compute),
    }
    for name, took in costs.items():
        yield Row(
            f"{name}, {n:,} x {COLUMNS}", seconds(took), result=f"{1e9 * took / n:.0f} ns a row"
        )


def second_worker():
    """This is wall time, so it needs two idle cores."""
    X, labels = blobs(PAIR_ROWS, COLUMNS, CLUSTERS)

    def silhouette(count):
        with workers(count) as client:
            client.run(cv.score, X[:2000], labels[:2000], n_jobs=1)  # loads the kernels
            cv.score(X[:2000], labels[:2000])
            return timed(lambda: cv.score(X, labels, client=client), time.perf_counter)

    (one, first), (two, second) = silhouette(1), silhouette(2)
    assert first == second
    work = f"silhouette, {PAIR_ROWS:,} x {COLUMNS}, two workers"
    return ratio_row(work, two, "one worker", one, 1.6)


def worker_time(client, work):
    """Return the processor time that all workers spent on the work, and its result."""
    before = sum(client.run(time.process_time).values())
    result = work()
    return sum(client.run(time.process_time).values()) - before, result


def write_file(path, seed):
    """Return each cluster's count, sum of squares and sums, to check the result by."""
    centers = np.random.default_rng(FILES).uniform(-10, 10, (CLUSTERS, COLUMNS))
    rng = np.random.default_rng(seed)
    labels = rng.integers(CLUSTERS, size=FILE_ROWS)
    X = centers[labels] + rng.normal(size=(FILE_ROWS, COLUMNS))
    frame = pd.DataFrame(X).add_prefix("x").assign(label=labels)
    frame.to_parquet(path, use_dictionary=["label"])
    terms = np.ones(FILE_ROWS), np.einsum("ij,ij->i", X, X), *X.T
    return np.array([np.bincount(labels, each, CLUSTERS) for each in terms])


def read(paths):
    table = dd.read_parquet(list(map(str, paths)))
    return table.drop(columns="label"), table["label"]


def calinski_harabasz(sums):
    sizes, squares, totals = sums[0], sums[1].sum(), sums[2:]
    explained, n = (totals**2 / sizes).sum(), sizes.sum()
    between = explained - (totals.sum(axis=1) ** 2).sum() / n
    return between / (CLUSTERS - 1) / ((squares - explained) / (n - CLUSTERS))
