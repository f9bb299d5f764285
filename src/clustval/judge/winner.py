"""Which finalist wins. The merit says, except where it can hardly tell two apart."""

import numpy as np

from clustval.judge.proposing.candidate import ScoredCandidate
from clustval.judge.proposing.proposals import FEW_AXES
from clustval.judge.ranking.merits import NEAR_COPY
from clustval.judge.ranking.model_fits import GaussianFits
from clustval.judge.search import Ranking
from clustval.statistics.contingency import shared_rows

NEARLY_AS_GOOD, GOOD_QUALITY = 0.08, 0.6  # in merit, and of the weakest cluster
UNLIKE, NESTED_SHARE, NEARLY_NESTED = 0.8, 0.97, 0.95
# A cluster is of no use if it is below both shares, of the rows and of an even part of them, and
# is not distinct.
USABLE_SHARE, USABLE_OF_EVEN = 0.03, 0.15
DISTINCT, SURE_VALLEY = 0.5, 3.0  # a quality, and standard errors
SATELLITE_SHARE = 1 / 3  # of the cluster that it is taken from


def winner(ranking: Ranking) -> int:
    """Return the best finalist, or a nearly as good one with a finer level or with satellites."""
    best = _best_without_strays(ranking)
    close = _nearly_as_good(ranking, best)
    if max(pool.graph.n_axes for pool in ranking.pools) >= FEW_AXES:
        best = next((place for place in close if _is_good_level(ranking, place, best)), best)
    return _with_satellites(ranking, close, best)


def _nearly_as_good(ranking: Ranking, best: int) -> list[int]:
    return [p for p in ranking.order if ranking.merits[p] >= ranking.merits[best] - NEARLY_AS_GOOD]


def _best_without_strays(ranking: Ranking) -> int:
    """A cluster of scattered rows hardly changes a merit, so prefer a near copy without it."""
    best = ranking.order[0]
    copies = (p for p in _nearly_as_good(ranking, best) if ranking.agreement[best, p] >= NEAR_COPY)
    return next((place for place in copies if is_usable(ranking.candidate(place))), best)


def _is_good_level(ranking: Ranking, place: int, best: int) -> bool:
    finer, coarser = ranking.candidate(place), ranking.candidate(best)
    is_good = finer.k > coarser.k and finer.qualities.min() > GOOD_QUALITY
    is_level = ranking.agreement[place, best] < UNLIKE
    return bool(is_good and is_level and nested_share(finer, coarser) >= NESTED_SHARE)


def _with_satellites(ranking: Ranking, close: list[int], best: int) -> int:
    for place in close:
        if _shows_satellites(ranking, place, best):
            return _with_satellites(ranking, close, place)
    return best


def _shows_satellites(ranking: Ranking, place: int, best: int) -> bool:
    """Whether a finalist only adds small clusters, each distinct from its large neighbour.

    The merit stands for an agreement over pairs of rows, in which such a cluster counts for little.
    """
    finer, coarser = ranking.candidate(place), ranking.candidate(best)
    if finer.k <= coarser.k or ranking.agreement[place, best] < UNLIKE:
        return False
    shared = shared_rows(finer.labels, finer.k, coarser.labels, coarser.k)
    is_small = finer.sizes < SATELLITE_SHARE * coarser.sizes[shared.argmax(axis=1)]
    names, table, _ = finer.features
    has_valley = table[:, names.index("touching valley significance")] > SURE_VALLEY
    n_added = np.count_nonzero(is_small & (has_valley | (finer.qualities > DISTINCT)))
    if n_added < finer.k - coarser.k or nested_share(finer, coarser) < NEARLY_NESTED:
        return False
    fits = GaussianFits(ranking.pool(place).graph)
    with_them, without = (fits.of(each.labels)["penalised tied gain"] for each in (finer, coarser))
    return with_them > without


def is_usable(candidate: ScoredCandidate) -> bool:
    """Whether no cluster is a mere fringe, far smaller than an even share and not distinct."""
    least_share = min(USABLE_SHARE, USABLE_OF_EVEN / candidate.k)
    is_small = candidate.sizes < least_share * len(candidate.labels)
    return not (is_small & (candidate.qualities < DISTINCT)).any()


def nested_share(one: ScoredCandidate, other: ScoredCandidate) -> float:
    """The share of the rows that lie in the coarser cluster which holds most of their finer one."""
    fine, coarse = sorted((one, other), key=lambda each: -each.k)
    shared = shared_rows(fine.labels, fine.k, coarse.labels, coarse.k)
    return float(shared.max(axis=1).sum() / len(fine.labels))
