"""k-means in the feature space of a Gaussian kernel."""

import numpy as np

from clustval.clusterers.centers.kernel_kmeans_kernels import cheapest_clusters, move_rows
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import UNASSIGNED, by_first_appearance
from clustval.data.partition import Partition
from clustval.geometry.distances.all_pairs import distance_matrix, require_matrices
from clustval.geometry.distances.between import between
from clustval.geometry.spanning_tree.merges import too_few_distinct
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.ranges import require_positive, require_whole
from clustval.runtime.threads import blocks, stop_if_abandoned

ROWS_AT_ONCE = 32


@clusterer(source="Dhillon, Guan and Kulis (2004)", cost="n² d + n² k", takes=Takes.DISTANCES)
def kernel_kmeans(
    data: Dataset, *, sigma: float | None = None, n_init: int = 10, max_iter: int = 300
) -> Cut:
    """Run k-means under the kernel exp(-distance² / (2 sigma²)), and keep the best of `n_init`.

    By default `sigma` is the median of the positive distances. Rings and other curved shapes need
    a smaller one, near the width of the gaps between them. The partition's `info` has sigma and the
    cost. Only under the Euclidean metric is the cost sure to fall in every round.
    """
    require_whole("n_init", n_init, least=1)
    require_whole("max_iter", max_iter, least=1)
    if sigma is not None:
        require_positive("sigma", sigma)
    require_matrices(data, "kernel_kmeans", 1.5 if sigma is None else 1, instead="'spectral'")
    distances, unit = distance_matrix(data), data.points.distance_unit
    width = _positive_median(distances) if sigma is None else sigma / unit
    gaps = _to_gaps(distances, width)

    def cut(k: int) -> Partition:
        def run(start: int) -> tuple[float, Ints]:
            return _improve(gaps, _start(data, gaps, k, data.settings.rng(k, start)), k, max_iter)

        cost, labels = min(data.settings.map(run, range(n_init)), key=lambda fit: fit[0])
        return Partition(by_first_appearance(labels), info={"sigma": width * unit, "cost": cost})

    return cut


def _positive_median(distances: Floats) -> float:
    from scipy.spatial.distance import squareform

    pairs = squareform(distances, checks=False)
    if not (positive := np.count_nonzero(pairs)):
        return 1.0
    upper = len(pairs) - 1 - (positive - 1) // 2
    pairs.partition(upper)  # at one place, which is far quicker than at two
    return float(pairs[upper] if positive % 2 else (pairs[:upper].max() + pairs[upper]) / 2)


def _to_gaps(distances: Floats, sigma: float) -> Floats:
    """Turn distances into 1 - K in place. Unlike K, that keeps its digits when sigma is large."""
    with np.errstate(over="ignore"):
        for rows in blocks(len(distances), ROWS_AT_ONCE):
            gaps = -np.expm1(-0.5 * np.square(distances[rows, : rows.stop] / sigma))
            distances[rows, : rows.stop], distances[: rows.start, rows] = gaps, gaps.T[: rows.start]
    return distances


def _start(data: Dataset, gaps: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Draw seeds by k-means++, and label each row with the nearest."""
    seeds = [int(rng.integers(len(gaps)))]
    nearest = gaps[seeds[0]].copy()
    while len(seeds) < k:
        if not (cumulative := nearest.cumsum())[-1]:
            raise too_few_distinct(len(seeds), k)
        seeds.append(int(cumulative.searchsorted(rng.random() * cumulative[-1], side="right")))
        np.minimum(nearest, gaps[seeds[-1]], out=nearest)
    # By distance, since the gaps to all far seeds round to 1.
    labels = between(data.points, data.points.take(np.array(seeds))).argmin(axis=1)
    labels[seeds] = np.arange(k)
    return labels


def _improve(gaps: Floats, targets: Ints, k: int, max_iter: int) -> tuple[float, Ints]:
    """Move all rows at once to their cheapest cluster until none moves. Return cost and labels."""
    labels, sums, costs = (
        np.full(len(gaps), UNASSIGNED),
        np.zeros((k, len(gaps))),
        np.empty(len(gaps)),
    )
    for _ in range(max_iter + 1):
        stop_if_abandoned()
        if not move_rows(gaps, labels, targets, sums):
            break
        total = cheapest_clusters(labels, sums, targets, costs)
        _refill(targets, costs, k)
    return total, labels


def _refill(labels: Ints, costs: Floats, k: int) -> None:
    """Give each empty cluster the costliest row that is not alone in its own."""
    while not (sizes := np.bincount(labels, minlength=k)).all():
        labels[np.where(sizes[labels] > 1, costs, -np.inf).argmax()] = sizes.argmin()
