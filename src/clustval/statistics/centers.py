"""Distances from points to cluster centres."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.settings import blocks
from clustval.kernels import centers as kernels
from clustval.statistics.base import Clustering, Statistic, Takes
from clustval.statistics.distances import squares_to_centers
from clustval.statistics.scatter import BLOCK_CELLS, Scatter

BLOCK_WORK = 2**22


class CenterDistances(Statistic):
    """Each point's distance to its own centre, and to the nearest other."""

    cost = "n k d"
    takes = Takes.WEIGHTS | Takes.SPARSE

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.centers = Scatter.of(clustering).centers

    @cached_property
    def own(self) -> Floats:
        if self.clustering.data.points.is_sparse:
            return self._of_sparse[0]
        return self._per_point(kernels.own_center_distances, self.centers.shape[1])

    @cached_property
    def other(self) -> Floats:
        if self.clustering.data.points.is_sparse:
            return self._of_sparse[1]
        return self._per_point(kernels.nearest_center_distances, self.centers.size)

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

    def _per_point(self, fill: Callable[[Floats, Ints, Floats, Floats], None], work: int) -> Floats:
        clustering = self.clustering
        out = np.empty(len(clustering.data))

        def fill_block(rows: slice) -> None:
            fill(clustering.values[rows], clustering.labels[rows], self.centers, out[rows])

        row_blocks = blocks(len(out), max(kernels.TILE, BLOCK_WORK // work))
        list(clustering.data.settings.map(fill_block, row_blocks))
        return out
