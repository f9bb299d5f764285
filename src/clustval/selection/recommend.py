"""The judge's pick among the user's own candidates."""

from collections.abc import Sequence

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.errors import UndefinedIndexError
from clustval.indices.registry import Request
from clustval.judge.landscape import Landscape
from clustval.judge.sample import Sample
from clustval.judge.trial import FEWEST_ROWS, Trial, shipped_judge
from clustval.judge.views import plain_view
from clustval.selection.candidates import Candidate
from clustval.selection.rules import select
from clustval.selection.scoring import score_candidates
from clustval.statistics.base import Dataset
from clustval.statistics.noise import assign_to_nearest

UNASSIGNED_COST = 2.0
# From THIN to OUTLYING, in log density below the median of its cluster, a row becomes an outlier.
THIN, OUTLYING = 0.5, 2.0


def recommend(data: Dataset, candidates: Sequence[Candidate]) -> Candidate:
    """Return the candidate that the judge thinks nearest to the true clusters."""
    eligible = [each for each in candidates if 1 < each.k < len(data) and not each.partition.flaw]
    if not eligible:
        flaw = next((each.partition.flaw for each in candidates if each.partition.flaw), None)
        reason = flaw or "none has more than one cluster and fewer than there are rows"
        raise UndefinedIndexError(f"No candidate can be recommended: {reason}.")
    merits = _merits(data, eligible) if len(eligible) > 1 else np.zeros(1)
    if np.isfinite(merits).any():
        return eligible[int(merits.argmax())]
    # There is too little here for the judge, or none of the clusters shows in its sample.
    silhouette = Request.parse("silhouette")
    (scores,) = score_candidates(data, eligible, [silhouette], details=False).values()
    return select(silhouette.index, eligible, scores)


def _merits(data: Dataset, candidates: Sequence[Candidate]) -> Floats:
    merits, sample = np.full(len(candidates), -np.inf), Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS:
        return merits
    part, given = data.take(sample.rows), [each.partition.codes[sample.rows] for each in candidates]
    filled = [assign_to_nearest(part, each) if each.max() >= 0 else each * 0 for each in given]
    views = [plain_view(sample.columns)]
    trial = Trial.hold(sample.columns, views, data.settings, shipped_judge(), filled)
    for position, (place, labels) in enumerate(zip(trial.brought, given)):
        if place is not None:
            abandoned = _share_abandoned(trial.hearings[0].landscape, labels, filled[position])
            merits[position] = trial.merits[place] - UNASSIGNED_COST * abandoned
    return merits


def _share_abandoned(landscape: Landscape, labels: Ints, filled: Ints) -> float:
    """Return the share of rows that are unassigned though they are no outliers."""
    levels, is_unassigned = landscape.reliefs[0].levels, labels < 0
    if not is_unassigned.any():
        return 0.0
    import pandas as pd

    typical = pd.Series(levels).groupby(filled).transform("median").to_numpy()
    blame = np.clip((OUTLYING - (levels - typical)) / (OUTLYING - THIN), 0, 1)
    return float(blame[is_unassigned].sum() / len(labels))
