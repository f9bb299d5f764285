"""The judge's pick among the user's own candidates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.indices.registry import Request
from clustval.judge.finding import supported_levels
from clustval.judge.measuring.density_graph import Landscape
from clustval.judge.preparing.preprocessing import plain_view
from clustval.judge.preparing.sample import Sample
from clustval.judge.search import FEWEST_ROWS, Trial, shipped_judge
from clustval.runtime.arrays import Ints
from clustval.runtime.errors import UndefinedIndexError
from clustval.selection.candidates import Candidate
from clustval.selection.rules import select
from clustval.selection.scoring import score_candidates
from clustval.statistics.noise import assign_to_nearest

UNASSIGNED_COST = 2.0
# From THIN to OUTLYING, in log density below the median of its cluster, a row becomes an outlier.
THIN, OUTLYING = 0.5, 2.0


class Recommendation(NamedTuple):
    """Positions among the candidates: the supported levels, best first, and the runner-up."""

    levels: list[int]
    runner_up: int | None = None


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
    if len(eligible) == 1:
        return Recommendation(list(eligible))
    if judged := _judge(data, eligible):
        return judged
    # There is too little here for the judge, or none of the clusters shows in its sample.
    silhouette, rivals = Request.parse("silhouette"), list(eligible.values())
    (scores,) = score_candidates(data, rivals, [silhouette], details=False).values()
    return Recommendation([candidates.index(select(silhouette.index, rivals, scores))])


def _judge(data: Dataset, candidates: Mapping[int, Candidate]) -> Recommendation | None:
    sample = Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS:
        return None
    part = data.take(sample.rows)
    given = [each.partition.codes[sample.rows] for each in candidates.values()]
    filled = [assign_to_nearest(part, each) if each.max() >= 0 else each * 0 for each in given]
    views = [plain_view(sample.columns)]
    trial = Trial.hold(sample.columns, views, data.settings, shipped_judge(), filled)
    heard = []
    for position, place, labels, whole in zip(candidates, trial.brought, given, filled):
        if place is not None:
            abandoned = _share_abandoned(trial.hearings[0].landscape, labels, whole)
            heard.append((UNASSIGNED_COST * abandoned - trial.merits[place], position, place))
    positions: dict[int, int] = {}  # of the best candidate behind each finalist, best first
    for _, position, place in sorted(heard):
        positions.setdefault(place, position)
    if not (ranking := list(positions)):
        return None
    levels = [positions[place] for place in supported_levels(trial, ranking)]
    return Recommendation(levels, positions[ranking[1]] if len(ranking) > 1 else None)


def _share_abandoned(landscape: Landscape, labels: Ints, filled: Ints) -> float:
    """Return the share of rows that are unassigned though they are no outliers."""
    levels, is_unassigned = landscape.reliefs[0].levels, labels < 0
    if not is_unassigned.any():
        return 0.0
    import pandas as pd

    typical = pd.Series(levels).groupby(filled).transform("median").to_numpy()
    blame = np.clip((OUTLYING - (levels - typical)) / (OUTLYING - THIN), 0, 1)
    return float(blame[is_unassigned].sum() / len(labels))
