"""From the finalists' features to one merit each."""

import numpy as np

from clustval.runtime.arrays import Floats

# The say of the real sets against the generated ones: on maps, which only generators show, and from
# the number of axes that tables and vectors have.
AXES, REAL_SAY = (3, 6), (0.05, 0.68)
TEMPERATURE = 0.04  # a finalist this far behind is believed e times less
CONSENSUS = 0.5  # the weight of agreeing with the believable finalists, times that say
NEAR_COPY = 0.9  # agreement


def merits(by_generated: Floats, by_real: Floats, n_axes: float, agreement: Floats) -> Floats:
    """Blend the two rankers, and favour a finalist that would be nearly right if a rival were.

    That hedge gains agreement where the judge is unsure, and steadies it against the seed.
    """
    say = np.interp(n_axes, AXES, REAL_SAY)
    blend = (1 - say) * by_generated + say * by_real
    return blend + CONSENSUS * say * consensus(blend, agreement, TEMPERATURE)


def consensus(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    """Return each finalist's mean agreement with all, weighted by the belief in them."""
    return agreement @ beliefs(scores, agreement, temperature)


def beliefs(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    copies = (agreement > NEAR_COPY).sum(axis=1)  # which share their say
    weights = np.exp((scores - scores.max()) / temperature) / np.sqrt(copies)
    return weights / weights.sum()
