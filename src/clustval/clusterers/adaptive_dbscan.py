"""DBSCAN that sets its own radius and density."""

import math

import numpy as np

from clustval.clusterers.registry import Cut, clusterer
from clustval.data.arrays import Ints
from clustval.data.labels import UNASSIGNED, by_first_appearance
from clustval.data.partition import Partition
from clustval.data.settings import blocks
from clustval.statistics.base import Dataset, Takes
from clustval.statistics.distances import between
from clustval.statistics.neighbors import nearest_rows, neighbor_graph
from clustval.statistics.spanning_tree import spanning_tree

MOST_NOISE = 0.5
# The mean of equal distances may round to just below them.
ROUNDING = 1 + 1e-12


@clusterer(
    source="Zhou, Wang and Li (2012), as summarised by Tomasini et al. (2017)",
    cost="n log n",
    k="ignored",
    takes=Takes.ANY_METRIC,
)
def adaptive_dbscan(data: Dataset) -> Cut:
    """Run DBSCAN at growing radii, until the number of clusters repeats.

    At step i, `eps` is the mean distance to the i-th nearest neighbour, and `min_samples` the mean
    number of rows within it. It never stops while over half the rows are noise, but still often
    leaves a quarter unassigned. `info` has the step, `eps` and `min_samples`.
    """
    partition, previous_k = Partition(np.zeros(len(data), np.int64)), None
    for step in range(1, len(data)):
        # Asking for a power of two saves searching again at every step.
        graph = neighbor_graph(data, max(16, 2 ** step.bit_length()))
        eps = float(graph.distances[:, step - 1].mean()) * ROUNDING
        min_samples = math.floor(_pairs_within(data, eps) / len(data) + 0.5)
        info = {"step": step, "eps": eps * data.points.distance_unit, "min_samples": min_samples}
        partition = Partition(_dbscan(data, eps, min_samples), info=info)
        if partition.k == previous_k and partition.coverage >= 1 - MOST_NOISE:
            break
        previous_k = partition.k
    return lambda _: partition


def _pairs_within(data: Dataset, eps: float) -> int:
    """Count the ordered pairs of rows at most `eps` apart, each row with itself included."""
    from scipy.spatial import cKDTree

    points = data.points
    if points.metric.name == "euclidean":
        tree = cKDTree(points.values)
        return int(tree.count_neighbors(tree, eps))
    parts = blocks(len(data), data.settings.budget // (16 * len(data)))
    return sum(int(np.count_nonzero(between(points.take(rows), points) <= eps)) for rows in parts)


def _dbscan(data: Dataset, eps: float, min_samples: int) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = len(data)
    core = (
        np.ones(n, bool)
        if min_samples == 1
        else neighbor_graph(data, min_samples - 1).distances[:, -1] <= eps
    )
    first, second, lengths = spanning_tree(data, min_samples)
    short = lengths <= eps
    labels = connected_components(
        coo_array((short[short], (first[short], second[short])), (n, n)), directed=False
    )[1]
    if not core.all():
        nearest = nearest_rows(
            data.take(np.flatnonzero(core)), data.points.take(np.flatnonzero(~core))
        )
        labels[~core] = np.where(
            nearest.distances[:, 0] <= eps, labels[core][nearest.rows[:, 0]], UNASSIGNED
        )
    return by_first_appearance(labels)
