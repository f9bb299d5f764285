"""Valleys of density between and inside clusters, along the occupied cells of a grid."""

from dataclasses import replace

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Statistic, Takes, Undefined, cached_on_data
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.indices.grid.cells import occupied_cells
from clustval.indices.grid.valley_kernels import CellGraph, flood_borders, flood_insides
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.contingency import Contingency

MAX_CELLS = 2**13
SCALES = (3, 6, 12, 24)  # the numbers of nearest cells over which density is measured
LINKS = 6


class CellValleys(Statistic):
    """The evidence for valleys, averaged over scales. `indices.grid.valley_kernels` defines it.

    Attributes
    ----------
    borders, dips
        For each cluster, that for the valley on its easiest way out, and for the deepest inside it.
    held
        The share of each cluster's points that lie in cells where it has the most points.
    """

    takes = Takes.WEIGHTS

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        cells, graphs = _cell_graphs(clustering.data)
        labels, counts = _pluralities(clustering, cells)
        self.held = np.bincount(labels, counts, self.n_clusters) / self.sizes
        borders, dips = np.zeros((2, len(SCALES), self.n_clusters))
        for scale, graph in enumerate(graphs):
            flood_borders(graph, labels, borders[scale])
            flood_insides(graph, labels, np.arange(len(labels)), dips[scale])
        self.borders, self.dips = borders.mean(axis=0), dips.mean(axis=0)


def _pluralities(clustering: Clustering, cells: Ints) -> tuple[Ints, Floats]:
    """Return the cluster with the most points in each cell, and their number."""
    table = Contingency.of(cells, clustering.labels, clustering.data.points.weights)
    # Ties go by position, so that the labels' names do not matter.
    positions = np.bincount(table.clusters, table.counts * table.classes) / clustering.sizes
    order = np.lexsort((positions[table.clusters], -table.counts, table.classes))
    winners = order[np.flatnonzero(np.diff(table.classes[order], prepend=-1))]
    return table.clusters[winners].astype(np.int64), table.counts[winners]


@cached_on_data
def _cell_graphs(data: Dataset) -> tuple[Ints, list[CellGraph]]:
    """Return the cell of each row, and the graph at each scale."""
    by_cell = Clustering.of(data, occupied_cells(data, MAX_CELLS))
    if by_cell.n_clusters == 1:
        raise Undefined("all points coincide")
    centers = replace(data.points.with_values(Scatter(by_cell).centers), weights=None)
    cells = Dataset(centers, data.settings)
    neighbors, distances = neighbor_graph(cells, max(SCALES))
    first, second, lengths = _links(cells)
    graphs = []
    for scale in SCALES:
        nearest = neighbors[:, :scale]
        mean_counts = (by_cell.sizes + by_cell.sizes[nearest].sum(axis=1)) / (1 + nearest.shape[1])
        # Rows lie closer together than cells do, by the d-th root of their number in a cell.
        crowding = np.log(mean_counts) / centers.n_columns
        levels = _log(distances[:, :scale].mean(axis=1)) - crowding
        strides = _log(lengths) - np.minimum(crowding[first], crowding[second])
        link_levels = np.maximum(strides, np.maximum(levels[first], levels[second]))
        order = link_levels.argsort(kind="stable")
        links = first[order], second[order], link_levels[order]
        graphs.append(CellGraph(levels, levels.argsort(), *links))
    return by_cell.labels, graphs


def _links(cells: Dataset) -> tuple[Ints, Ints, Floats]:
    """Link each cell to its nearest, and add the spanning tree so that gaps are crossed too."""
    (neighbors, distances), tree = neighbor_graph(cells, LINKS), spanning_tree(cells)
    one = np.r_[np.arange(len(cells)).repeat(neighbors.shape[1]), tree.first]
    other = np.r_[neighbors.ravel(), tree.second]
    first, second = np.minimum(one, other), np.maximum(one, other)
    once = np.unique(first * len(cells) + second, return_index=True)[1]
    return first[once], second[once], np.r_[distances.ravel(), tree.lengths][once]


def _log(lengths: Floats) -> Floats:
    return np.log(np.maximum(lengths, 1e-160))  # less than this vanishes when squared
