"""From what `block_kernels` gives for each row and cell, to values by point and by cluster."""

import numpy as np

from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import larger, smaller


@kernel
def merge_cells(by_cell: Floats, cell_clusters: Ints, by_cluster: Floats) -> None:
    """Combine each layer's cells into the clusters of one partition."""
    layers, n_cells, width = by_cell.shape
    for cell in range(n_cells):
        cluster = cell_clusters[cell]
        for i in range(width):
            by_cluster[SUM, cluster, i] += by_cell[SUM, cell, i]
        if layers > 1:
            for i in range(width):
                least, greatest = by_cell[LEAST, cell, i], by_cell[GREATEST, cell, i]
                by_cluster[LEAST, cluster, i] = smaller(by_cluster[LEAST, cluster, i], least)
                by_cluster[GREATEST, cluster, i] = larger(
                    by_cluster[GREATEST, cluster, i], greatest
                )


@kernel
def summarise_points(by_cluster: Floats, labels: Ints, sizes: Floats, out: Floats) -> None:
    """Fill out[layer, :, i] with row i's value for its own cluster and for the others.

    The sums give (own, all others, least mean to another); the extremes give (own, extreme of the
    others).
    """
    layers, n_clusters, width = by_cluster.shape
    for i in range(width):
        for layer in range(layers):
            out[layer, 0, i] = by_cluster[layer, labels[i], i]
            out[layer, 1, i] = np.inf if layer == LEAST else 0.0
        out[SUM, 2, i] = np.inf
    for cluster in range(n_clusters):
        for i in range(width):
            total, barrier = by_cluster[SUM, cluster, i], np.inf if labels[i] == cluster else 0.0
            out[SUM, 1, i] += 0.0 if barrier else total
            out[SUM, 2, i] = smaller(out[SUM, 2, i], total / sizes[cluster] + barrier)
        for i in range(width if layers > 1 else 0):
            barrier = np.inf if labels[i] == cluster else 0.0
            least, greatest = by_cluster[LEAST, cluster, i], by_cluster[GREATEST, cluster, i]
            out[LEAST, 1, i] = smaller(out[LEAST, 1, i], least + barrier)
            out[GREATEST, 1, i] = larger(out[GREATEST, 1, i], greatest - barrier)


@kernel
def add_to_tables(by_cluster: Floats, labels: Ints, weights: Floats, tables: Floats) -> None:
    """Add each row to its cluster's line of the sums, the greatest and the least greatest."""
    for i in range(len(labels)):
        for other in range(by_cluster.shape[1]):
            own, greatest = np.uint64(labels[i]), by_cluster[GREATEST, other, i]
            tables[0, own, other] += weights[i] * by_cluster[SUM, other, i]
            tables[1, own, other] = larger(tables[1, own, other], greatest)
            tables[2, own, other] = smaller(tables[2, own, other], greatest)
