"""From what `block_kernels` gives for each row and cell, to values by point and by cluster."""

import numpy as np

from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import larger, smaller

OWN, OTHERS, NEAREST_MEAN = range(3)  # what `summarise_points` tells of a row
TOTAL, MAXIMUM, MINIMAX = range(3)  # the tables between clusters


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

    Only the sums have a `NEAREST_MEAN`, the least mean distance to another cluster.
    """
    layers, n_clusters, width = by_cluster.shape
    for i in range(width):
        for layer in range(layers):
            out[layer, OWN, i] = by_cluster[layer, labels[i], i]
            out[layer, OTHERS, i] = np.inf if layer == LEAST else 0.0
        out[SUM, NEAREST_MEAN, i] = np.inf
    for cluster in range(n_clusters):
        for i in range(width):
            total, barrier = by_cluster[SUM, cluster, i], np.inf if labels[i] == cluster else 0.0
            out[SUM, OTHERS, i] += 0.0 if barrier else total
            out[SUM, NEAREST_MEAN, i] = smaller(
                out[SUM, NEAREST_MEAN, i], total / sizes[cluster] + barrier
            )
        for i in range(width if layers > 1 else 0):
            barrier = np.inf if labels[i] == cluster else 0.0
            least, greatest = by_cluster[LEAST, cluster, i], by_cluster[GREATEST, cluster, i]
            out[LEAST, OTHERS, i] = smaller(out[LEAST, OTHERS, i], least + barrier)
            out[GREATEST, OTHERS, i] = larger(out[GREATEST, OTHERS, i], greatest - barrier)


@kernel
def add_to_tables(by_cluster: Floats, labels: Ints, weights: Floats, tables: Floats) -> None:
    """Add each row to its cluster's line of the sums, the greatest and the least greatest."""
    for i in range(len(labels)):
        for other in range(by_cluster.shape[1]):
            own, greatest = np.uint64(labels[i]), by_cluster[GREATEST, other, i]
            tables[TOTAL, own, other] += weights[i] * by_cluster[SUM, other, i]
            tables[MAXIMUM, own, other] = larger(tables[MAXIMUM, own, other], greatest)
            tables[MINIMAX, own, other] = smaller(tables[MINIMAX, own, other], greatest)
