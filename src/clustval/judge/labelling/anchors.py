"""What stands for the judged rows when all others are labelled: those rows, or their means."""

from typing import NamedTuple

import numpy as np

from clustval.clusterers.graph.communities import WeightedGraph, communities
from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.neighbors.links import rank_adjacency
from clustval.geometry.union_find import components
from clustval.judge.measuring.density_graph import DensityGraph
from clustval.judge.measuring.overlaps import cluster_centers
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.statistics.contingency import shared_rows

NEIGHBORS = 7
THIN_REACH = 3.0  # times the reach of three quarters of the cluster, in the plane
MINORITY = 0.1  # of a cluster
ROWS_PER_RESOLUTION = 200  # gives cells of about 25 rows


class Anchors(NamedTuple):
    """`members` has each judged row's anchor, or -1. An isolated one lies far from its cluster."""

    points: Points
    members: Ints
    is_isolated: Bools
    are_means: bool = False

    @classmethod
    def of_rows(cls, judged: Points, graph: DensityGraph, labels: Ints) -> "Anchors":
        reaches = graph.distances[:, : NEIGHBORS - 1][:, -1]
        limits = thin_reaches(labels, reaches, graph.dimension)
        first, second, _ = graph.tree
        is_short = graph.tree_lengths <= np.maximum(limits[first], limits[second])
        pieces = components(len(labels), first[is_short], second[is_short])
        is_isolated = np.bincount(pieces)[pieces] < MINORITY * np.bincount(labels)[labels]
        return cls(judged, np.arange(len(labels)), is_isolated)

    @classmethod
    def of_cells(cls, judged: Dataset, graph: DensityGraph, labels: Ints) -> "Anchors":
        """Take the means of small cells, which in many columns are less noisy than rows."""
        links = WeightedGraph.of(rank_adjacency(graph.neighbors))
        cells = communities(links, len(labels) / ROWS_PER_RESOLUTION, judged.settings.rng())
        _, firsts, cells, sizes = np.unique(cells * len(labels) + labels, True, True, True)
        largest = np.zeros(labels.max() + 1, np.int64)
        np.maximum.at(largest, labels[firsts], sizes)
        is_kept = sizes >= np.minimum(SMALLEST_CLUSTER, largest[labels[firsts]])
        centers = cluster_centers(judged.points.values, cells)[is_kept]
        members = np.where(is_kept, is_kept.cumsum() - 1, -1)[cells]
        return cls(Points.of_array(centers), members, np.zeros(len(centers), bool), are_means=True)

    def labels(self, judged_labels: Ints) -> Ints:
        """Give each anchor the most common label of its rows."""
        if not self.are_means:
            return judged_labels.copy()
        k = judged_labels.max() + 1
        return shared_rows(self.members + 1, len(self.points) + 1, judged_labels, k)[1:].argmax(1)


def thin_reaches(labels: Ints, reaches: Floats, dimension: float) -> Floats:
    """Return for each row the reach beyond which it lies far more thinly than its cluster."""
    import pandas as pd

    usual = pd.Series(reaches).groupby(labels).transform("quantile", 0.75).to_numpy()
    return np.where(usual > 0, usual * THIN_REACH ** min(1, (2 / dimension) ** 0.5), np.inf)
