"""The weighted, undirected graph of nearest neighbours, and the modularity of labels on it."""

from typing import Any

import numpy as np

from clustval.data.dataset import Dataset, cached_on_data
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.runtime.arrays import Floats, Ints

LINKED_NEIGHBORS = 15


def rank_adjacency(nearest: Ints) -> Any:
    """Link row i to nearest[i, j] with weight 1 / sqrt(j + 1), and add up both directions.

    Ranks, unlike distances, mean the same in any metric, density and number of columns.
    """
    from scipy import sparse

    n, size = nearest.shape
    weights = np.tile(np.arange(1, size + 1) ** -0.5, n)
    directed = sparse.csr_array((weights, nearest.flatten(), np.arange(n + 1) * size), (n, n))
    return directed + directed.T


@cached_on_data
def neighbor_links(data: Dataset, n_neighbors: int) -> Any:
    """Return the `rank_adjacency` of the rows, as a `csr_array` that must not be written to."""
    return rank_adjacency(neighbor_graph(data, n_neighbors).rows)


def modularity_terms(adjacency: Any, labels: Ints, resolution: float = 1.0) -> Floats:
    """Return each cluster's share of the links, less `resolution` times what chance gives it."""
    owners, k = labels.repeat(np.diff(adjacency.indptr)), labels.max() + 1
    volumes = np.bincount(owners, adjacency.data, k)
    inner = np.bincount(owners, adjacency.data * (owners == labels[adjacency.indices]), k)
    return inner / volumes.sum() - resolution * (volumes / volumes.sum()) ** 2
