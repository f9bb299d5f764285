"""The leading eigenvectors of a sparse graph."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from clustval.runtime.arrays import Floats

MAX_DENSE_ROWS = 150
THIN_GRAPH = 40  # the widest ring of hops, squared, per row; a planar graph has about 10
SHIFT = 1 + 1e-7


@dataclass
class Solver:
    """A connected graph's symmetric matrix, whose eigenvalues are at most 1, and its factors."""

    matrix: Any
    start: Floats

    def leading_pairs(self, count: int, tol: float = 1e-6) -> tuple[Floats, Floats]:
        """Return up to `count` of the largest eigenvalues, and their vectors."""
        from scipy.sparse.linalg import eigsh

        if len(self.start) <= max(MAX_DENSE_ROWS, 4 * count):
            values, vectors = self._all_pairs
            return values[-count:], vectors[:, -count:]
        mode = {"sigma": SHIFT, "OPinv": self._inverse} if self._inverse else {"which": "LA"}
        return tuple(eigsh(self.matrix, count, v0=self.start, tol=tol, **mode))

    @cached_property
    def _all_pairs(self) -> tuple[Floats, Floats]:
        return np.linalg.eigh(self.matrix.toarray())

    @cached_property
    def _inverse(self) -> Any:
        """Only a long, thin graph has one: it factors cheaply, and its eigenvalues are crowded."""
        from scipy import sparse
        from scipy.sparse.linalg import LinearOperator, splu

        n = len(self.start)
        hops = sparse.csgraph.dijkstra(self.matrix, indices=0, unweighted=True).astype(np.int64)
        if np.bincount(hops).max() ** 2 > THIN_GRAPH * n:
            return None
        shifted = (self.matrix - SHIFT * sparse.eye_array(n, format="csr")).T
        options = {"SymmetricMode": True}
        factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, panel_size=2, options=options)
        # Solving with the transpose is the same, and a quarter quicker.
        return LinearOperator((n, n), partial(factors.solve, trans="T"), dtype=np.float64)
