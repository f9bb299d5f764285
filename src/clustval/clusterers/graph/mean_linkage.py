"""Average linkage that starts from large clusters, and measures few of their pairs of rows.

The mean Euclidean distance between two clusters is at least the distance between their centres,
and at most the root of the mean squared distance. Those bounds settle most merges.
"""

import numpy as np

from clustval.clusterers.graph.agglomeration import Agglomeration
from clustval.data.dataset import Clustering, Dataset
from clustval.geometry.distances.all_pairs import BLOCK_CELLS
from clustval.geometry.distances.between import between
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.threads import blocks, stop_if_abandoned
from clustval.statistics.centers.scatter import MAX_TABLE_CLUSTERS, Scatter
from clustval.statistics.pairs.sums import PairTables


def mean_distance(data: Dataset, one: Ints, other: Ints) -> float:
    """Return the mean distance from the rows `one` to the rows `other`."""
    points, targets = data.points, data.points.take(other)
    totals = data.settings.map(
        lambda part: between(points.take(one[part]), targets).sum(),
        blocks(len(one), BLOCK_CELLS // len(other)),
    )
    return float(sum(totals) / (len(one) * len(other)))


def mean_linkage(parts: Clustering) -> Agglomeration:
    """Merge the two clusters with the least mean distance between their rows, down to one."""
    if parts.n_clusters > MAX_TABLE_CLUSTERS:
        raise NoPartitionError(
            f"The neighbour graph falls into {parts.n_clusters:,} parts, and the limit for joining "
            f"them is {MAX_TABLE_CLUSTERS:,}. Raise n_neighbors, or drop the repeated rows."
        )
    table = _Table(parts)
    merged = np.array([table.merge_closest() for _ in range(parts.n_clusters - 1)], np.int64)
    return Agglomeration(parts.n_clusters, *merged.reshape(-1, 2).T.copy())


def _bounds(parts: Clustering) -> tuple[Floats, Floats]:
    from scipy.spatial.distance import cdist

    points = parts.data.points
    if points.metric.name != "euclidean" or points.euclidean_values is None:
        means = PairTables(parts).sums / np.outer(parts.sizes, parts.sizes)
        means = np.minimum(means, means.T)  # symmetric to the last digit
        return means, means.copy()
    scatter = Scatter(parts)
    lower = cdist(scatter.centers, scatter.centers)
    spreads = scatter.within_by_cluster / parts.sizes
    return lower, np.sqrt(lower**2 + np.add.outer(spreads, spreads))


class _Table:
    """Bounds on the mean distance between each two clusters. Those of the dead are infinite."""

    def __init__(self, parts: Clustering) -> None:
        self.data, self.members = parts.data, parts.members()
        self.lower, self.upper = _bounds(parts)
        np.fill_diagonal(self.lower, np.inf)
        self.least = self.lower.min(axis=1)

    def merge_closest(self) -> tuple[int, int]:
        while True:
            stop_if_abandoned()
            one = int(self.least.argmin())
            other = int(self.lower[one].argmin())
            lower, upper = self.lower[one, other], self.upper[one, other]
            self._set_lower(one, other, np.inf)
            if upper <= lower or upper < self.least.min():
                self._merge(one, other)
                return one, other
            exact = mean_distance(self.data, self.members[one], self.members[other])
            self.upper[one, other] = self.upper[other, one] = exact
            self._set_lower(one, other, exact)

    def _set_lower(self, one: int, other: int, bound: float) -> None:
        self.lower[one, other] = self.lower[other, one] = bound
        self.least[[one, other]] = self.lower[[one, other]].min(axis=1)

    def _merge(self, one: int, other: int) -> None:
        """Merge the other into the one. A mean of bounds is a bound on the mean."""
        outdated = (self.lower[[one, other]] == self.least).any(axis=0) & (self.least < np.inf)
        outdated[[one, other]] = True
        sizes = [len(self.members[one]), len(self.members[other])]
        for table in (self.lower, self.upper):
            table[one] = table[:, one] = np.average(table[[one, other]], axis=0, weights=sizes)
            table[other] = table[:, other] = np.inf
        self.members[one] = np.r_[self.members[one], self.members[other]]
        self.least = np.minimum(self.least, self.lower[one])
        self.least[outdated] = self.lower[outdated].min(axis=1)
