"""Distances from the points of a cluster to chosen places."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from clustval.data.dataset import Clustering, Cost, Statistic, Takes, Undefined
from clustval.geometry.distances.between import squares_to_centers
from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import BLOCK_CELLS, Scatter

MAX_CLUSTERS = 3_000


class Probes(Statistic):
    """Sums over one cluster's points, for each of some places: the rows of an array."""

    cost = Cost.CENTERS
    takes = Takes.WEIGHTS | Takes.SPARSE

    def __init__(self, clustering: Clustering) -> None:
        if clustering.n_clusters > MAX_CLUSTERS:
            raise Undefined(
                f"it measures between each two of {clustering.n_clusters:,} clusters, and the "
                f"limit is {MAX_CLUSTERS:,}; silhouette and cip have none"
            )
        super().__init__(clustering)
        self.members = clustering.members()

    @cached_property
    def center_sums(self) -> Floats:
        """The total distance from the points of cluster a to the centre of cluster b."""
        centers = Scatter.of(self.clustering).centers
        return np.array([self.sums(a, centers) for a in range(self.n_clusters)])

    def sums(
        self, cluster: int, places: Floats, term: Callable[[Floats], Floats] = np.asarray
    ) -> Floats:
        """Add up the points' distances to each place, or the `term` that each distance gives."""
        data, members = self.clustering.data, self.members[cluster]
        measure, weights = (
            squares_to_centers(data.points.take(members).storage, places),
            data.weights,
        )
        parts = data.settings.map(
            lambda rows: weights[members[rows]] @ term(np.sqrt(measure(rows))),
            blocks(len(members), BLOCK_CELLS // len(places)),
        )
        return sum(parts, np.zeros(len(places)))
