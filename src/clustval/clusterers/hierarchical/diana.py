"""DIANA, the divisive hierarchy."""

import heapq

import numpy as np

from clustval.clusterers.hierarchical.diana_kernels import measure_cluster, splinter
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.geometry.distances.all_pairs import distance_matrix, require_matrices
from clustval.geometry.spanning_tree.merges import too_few_distinct
from clustval.runtime.arrays import Floats, Ints


@clusterer(source="Kaufman and Rousseeuw (1990)", cost="n² d", takes=Takes.DISTANCES)
def diana(data: Dataset) -> Cut:
    """Split the widest cluster: its most distant row leaves, and rows nearer to the leavers follow.

    The partition at k is the state after k - 1 splits, and only those asked for are made.
    """
    require_matrices(data, "diana", 1, instead="'ward' or 'kmeans'")
    matrix = distance_matrix(data)
    widest_first: list[tuple[float, int, Ints, Floats]] = []
    leavers: list[Ints] = []

    def enqueue(rows: Ints) -> None:
        totals = np.zeros(len(rows))
        if diameter := measure_cluster(matrix, rows, totals):
            heapq.heappush(widest_first, (-diameter, int(rows[0]), rows, totals))

    def cut(k: int) -> Ints:
        while len(leavers) < k - 1:
            if not widest_first:
                raise too_few_distinct(len(leavers) + 1, k)
            *_, rows, totals = heapq.heappop(widest_first)
            moved = np.zeros(len(rows), np.bool_)
            splinter(matrix, rows, totals, int(totals.argmax()), moved)
            leavers.append(rows[moved])
            enqueue(rows[moved])
            enqueue(rows[~moved])
        labels = np.zeros(len(data), np.int64)
        for label, rows in enumerate(leavers[: k - 1], 1):
            labels[rows] = label
        return by_first_appearance(labels)

    enqueue(np.arange(len(data)))
    return cut
