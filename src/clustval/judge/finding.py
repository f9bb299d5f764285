"""What the judge finds in a data set: a winner, other levels, rivals, or no clusters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustval.judge.measuring.density_graph import Landscape
from clustval.judge.measuring.overlaps import best_jaccard
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import View
from clustval.judge.proposing.pool import Entry
from clustval.judge.search import FEWEST_ROWS, Trial, shipped_judge
from clustval.judge.stability import mean_matches, resample_size
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings

# Clusters are claimed above this probability. It keeps false claims on generated data near 3%.
STRUCTURE_THRESHOLD = 0.7
LEVEL_QUALITY, LEVEL_LEAST_QUALITY, NESTED_SHARE = 0.85, 0.7, 0.97
LEVEL_NEW_SHARE, SAME_CLUSTER, UNLIKE = 0.35, 0.9, 0.8


@dataclass(frozen=True, eq=False)
class Finding:
    """A trial, read for its conclusions. Finalists are referred to by their place in it."""

    trial: Trial

    @property
    def winner(self) -> int:
        return self.trial.ranking[0]

    @property
    def view(self) -> View:
        return self.view_of(self.winner)

    @property
    def landscape(self) -> Landscape:
        return self.trial.hearings[self.trial.finalists[self.winner].view].landscape

    @cached_property
    def structure(self) -> float:
        """The probability that the data have clusters."""
        return self.trial.chance(self.trial.judge.structure)

    @property
    def has_clusters(self) -> bool:
        return self.structure > STRUCTURE_THRESHOLD

    @property
    def confidence(self) -> float:
        if not self.has_clusters:
            return 1 - self.structure
        return min(self.structure, self.trial.chance(self.trial.judge.success))

    @cached_property
    def best_by_k(self) -> list[int]:
        """The best finalist for each number of clusters, best first."""
        best: dict[int, int] = {}
        for place in self.trial.ranking:
            best.setdefault(self.entry(place).k, place)
        return list(best.values())

    @cached_property
    def levels(self) -> list[int]:
        return supported_levels(self.trial, self.best_by_k)

    @property
    def dissent(self) -> int | None:
        """The best finalist of another preparation, if it is unlike every level."""
        best_by_view: dict[int, int] = {}
        for place in self.trial.ranking:
            best_by_view.setdefault(self.trial.finalists[place].view, place)
        agreement = self.trial.agreement[:, self.levels].max(axis=1)
        return next((place for place in best_by_view.values() if agreement[place] < UNLIKE), None)

    def entry(self, place: int) -> Entry:
        return self.trial.entry(place)

    def view_of(self, place: int) -> View:
        return self.trial.views[self.trial.finalists[place].view]


def supported_levels(trial: Trial, ranking: Sequence[int]) -> list[int]:
    """Return the first finalist, and the others that are well supported levels of one hierarchy."""
    levels = list(ranking[:1])
    # The most unlike go first, so that a mere mixture of two levels comes too late.
    for place in sorted(ranking[1:], key=lambda place: trial.agreement[place, ranking[0]]):
        rival, known = trial.entry(place), [trial.entry(level) for level in levels]
        matches = np.max([best_jaccard(rival.labels, each.labels, rival.k) for each in known], 0)
        if (
            rival.quality >= LEVEL_QUALITY
            and rival.qualities.min() >= LEVEL_LEAST_QUALITY
            and rival.sizes @ (matches < SAME_CLUSTER) >= LEVEL_NEW_SHARE * len(rival.labels)
            and all(rival.k != each.k and _nest(rival, each) for each in known)
        ):
            levels.append(place)
    return sorted(levels, key=ranking.index)


def stabilities(columns: Columns, view: View, labels: Ints, k: int, settings: Settings) -> Floats:
    """Judge resamples afresh. A cluster may come back at any level of a resample's finding."""
    if k == 1 or resample_size(labels) < FEWEST_ROWS:
        return np.full(k, np.nan)

    def levels(rows: Ints) -> list[Ints]:
        part = replace(columns, values=columns.values[rows])
        again = Finding(Trial.hold(part, [view], settings, shipped_judge()))
        return [again.entry(place).labels for place in again.levels]

    return mean_matches(labels, k, levels, settings)


def _nest(one: Entry, other: Entry) -> bool:
    fine, coarse = sorted((one, other), key=lambda entry: -entry.k)
    return bool(fine.shared_rows(coarse).max(axis=1).sum() >= NESTED_SHARE * len(fine.labels))
