"""What the judge finds in a data set: a winner, other levels, rivals, or no clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustval.judge.measuring.overlaps import best_jaccard
from clustval.judge.model import shipped_judge
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.whitening import whitened
from clustval.judge.proposing.candidate import ScoredCandidate
from clustval.judge.proposing.pool import SAME_CLUSTER, CandidatePool
from clustval.judge.proposing.proposals import FEW_AXES
from clustval.judge.ranking.merits import TEMPERATURE, beliefs
from clustval.judge.search import FEWEST_ROWS, Ranking, rank_candidates, suited
from clustval.judge.stability import mean_matches, resample_size
from clustval.judge.winner import NESTED_SHARE, UNLIKE, is_usable, nested_share, winner
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings

STRUCTURE_THRESHOLD = 0.5  # the chance of clusters from which they are claimed
SETTLED_ODDS = 2.5  # their logarithm, below which the call is close
CLOSE_LEADERS, CLOSE_DRAWS, CLOSE_MERIT = 5, 3, 0.1
# In one cloud any k is about as good, and another seed would pick another. So beyond this scatter
# of log k, a close call loses log odds fast, but only until it has tipped.
MOST_SCATTER, SCATTER_COST, TIPPED_ODDS = 0.5, 12.0, -0.5
# A level that stands apart has good clusters, nests almost exactly, and regroups many rows.
LEVEL_QUALITY, LEVEL_LEAST_QUALITY, LEVEL_NEW_SHARE = 0.85, 0.7, 0.35
CLEAR = 0.8  # the confidence from which clusters are said to stand apart
# A level of overlapping clusters has this many times more or fewer, and is nearly as good.
LEVEL_STEP, LEVEL_SHORTFALL, LEVEL_AGREEMENT, LOOSELY_NESTED = 2.5, 0.2, 0.45, 0.88
MANY_CLUSTERS, OVERVIEW = 25, 5  # so many are worth a level with five times fewer, however it ranks


@dataclass(frozen=True, eq=False)
class Finding:
    """A ranking, read for its conclusions. Finalists are referred to by their place in it.

    `at_most` limits the chance of clusters, where another look at the data has found less.
    """

    ranking: Ranking
    at_most: float = 1.0

    @cached_property
    def winner(self) -> int:
        return winner(self.ranking)

    @property
    def pool(self) -> CandidatePool:
        return self.ranking.pool(self.winner)

    @cached_property
    def structure(self) -> float:
        """The probability that the data have clusters."""
        (log_odds,) = self.ranking.predict(self.ranking.judge.structure, [self.winner])
        if abs(log_odds) < SETTLED_ODDS:
            log_odds = _close_call(self.ranking)
        return min(self.at_most, float(1 / (1 + np.exp(-log_odds))))

    @property
    def has_clusters(self) -> bool:
        return self.structure > STRUCTURE_THRESHOLD

    @cached_property
    def confidence(self) -> float:
        """The winner's expected agreement with the true clusters, or the chance of none."""
        if not self.has_clusters:
            return 1 - self.structure
        (agreement,) = self.ranking.predict(self.ranking.judge.agreement, [self.winner])
        return self.structure * float(np.clip(agreement, 0, 1))

    @cached_property
    def best_by_k(self) -> list[int]:
        """The best finalist for each number of clusters, best first, of those that are of use."""
        best = {self.candidate(self.winner).k: self.winner} if self.has_clusters else {}
        for place in self.ranking.order:
            if is_usable(self.candidate(place)):
                best.setdefault(self.candidate(place).k, place)
        return list(best.values())

    @cached_property
    def levels(self) -> list[int]:
        """The winner and its other levels: those that stand apart or, failing that, that last."""
        apart = supported_levels(self.ranking, list(dict.fromkeys([self.winner, *self.best_by_k])))
        if len(apart) > 1 or not self.has_clusters or self.confidence >= CLEAR:
            return apart
        if self.pool.graph.n_axes <= FEW_AXES:  # where true levels would stand apart
            return apart
        return [self.winner, *self._overlapping_levels()]

    def _overlapping_levels(self) -> list[int]:
        """Return the best finer level, coarser level and overview that may as well be true."""
        ranking, winner = self.ranking, self.candidate(self.winner)
        places = [self.winner, *(p for p in ranking.order if ranking.pool(p) is self.pool)]
        expected, levels = ranking.predict(ranking.judge.agreement, places), dict[str, int]()
        least = max(LEVEL_AGREEMENT, expected[0] - LEVEL_SHORTFALL)
        for place in np.compress(expected >= least, places).tolist():
            rival, role = self.candidate(place), self._role(place)
            if role and is_usable(rival) and nested_share(rival, winner) >= LOOSELY_NESTED:
                levels.setdefault(role, place)
        return list(levels.values())

    def _role(self, place: int) -> str | None:
        """What a finalist would be beside the winner, by its number of clusters and its merit."""
        k, other_k = self.candidate(self.winner).k, self.candidate(place).k
        if k >= MANY_CLUSTERS and OVERVIEW * other_k <= k:
            return "overview" if other_k**2 >= k else None
        is_behind = self.ranking.merits[self.winner] - self.ranking.merits[place] > LEVEL_SHORTFALL
        if is_behind or max(other_k / k, k / other_k) < LEVEL_STEP:
            return None
        return "finer" if other_k > k else "coarser"

    @property
    def dissent(self) -> int | None:
        """The best finalist of another preprocessing, if it is unlike every level."""
        best_by_pool: dict[int, int] = {}
        for place in (self.winner, *self.ranking.order):
            best_by_pool.setdefault(self.ranking.finalists[place].pool, place)
        agreement = self.ranking.agreement[:, self.levels].max(axis=1)
        return next((place for place in best_by_pool.values() if agreement[place] < UNLIKE), None)

    def candidate(self, place: int) -> ScoredCandidate:
        return self.ranking.candidate(place)


