"""Spectral clustering of the neighbour graph."""

from functools import cache

import numpy as np

from clustval.clusterers.centers.kmeans import kmeans
from clustval.clusterers.graph.eigenvectors import Solver
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Clustering, Dataset, Takes
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.merges import join_nearest, too_few_distinct, twin_groups
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Floats, Ints

FEWEST_VECTORS = 4


@clusterer(source="Ng, Jordan and Weiss (2002)", cost="n log n + n k²", takes=Takes.DISTANCES)
def spectral(data: Dataset, *, n_neighbors: int = 10, n_init: int = 3) -> Cut:
    """Run k-means on the first k eigenvectors of the neighbour graph's normalised Laplacian.

    If the graph falls into more than k parts, the nearest parts are joined. Identical rows count
    as one.
    """
    neighbor_graph(data, n_neighbors)  # the widest search first, since it serves the others
    twins = twin_groups(data)
    originals = np.unique(twins, return_index=True)[1]
    distinct = data if len(originals) == len(data) else data.take(originals)
    neighbors = neighbor_graph(distinct, n_neighbors).rows
    sources = np.arange(len(distinct)).repeat(neighbors.shape[1])
    parts = Clustering.of(distinct, components(len(distinct), sources, neighbors.flatten()))

    @cache
    def solvers() -> list[tuple[Ints, Solver]]:
        return _solvers(parts, neighbors)

    @cache
    def embedding(count: int) -> Floats:
        return _embedding(distinct, solvers(), count)

    def cut(k: int) -> Ints:
        if k > len(distinct):
            raise too_few_distinct(len(distinct), k)
        if k <= parts.n_clusters:
            return join_nearest(parts, k)[twins]
        # Each part gives its first vector, and one may give all the others. Rounding that count
        # up to a power of two lets a sweep solve only a few times, and agree with a single run.
        count = max(FEWEST_VECTORS, 1 << (k - parts.n_clusters).bit_length())
        points = Points.parse(embedding(count)[:, :k], metric="cosine")
        return kmeans(Dataset(points, data.settings), n_init=n_init)(k).codes[twins]

    return cut


def _solvers(parts: Clustering, neighbors: Ints) -> list[tuple[Ints, Solver]]:
    """Take each part alone, since an iterative solver can miss a repeated eigenvalue."""
    from scipy import sparse

    n, size = neighbors.shape
    scales = (size + np.bincount(neighbors.ravel(), minlength=n)) ** -0.5
    places, solvers = np.empty(n, np.int64), []
    for rows in parts.members():
        places[rows], targets = np.arange(len(rows)), neighbors[rows]
        weights, starts = scales[rows, None] * scales[targets], np.arange(len(rows) + 1) * size
        edges = weights.ravel(), places[targets].ravel(), starts
        directed = sparse.csr_array(edges, (len(rows), len(rows)))
        start = parts.data.settings.rng().random(len(rows))
        solvers.append((rows, Solver(directed + directed.T, start)))
    return solvers


def _embedding(data: Dataset, solvers: list[tuple[Ints, Solver]], count: int) -> Floats:
    """Return the leading eigenvectors that are sure to be among the first `count` of a part."""
    found = []
    for rows, solver in solvers:
        values, vectors = solver.leading_pairs(count)
        found += [(value, rows, vector) for value, vector in zip(values, vectors.T)]
    found = sorted(found, key=lambda each: -each[0])[: len(solvers) - 1 + count]
    embedding = np.zeros((len(data), len(found)))
    for column, (_, rows, vector) in enumerate(found):
        embedding[rows, column] = vector
    return embedding
