"""k-means with restarts, and repair of the local optima that restarts miss."""

import numpy as np

from clustval.clusterers.centers.lloyd import Means, lloyd, plus_plus_seeds
from clustval.clusterers.registry import Cut, Stages, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.data.partition import Partition
from clustval.geometry.distances.nearest_center_kernels import nearest_center_distances
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import NoPartitionError, require_choice
from clustval.runtime.ranges import require_whole

# On more rows than these, the starts compete on a sample and only the winner sees all rows.
TRIAL_ROWS, TRIAL_ROWS_PER_CLUSTER = 10_000, 100
# A start's time grows with k, and beyond these k the fit at k - 1 is as good as the other eight.
STARTS, NEXT_STARTS, SMALL_K = 10, 2, 20


@clusterer(
    source="Lloyd (1982)",
    cost="n k d",
    takes=Takes.WEIGHTS | Takes.SPARSE,
    metrics=("euclidean", "sqeuclidean", "cosine", "correlation"),
    has_stages=True,
)
def kmeans(
    data: Dataset,
    *,
    n_init: int | None = None,
    max_iter: int = 300,
    tol: float = 1e-4,
    init: str = "k-means++",
    repair: bool = True,
) -> Cut:
    """Minimise the squared distances to k centres. With an angular metric, of rows at unit length.

    The best of `n_init` starts is kept. A start ends when a round moves at most the share `tol` of
    the rows. `repair` then moves a centre from the two clusters that are cheapest to merge into the
    loosest one while that helps, and in a sweep also tries the fit at k - 1 with one cluster split.
    By default there are ten starts, and two where a sweep has that fit and k is over 20.
    """
    require_whole("n_init", starts := STARTS if n_init is None else n_init, least=1)
    require_whole("max_iter", max_iter, least=1)
    require_choice("init", init, ("k-means++", "random"))
    previous: Means | None = None

    def refine(centers: Floats) -> Means:
        return lloyd(data, centers, max_iter, tol)

    def best_start(part: Dataset, k: int, count: int) -> Means:
        def run(start: int) -> Means:
            draw = plus_plus_seeds if init == "k-means++" else _random_seeds
            return lloyd(part, draw(part, k, data.settings.rng(k, start)), max_iter, tol)

        return min(data.settings.map(run, range(count)), key=lambda fit: fit.cost)

    def draft(k: int, count: int = starts) -> Means:
        trial = trial_rows(data, k)
        try:
            fit = best_start(trial, k, count)
        except NoPartitionError:
            fit = best_start(trial := data, k, count)  # the sample lacked some rare rows
        return fit if trial is data else refine(fit.centers)

    def next_draft(k: int) -> Means:
        return draft(k, NEXT_STARTS if n_init is None and repair and k > SMALL_K else starts)

    def finish(fit: Means) -> Partition:
        nonlocal previous
        if repair and previous and len(previous.centers) == len(fit.centers) - 1:
            fit = min(fit, refine(_split(data, previous)), key=lambda fit: fit.cost)
        while repair and (moved := refine(_relocated(data, fit))).cost < fit.cost * (1 - 1e-4):
            fit = moved
        previous = fit
        return Partition(by_first_appearance(fit.labels))

    return Stages(draft, finish, next_draft)


def trial_rows(data: Dataset, k: int) -> Dataset:
    size = max(TRIAL_ROWS, TRIAL_ROWS_PER_CLUSTER * k)
    if len(data) <= 2 * size:
        return data.in_memory()
    rng = data.settings.rng(k)
    if not isinstance(data.points.weights, np.ndarray):  # there are none, or they are not at hand
        return data.take(np.sort(rng.choice(len(data), size, replace=False)))
    rows = np.flatnonzero(data.weights)
    return data.take(np.sort(rng.choice(rows, min(size, len(rows)), replace=False)))


def _random_seeds(data: Dataset, k: int, rng: np.random.Generator) -> Floats:
    rows = np.flatnonzero(data.weights)
    if len(rows) < k:
        raise NoPartitionError(f"Fewer than {k} rows have any weight.")
    return data.points.storage.dense(rng.choice(rows, k, replace=False))


def _split(data: Dataset, fit: Means) -> Floats:
    """Return the centres with one more, placed where it should lower the cost most."""
    costs = fit.squared * data.weights
    by_cluster = np.bincount(fit.labels, costs, len(fit.centers))
    loosest = int(by_cluster.argmax())
    centers = np.vstack([fit.centers, fit.centers[loosest]])
    # Towards its costliest row: that is along a long cluster, or at a small group that it hides.
    row = np.where(fit.labels == loosest, costs, -1).argmax()
    costliest = data.points.storage.dense(np.array([row]))[0]
    centers[-1] += 0.5 * (costliest - centers[-1])
    return centers


def _relocated(data: Dataset, fit: Means) -> Floats:
    """Return the centres with the most dispensable one moved into the loosest cluster."""
    k = len(fit.centers)
    sizes, gaps = np.bincount(fit.labels, data.weights, k), np.empty(k)
    nearest_center_distances(fit.centers, np.arange(k), fit.centers, gaps)
    return np.delete(_split(data, fit), (sizes * gaps**2).argmin(), axis=0)
