"""Distances from points to cluster centres."""

from collections.abc import Callable
from functools import cache, cached_property, partial, singledispatch

import numpy as np

from clustval.data.dataset import Clustering, Cost, Statistic, Takes
from clustval.data.storage.base import Storage
from clustval.data.storage.sparse import SparseRows
from clustval.geometry.distances import center_kernels as kernels
from clustval.geometry.distances.nearest_center_kernels import nearest_center_distances
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import per_row
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import BLOCK_CELLS, Scatter

Lazy = Callable[[], Floats]

BLOCK_WORK = 2**22


class CenterDistances(Statistic):
    """Each point's distance to its own centre, and to the nearest other."""

    cost = Cost.CENTERS
    takes = Takes.WEIGHTS | Takes.SPARSE | Takes.DASK

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.centers = Scatter.of(clustering).centers
        self._own, self._other = _measures(clustering.data.points.storage, clustering, self.centers)

    @cached_property
    def own(self) -> Floats:
        return self._own()

    @cached_property
    def other(self) -> Floats:
        return self._other()

    @cached_property
    def radii(self) -> Floats:
        """The mean of `own` over each cluster."""
        return self.clustering.cluster_means(self.own)


@singledispatch
def _measures(storage: Storage, clustering: Clustering, centers: Floats) -> tuple[Lazy, Lazy]:
    """Return what computes `own` and `other`. They take a pass each, and many need only one."""

    def per_point(measure: Callable[[Floats, Ints, Floats, Floats], None], size: int) -> Floats:
        # `measure` is a plain function: a kernel that is pickled to a worker is compiled again.
        def fill(values: Floats, labels: Ints, out: Floats) -> None:
            measure(values, labels, centers, out)

        arrays = storage.blockwise, clustering.labels
        return per_row(clustering.data.settings, fill, arrays, max(kernels.TILE, size))

    return (
        partial(per_point, _own_distances, BLOCK_CELLS // centers.shape[1]),
        partial(per_point, nearest_center_distances, BLOCK_WORK // centers.size),
    )


@_measures.register
def _sparse_measures(
    storage: SparseRows, clustering: Clustering, centers: Floats
) -> tuple[Lazy, Lazy]:
    @cache
    def both() -> Floats:
        measure = storage.squares_to_centers(centers)

        def own_and_other(rows: slice) -> Floats:
            squares = measure(rows)
            cells = np.arange(len(squares)), clustering.labels[rows]
            own, squares[cells] = squares[cells], np.inf
            return np.sqrt([own, squares.min(axis=1)])

        row_blocks = blocks(len(storage), BLOCK_CELLS // len(centers))
        return np.hstack(list(clustering.data.settings.map(own_and_other, row_blocks)))

    return lambda: both()[0], lambda: both()[1]


def _own_distances(values: Floats, labels: Ints, centers: Floats, out: Floats) -> None:
    kernels.own_center_squares(values, labels, centers, out)
    np.sqrt(out, out=out)
