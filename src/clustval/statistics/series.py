"""The neighbours of a clustering in a series over k."""

import numpy as np

from clustval.data.dataset import Clustering, Statistic, Takes, Undefined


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
