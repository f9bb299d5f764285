"""Natural neighbours, and the two kinds of core that they pick out. None depends on labels."""

from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset, Undefined, cached_on_data
from clustval.data.metric import Metric
from clustval.data.points import Points
from clustval.data.storage.precomputed import PrecomputedRows
from clustval.geometry.neighbors.graph import neighbor_blocks, neighbor_graph
from clustval.geometry.neighbors.search import coordinate_ranks, search_order
from clustval.indices.density_cores.kernels import offer_cores
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

MAX_LOCAL_CORES = 6000  # about 150,000 rows
MAX_LISTED_NEIGHBORS = 10**9


class NaturalNeighbors(NamedTuple):
    """The natural number of neighbours, and how many rows then have each row as a neighbour."""

    size: int
    votes: Ints


class LocalCores(NamedTuple):
    """The cores' rows, how many rows each represents, and the cores under path distance."""

    rows: Ints
    weights: Ints
    paths: Dataset


@cached_on_data
def natural_neighbors(data: Dataset) -> NaturalNeighbors:
    """Widen neighbourhoods until every row is in one, or a step takes in no new row."""
    n, size = len(data), 0
    votes, unwanted, listed = np.zeros(n, np.int64), n, neighbor_graph(data, 12).rows
    while True:
        if size == listed.shape[1]:
            listed = neighbor_graph(data, 2 * size).rows
        votes += np.bincount(listed[:, size], minlength=n)
        size, before, unwanted = size + 1, unwanted, n - int(np.count_nonzero(votes))
        if unwanted in (0, before):
            return NaturalNeighbors(size, votes)


@cached_on_data
def density_cores(data: Dataset) -> tuple[Ints, Dataset]:
    """Return the rows that are in at least as many neighbourhoods as the average row."""
    size, votes = natural_neighbors(data)
    rows = np.flatnonzero(votes >= size)
    return rows, data.take(rows)


@cached_on_data
def local_cores(data: Dataset) -> LocalCores:
    """Return the rows that represent the others in Cheng's scheme."""
    rows, weights = np.unique(_representatives(data), return_counts=True)
    if len(rows) > MAX_LOCAL_CORES:
        raise Undefined(
            f"it needs the paths between {len(rows):,} local cores, and the limit is "
            f"{MAX_LOCAL_CORES:,}; use ancv"
        )
    lengths = _path_lengths(data, rows)
    paths = Points(PrecomputedRows(lengths, np.arange(len(rows))), Metric("precomputed"))
    return LocalCores(rows, weights, Dataset(paths, data.settings))


def _representatives(data: Dataset) -> Ints:
    n, votes = len(data), natural_neighbors(data).votes
    most = int(votes.max())
    if n * most > MAX_LISTED_NEIGHBORS:
        raise Undefined(
            f"one row is a neighbour of {most:,} others, so every row needs that many neighbours; "
            "remove duplicate rows, or use ancv"
        )
    densities = np.empty(n)
    for rows, graph in neighbor_blocks(data, most, search_order(data)):
        with np.errstate(divide="ignore"):
            densities[rows] = most / graph.distances.sum(axis=1)
    cores, gaps = np.full(n, -1), np.full(n, np.inf)
    for rows, graph in neighbor_blocks(
        data, most, np.lexsort((coordinate_ranks(data), -densities))
    ):
        hoods = np.column_stack([rows, graph.rows])
        offer_cores(data.points.values, densities, hoods, votes[rows] + 1, cores, gaps)
    return cores


def _path_lengths(data: Dataset, cores: Ints) -> Floats:
    """Return the shortest paths between cores, the longest of them standing in for no path."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    n, size = len(data), natural_neighbors(data).size
    rows, distances = neighbor_graph(data, size)
    # Each edge goes both ways once. Numbers stand in for the lengths, since zeros would be dropped.
    edges = csr_array((np.arange(n * size) + 1, rows.ravel(), np.arange(n + 1) * size), (n, n))
    graph = edges.maximum(edges.T)
    graph.data = distances.ravel()[graph.data - 1]
    parts = data.settings.map(
        lambda part: dijkstra(graph, indices=cores[part])[:, cores],
        blocks(len(cores), 2**20 // n),
        "Finding paths",
    )
    lengths = np.concatenate(list(parts))
    is_apart = np.isinf(lengths)
    lengths[is_apart] = lengths[~is_apart].max() or 1.0
    return lengths.T if lengths.flags.f_contiguous else lengths  # kernels read along rows
