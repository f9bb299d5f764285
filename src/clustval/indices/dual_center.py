"""The dual-centre index."""

from math import inf

import numpy as np

from clustval.data.dataset import Cost, Takes
from clustval.geometry.distances.center_kernels import TILE
from clustval.geometry.distances.nearest_center_kernels import nearest_center_distances
from clustval.indices.registry import index, ratio
from clustval.runtime.threads import blocks
from clustval.statistics.centers.distances import BLOCK_WORK
from clustval.statistics.centers.scatter import Scatter


@index(
    best="min",
    bounds=(0, inf),
    source="Yue, Wang, Wang and Bao (2016), as summarised by Wang, Zhang and Yue (2025)",
    status="experimental",
    takes=Takes.WEIGHTS,
    cost=Cost.CENTERS,
)
def dual_center(scatter: Scatter) -> float:
    """The sum of squares about the centres, over that about the nearest dual centre.

    A cluster's dual centre lies halfway between its centre and the nearest other.
    """
    data, centers = scatter.clustering.data, scatter.centers
    by_coordinates = np.lexsort(centers.T[::-1])
    gaps, is_other = scatter.center_gaps, ~np.eye(len(centers), dtype=np.bool_)
    least = gaps.min(axis=1, where=is_other, initial=inf, keepdims=True)
    is_nearest = (gaps <= least * (1 + 1e-12)) & is_other
    nearest = by_coordinates[is_nearest[:, by_coordinates].argmax(axis=1)]
    duals = (centers + centers[nearest]) / 2
    distances, none_excluded = np.empty(len(data)), np.full(len(data), -1)
    for rows in blocks(len(data), max(TILE, BLOCK_WORK // duals.size)):
        nearest_center_distances(data.points.values[rows], none_excluded, duals, distances[rows])
    return ratio(scatter.within, float(data.weights @ distances**2), "all points coincide")
