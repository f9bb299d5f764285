"""From the finalists' features to one merit each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats

# The say of the real sets against the generated ones: on maps, which only generators show, and from
# the number of axes that tables and vectors have.
AXES, REAL_SAY = (3, 6), (0.2, 0.65)
TEMPERATURE = 0.04  # a finalist this far behind is believed e times less
CONSENSUS = 0.4  # the weight of agreeing with the believable finalists
NEAR_COPY = 0.9  # agreement


class LinearRanker(NamedTuple):
    """A weighted sum of features, each clipped to its usual range. Only differences count.

    A few dozen real sources are too few for trees, which learn them by heart.
    """

    names: Any
    lows: Floats
    highs: Floats
    weights: Floats

    def predict(self, names: Sequence[str], table: Floats) -> Floats:
        columns = [names.index(name) for name in self.names.tolist()]
        return table[:, columns].clip(self.lows, self.highs) @ self.weights


def merits(by_generated: Floats, by_real: Floats, n_axes: float, agreement: Floats) -> Floats:
    """Blend the two rankers, and favour a finalist that would be nearly right if a rival were.

    That hedge gains agreement where the judge is unsure, and steadies it against the seed.
    """
    say = np.interp(n_axes, AXES, REAL_SAY)
    blend = (1 - say) * by_generated + say * by_real
    return blend + CONSENSUS * consensus(blend, agreement, TEMPERATURE)


def consensus(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    """Return each finalist's mean agreement with all, weighted by the belief in them."""
    return agreement @ beliefs(scores, agreement, temperature)


def beliefs(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    copies = (agreement > NEAR_COPY).sum(axis=1)  # which share their say
    weights = np.exp((scores - scores.max()) / temperature) / np.sqrt(copies)
    return weights / weights.sum()
