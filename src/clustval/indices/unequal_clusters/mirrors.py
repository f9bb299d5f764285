"""How near each point's mirror image in its centre comes to the members of its cluster."""

import numpy as np

from clustval.data.dataset import Clustering, Dataset
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.geometry.neighbors.search import search_order
from clustval.indices.unequal_clusters import kernels
from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import BLOCK_CELLS

FEW_ROWS = 128  # up to here, trying every member is quicker than setting up a search


def mirror_gaps(clustering: Clustering, centers: Floats) -> Floats:
    """Return the mean distance from each point's image to the two nearest members."""
    order, counts = clustering.labels.argsort(kind="stable"), np.bincount(clustering.labels)
    values, labels, stops = clustering.values[order], clustering.labels[order], counts.cumsum()
    starts, mirrored, gaps = stops - counts, 2 * centers[labels] - values, np.empty(len(order))
    for cluster in np.flatnonzero(counts > FEW_ROWS):
        rows = slice(starts[cluster], stops[cluster])
        gaps[order[rows]] = _by_search(clustering.data.take(order[rows]), mirrored[rows])
    rest = np.flatnonzero(counts[labels] <= FEW_ROWS)
    for part in blocks(len(rest), BLOCK_CELLS // values.shape[1]):
        some = rest[part]
        own, found = labels[some], np.empty(len(some))
        kernels.mirror_gaps(values, mirrored[some], starts[own], stops[own], found)
        gaps[order[some]] = found
    return gaps


def _by_search(cluster: Dataset, mirrored: Floats) -> Floats:
    order, gaps = search_order(cluster), np.empty(len(cluster))
    images = cluster.points.with_values(mirrored[order])
    gaps[order] = nearest_rows(cluster, images, 2).distances.mean(axis=1)
    return gaps
