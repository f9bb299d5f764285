"""Spectral clustering of the neighbour graph."""

from functools import cache

import numpy as np

from clustval.clusterers.kmeans import kmeans
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.arrays import Floats, Ints
from clustval.data.points import Points
from clustval.statistics.base import Clustering, Dataset, Takes
from clustval.statistics.eigenvectors import leading_pairs
from clustval.statistics.merges import components, join_nearest, too_few_distinct, twin_groups
from clustval.statistics.neighbors import neighbor_graph

FEWEST_VECTORS = 32


@clusterer(source="Ng, Jordan and Weiss (2002)", cost="n log n + n k²", takes=Takes.DISTANCES)
def spectral(data: Dataset, *, n_neighbors: int = 10, n_init: int = 3) -> Cut:
    """Run k-means on the first k eigenvectors of the neighbour graph's normalised Laplacian.

    If the graph falls into more than k parts, the nearest parts are joined. Identical rows count
    as one.
    """
    twins = twin_groups(data)
    originals = np.unique(twins, return_index=True)[1]
    distinct = data if len(originals) == len(data) else data.take(originals)
    neighbors = neighbor_graph(distinct, n_neighbors).rows
    sources = np.arange(len(distinct)).repeat(neighbors.shape[1])
    parts = Clustering.of(distinct, components(len(distinct), sources, neighbors.flatten()))

    @cache
    def embedding(width: int) -> Floats:
        return _embedding(parts, sources, neighbors.ravel(), width)

    def cut(k: int) -> Ints:
        if k > len(distinct):
            raise too_few_distinct(len(distinct), k)
        if k <= parts.n_clusters:
            return join_nearest(parts, k)[twins]
        # A few fixed widths: a sweep solves once or twice, and agrees with a single run.
        width = FEWEST_VECTORS
        while width < k:
            width *= 4
        points = Points.parse(embedding(width)[:, :k], metric="cosine")
        return kmeans(Dataset(points, data.settings), n_init=n_init)(k).codes[twins]

    return cut


def _embedding(parts: Clustering, sources: Ints, targets: Ints, width: int) -> Floats:
    """Return the first `width` eigenvectors, or all if there are fewer.

    Each part is solved alone, since the iterative solver can miss a repeated eigenvalue.
    """
    from scipy import sparse

    n, members = len(parts.data), parts.members()
    directed = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (n, n))
    affinity = directed + directed.T
    scaling = sparse.diags_array(affinity.sum(axis=1) ** -0.5)
    normalised = (scaling @ affinity @ scaling).tocsr()
    found = []
    for rows in members:
        count = min(len(rows), width - len(members) + 1)
        start = parts.data.settings.rng().random(len(rows))
        values, vectors = leading_pairs(normalised[rows][:, rows], count, start)
        found += [(value, rows, vector) for value, vector in zip(values, vectors.T)]
    found.sort(key=lambda each: -each[0])
    embedding = np.zeros((n, min(width, len(found))))
    for column, (_, rows, vector) in enumerate(found[:width]):
        embedding[rows, column] = vector
    return embedding
