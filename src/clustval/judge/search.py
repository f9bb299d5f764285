"""The whole search of a sample: a pool for each preprocessing, finalists and their merits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from clustval.judge.boosted_trees import BoostedTrees
from clustval.judge.model import Judge
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.proposing.candidate import Family, Proposal, ScoredCandidate, agreements
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.ranking.finalist_features import Finalist, finalist_features
from clustval.judge.ranking.merits import merits, with_standing
from clustval.judge.ranking.shortlist import plain_shortlist, shortlist
from clustval.judge.twins.contrast import TwinContrast
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings

FEWEST_ROWS = 6
SHARED_ROWS, SHARED_CELLS = 700, 100_000  # below both, threads mostly wait for the interpreter


@dataclass(eq=False)
class Ranking:
    """The finalists of all pools, which are referred to by their place.

    `given` has the places of each clustering that the user brought: none if it has one cluster.
    """

    judge: Judge
    columns: Columns
    pools: Sequence[CandidatePool]
    finalists: list[Finalist]
    given: list[list[int]]
    _contrasts: dict[tuple[CandidatePool, int], TwinContrast] = field(default_factory=dict)

    @cached_property
    def agreement(self) -> Floats:
        candidates = [each.candidate for each in self.finalists]
        return agreements(candidates, candidates)

    @cached_property
    def features(self) -> tuple[list[str], Floats]:
        found = finalist_features(self.columns, self.pools, self.finalists, self.agreement)
        return list(found), np.column_stack(list(found.values()))

    @cached_property
    def merits(self) -> Floats:
        return merits(self.judge, self.features, self.agreement)

    @cached_property
    def order(self) -> list[int]:
        """The places of the finalists, best first."""
        return np.argsort(-self.merits, kind="stable").tolist()

    @cached_property
    def _features_with_standing(self) -> tuple[list[str], Floats]:
        return with_standing(self.features, self.merits, self.agreement)

    def candidate(self, place: int) -> ScoredCandidate:
        return self.finalists[place].candidate

    def pool(self, place: int) -> CandidatePool:
        return self.pools[self.finalists[place].pool]

    def against_twins(self, place: int, draw: int = 0) -> dict[str, float]:
        """Set a finalist against one draw of twins."""
        pool = self.pool(place)
        if (pool, draw) not in self._contrasts:
            contrast = TwinContrast(self.columns, pool.preprocessing, pool.graph, draw)
            self._contrasts[pool, draw] = contrast
        return self._contrasts[pool, draw].features(self.candidate(place).labels)

    def predict(self, model: BoostedTrees, places: Sequence[int], draw: int = 0) -> Floats:
        """Apply `judge.structure` or `judge.agreement` to these finalists."""
        twins = [self.against_twins(place, draw) for place in places]
        names, table = self._features_with_standing
        joined = np.hstack([table[places], [list(each.values()) for each in twins]])
        return model.predict([*names, *twins[0]], joined)


def rank_candidates(
    columns: Columns,
    preprocessings: Sequence[Preprocessing],
    settings: Settings,
    judge: Judge,
    given: Sequence[Ints] = (),
) -> Ranking:
    """Search each preprocessing. Clusterings that are `given` join the finalists of each."""
    settings = suited(settings, columns)

    def glanced(preprocessing: Preprocessing) -> tuple[CandidatePool, ScoredCandidate | None]:
        pool = CandidatePool(columns, preprocessing, settings, judge.cluster)
        return pool, pool.glance()

    def searched(pool: CandidatePool) -> list[ScoredCandidate]:
        # Finalists are ranked by their backers, so all must have had the same search.
        if all(plains.values()) and not given and (plain := plains[pool]):
            pool.add(pool.proposer.around(plain.labels))
            return plain_shortlist(pool, plain)
        pool.search()
        return shortlist(pool)

    plains = dict(settings.map(glanced, preprocessings))
    shortlists = list(settings.map(searched, pools := list(plains)))
    finalists = [Finalist(each, place) for place, some in enumerate(shortlists) for each in some]
    added = [pool.add(Proposal(labels, Family.GIVEN, False) for labels in given) for pool in pools]
    brought = [[Finalist(e, place) for place, e in enumerate(row) if e] for row in zip(*added)]
    finalists = list(dict.fromkeys([*finalists, *chain.from_iterable(brought)]))
    places = [[finalists.index(each) for each in row] for row in brought]
    return Ranking(judge, columns, pools, finalists, places)


def suited(settings: Settings, columns: Columns) -> Settings:
    """Return the settings for searching this sample: a small one is quicker on one thread."""
    is_small = len(columns.values) < SHARED_ROWS and columns.values.size < SHARED_CELLS
    return replace(settings, n_jobs=1) if is_small else settings