def _close_call(ranking: Ranking) -> float:
    """Return log odds of clusters that hang on no one winner, preprocessing or draw of twins."""
    best, by_pool = ranking.order[0], []
    for pool in ranking.pools:
        leaders = [place for place in ranking.order if ranking.pool(place) is pool][:CLOSE_LEADERS]
        if leaders and ranking.merits[leaders[0]] > ranking.merits[best] - CLOSE_MERIT:
            structure, draws = ranking.judge.structure, range(CLOSE_DRAWS)
            by_pool.append(np.mean([ranking.predict(structure, leaders, draw) for draw in draws]))
    cost = SCATTER_COST * max(_scatter_of_k(ranking) - MOST_SCATTER, 0)
    return float(min(max(by_pool), max(max(by_pool) - cost, TIPPED_ODDS)))


def _scatter_of_k(ranking: Ranking) -> float:
    """The standard deviation of log k among the finalists, weighted by the belief in them."""
    weights = beliefs(ranking.merits, ranking.agreement, TEMPERATURE)
    logs = np.log([each.candidate.k for each in ranking.finalists])
    return float(np.sqrt(weights @ (logs - weights @ logs) ** 2))


def supported_levels(ranking: Ranking, places: Sequence[int]) -> list[int]:
    """Return the first finalist, and the others that are well supported levels of one hierarchy."""
    levels = list(places[:1])
    # The most unlike go first, so that a mere mixture of two levels comes too late.
    for place in sorted(places[1:], key=lambda place: ranking.agreement[place, places[0]]):
        rival, known = ranking.candidate(place), [ranking.candidate(level) for level in levels]
        matches = np.max([best_jaccard(rival.labels, each.labels, rival.k) for each in known], 0)
        if (
            rival.quality >= LEVEL_QUALITY
            and rival.qualities.min() >= LEVEL_LEAST_QUALITY
            and rival.sizes @ (matches < SAME_CLUSTER) >= LEVEL_NEW_SHARE * len(rival.labels)
            and all(
                rival.k != each.k and nested_share(rival, each) >= NESTED_SHARE for each in known
            )
        ):
            levels.append(place)
    return sorted(levels, key=places.index)


def stabilities(
    columns: Columns, preprocessing: Preprocessing, labels: Ints, k: int, settings: Settings
) -> Floats:
    """Judge resamples afresh. A cluster may come back at any level of a resample's finding."""
    if k == 1 or resample_size(labels) < FEWEST_ROWS:
        return np.full(k, np.nan)

    def levels(rows: Ints) -> list[Ints]:
        part, space = columns.take(rows), preprocessing
        if space.whitening is not None:  # the old one would remember the clusters
            space = whitened(space, part, settings)
        again = rank_candidates(part, [space], settings, shipped_judge())
        places = [Finding(again).winner, *supported_levels(again, again.order)]
        return [again.candidate(place).labels for place in places]

    return mean_matches(labels, k, levels, suited(settings, columns))
