"""Distances from points to cluster centres."""

from functools import cached_property

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.chunks import per_row
from clustval.data.threads import blocks
from clustval.kernels import centers as kernels
from clustval.kernels import nearest_centers
from clustval.statistics.base import Clustering, Statistic, Takes
from clustval.statistics.distances import squares_to_centers
from clustval.statistics.scatter import BLOCK_CELLS, Scatter

BLOCK_WORK = 2**22


class CenterDistances(Statistic):
    """Each point's distance to its own centre, and to the nearest other."""

    cost = "n k d"
    takes = Takes.WEIGHTS | Takes.SPARSE | Takes.DASK

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.centers = Scatter.of(clustering).centers

    @cached_property
    def own(self) -> Floats:
        if self.clustering.data.points.is_sparse:
            return self._of_sparse[0]
        return self._per_point(is_own=True)

    @cached_property
    def other(self) -> Floats:
        if self.clustering.data.points.is_sparse:
            return self._of_sparse[1]
        return self._per_point(is_own=False)

    @cached_property
    def radii(self) -> Floats:
        """The mean of `own` over each cluster."""
        return self.clustering.cluster_means(self.own)

    @cached_property
    def _of_sparse(self) -> Floats:
        data = self.clustering.data
        measure = squares_to_centers(data.points, self.centers)

        def own_and_other(rows: slice) -> Floats:
            squares = measure(rows)
            cells = np.arange(len(squares)), self.clustering.labels[rows]
            own, squares[cells] = squares[cells], np.inf
            return np.sqrt([own, squares.min(axis=1)])

        row_blocks = blocks(len(data), BLOCK_CELLS // self.n_clusters)
        return np.hstack(list(data.settings.map(own_and_other, row_blocks)))

    def _per_point(self, is_own: bool) -> Floats:
        clustering, centers = self.clustering, self.centers

        def fill(values: Floats, labels: Ints, out: Floats) -> None:
            # Looked up here, because a kernel that is pickled to a worker is compiled again.
            if is_own:
                kernels.own_center_squares(values, labels, centers, out)
                np.sqrt(out, out=out)
            else:
                nearest_centers.nearest_center_distances(values, labels, centers, out)

        size = max(
            kernels.TILE, BLOCK_CELLS // centers.shape[1] if is_own else BLOCK_WORK // centers.size
        )
        return per_row(clustering.data.settings, fill, (clustering.values, clustering.labels), size)
