"""Affinity propagation, at a given preference or steered to a given k."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.affinity_propagation_kernels import RUN, Messages, pass_messages
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.data.partition import Partition
from clustval.geometry.distances.all_pairs import distance_matrix, require_matrices
from clustval.geometry.neighbors.search import search_order
from clustval.geometry.spanning_tree.merges import too_few_distinct
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.ranges import require_between, require_whole
from clustval.runtime.threads import blocks

BISECTIONS = 20
BLOCK_CELLS = 2**21


class Run(NamedTuple):
    preference: float
    exemplars: Ints
    has_converged: bool


@clusterer(
    source="Frey and Dueck (2007)",
    cost="n² per round",
    k="optional",
    sets_k=frozenset(["preference"]),
    takes=Takes.DISTANCES,
)
def affinity_propagation(
    data: Dataset,
    *,
    preference: float | None = None,
    damping: float = 0.9,
    max_iter: int = 1000,
    convergence_iter: int = 100,
) -> Cut:
    """Let the rows elect exemplars, with minus the squared distance as their similarity.

    `preference` is a row's similarity to itself: the lower, the fewer clusters. Given k, it is
    found by bisection, which cannot reach every k; given neither, it is the median similarity.
    A run ends when the exemplars last `convergence_iter` rounds. `info` has the `preference`, the
    rows that are `exemplars`, and whether the run `converged`.
    """
    if preference is not None:
        require_between("preference", preference, -1e300, 1e300)
    require_between("damping", damping, 0.5, 0.999)
    require_whole("max_iter", max_iter, least=1)
    require_whole("convergence_iter", convergence_iter, least=1)
    require_matrices(data, "affinity_propagation", 3, instead="'kmeans' or 'ward'")
    order = search_order(data)  # with near rows side by side, most messages can sleep
    similarities = distance_matrix(data.take(order))
    np.square(similarities, out=similarities)
    least = similarities.min(where=similarities > 0, initial=np.inf)
    most = similarities.sum(axis=0).min()
    n_distinct = len(data) - int(np.tril(similarities == 0, -1).any(axis=1).sum())
    _negate_with_jitter(similarities, data.settings.rng())
    unit = data.points.distance_unit

    @cache
    def run(working_preference: float) -> Run:
        np.fill_diagonal(similarities, working_preference)
        found = _propagate(data, similarities, damping, max_iter, convergence_iter)
        np.fill_diagonal(similarities, 0.0)
        return Run(float(working_preference), *found)

    def run_for(k: int) -> Run:
        if k > n_distinct:
            raise too_few_distinct(n_distinct, k)
        # Only a cost below every squared distance leaves each distinct row to itself.
        low, high = (least / 4, least) if k == n_distinct else (least, most)
        for _ in range(BISECTIONS):
            cost = math.sqrt(low) * math.sqrt(high)
            if (count := len(run(-cost).exemplars)) == k:
                return run(-cost)
            low, high = (low, cost) if count < k else (cost, high)
        raise NoPartitionError(f"No preference gives {k} exemplars.")

    def cut(k: int | None) -> Partition:
        if k is not None and preference is None:
            return _partition(similarities, order, run_for(k), unit, flaw=None)
        if n_distinct == 1:
            return Partition(np.zeros(len(data), np.int64))
        found = run(np.median(similarities) if preference is None else preference / unit / unit)
        unsettled = f"affinity_propagation did not settle in {max_iter} rounds; raise damping"
        if not len(found.exemplars):
            raise NoPartitionError(f"{unsettled}.")
        return _partition(
            similarities, order, found, unit, None if found.has_converged else unsettled
        )

    return cut


def _negate_with_jitter(squares: Floats, rng: np.random.Generator) -> None:
    """Equal similarities would make the messages oscillate."""
    size = 1e-12 * squares.mean()
    for rows in blocks(len(squares), BLOCK_CELLS // len(squares)):
        squares[rows] = size * rng.random(squares[rows].shape) - squares[rows]


def _propagate(
    data: Dataset, similarities: Floats, damping: float, max_iter: int, convergence_iter: int
) -> tuple[Ints, bool]:
    """Return the exemplars, and whether they had settled."""
    n = len(data)
    messages, support, weight = _no_messages(similarities), np.zeros(n), 0.0
    row_blocks = blocks(n, BLOCK_CELLS // n)

    def update(rows: slice) -> Floats:
        share = np.zeros(n)
        pass_messages(messages, rows.start, rows.stop, damping, weight, support, share)
        return share

    elected, lasted = np.zeros(n, np.bool_), 0
    for _ in data.settings.track(range(max_iter), "Passing messages", max_iter):
        next_support = sum(data.settings.map(update, row_blocks), np.zeros(n))
        plain = messages.plain_availabilities
        plain[:] = damping * plain + (1 - damping) * np.minimum(support, 0.0)
        support, weight = next_support, damping * weight + (1 - damping)
        # The next pass stores this round's availabilities; only their diagonal is needed now.
        own, stored = messages.responsibilities.diagonal(), messages.availabilities.diagonal()
        own_availability = damping * stored + (1 - damping) * (support - own)
        previous, elected = elected, own_availability + own > 0
        lasted = lasted + 1 if np.array_equal(previous, elected) else 1
        if lasted >= convergence_iter and elected.any():
            return np.flatnonzero(elected), True
    return np.flatnonzero(elected), False


def _no_messages(similarities: Floats) -> Messages:
    n = len(similarities)
    run_maxima = np.maximum.reduceat(similarities, np.arange(0, n, RUN), axis=1)
    is_awake = np.arange(n)[:, None] // RUN == np.arange(run_maxima.shape[1])
    matrices = similarities, np.zeros((n, n)), np.zeros((n, n))
    return Messages(*matrices, run_maxima, is_awake, np.zeros(n), np.zeros(n))


def _partition(
    similarities: Floats, order: Ints, run: Run, unit: float, flaw: str | None
) -> Partition:
    """Assign the rows, move each exemplar to its cluster's most central row, and assign again."""
    labels = similarities[:, run.exemplars].argmax(axis=1)
    labels[run.exemplars] = np.arange(len(run.exemplars))
    exemplars = run.exemplars.copy()
    for cluster in range(len(exemplars)):
        rows = np.flatnonzero(labels == cluster)
        exemplars[cluster] = rows[similarities[np.ix_(rows, rows)].sum(axis=0).argmax()]
    nearest = similarities[:, exemplars].argmax(axis=1)[order.argsort()]
    labels = by_first_appearance(nearest)
    info = {
        "preference": run.preference * unit * unit,
        "exemplars": order[exemplars][nearest[np.unique(labels, return_index=True)[1]]].tolist(),
        "converged": run.has_converged,
    }
    return Partition(labels, info=info, flaw=flaw)
