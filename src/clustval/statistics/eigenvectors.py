"""The leading eigenvectors of a sparse graph."""

from typing import Any

import numpy as np

from clustval.data.arrays import Floats

MAX_DENSE_ROWS = 300
THIN_GRAPH = 40  # the widest ring of hops, squared, per row; a planar graph has about 10


def leading_pairs(
    matrix: Any, count: int, start: Floats, tol: float = 1e-6
) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues, at most 1, and the vectors of a connected graph's matrix."""
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, eigsh, splu

    n = len(start)
    if n <= max(MAX_DENSE_ROWS, 4 * count):
        values, vectors = np.linalg.eigh(matrix.toarray())
        return values[-count:], vectors[:, -count:]
    hops = sparse.csgraph.dijkstra(matrix, indices=0, unweighted=True).astype(np.int64)
    if np.bincount(hops).max() ** 2 > THIN_GRAPH * n:
        return tuple(eigsh(matrix, count, which="LA", v0=start, tol=tol))
    # A long, thin graph has crowded eigenvalues, which inverting spreads, and is cheap to factor.
    shift = 1 + 1e-7
    shifted = (matrix - shift * sparse.eye_array(n)).tocsc()
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inverse = LinearOperator((n, n), factors.solve, dtype=np.float64)
    return tuple(eigsh(matrix, count, sigma=shift, OPinv=inverse, v0=start, tol=tol))
