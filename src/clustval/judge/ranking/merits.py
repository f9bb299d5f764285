"""From the finalists' features to one merit each."""

import numpy as np

from clustval.judge.model import Judge
from clustval.runtime.arrays import Floats

# The axes over which a map becomes a table, and a table a set of vectors.
TABLE_AXES, VECTOR_AXES = (2, 4), (40, 50)
REAL_SAYS = 0.05, 0.6  # of the real sets against the generated ones, on a map and beyond
MODULARITY = 0.1, 0.5  # its weight in tables and in vectors, where its level is a sound guess
# Both fade as the best finalist gets as clean as generated groups are.
QUALITIES, DOUBTS = (0.4, 0.8, 0.95), (1.4, 1.0, 0.3)
TEMPERATURE = 0.08  # a finalist this far behind is believed e times less
CONSENSUS = 0.7  # the weight of agreeing with the believable finalists, times that doubt
NEAR_COPY, RIVAL = 0.9, 0.6  # agreements


def merits(judge: Judge, features: tuple[list[str], Floats], agreement: Floats) -> Floats:
    """Blend the rankers, and favour a finalist that would be nearly right if a rival were.

    That hedge gains agreement where the judge is unsure, and steadies it against the seed.
    """
    most = dict(zip(features[0], features[1].max(axis=0)))
    doubt = np.interp(most["quality"], QUALITIES, DOUBTS)
    say = doubt * np.interp(most["axes"], TABLE_AXES, REAL_SAYS)
    as_vectors = np.interp(most["axes"], VECTOR_AXES, (0, 1))
    as_vectors *= 1 - max(most["share of flags"], most["is whitened"])  # a wide table is none
    generated, table, vector = (
        each.predict(*features)
        for each in (judge.generated_merit, judge.table_merit, judge.vector_merit)
    )
    blend = (1 - say) * generated + say * ((1 - as_vectors) * table + as_vectors * vector)
    weight = (1 - as_vectors) * say * MODULARITY[0] + as_vectors * doubt * MODULARITY[1]
    blend += weight * features[1][:, features[0].index("modularity")]
    return blend + CONSENSUS * doubt * consensus(blend, agreement, TEMPERATURE)


def with_standing(
    features: tuple[list[str], Floats], merits: Floats, agreement: Floats
) -> tuple[list[str], Floats]:
    """Add how far each finalist is undisputed. In one cloud, unlike cuts are about equally good."""
    rivals = np.where(agreement < RIVAL, merits, merits.max() - 1).max(axis=1)
    standing = {
        "accord": consensus(merits, agreement, TEMPERATURE),
        "accord of leaders": consensus(merits, agreement, TEMPERATURE / 3),
        "lead": merits - rivals,
    }
    return [*features[0], *standing], np.column_stack([features[1], *standing.values()])


def consensus(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    """Return each finalist's mean agreement with all, weighted by the belief in them."""
    return agreement @ beliefs(scores, agreement, temperature)


def beliefs(scores: Floats, agreement: Floats, temperature: float) -> Floats:
    copies = (agreement > NEAR_COPY).sum(axis=1)  # which share their say
    weights = np.exp((scores - scores.max()) / temperature) / np.sqrt(copies)
    return weights / weights.sum()
