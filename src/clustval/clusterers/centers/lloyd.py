"""One run of k-means: its seeds and its rounds. Several clusterers start from it."""

import math
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers import lloyd_kernels as kernels
from clustval.clusterers.centers.wide_rows import add_wide_seeds, is_wide, wide_labels
from clustval.data.dataset import Dataset, cached_on_data
from clustval.data.storage.base import Storage
from clustval.data.storage.sparse import SparseRows
from clustval.geometry.distances.center_kernels import own_center_squares
from clustval.geometry.distances.nearest_center_kernels import GROUP, MAX_DIRECT_COLUMNS
from clustval.geometry.spanning_tree.merges import too_few_distinct
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks, stop_if_abandoned
from clustval.statistics.centers.scatter import BLOCK_CELLS

CALL_WORK = 10**9  # coordinates that one kernel call may touch, about a second's worth


class Means(NamedTuple):
    """A fit: `squared` is each row's squared distance to its centre, and `cost` their sum."""

    centers: Floats
    labels: Ints
    squared: Floats
    cost: float


def plus_plus_seeds(data: Dataset, k: int, rng: np.random.Generator) -> Floats:
    """Return k distinct rows, by the greedy k-means++ of Arthur and Vassilvitskii (2007)."""
    weights, seeds = data.weights, np.full(k, -1)
    seeds[0] = np.searchsorted(weights.cumsum(), rng.random() * weights.sum(), side="right")
    draws = rng.random((k, 2 + int(math.log(k))))
    _add_seeds(data.points.storage, data, draws, seeds)
    if (seeds < 0).any():
        raise too_few_distinct(int((seeds >= 0).sum()), k)
    return data.points.storage.dense(seeds)


def lloyd(data: Dataset, centers: Floats, max_iter: int = 300, tol: float = 1e-4) -> Means:
    """Improve the centres until a round moves at most the share `tol` of the rows."""
    return _lloyd(data.points.storage, data, centers, max_iter, tol)


@singledispatch
def _lloyd(storage: Storage, data: Dataset, centers: Floats, max_iter: int, tol: float) -> Means:
    values, centers = data.points.values, np.array(centers, dtype=np.float64, order="C")
    run = wide_labels if is_wide(data, len(centers)) else _hamerly_labels
    labels, squared = run(data, centers, max_iter, int(tol * len(data))), np.empty(len(data))
    own_center_squares(values, labels, centers, squared)
    return Means(centers, labels, squared, float((squared * data.weights).sum()))


def _hamerly_labels(data: Dataset, centers: Floats, rounds: int, settled: int) -> Ints:
    values, weights = data.points.values, data.weights
    (n, d), k = values.shape, len(centers)
    labels, bounds = np.full(n, -1), np.empty((n, 2))
    wide = d > MAX_DIRECT_COLUMNS or None
    state = (centers, np.zeros(k), labels, bounds, np.zeros((k, d + 1)), wide)
    for span in blocks(rounds, CALL_WORK // (values.size * k)):
        stop_if_abandoned()
        if kernels.lloyd_rounds(values, weights, *state, span.stop - span.start, settled):
            break
    return labels


@singledispatch
def _add_seeds(storage: Storage, data: Dataset, draws: Floats, seeds: Ints) -> None:
    if is_wide(data, len(seeds)):
        add_wide_seeds(data, draws, seeds)
        return
    values, columns, nearest = data.points.values, _columns(data), np.empty(len(data) + GROUP)
    kernels.squares_to_rows(values, columns, seeds[:1], nearest[None])
    for steps in blocks(len(seeds), CALL_WORK // (values.size * draws.shape[1]), start=1):
        kernels.add_seeds(values, columns, data.weights, draws[steps], nearest, seeds[steps])


@_add_seeds.register
def _add_sparse_seeds(storage: SparseRows, data: Dataset, draws: Floats, seeds: Ints) -> None:
    def squares_to(rows: Ints) -> Floats:
        return storage.squares_to_centers(storage.dense(rows))(slice(0, len(data)))

    nearest = squares_to(seeds[:1])
    for step in range(1, len(seeds)):
        cumulative = (nearest[:, 0] * data.weights).cumsum()
        if cumulative[-1] == 0:
            return
        rows = cumulative[:-1].searchsorted(draws[step] * cumulative[-1], side="right")
        trials = np.minimum(squares_to(rows), nearest)
        best = int((data.weights @ trials).argmin())
        seeds[step], nearest = rows[best], trials[:, [best]]


@_lloyd.register
def _sparse_lloyd(
    storage: SparseRows, data: Dataset, centers: Floats, max_iter: int, tol: float
) -> Means:
    n, k, centers = len(data), len(centers), centers.copy()
    labels, squared = np.full(n, -1), np.empty(n)
    for _ in range(max_iter):
        stop_if_abandoned()
        measure, before = storage.squares_to_centers(centers), labels.copy()
        for rows in blocks(n, BLOCK_CELLS // k):
            squares = measure(rows)
            labels[rows] = squares.argmin(axis=1)
            squared[rows] = squares[np.arange(len(squares)), labels[rows]]
        if np.count_nonzero(labels != before) <= tol * n:
            break
        sums, sizes = np.zeros(centers.shape), np.bincount(labels, data.weights, k)[:, None]
        kernels.add_sparse_rows(storage.packed(), labels, data.weights, sums)
        np.divide(sums, sizes, out=centers, where=sizes > 0)
    return Means(centers, labels, squared, float(squared @ data.weights))


@cached_on_data
def _columns(data: Dataset) -> Floats:
    values = data.points.values
    n, d = values.shape
    if d > kernels.FEW_COLUMNS:
        return np.empty((0, 0))
    columns = np.zeros((d, n + GROUP))
    columns[:, :n] = values.T
    return columns
