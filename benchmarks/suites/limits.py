"""The main kernels against the limits of this machine."""

import math
from functools import partial
from typing import NamedTuple

import numba
import numpy as np

import clustval as cv
from benchmarks.harness import Row, blobs, seconds, timed
from clustval.api.options import open_data
from clustval.clusterers.centers.lloyd import lloyd
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.statistics.contingency import Contingency
from clustval.statistics.fuzzy.pull import Pull

PATIENCE = 0.15
K = 10
MEMORY_CELLS = 2**24  # several times a processor's largest cache


class Work(NamedTuple):
    """The least that a job must do. A multiplication with an addition is two operations.

    The bytes are those of its input, read once, and of its result, written once.
    """

    operations: float = 0
    single_operations: float = 0
    square_roots: float = 0
    bytes_moved: float = 0


UNITS = ("operations in a matrix product", "operations in a float32 one", "square roots", "bytes")


def rows():
    probes = machine_probes()
    for name, run, work in (*pair_jobs(), *row_jobs(16), *row_jobs(2), *other_jobs()):
        run()
        ours, _ = timed(run, patience=PATIENCE)
        # The tightest limit, measured right now, since a busy machine's rates drift.
        least, speed, unit = max(
            (amount / (speed := rate(*probe)), speed, unit)
            for amount, probe, unit in zip(work, probes, UNITS)
            if amount
        )
        limit, share = f"{speed / 1e9:.3g} billion {unit} a second", least / ours
        yield Row(name, seconds(ours), limit, f"{share:.0%}", "50%", share >= 0.5)


def machine_probes():
    """For each field of `Work`, a call that does nothing else, and how much of it."""
    side, roots = 512, np.arange(1.0, 1025.0)
    square, memory = np.ones((side, side)), np.ones(MEMORY_CELLS)
    single = square.astype(np.float32)
    repeat_roots(roots, 1)
    return [
        (lambda: square @ square, 2 * side**3),
        (lambda: single @ single, 2 * side**3),
        (lambda: repeat_roots(roots, 4096), 4096 * len(roots)),
        (lambda: memory @ memory, memory.nbytes),
    ]


@numba.njit
def repeat_roots(values, times):
    """NumPy's own square root does not use the widest registers."""
    for _ in range(times):
        for i in range(len(values)):
            values[i] = math.sqrt(values[i]) + 1


def rate(run, amount):
    return amount / timed(run, patience=PATIENCE / 3)[0]


def pair_jobs():
    """These indices need every pair, where the silhouette and Dunn's would skip most."""
    for what, index, d, metric in [
        ("sums", "mcclain_rao", 2, "euclidean"),
        ("sums", "mcclain_rao", 8, "euclidean"),
        ("sums", "mcclain_rao", 16, "euclidean"),
        ("sums", "mcclain_rao", 128, "euclidean"),
        ("sums and extremes", "wint", 2, "euclidean"),
        ("sums and extremes", "wint", 128, "euclidean"),
        ("Manhattan sums", "mcclain_rao", 16, "manhattan"),
    ]:
        n = 12_000 if d < 100 else 8000
        pairs, roots = n * n / 2, metric == "euclidean"
        run = partial(cv.score, *blobs(n, d, K), index, metric=metric, n_jobs=1)
        yield f"pair {what}, {n:,} x {d}", run, Work(2 * d * pairs, square_roots=roots * pairs)


def row_jobs(d):
    """One pass over rows that do not fit in cache."""
    X, y = blobs(MEMORY_CELLS // (d + 2), d, K)
    clustering, centers = cv.Clustering.of(dataset(X), y), X[:K]
    data, size, read = clustering.data, f"{len(X):,} x {d}", X.nbytes + y.nbytes
    with_result = read + 8 * len(X)
    to_centers = Work(2 * X.size * K, bytes_moved=with_result)
    yield (
        f"centres and sums of squares, {size}",
        lambda: cv.Scatter(clustering),
        Work(bytes_moved=read),
    )
    yield (
        f"own centre, {size}",
        lambda: cv.CenterDistances(clustering).own,
        Work(bytes_moved=with_result),
    )
    yield f"nearest other centre, {size}", lambda: cv.CenterDistances(clustering).other, to_centers
    yield f"first round of k-means, {size}", partial(lloyd, data, centers, 1), to_centers
    pull = partial(Pull.of_block, X, data.weights, centers, 2.0)
    yield f"round of fuzzy c-means, {size}", pull, Work(4 * X.size * K, bytes_moved=read)


def other_jobs():
    X, _ = blobs(4000, 256, 1)
    search = Work(single_operations=2 * X.size * len(X))
    yield "10 nearest neighbours, 4,000 x 256", lambda: neighbor_graph(dataset(X), 10), search
    labels = np.random.default_rng(0).integers(20, size=(2, MEMORY_CELLS // 2))
    counting = partial(Contingency.of, *labels)
    yield f"contingency table, {labels.shape[1]:,} rows", counting, Work(bytes_moved=labels.nbytes)


def dataset(X):
    return open_data(X, {"n_jobs": 1})[0]
