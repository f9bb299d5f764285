"""k-medoids in any metric, by Schubert and Rousseeuw's (2021) FasterPAM."""

import numpy as np

from clustval.clusterers.centers.kmedoids_kernels import draw_seeds, rank_medoids, swap_pass
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.data.partition import Partition
from clustval.geometry.distances.all_pairs import distance_matrix, require_matrices
from clustval.geometry.spanning_tree.merges import too_few_distinct
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.ranges import require_whole
from clustval.runtime.threads import stop_if_abandoned

SEED_TRIALS = 8


@clusterer(source="Schubert and Rousseeuw (2021)", cost="n² d", takes=Takes.EVERYTHING)
def kmedoids(data: Dataset, *, n_init: int = 1, max_iter: int = 100) -> Cut:
    """Minimise the distances to k of the rows, the medoids, until no swap of one helps.

    The best of `n_init` starts is kept. `info` has each cluster's row in `medoids`, and the `cost`.
    """
    require_whole("n_init", n_init, least=1)
    require_whole("max_iter", max_iter, least=1)
    require_matrices(data, "kmedoids", 1, "'kmeans' or 'leiden'")
    matrix, weights, n = distance_matrix(data), data.weights, len(data)

    def run(k: int, start: int) -> tuple[float, Ints, Ints]:
        medoids = _seeds(matrix, weights, k, data.settings.rng(k, start))
        ranks, reaches, last_swap = np.empty((2, n), np.int64), np.empty((2, n)), n
        rank_medoids(matrix, medoids, -1, ranks, reaches)
        for _ in range(max_iter):
            stop_if_abandoned()
            if (last_swap := swap_pass(matrix, weights, medoids, ranks, reaches, last_swap)) < 0:
                break
        return float(reaches[0] @ weights), medoids, ranks[0]

    def cut(k: int) -> Partition:
        fits = data.settings.map(lambda start: run(k, start), range(n_init))
        cost, medoids, nearest = min(fits, key=lambda fit: fit[0])
        labels = by_first_appearance(nearest)
        info = {"medoids": medoids[labels[medoids].argsort()]}
        return Partition(labels, info={**info, "cost": cost * data.points.distance_unit})

    return cut


def _seeds(matrix: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    seeds = np.empty(k, np.int64)
    if (n_distinct := draw_seeds(matrix, weights, rng.random((k, SEED_TRIALS)), seeds)) < k:
        raise too_few_distinct(n_distinct, k)
    return seeds
