"""The neighbours of a clustering in a series over k."""

import numpy as np

from clustval.data.dataset import Clustering, Statistic, Takes, Undefined
from clustval.statistics.centers.scatter import Scatter


class Series(Statistic):
    """Gives an index the clusterings at other k. It declares which with `neighbors=`."""

    takes = Takes.EVERYTHING
    kind = "series"

    def at(self, step: int) -> Clustering:
        """Return the clustering with `step` more clusters than this one."""
        clustering = self.clustering
        k = clustering.partition.k + step
        if k == 1:
            return clustering.data.as_one_cluster()
        if k not in clustering.siblings:
            raise Undefined(f"it needs a series of partitions with one, and only one, at k = {k}")
        sibling = clustering.siblings[k]
        if not np.array_equal(np.asarray(sibling.rows), np.asarray(clustering.rows)):
            raise Undefined(f"the partition at k = {k} leaves out other rows than this one")
        return sibling


class Split(Statistic):
    """The cluster that the next partition of a hierarchy divides in two.

    Attributes
    ----------
    size, before, after
        Its number of points, its sum of squares, and that of its two parts together.
    """

    takes = Scatter.takes & Series.takes
    kind = "series"

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        finer = Series.of(clustering).at(1)
        parents = np.zeros(finer.n_clusters, np.int64)
        parents[finer.labels] = clustering.labels
        is_nested = np.array_equal(parents[finer.labels], clustering.labels)
        if not is_nested or finer.n_clusters != self.n_clusters + 1:
            raise Undefined(
                f"it needs a hierarchy, and the partition at k = {finer.partition.k} does not just "
                "divide one of these clusters"
            )
        divided, scatter = int(np.bincount(parents).argmax()), Scatter.of(clustering)
        self.size, self.n_columns = float(self.sizes[divided]), scatter.n_columns
        self.before = float(scatter.within_by_cluster[divided])
        after = float(Scatter.of(finer).within_by_cluster[parents == divided].sum())
        self.after = min(after, self.before)
