"""Boosted trees as plain arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clustval.judge import tree_kernels as kernels
from clustval.runtime.arrays import Floats, Ints


class BoostedTrees(NamedTuple):
    """Regression trees whose leaves add up. `names` are the measures that they read, in order."""

    names: Any
    roots: Ints
    depths: Ints
    features: Ints
    thresholds: Floats
    children: Ints
    leaves: Floats

    def predict(self, names: Sequence[str], table: Floats) -> Floats:
        """Return a prediction for each row of a table whose columns have these names."""
        columns = [names.index(name) for name in self.names.tolist()]
        rows = np.ascontiguousarray(table[:, columns], np.float32)
        out, nodes = np.zeros(len(rows)), np.empty(kernels.ROWS_ABREAST, np.uint32)
        kernels.predict(rows, *self[1:], nodes, out)
        return out
