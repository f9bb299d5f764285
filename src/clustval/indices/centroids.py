"""Indices of the distances to and between cluster centres."""

from math import inf

import numpy as np

from clustval.data.arrays import Floats
from clustval.data.errors import InputError
from clustval.indices.registry import Score, index
from clustval.statistics.base import Undefined
from clustval.statistics.centers import CenterDistances
from clustval.statistics.scatter import Scatter


@index(
    best="min",
    bounds=(0, inf),
    source="Davies and Bouldin (1979)",
    aliases=("db", "davies_bouldin_score"),
    cost="n d",
    peers="NbClust uses q=2. scikit-learn gives 0 for coincident centres and for tiny units.",
)
def davies_bouldin(scatter: Scatter, distances: CenterDistances, *, q: float = 1) -> Score:
    """Mean over clusters a of the largest (R_a + R_b) / M_ab.

    M_ab is the distance between two centres, and R_a the power mean, with exponent q, of the
    distances from a's points to its centre.
    """
    if not q > 0:
        raise InputError(f"q of davies_bouldin must be positive, not {q}.")
    radii = distances.radii if q == 1 else _power_means(distances, q)
    overlap = np.add.outer(radii, radii)
    overlap /= scatter.center_gaps
    np.fill_diagonal(overlap, 0.0)
    worst = overlap.max(axis=1)
    if np.isnan(worst).any():
        name = scatter.clustering.name(int(np.isnan(worst).argmax()))
        raise Undefined(f"{name} and another consist of one and the same point")
    return Score(float(worst.mean()), per_cluster=worst)


def _power_means(distances: CenterDistances, q: float) -> Floats:
    longest = distances.own.max() or 1.0
    return longest * distances.clustering.cluster_means((distances.own / longest) ** q) ** (1 / q)
