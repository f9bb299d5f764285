"""DBSCAN that sets its own radius and density."""

import math

import numpy as np

from clustval.clusterers.density.dbscan import dbscan_labels
from clustval.clusterers.density.radius import pairs_within
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.partition import Partition
from clustval.geometry.neighbors.graph import NeighborGraph, neighbor_graph
from clustval.runtime.errors import NoPartitionError

MAX_NOISE = 0.5
MAX_NEIGHBORS = 200_000_000
# The mean of equal distances may round to just below them.
ROUNDING = 1 + 1e-12


@clusterer(
    source="Zhou, Wang and Li (2012), as summarised by Tomasini et al. (2017)",
    cost="n log n per step",
    k="ignored",
    takes=Takes.DISTANCES,
)
def adaptive_dbscan(data: Dataset) -> Cut:
    """Run DBSCAN at growing radii, until the number of clusters repeats.

    At step i, `eps` is the mean distance to the i-th nearest neighbour, and `min_samples` the mean
    number of rows within it. It never stops while over half the rows are noise, but still often
    leaves a quarter unassigned. `info` has the step, `eps` and `min_samples`.
    """
    partition, previous_k = Partition(np.zeros(len(data), np.int64)), None
    for step in range(1, len(data)):
        eps = float(_graph(data, step).distances[:, step - 1].mean()) * ROUNDING
        min_samples = math.floor(pairs_within(data, eps) / len(data) + 0.5)
        if (needed := len(data) * min_samples) > MAX_NEIGHBORS:
            raise NoPartitionError(
                "The densities differ so much that adaptive_dbscan would need "
                f"{16e-9 * needed:.0f} GB for each row's neighbours. Use 'hdbscan', or a sample."
            )
        _graph(data, min_samples - 1)  # for dbscan_labels, and the next steps
        info = {"step": step, "eps": eps * data.points.distance_unit, "min_samples": min_samples}
        partition = Partition(dbscan_labels(data, eps, min_samples), info=info)
        if partition.k == previous_k and partition.coverage >= 1 - MAX_NOISE:
            break
        previous_k = partition.k
    return lambda _: partition


def _graph(data: Dataset, at_least: int) -> NeighborGraph:
    """Ask for neighbours in round numbers, which saves searching again at every step."""
    return neighbor_graph(data, 16 * max(1, math.ceil(at_least / 16)))
