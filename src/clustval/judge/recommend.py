"""The judge's pick among the user's own candidates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.indices.registry import Request
from clustval.judge.finding import Finding, supported_levels
from clustval.judge.measuring.density_graph import DensityGraph
from clustval.judge.model import shipped_judge
from clustval.judge.preparing.sample import Sample
from clustval.judge.ranking.shortlist import modularity
from clustval.judge.search import FEWEST_ROWS, rank_candidates
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import UndefinedIndexError
from clustval.runtime.precompiling import prepare
from clustval.selection.candidates import Candidate
from clustval.selection.rules import select
from clustval.selection.scoring import score_candidates
from clustval.statistics.noise import assign_to_nearest

UNASSIGNED_COST = 2.0
ANSWERS_SAY = 0.5  # of the judge's own answer against the rankers, times its confidence
CHANCE_FIT = 0.15  # of the greatest modularity that clusters of these sizes can have
# From THIN to OUTLYING, in log density below the median of its cluster, a row becomes an outlier.
THIN, OUTLYING = 0.5, 2.0


class Recommendation(NamedTuple):
    """Positions among the candidates: the supported levels, best first, and the runner-up.

    A merit is 1 less how far a candidate is expected to fall short of the best clustering that can
    be found. `has_clusters` is about the data, and `beats_chance` about the best candidate.
    """

    levels: list[int]
    runner_up: int | None = None
    merits: Mapping[int, float] = {}
    has_clusters: bool = True
    beats_chance: bool = True


def recommend(data: Dataset, candidates: Sequence[Candidate]) -> Recommendation:
    """Rank the candidates by how near the judge thinks them to the true clusters."""
    eligible = {
        position: each
        for position, each in enumerate(candidates)
        if 1 < each.k < len(data) and not each.partition.flaw
    }
    if not eligible:
        flaw = next((each.partition.flaw for each in candidates if each.partition.flaw), None)
        reason = flaw or "none has more than one cluster and fewer than there are rows"
        raise UndefinedIndexError(f"No candidate can be recommended: {reason}.")
    if judged := _judge(data, eligible):
        return judged
    if len(eligible) == 1:
        return Recommendation(list(eligible))
    # There is too little here for the judge, or none of the clusters shows in its sample.
    silhouette, rivals = Request.parse("silhouette"), list(eligible.values())
    (scores,) = score_candidates(data, rivals, [silhouette], details=False).values()
    return Recommendation([candidates.index(select(silhouette.index, rivals, scores))])


def _judge(data: Dataset, candidates: Mapping[int, Candidate]) -> Recommendation | None:
    prepare("choose", data.settings)
    sample = Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS:
        return None
    part = data.take(sample.rows)
    given = [each.partition.codes[sample.rows] for each in candidates.values()]
    filled = [assign_to_nearest(part, each) if each.max() >= 0 else each * 0 for each in given]
    preprocessings, _ = sample.spaces(data)
    ranking = rank_candidates(
        sample.columns, preprocessings, data.settings, shipped_judge(), filled
    )
    finding = Finding(ranking)
    merits, places, shortfalls = {}, {}, _shortfalls(finding)
    for position, own, labels, whole in zip(candidates, ranking.given, given, filled):
        if own:
            place = places[position] = min(own, key=lambda place: shortfalls[place])
            abandoned = _share_abandoned(ranking.pool(place).graph, labels, whole)
            merits[position] = 1 - float(shortfalls[place] + UNASSIGNED_COST * abandoned)
            if _is_chance(ranking.pool(place).graph, ranking.candidate(place).labels):
                merits[position] = -np.inf  # the rankers have seen nothing so poor
    positions: dict[int, int] = {}  # of the best candidate behind each finalist, best first
    for position in sorted(merits, key=lambda position: -merits[position]):
        positions.setdefault(places[position], position)
    if not (order := list(positions)):
        return None
    return Recommendation(
        [positions[place] for place in supported_levels(ranking, order)],
        positions[order[1]] if len(order) > 1 else None,
        {position: max(merit, 0.0) for position, merit in merits.items()},
        finding.has_clusters,
        max(merits.values()) > -np.inf,
    )


def _shortfalls(finding: Finding) -> Floats:
    """How far each finalist is behind the best merit, and from the nearest level of the answer.

    The rankers tell the leaders apart well, but not candidates that are all some way behind.
    """
    ranking = finding.ranking
    behind = ranking.merits.max() - ranking.merits
    if not finding.has_clusters:
        return behind
    say = ANSWERS_SAY * finding.confidence
    return (1 - say) * behind + say * (1 - ranking.agreement[:, finding.levels].max(axis=1))


def _is_chance(graph: DensityGraph, labels: Ints) -> bool:
    shares = np.bincount(labels) / len(labels)
    return bool(modularity(graph, labels) < CHANCE_FIT * (1 - shares @ shares))


def _share_abandoned(graph: DensityGraph, labels: Ints, filled: Ints) -> float:
    """Return the share of rows that are unassigned though they are no outliers."""
    levels, is_unassigned = graph.densities[0].levels, labels < 0
    if not is_unassigned.any():
        return 0.0
    import pandas as pd

    typical = pd.Series(levels).groupby(filled).transform("median").to_numpy()
    blame = np.clip((OUTLYING - (levels - typical)) / (OUTLYING - THIN), 0, 1)
    return float(blame[is_unassigned].sum() / len(labels))
