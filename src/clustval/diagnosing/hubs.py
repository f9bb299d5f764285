"""Links between neighbours that a few rows do not draw to themselves.

In many columns, the rows of a wide cluster can lie nearer to those of a tight one than to each
other. Their links would then all lead out of it.
"""

from typing import Any

import numpy as np

from clustval.data.dataset import Dataset
from clustval.geometry.neighbors.graph import nearest_rows, neighbor_graph
from clustval.geometry.neighbors.links import neighbor_links, rank_adjacency
from clustval.judge.measuring.frame import plain_dataset
from clustval.runtime.arrays import Ints

SKEWED = 1.5  # in few dimensions, the skewness of how often a row is a neighbour stays below 1


def links_without_hubs(data: Dataset, count: int) -> Any:
    """Return `neighbor_links`; or, if that evens them out, those of distances less local ones."""
    nearest, values = neighbor_graph(data, count).rows, data.points.euclidean_values
    if values is None or (skewness := _skewness(nearest)) < SKEWED:
        return neighbor_links(data, count)
    spreads = np.mean([np.square(values - values[each]).sum(axis=1) for each in nearest.T], axis=0)
    # One more column takes each row's spread off all squared distances to it, up to a constant.
    lifts = np.sqrt(spreads.max() - spreads)
    anchors, queries = (
        plain_dataset(np.column_stack([values, each]), data.settings) for each in (lifts, 0 * lifts)
    )
    found = nearest_rows(anchors, queries.points, count + 1).rows
    is_self = found == np.arange(len(found))[:, None]
    evened = np.take_along_axis(found, is_self.argsort(axis=1, kind="stable")[:, :-1], axis=1)
    return rank_adjacency(evened) if _skewness(evened) < skewness else neighbor_links(data, count)


def _skewness(nearest: Ints) -> float:
    excess = np.bincount(nearest.ravel(), minlength=len(nearest)) - float(nearest.shape[1])
    return float(np.mean(excess**3) / (np.mean(excess**2) ** 1.5 or 1.0))
