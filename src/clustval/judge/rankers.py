"""Two models that score a set's finalists against each other. Only differences count."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats


class LinearRanker(NamedTuple):
    """A weighted sum of features, each clipped to its usual range.

    A few dozen real sources are too few for any richer model, which learns them by heart.
    """

    names: Any
    lows: Floats
    highs: Floats
    weights: Floats

    def predict(self, names: Sequence[str], table: Floats) -> Floats:
        return _clipped(self, names, table) @ self.weights


class NeuralRanker(NamedTuple):
    """A linear ranker with a hidden layer, which also sees what the finalists have in common."""

    names: Any
    lows: Floats
    highs: Floats
    weights: Floats
    by_own: Floats
    by_common: Floats
    biases: Floats
    outputs: Floats

    def predict(self, names: Sequence[str], table: Floats) -> Floats:
        clipped = _clipped(self, names, table)
        common = clipped.mean(axis=0)
        own = clipped - common
        hidden = own @ self.by_own + (common @ self.by_common + self.biases)
        return hidden.clip(min=0) @ self.outputs + own @ self.weights


def _clipped(ranker: LinearRanker | NeuralRanker, names: Sequence[str], table: Floats) -> Floats:
    columns = [names.index(name) for name in ranker.names.tolist()]
    return table[:, columns].astype(np.float64).clip(ranker.lows, ranker.highs)
