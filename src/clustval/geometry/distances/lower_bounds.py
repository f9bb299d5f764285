"""Lower bounds on squared Euclidean distances, at the speed of single-precision matrix products."""

from collections.abc import Callable

import numpy as np

from clustval.geometry.distances.between import middle
from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks

CACHED_CELLS = 2**15
UNDERFLOW = 1e-30


class SquareBounds:
    """Bounds the distances to the rows of `values`, from queries within the box of `corners`.

    The box holds the rows too. Its size is the unit, so that nothing overflows.
    """

    def __init__(self, values: Floats, corners: Floats) -> None:
        self.center = middle(values)
        self.extent = np.abs(corners - self.center).max() or 1.0
        self.slack = (values.shape[1] + 8) * float(np.finfo(np.float32).eps)
        self.lifted = self._lift(values)

    def from_queries(self, queries: Floats) -> Callable[[slice], Floats]:
        """Return a function that gives the bounds from each query to a slice of the rows."""
        lifted = self.lift_queries(queries)
        return lambda rows: lifted @ self.lifted[rows].T

    def lift_queries(self, queries: Floats) -> Floats:
        """Return rows (-2 x, 1, |x|²), whose products with those of `lifted` are the bounds."""
        lifted = self._lift(queries)
        lifted[:, :-2] *= -2
        lifted[:, -2:] = lifted[:, :-3:-1]
        return lifted

    def margins(self, norms: Floats) -> Floats:
        """Return, for lifted |x|², the most by which that row can make a bound fall short."""
        return 3 * (self.slack * np.abs(norms, dtype=np.float64) + UNDERFLOW)

    def squared(self, lengths: Floats | float) -> Floats:
        """Return lengths in the terms of the bounds."""
        with np.errstate(over="ignore"):
            return np.square(np.divide(lengths, self.extent))

    def _lift(self, values: Floats) -> Floats:
        """Return rows (x, |x|², 1), with |x|² less all that rounding and underflow can add."""
        n, d = values.shape
        lifted = np.empty((n, d + 2), np.float32)
        lifted[:, -1] = 1
        for rows in blocks(n, CACHED_CELLS // d):
            scaled = (values[rows] - self.center) / self.extent
            lifted[rows, :-2] = scaled
            lifted[rows, -2] = np.vecdot(scaled, scaled) * (1 - self.slack) - UNDERFLOW
        return lifted
