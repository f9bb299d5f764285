"""Each row's nearest neighbours. Equal distances are ordered by coordinates, then by row."""

from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.points import Points
from clustval.data.settings import require_whole
from clustval.kernels.nearest import Tags
from clustval.statistics.base import Dataset
from clustval.statistics.search import Search, coordinate_ranks, in_metric, search_order


class NeighborGraph(NamedTuple):
    """`rows[i, j]` is the j-th nearest row to row i, and `distances[i, j]` its distance.

    The arrays may be views of a wider cached graph: do not write to them, and make them contiguous
    before handing them to a kernel.
    """

    rows: Ints
    distances: Floats


def neighbor_graph(data: Dataset, n_neighbors: int) -> NeighborGraph:
    """Return the min(n_neighbors, n - 1) nearest other rows of each row."""
    require_whole("n_neighbors", n_neighbors, least=1)
    rows, reaches = widest_graph(data, n_neighbors)
    return NeighborGraph(rows[:, :n_neighbors], in_metric(data, reaches[:, :n_neighbors]))


def widest_graph(data: Dataset, at_least: int) -> NeighborGraph:
    """Return the cached graph, widened if need be, with the reaches of `search` as distances."""
    n, size = len(data), min(at_least, len(data) - 1)
    graph: NeighborGraph = data.cache.get(NeighborGraph) or NeighborGraph(
        np.empty((n, 0), np.int64), np.empty((n, 0))
    )
    if graph.rows.shape[1] < size:
        tags = Tags(np.arange(n), np.zeros(n), coordinate_ranks(data))
        search = Search(data, tags, data.points, tags, size)
        graph = data.cache[NeighborGraph] = NeighborGraph(*search.answer(search_order(data)))
    return graph


def nearest_rows(data: Dataset, queries: Points, n_neighbors: int = 1) -> NeighborGraph:
    """Return the min(n_neighbors, n) rows of `data` that are nearest to each query."""
    n, count = len(data), len(queries)
    tags = Tags(np.arange(n), np.zeros(n), coordinate_ranks(data))
    asking = Tags(np.full(count, -1), np.zeros(count), np.arange(count))
    search = Search(data, tags, queries, asking, min(n_neighbors, n))
    rows, reaches = search.answer(np.arange(count))
    return NeighborGraph(rows, in_metric(data, reaches))
