"""Each cluster's peaks of density, and the density along and between them.

A density is a count over a length to the power d, so it is kept as a logarithm.
"""

from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Clustering, Cost, Dataset, Statistic, Undefined, cached_on_data
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.graph import neighbor_blocks
from clustval.geometry.neighbors.search import coordinate_ranks, search_order
from clustval.geometry.spanning_tree.tree import prim_tree
from clustval.indices.ssdd import kernels
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

BLOCK_WORK = 2**27
MAX_ROWS = 200_000


class _Backbone(NamedTuple):
    rows: Ints
    spacing: float  # the typical distance between neighbours around those rows
    log_densities: Floats  # along the edges of their spanning tree


class Backbones(Statistic):
    """A cluster's backbone is its peaks of density, joined by their minimum spanning tree."""

    cost = Cost.PAIRS

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        if len(clustering.data) > MAX_ROWS:
            raise Undefined(f"its time grows as n², and the limit is {MAX_ROWS:,} rows; use ancv")
        order, self._data = _by_coordinates(clustering.data)
        self._labels = clustering.labels[order]
        self._backbones: list[_Backbone] = []
        for cluster, rows in enumerate(clustering.take(self._data, order).members()):
            if len(rows) < 3:
                raise Undefined(f"{clustering.name(cluster)} has fewer than three points")
            if (backbone := _backbone(self._data.take(rows))) is None:
                raise Undefined(f"{clustering.name(cluster)} has no peak of density")
            self._backbones.append(backbone._replace(rows=rows[backbone.rows]))
        self._peaks = np.concatenate([each.rows for each in self._backbones])
        self._spacings = np.array([each.spacing for each in self._backbones])

    def along(self, cluster: int) -> Floats:
        """Return the log density along each edge of a cluster's backbone."""
        return self._backbones[cluster].log_densities

    def at_borders(self, cluster: int) -> Floats:
        """Return the log density at the border, from each of its peaks to each other cluster."""
        data, values, own = self._data, self._data.points.values, self._backbones[cluster]
        starts = np.tile(own.rows, self.n_clusters - 1)
        stops = np.delete(self._nearest_peaks(own.rows), cluster, axis=0).ravel()
        spacings = np.minimum(own.spacing, np.delete(self._spacings, cluster))
        diameters = spacings.repeat(len(own.rows))
        centers, borders = (
            (values[starts] + values[stops]) / 2,
            np.empty((len(starts), 2), np.int64),
        )
        for part in blocks(len(starts), BLOCK_WORK // values.size):
            asked = starts[part], stops[part], centers[part]
            kernels.find_borders(values, self._labels, *asked, borders[part])
        meets = borders[:, 0] >= 0
        densities = np.full(len(starts), -np.inf)
        densities[meets] = _log_densities(
            data, borders[meets, 0], borders[meets, 1], diameters[meets]
        )
        return densities

    def _nearest_peaks(self, rows: Ints) -> Ints:
        """Return, for each cluster, its first nearest peak to each of these rows."""
        points, peaks, labels = self._data.points, self._peaks, self._labels[self._peaks]
        firsts = labels.searchsorted(np.arange(self.n_clusters))
        distances = between(points.take(peaks), points.take(rows))
        is_least = distances == np.minimum.reduceat(distances, firsts)[labels]
        return np.minimum.reduceat(np.where(is_least, peaks[:, None], len(points)), firsts)


@cached_on_data
def _by_coordinates(data: Dataset) -> tuple[Ints, Dataset]:
    """Sort the rows, so that a tie that goes to the first row does not depend on their order."""
    order = coordinate_ranks(data).argsort()
    return order, data.take(order)


def _backbone(cluster: Dataset) -> _Backbone | None:
    n, points = len(cluster), cluster.points
    size = int(0.02 * n + 0.5) + 2
    sparsity, nearest = np.empty(n), np.empty((n, min(size, 8)), np.int64)
    for rows, graph in neighbor_blocks(cluster, size, search_order(cluster)):
        sparsity[rows], nearest[rows] = graph.distances.mean(axis=1), graph.rows[:, :8]
    hopeful = np.flatnonzero(sparsity < sparsity[nearest].min(axis=1))
    hoods = [
        np.r_[row, neighbors]
        for rows, graph in neighbor_blocks(cluster, size, hopeful)
        for row, neighbors in zip(rows, graph.rows)
        if sparsity[row] < sparsity[neighbors].min()
    ]
    if not hoods:
        return None
    spacings = [prim_tree(points.take(hood), np.zeros(size + 1))[2].mean() for hood in hoods]
    peaks = np.array([hood[0] for hood in hoods])
    children, parents, lengths = prim_tree(points.take(peaks), np.zeros(len(peaks)))
    densities = _log_densities(cluster, peaks[children], peaks[parents], lengths)
    return _Backbone(peaks, float(np.mean(spacings)), densities)


def _log_densities(data: Dataset, first: Ints, second: Ints, diameters: Floats) -> Floats:
    """Return log(rows within a ball / diameter ** d), for balls midway between two rows."""
    values = data.points.values
    centers, counts = (values[first] + values[second]) / 2, np.empty(len(first), np.int64)
    for part in blocks(len(first), BLOCK_WORK // values.size):
        kernels.count_in_balls(values, centers[part], diameters[part], counts[part])
    densities: Floats = np.log(counts) - values.shape[1] * np.log(diameters)
    return densities
