"""The neighbours of a clustering in a series over k."""

from clustval.statistics.base import Clustering, Statistic, Takes, Undefined


class Series(Statistic):
    """Gives an index the clusterings at other k. It declares which with `neighbors=`."""

    takes = Takes.EVERYTHING
    kind = "series"

    def at(self, step: int) -> Clustering:
        """Return the clustering with `step` more clusters than this one."""
        clustering = self.clustering
        k = clustering.partition.k + step
        if k in clustering.siblings:
            return clustering.siblings[k]
        if k == 1:
            return Clustering.of(clustering.data, clustering.labels * 0)
        raise Undefined(f"it needs a series of partitions with one, and only one, at k = {k}")
