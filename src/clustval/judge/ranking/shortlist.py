"""The finalists of one pool: those that the qualities favour, or on which unlike methods meet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustval.judge.measuring.density_graph import DensityGraph
from clustval.judge.proposing.candidate import (
    COMPARED_ROWS,
    Family,
    ScoredCandidate,
    agreements,
    varied,
)
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.proposing.proposals import FEW_AXES
from clustval.runtime.arrays import Floats, Ints

BY_CENTERS = (
    *(Family.KMEANS, Family.SMOOTHED_KMEANS, Family.WARD),
    *(Family.MIXTURE, Family.TIED_MIXTURE, Family.FACTOR_MIXTURE, Family.LATENT_CLASSES),
)
BY_LINKS = (Family.LEIDEN, Family.REFINED_LEIDEN, Family.GRAPH, Family.DENSITY, Family.GAPS)
FINDERS = (*BY_CENTERS, *BY_LINKS)
MAX_GRAIN_RATIO = 2.5  # beyond it, two clusterings cannot agree above 0.57
BACKERS = 10
LEVELS_PER_E = 3  # so one for each step of 40% in k
BEST, BEST_BY_K, BEST_UNLIKE, UNLIKE = 7, 6, 8, 0.75
MOST_SUPPORTED, SUPPORTED_UNLIKE = 9, 0.85
FINDER_WORTH = 0.005  # in quality, which cannot tell whether a single row is misplaced


class Support(NamedTuple):
    """For each candidate, its best agreement with each of FINDERS, and its few best with any."""

    by_family: Floats
    best: Floats


def support(candidates: Sequence[ScoredCandidate], pool: Sequence[ScoredCandidate]) -> Support:
    """Set the candidates against a pool's independent proposals."""
    found = [each for each in pool if each.finders]
    table = agreements(candidates, found, MAX_GRAIN_RATIO)
    members = ([family in each.finders for each in found] for family in FINDERS)
    by_family = np.column_stack([table[:, each].max(axis=1, initial=0) for each in members])
    times = [min(len(each.finders), BACKERS) for each in found]
    best = -np.sort(-np.pad(table.repeat(times, axis=1), ((0, 0), (0, BACKERS))), axis=1)
    return Support(by_family, best[:, :BACKERS])


def meeting(supports: Floats) -> Floats:
    """Return how well the methods of centres and those of links both back each candidate."""
    sides = np.split(supports, [len(BY_CENTERS)], axis=1)
    return np.prod([np.sort(side, axis=1)[:, -2:].mean(axis=1) for side in sides], axis=0)


def modularity(graph: DensityGraph, labels: Ints) -> float:
    """The share of links that stay within a cluster, less what chance would give."""
    inside = labels[graph.neighbors[:COMPARED_ROWS]] == labels[:COMPARED_ROWS, None]
    shares = np.bincount(labels) / len(labels)
    return float(np.count_nonzero(inside) / inside.size - shares @ shares)


def plain_shortlist(pool: CandidatePool, plain: ScoredCandidate) -> list[ScoredCandidate]:
    """Where the clusters are beyond doubt, only their other levels are rivals."""
    ranked = sorted(pool.ranked, key=lambda e: -e.quality - FINDER_WORTH * len(set(e.finders)))
    return [each for each in _best_by_k(ranked) if each.k <= MAX_GRAIN_RATIO * plain.k]


def _best_by_k(ranked: Sequence[ScoredCandidate]) -> list[ScoredCandidate]:
    return sorted({e.k: e for e in reversed(ranked)}.values(), key=lambda each: -each.quality)


def shortlist(pool: CandidatePool) -> list[ScoredCandidate]:
    ranked = pool.ranked
    best_by_k = _best_by_k(ranked)
    by_family = {family: e for e in reversed(ranked) for family in (e.family, *e.finders)}
    chosen = [*ranked[:BEST], *best_by_k[:BEST_BY_K], *varied(ranked, BEST_UNLIKE, UNLIKE)]
    backing = meeting(support(ranked, ranked).by_family)
    for merits in (backing, backing * [modularity(pool.graph, each.labels) for each in ranked]):
        order = np.argsort(-merits, kind="stable")
        chosen += varied([ranked[place] for place in order], MOST_SUPPORTED, SUPPORTED_UNLIKE)
    if pool.graph.n_axes > FEW_AXES:  # where the qualities are least sure of the level
        chosen += {
            round(LEVELS_PER_E * np.log(ranked[p].k)): ranked[p] for p in order[::-1]
        }.values()
    return list(dict.fromkeys([*chosen, *by_family.values()]))
