"""Distances between given rows, in any metric."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustval.data.points import Points
from clustval.data.sparse import Sparse, row_sums
from clustval.geometry.distances import center_kernels, sparse_kernels
from clustval.geometry.distances import metric_kernels as kernels
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError
from clustval.runtime.simd import LANES
from clustval.runtime.threads import blocks

PAIRS_AT_ONCE = 32

_KERNELS = {"manhattan": kernels.manhattan, "gower": kernels.gower}
# Numerator and denominator, from the columns present in both rows, in each alone and in neither.
_BOOLEAN: dict[str, Callable[[Any, Any, Any, Any], tuple[Floats, Floats]]] = {
    "jaccard": lambda both, a, b, none: (a + b, a + b + both),
    "dice": lambda both, a, b, none: (a + b, a + b + 2 * both),
    "sokalsneath": lambda both, a, b, none: (2 * (a + b), 2 * (a + b) + both),
    "rogerstanimoto": lambda both, a, b, none: (2 * (a + b), 2 * (a + b) + both + none),
    "russellrao": lambda both, a, b, none: (a + b + none, a + b + none + both),
    "yule": lambda both, a, b, none: (2 * a * b, a * b + both * none),
}


def between(first: Points, second: Points) -> Floats:
    """Return the distance from each row of `first` to each row of `second`.

    Both are parts of the same points (`Points.take`). The caller keeps the block small.
    """
    metric = first.metric
    if metric.is_boolean:
        return _between_sets(first, second)
    if first.is_sparse:
        if first.values.size < second.values.size:  # the second is transposed, so the smaller
            return np.ascontiguousarray(between(second, first).T)
        return distances_to(first, second)(slice(0, len(first)))
    if metric.matrix is None and metric.name not in _KERNELS:
        return _by_scipy(first, second)
    out = np.empty((len(first), len(second)))
    if metric.matrix is None:
        _KERNELS[metric.name](first.values, np.ascontiguousarray(second.values.T), out)
    else:
        read = kernels.read_condensed if metric.matrix.ndim == 1 else kernels.read_square
        read(metric.matrix, first.row_numbers, second.row_numbers, out)
    return out


def distances_to(points: Points, others: Points) -> Callable[[slice], Floats]:
    """Return a function that gives `between` for a slice of the points, and all of `others`."""
    metric = points.metric
    if not points.is_sparse or metric.is_boolean:
        return lambda rows: between(points.take(rows), others)
    second: Sparse = others.values
    sizes = row_sums(second, second.data**2 if metric.follows_euclidean else np.abs(second.data))
    fixed = csr_parts(second), csr_parts(second.tocsc()), sizes, metric.follows_euclidean

    def measure(rows: slice) -> Floats:
        out = np.zeros((rows.stop - rows.start, len(sizes)))
        sparse_kernels.pair_distances(csr_parts(points.values, rows), *fixed, out)
        return metric.from_euclidean(out) if metric.follows_euclidean else out

    return measure


def paired(first: Points, second: Points) -> Floats:
    """Return the distance from each row of `first` to the same row of `second`."""
    metric = first.metric
    if metric.follows_euclidean:
        offsets = first.values - second.values
        if first.is_sparse:
            return metric.from_euclidean(np.sqrt((offsets * offsets).sum(axis=1)))
        return metric.from_euclidean(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))
    # The diagonals of small blocks: the waste costs less than a call for each pair.
    out = np.empty(len(first))
    for rows in blocks(len(out), 1 if metric.function else PAIRS_AT_ONCE):
        out[rows] = between(first.take(rows), second.take(rows)).diagonal()
    return out


def squares_to_centers(points: Points, centers: Floats) -> Callable[[slice], Floats]:
    """Return a function that gives the squared Euclidean distances from rows to each centre."""
    if points.is_sparse:
        # Lanes run past the last centre of a column, and so need room behind the last column.
        columns, sizes = np.zeros(centers.size + LANES), np.vecdot(centers, centers)
        columns[: centers.size].reshape(-1, len(centers))[:] = centers.T

    def measure(rows: slice) -> Floats:
        out = np.empty((rows.stop - rows.start, len(centers)))
        if points.is_sparse:
            sparse_kernels.center_squares(csr_parts(points.values, rows), columns, sizes, out)
        else:
            center_kernels.center_squares(points.values[rows], centers, out)
        return out

    return measure


def middle(values: Floats) -> Floats:
    """Return the median of a few rows. One wild row would pull the mean away from the others."""
    return np.median(values[:: max(1, len(values) // 64)], axis=0)


def _by_scipy(first: Points, second: Points) -> Floats:
    from scipy.spatial.distance import cdist

    metric = first.metric
    if metric.follows_euclidean:
        return metric.from_euclidean(cdist(first.values, second.values))
    options = {"p": metric.p} if metric.name == "minkowski" else {}
    distances: Floats = cdist(
        first.values, second.values, metric.function or metric.name, **options
    )
    if metric.name in ("braycurtis", "jensenshannon"):
        distances[np.isnan(distances)] = 0.0  # SciPy's answer for some rows that are alike
    if distances.size and not 0 <= distances.min() <= distances.max() < np.inf:
        raise InputError(
            f"The {metric.name} metric gave a distance that is negative, infinite or NaN."
        )
    return distances


def _between_sets(first: Points, second: Points) -> Floats:
    products: Any = first.values @ second.values.T
    both = products.toarray() if first.is_sparse else products
    a, b = first.values.sum(axis=1)[:, None] - both, second.values.sum(axis=1) - both
    above, below = _BOOLEAN[first.metric.name](both, a, b, first.n_columns - both - a - b)
    return above / np.maximum(below, 1)


def csr_parts(matrix: Sparse, rows: slice | None = None) -> sparse_kernels.Packed:
    starts = matrix.indptr if rows is None else matrix.indptr[rows.start : rows.stop + 1]
    return starts, matrix.indices, matrix.data
