"""Lower bounds on squared Euclidean distances, at the speed of single-precision matrix products."""

from collections.abc import Callable

import numpy as np

from clustval.geometry.distances.between import middle
from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks

CACHED_CELLS = 2**15


class SquareBounds:
    """Bounds the distances to the rows of `values`, from queries within the box of `corners`.

    The box holds the rows too. Its size is the unit, so that nothing overflows.
    """

    def __init__(self, values: Floats, corners: Floats) -> None:
        self.center = middle(values)
        self.extent = np.abs(corners - self.center).max() or 1.0
        self.lifted = self._lift(values)

    def from_queries(self, queries: Floats) -> Callable[[slice], Floats]:
        """Return a function that gives the bounds from each query to a slice of the rows."""
        lifted = self._lift(queries)
        lifted[:, :-2] *= -2
        lifted[:, -2:] = lifted[:, :-3:-1]
        return lambda rows: lifted @ self.lifted[rows].T

    def squared(self, lengths: Floats | float) -> Floats:
        """Return lengths in the terms of the bounds."""
        with np.errstate(over="ignore"):
            return np.square(np.divide(lengths, self.extent))

    def _lift(self, values: Floats) -> Floats:
        """Return rows (x, |x|², 1), with |x|² less all that rounding and underflow can add."""
        n, d = values.shape
        lifted, slack = np.ones((n, d + 2), np.float32), (d + 8) * float(np.finfo(np.float32).eps)
        for rows in blocks(n, CACHED_CELLS // d):
            scaled = (values[rows] - self.center) / self.extent
            lifted[rows, :-2] = scaled
            lifted[rows, -2] = np.vecdot(scaled, scaled) * (1 - slack) - 1e-30
        return lifted
