"""HDBSCAN, from the shared mutual-reachability tree."""

import numpy as np

from clustval.clusterers.density import hdbscan_kernels as kernels
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes, cached_on_data
from clustval.data.labels import UNASSIGNED, by_first_appearance
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import require_choice
from clustval.runtime.ranges import require_whole


def _doubling_sizes(data: Dataset) -> dict[str, list[int]]:
    """Sizes 5, 10, 20... up to a quarter of the rows. One `min_samples` means one tree for all."""
    count = max(1, (len(data) // 20).bit_length())
    return {"min_cluster_size": [5 * 2**step for step in range(count)], "min_samples": [5]}


@clusterer(
    source="Campello, Moulavi and Sander (2013)",
    cost="n log n",
    k="ignored",
    takes=Takes.DISTANCES,
    default_grid=_doubling_sizes,
)
def hdbscan(
    data: Dataset,
    *,
    min_cluster_size: int = 5,
    min_samples: int | None = None,
    cluster_selection_method: str = "eom",
) -> Cut:
    """Keep the dense groups that last longest as the density falls. Other rows get the label -1.

    The options are scikit-learn's: `min_samples` counts the row itself and is `min_cluster_size`
    unless given, and the selection is "eom" (excess of mass) or "leaf". Where edges of the tree
    are equally long, the two may differ in a few rows; here the coordinates decide.
    """
    require_whole("min_cluster_size", min_cluster_size, least=2)
    require_choice("cluster_selection_method", cluster_selection_method, ("eom", "leaf"))
    n = len(data)
    tree = _dendrogram(data, min_cluster_size if min_samples is None else min_samples)
    most = 2 * (n // min_cluster_size) + 1
    owners, parents, stability = np.zeros(2 * n, np.int64), np.zeros(most, np.int64), np.zeros(most)
    count = kernels.condense(*tree, min_cluster_size, owners, parents, stability)
    chosen = np.full(count, UNASSIGNED)
    kernels.select_clusters(parents[:count], stability, cluster_selection_method == "leaf", chosen)
    return lambda _: by_first_appearance(chosen[owners[:n]])


@cached_on_data
def _dendrogram(data: Dataset, min_samples: int) -> tuple[Ints, Ints, Floats]:
    first, second, lengths = spanning_tree(data, min_samples)
    n_nodes = 2 * len(data) - 1
    children, sizes = np.empty((len(first), 2), np.int64), np.ones(n_nodes, np.int64)
    kernels.build_dendrogram(first, second, children, sizes, np.arange(n_nodes))
    return children, sizes, lengths
