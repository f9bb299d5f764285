"""What expectation-maximisation asks of a family of mixtures."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks

KEPT_CELLS = 2**20  # up to here, the rows are one block whose features are made once
BLOCK_CELLS = 2**17
EVERY_ROW = slice(None)


class Components(NamedTuple):
    """The parameters of a mixture, with a line for each component.

    `covariances` is (k, d, d) if full, (d, d) if tied, and (k, d) variances if spherical or
    diagonal. With factors it is the diagonal (d,), to which loadings @ loadings.T is added.
    `coefficients` is the model's own form of the log joint densities.
    """

    sizes: Floats
    means: Floats
    covariances: Floats
    coefficients: Floats
    loadings: Floats | None = None


class Model(ABC):
    """Rows, and a family whose log densities are linear in some features of a row.

    A round is then two matrix products. One model serves any number of fits, of any k.
    """

    n_features: int
    needs_mass = False  # whether `maximise` reads `mass`
    sums_about_means = False  # whether `sums` loses digits unless `last` is near

    def __init__(self, n_rows: int, weights: Floats | None) -> None:
        self.n_rows = n_rows
        self.weights = np.ones(n_rows) if weights is None else np.array(weights, np.float64)
        self.is_weighted = bool((self.weights != 1).any())
        self.total = float(self.weights.sum())

    @abstractmethod
    def features(self, rows: slice) -> Floats:
        """Return a line for each feature, of which the first is all ones."""

    @abstractmethod
    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        """Return the components for these sums. `mass` is the weight of each row that they hold,
        where that is not all of it."""

    @abstractmethod
    def n_parameters(self, k: int) -> int: ...

    def blocks(self, k: int) -> list[slice]:
        is_small = self.n_rows * (self.n_features + k) <= KEPT_CELLS
        return [EVERY_ROW] if is_small else self.parts(self.n_rows, k)

    def parts(self, n_rows: int, k: int) -> list[slice]:
        """Cut this many rows into blocks that stay in cache."""
        return blocks(n_rows, max(128, BLOCK_CELLS // (self.n_features + k)))

    def block(self, rows: slice) -> Floats:
        return self._every_row if rows is EVERY_ROW else self.features(rows)

    def sums(self, block: Floats, shares: Floats, last: Components | None) -> Floats:
        """Return what `maximise` needs from a block, to be added to that of the others."""
        return np.dot(shares, block.T)

    def log_joint(self, block: Floats, components: Components, *, exact: bool) -> Floats:
        """Return the log of each component's weight times its density at each row.

        Unless `exact`, a term that all components share may be replaced by its mean over the rows.
        """
        return np.dot(components.coefficients, block)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_every_row"}

    @cached_property
    def _every_row(self) -> Floats:
        return self.features(EVERY_ROW)
