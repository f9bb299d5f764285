"""Each row's nearest neighbours. Equal distances are ordered by coordinates, then by row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Clustering, Cost, Dataset, Statistic, Takes
from clustval.data.points import Points
from clustval.geometry.neighbors.search import (
    NeighborSearch,
    coordinate_ranks,
    in_metric,
    search_order,
    take_tags,
)
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import InputError
from clustval.runtime.ranges import require_whole
from clustval.runtime.threads import blocks

MAX_EDGES = 2 * 10**9


class NeighborGraph(NamedTuple):
    """`rows[i, j]` is the j-th nearest row to row i, and `distances[i, j]` its distance.

    The arrays may be views of a wider cached graph: do not write to them, and make them contiguous
    before handing them to a kernel.
    """

    rows: Ints
    distances: Floats


class Neighbors(Statistic):
    """The directed edges from each point to its nearest neighbours."""

    cost = Cost.NEIGHBORS
    takes = Takes.DISTANCES

    def lengths(self, n_neighbors: int) -> Floats:
        """Return the distance from each point to its j-th neighbour."""
        return neighbor_graph(self.clustering.data, n_neighbors).distances

    def crossing(self, n_neighbors: int) -> Bools:
        """Return whether each point's j-th neighbour lies in another cluster."""
        labels = small_labels(self.clustering)
        rows = neighbor_graph(self.clustering.data, n_neighbors).rows
        return np.not_equal(labels[rows], labels[:, None])


def small_labels(clustering: Clustering) -> Ints:
    """Return the labels in as few bytes as will do, so that scattered look-ups stay in cache."""
    return clustering.labels.astype(np.min_scalar_type(clustering.n_clusters))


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
        require_few_edges(n, size)
        tags = _apart(data)
        search = NeighborSearch(data, tags, data.points, tags, size)
        graph = data.cache[NeighborGraph] = NeighborGraph(*search.answer(search_order(data)))
    return graph


def needs_all_pairs(data: Dataset) -> bool:
    """Return whether the CPU would have to look at every pair to find the rows' neighbours."""
    tags = _apart(data)
    return NeighborSearch(data, tags, data.points, tags).scans(search_order(data))


def require_few_edges(n: int, size: int) -> None:
    if n * size > MAX_EDGES:
        raise InputError(
            f"{size:,} neighbours for each of {n:,} rows take {16 * n * size / 2**30:.0f} GB, "
            f"and the limit is {MAX_EDGES:,} in all. Ask for fewer neighbours."
        )


def neighbor_blocks(
    data: Dataset, n_neighbors: int, rows: Ints
) -> Iterator[tuple[Ints, NeighborGraph]]:
    """Yield blocks of `rows` with their neighbours, for lists too long to keep for every row."""
    tags = _apart(data)
    for block in blocks(len(rows), data.settings.budget // (64 * n_neighbors)):
        some = rows[block]
        yield some, _ask(data, data.points.take(some), take_tags(tags, some), n_neighbors)


def nearest_rows(data: Dataset, queries: Points, n_neighbors: int = 1) -> NeighborGraph:
    """Return the min(n_neighbors, n) rows of `data` that are nearest to each query."""
    count = len(queries)
    in_no_group = Tags(np.full(count, -1), np.zeros(count), np.arange(count))
    return _ask(data, queries, in_no_group, min(n_neighbors, len(data)))


def _ask(data: Dataset, queries: Points, asking: Tags, size: int) -> NeighborGraph:
    search = NeighborSearch(data, _apart(data), queries, asking, size)
    rows, reaches = search.answer(search_order(data, queries))
    return NeighborGraph(rows, in_metric(data, reaches))


def _apart(data: Dataset) -> Tags:
    """Put each row in a group of its own, so that it finds every row but itself."""
    return Tags(np.arange(len(data)), np.zeros(len(data)), coordinate_ranks(data))
