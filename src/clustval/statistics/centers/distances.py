"""Distances from points to cluster centres."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from clustval.data.dataset import Clustering, Cost, Statistic, Takes
from clustval.geometry.distances import center_kernels as kernels
from clustval.geometry.distances.between import squares_to_centers
from clustval.geometry.distances.nearest_center_kernels import nearest_center_distances
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import per_row
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import BLOCK_CELLS, Scatter

BLOCK_WORK = 2**22


class CenterDistances(Statistic):
    """Each point's distance to its own centre, and to the nearest other."""

    cost = Cost.CENTERS
    takes = Takes.WEIGHTS | Takes.SPARSE | Takes.DASK

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.centers = Scatter.of(clustering).centers

    @cached_property
    def own(self) -> Floats:
        if self.clustering.data.points.is_sparse:
            return self._of_sparse[0]
        return self._per_point(_own_distances, BLOCK_CELLS // self.centers.shape[1])

    @cached_property
    def other(self) -> Floats:
        if self.clustering.data.points.is_sparse:
            return self._of_sparse[1]
        return self._per_point(nearest_center_distances, BLOCK_WORK // self.centers.size)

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

    def _per_point(
        self, measure: Callable[[Floats, Ints, Floats, Floats], None], size: int
    ) -> Floats:
        """`measure` is a plain function: a kernel that is pickled to a worker is compiled again."""
        clustering, centers = self.clustering, self.centers

        def fill(values: Floats, labels: Ints, out: Floats) -> None:
            measure(values, labels, centers, out)

        arrays = clustering.values, clustering.labels
        return per_row(clustering.data.settings, fill, arrays, max(kernels.TILE, size))


def _own_distances(values: Floats, labels: Ints, centers: Floats, out: Floats) -> None:
    kernels.own_center_squares(values, labels, centers, out)
    np.sqrt(out, out=out)
