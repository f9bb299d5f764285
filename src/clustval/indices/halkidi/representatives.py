"""A few well-spread points of each cluster, and the links between those of two clusters."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Clustering
from clustval.geometry.distances.center_kernels import own_center_squares
from clustval.indices.halkidi.kernels import find_links, weigh_balls
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks, stop_if_abandoned
from clustval.statistics.centers.probes import Probes
from clustval.statistics.centers.scatter import Scatter

TIE = 2e-12  # rounding must not settle which of two equally far points is taken
BLOCK_WORK = 2**24


class Representatives(NamedTuple):
    """Points in the order of their clusters, and then of their coordinates."""

    values: Floats
    labels: Ints
    starts: Ints  # where each cluster's begin, and where the last one's end

    def links(self) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Yield for each cluster the other cluster, the length and the middle of each of its links.

        A link joins two representatives that are each other's nearest in the other's cluster.
        """
        for cluster in range(len(self.starts) - 1):
            ends, lengths = np.empty((len(self.values), 2), np.int64), np.empty(len(self.values))
            count = find_links(self.values, self.starts, cluster, ends, lengths)
            ours, theirs = ends[:count].T
            middles = (self.values.take(ours, axis=0) + self.values.take(theirs, axis=0)) / 2
            yield self.labels[theirs], lengths[:count], middles


def representatives(clustering: Clustering, count: int) -> Representatives:
    """Return up to `count` distinct points of each cluster.

    The first is the farthest from the centre, and each further one the farthest from those chosen.
    Ties go to the one farther from the centre, and then to the earliest by its coordinates.
    """
    values, labels = clustering.values, clustering.labels
    latest, from_center = Scatter.of(clustering).centers.copy(), np.empty(len(labels))
    own_center_squares(values, labels, latest, from_center)
    gaps, from_latest = np.full(len(labels), np.inf), np.empty(len(labels))
    chosen: list[Ints] = []
    while len(chosen) < count and gaps.any():
        stop_if_abandoned()
        tied = _greatest(gaps, labels)
        tied = tied[gaps[tied] > 0]
        tied = _in_order(clustering, tied[_greatest(from_center[tied], labels[tied])])
        clusters, firsts = np.unique(labels[tied], return_index=True)
        chosen.append(tied[firsts])
        latest[clusters] = values[chosen[-1]]
        own_center_squares(values, labels, latest, from_latest)
        np.minimum(gaps, from_latest, out=gaps)
    rows = _in_order(clustering, np.concatenate(chosen))
    starts = labels[rows].searchsorted(np.arange(clustering.n_clusters + 1))
    return Representatives(values[rows], labels[rows], starts)


def weights_within(probes: Probes, cluster: int, places: Floats, radii: Floats) -> Floats:
    """Return how many of a cluster's points are less than its radius from each place."""
    data, rows, columns = probes.clustering.data, probes.members[cluster], places.T.copy()
    parts = data.settings.map(
        lambda part: weigh_balls(data.points.values, data.weights, rows[part], columns, radii),
        blocks(len(rows), BLOCK_WORK // places.size),
    )
    return sum(parts, np.zeros(len(places)))


def _greatest(squares: Floats, labels: Ints) -> Ints:
    maxima = np.zeros(labels.max() + 1)
    np.maximum.at(maxima, labels, squares)
    return np.flatnonzero(squares >= (maxima * (1 - TIE))[labels])


def _in_order(clustering: Clustering, rows: Ints) -> Ints:
    return rows[np.lexsort((*clustering.values[rows].T[::-1], clustering.labels[rows]))]
