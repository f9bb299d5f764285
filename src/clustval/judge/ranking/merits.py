"""From the finalists' features to one merit each."""

import numpy as np

from clustval.judge.ranking.rankers import LinearRanker, NeuralRanker
from clustval.runtime.arrays import Floats

# On maps, tables and vectors, by their axes: the say of the real sets against the generated ones,
# and the weight of modularity, whose level is a sound guess where nothing else settles it.
AXES = (3, 6, 40, 50)
REAL_SAY, MODULARITY = (0.05, 0.68, 0.68, 0.8), (0, 0, 0, 0.8)
# Both fade where some finalist is as clean as generated groups are.
QUALITIES, DOUBTS = (0.8, 0.95), (1.0, 0.3)
TEMPERATURE = 0.04  # a finalist this far behind is believed e times less
CONSENSUS = 0.5  # the weight of agreeing with the believable finalists, times that say
NEAR_COPY = 0.9  # agreement


def merits(
    by_generated: NeuralRanker,
    by_real: LinearRanker,
    features: tuple[list[str], Floats],
    agreement: Floats,
) -> Floats:
    """Blend the two rankers, and favour a finalist that would be nearly right if a rival were.

    That hedge gains agreement where the judge is unsure, and steadies it against the seed.
    """
    columns = dict(zip(features[0], features[1].T))
    doubt, axes = np.interp(columns["quality"].max(), QUALITIES, DOUBTS), columns["axes"].max()
    say, weight = (doubt * np.interp(axes, AXES, each) for each in (REAL_SAY, MODULARITY))
    weight *= 1 - columns["share of flags"].max()  # many categories make axes, but no vectors
    blend = (1 - say) * by_generated.predict(*features) + say * by_real.predict(*features)
    blend += weight * columns["modularity"]
    return blend + CONSENSUS * say * consensus(blend, agreement, TEMPERATURE)


def consensus(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    """Return each finalist's mean agreement with all, weighted by the belief in them."""
    return agreement @ beliefs(scores, agreement, temperature)


def beliefs(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    copies = (agreement > NEAR_COPY).sum(axis=1)  # which share their say
    weights = np.exp((scores - scores.max()) / temperature) / np.sqrt(copies)
    return weights / weights.sum()
