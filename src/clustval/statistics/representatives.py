"""A few well-spread points of each cluster, and the links between those of two clusters."""

from collections.abc import Iterator, Sequence

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.statistics.base import Clustering
from clustval.statistics.scatter import Scatter

TIE = 1e-12  # rounding must not settle which of two equally far points is taken


def representatives(clustering: Clustering, count: int) -> list[Floats]:
    """Return up to `count` distinct points of each cluster, in the order of their coordinates.

    The first is the farthest from the centre, and each further one the farthest from those chosen.
    Ties go to the one farther from the centre, and then to the earliest in that order.
    """
    centers = Scatter.of(clustering).centers
    return [
        _farthest_first(clustering.values[rows], center, count)
        for rows, center in zip(clustering.members(), centers)
    ]


def links(chosen: Sequence[Floats]) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Yield for each cluster the other cluster, the length and the middle of each of its links.

    A link joins two representatives that are each other's nearest in the other's cluster.
    """
    from scipy.spatial.distance import cdist

    # Short lists repeat their last point. A repeat is never the first nearest, so it has no link.
    width = max(map(len, chosen))
    padded = np.array([own[np.minimum(np.arange(width), len(own) - 1)] for own in chosen])
    for own in chosen:
        lengths = cdist(own, np.concatenate(padded)).reshape(len(own), len(chosen), width)
        theirs, ours = lengths.argmin(axis=2), lengths.argmin(axis=0)
        is_mutual = ours[np.arange(len(chosen)), theirs] == np.arange(len(own))[:, None]
        starts, others = np.nonzero(is_mutual)
        ends = theirs[starts, others]
        yield others, lengths[starts, others, ends], (own[starts] + padded[others, ends]) / 2


def _farthest_first(values: Floats, center: Floats, count: int) -> Floats:
    from scipy.spatial.distance import cdist

    from_center = cdist(center[None], values)[0]
    chosen: list[Floats] = []
    tied, gaps = np.arange(len(values)), np.full(len(values), np.inf)
    while len(chosen) < count and gaps[tied[0]] > 0:
        chosen.append(_in_order(values[tied[_greatest(from_center[tied])]])[0])
        np.minimum(gaps, cdist(chosen[-1][None], values)[0], out=gaps)
        tied = _greatest(gaps)
    return _in_order(np.array(chosen))


def _greatest(lengths: Floats) -> Ints:
    return np.flatnonzero(lengths >= lengths.max() * (1 - TIE))


def _in_order(values: Floats) -> Floats:
    return values if len(values) == 1 else values[np.lexsort(values.T[::-1])]
