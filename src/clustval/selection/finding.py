"""What the judge finds in a data set: a winner, other levels, rivals, or no clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.settings import Settings
from clustval.judge.columns import Columns
from clustval.judge.hearing import Entry
from clustval.judge.landscape import Landscape
from clustval.judge.trial import FEWEST_ROWS, Trial, shipped_judge
from clustval.judge.views import View

# Clusters are claimed above this probability. It keeps false claims on generated data near 3%.
STRUCTURE_THRESHOLD = 0.6
LEVEL_QUALITY, LEVEL_LEAST_QUALITY, NESTED_SHARE = 0.6, 0.4, 0.97
UNLIKE = 0.8
RESAMPLES, RESAMPLED_SHARE, MOST_RESAMPLED_ROWS = 4, 0.8, 2000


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
        """The winner, and each unlike finalist that is well supported and nests with these."""
        levels = [self.winner]
        for place in self.best_by_k[1:]:
            entry = self.entry(place)
            if (
                entry.quality >= LEVEL_QUALITY
                and entry.qualities.min() >= LEVEL_LEAST_QUALITY
                and (self.trial.agreement[place, levels] < UNLIKE).all()
                and all(_nest(entry, self.entry(level)) for level in levels)
            ):
                levels.append(place)
        return levels

    @property
    def dissent(self) -> int | None:
        """The best finalist of another preparation, if it is unlike every level."""
        best_by_view: dict[int, int] = {}
        for place in self.trial.ranking:
            best_by_view.setdefault(self.trial.finalists[place].view, place)
        agreement = self.trial.agreement[:, self.levels].max(axis=1)
        return next((place for place in best_by_view.values() if agreement[place] < UNLIKE), None)

    def entry(self, place: int) -> Entry:
        return self.trial.finalists[place].entry

    def view_of(self, place: int) -> View:
        return self.trial.views[self.trial.finalists[place].view]


def stabilities(columns: Columns, view: View, labels: Ints, k: int, settings: Settings) -> Floats:
    """Judge resamples afresh, and return how well each cluster comes back (Hennig 2007).

    That is the mean Jaccard index with its best match at any level of a resample's finding.
    """
    size = min(MOST_RESAMPLED_ROWS, round(RESAMPLED_SHARE * len(labels)))
    if k == 1 or size < FEWEST_ROWS:
        return np.full(k, np.nan)

    def matches(number: int) -> Floats:
        rows = settings.rng(number + 1).choice(len(labels), size, replace=False)
        part = Columns(columns.values[rows], columns.sources, columns.is_indicator)
        again = Finding(Trial.hold(part, [view], settings, shipped_judge()))
        best = np.where(np.bincount(labels[rows], minlength=k) > 0, 0.0, np.nan)
        for place in again.levels:
            shared = _shared_rows(labels[rows], again.entry(place).labels, k)
            union = shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared
            best = np.maximum(best, (shared / union).max(axis=1))
        return best

    found = np.array(list(settings.map(matches, range(RESAMPLES), "Resampling")))
    return np.ma.filled(np.ma.masked_invalid(found).mean(axis=0), np.nan)


def _nest(one: Entry, other: Entry) -> bool:
    fine, coarse = sorted((one, other), key=lambda entry: -entry.k)
    shared = _shared_rows(fine.labels, coarse.labels, fine.k)
    return bool(shared.max(axis=1).sum() >= NESTED_SHARE * shared.sum())


def _shared_rows(first: Ints, second: Ints, k: int) -> Ints:
    width = second.max() + 1
    return np.bincount(first * width + second, minlength=k * width).reshape(k, width)
