"""The cut of prepared rows that is most reproducible and explains most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.lloyd import lloyd, plus_plus_seeds
from clustval.data.dataset import Dataset
from clustval.indices.external.pair_counting import adjusted_rand
from clustval.judge.labelling.predictor import squares_to
from clustval.judge.measuring.frame import plain_dataset
from clustval.judge.measuring.overlaps import cluster_centers
from clustval.judge.segmenting.balancing import head_starts
from clustval.judge.stability import mean_matches
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.settings import Settings
from clustval.statistics.contingency import Contingency

STARTS, TRIAL_STARTS, BALANCING_ROUNDS = 60, 5, 8
FIRST_SPLITS, MAX_SPLITS = 8, 256
MAX_SPLIT_ROWS = 5000
TRIAL_WORK = 3e7  # cells times centres, over all the splits of one k
CONTENDER = 3.0  # standard errors behind the leader, up to which a k gets more splits


class Cut(NamedTuple):
    """Centres, with their head starts."""

    centers: Floats
    starts: Floats

    def labels(self, values: Floats) -> Ints:
        return (squares_to(values, self.centers) - self.starts).argmin(axis=1)


@dataclass(eq=False)
class Trial:
    """The best cut at one k. `agreements` are between cuts of two disjoint halves of the rows."""

    cut: Cut
    explained: float
    agreements: list[float]

    @property
    def k(self) -> int:
        return len(self.cut.centers)

    @property
    def reproducibility(self) -> float:
        return max(0.0, float(np.mean(self.agreements)))

    @property
    def merit(self) -> float:
        """The root keeps the variance, which rises with every segment, from deciding alone."""
        return self.reproducibility * float(np.cbrt(self.explained))

    @property
    def error(self) -> float:
        return float(
            np.std(self.agreements) * np.cbrt(self.explained) / len(self.agreements) ** 0.5
        )


def ranked_trials(
    values: Floats, ks: Sequence[int], least_share: float, settings: Settings
) -> list[Trial]:
    """Return a trial for each k that can be cut, best first. Close rivals get more splits.

    Within the leader's own error the fewest segments win, or a near tie would fall to the seed.
    """
    local = settings.serial()

    def first(k: int) -> Trial | None:
        cut = best_cut(plain_dataset(values, local), k, least_share, STARTS, local.rng(k))
        if cut is None:
            return None
        within = np.square(values - cut.centers[cut.labels(values)]).sum() / len(values)
        return Trial(cut, max(0.0, 1 - within / values.var(axis=0).sum()), [])

    def split_again(trial: Trial) -> None:
        done = len(trial.agreements)
        for number in range(done, max(FIRST_SPLITS, 2 * done)):
            trial.agreements.append(_agreement(values, trial.k, least_share, local, number))

    def has_splits_left(trial: Trial) -> bool:
        affordable = TRIAL_WORK / (values[:MAX_SPLIT_ROWS].size * trial.k)
        return len(trial.agreements) < min(MAX_SPLITS, affordable)

    contenders = trials = [each for each in settings.map(first, ks, "Cutting segments") if each]
    while contenders:
        list(settings.map(split_again, contenders))
        trials = sorted(trials, key=lambda each: -each.merit)
        best = trials[0]
        close = [
            t for t in trials if best.merit - t.merit < CONTENDER * np.hypot(best.error, t.error)
        ]
        contenders = list(filter(has_splits_left, close)) if len(close) > 1 else []
    return _fewest_first(trials)


def _fewest_first(ranked: list[Trial]) -> list[Trial]:
    # The rival's error does not count: it must not win by being erratic.
    tied = (each for each in ranked if ranked[0].merit - each.merit <= CONTENDER * ranked[0].error)
    fewest = min(tied, key=lambda each: each.k, default=None)
    return sorted(ranked, key=lambda each: each is not fewest)


def best_cut(
    data: Dataset, k: int, least_share: float, n_starts: int, rng: np.random.Generator
) -> Cut | None:
    """Return the best of some runs of k-means, with no cluster too small, if there is one."""
    try:
        fits = [lloyd(data, plus_plus_seeds(data, k, rng)) for _ in range(n_starts)]
    except NoPartitionError:
        return None
    values, centers = data.points.values, min(fits, key=lambda fit: fit.cost).centers
    cut = None
    for _ in range(BALANCING_ROUNDS):
        if (starts := head_starts(squares_to(values, centers), data.weights, least_share)) is None:
            break
        cut = Cut(centers, starts)
        if not starts.any():
            break
        centers = cluster_centers(values, cut.labels(values))
    return cut


def cut_stability(
    values: Floats, labels: Ints, k: int, least_share: float, settings: Settings
) -> Floats:
    """Cut resamples afresh, and return how well each segment comes back."""
    return mean_matches(labels, k, partial(_cut_again, values, k, least_share, settings), settings)


def _cut_again(
    values: Floats, k: int, least_share: float, settings: Settings, rows: Ints
) -> list[Ints]:
    part = plain_dataset(values[rows], replace(settings, n_jobs=1))
    cut = best_cut(part, k, least_share, 2 * TRIAL_STARTS, settings.rng(k))
    return [np.zeros(len(rows), np.int64) if cut is None else cut.labels(values[rows])]


def _agreement(values: Floats, k: int, least_share: float, settings: Settings, split: int) -> float:
    rng, labelings = settings.rng(k, split + 1), []
    # A half cannot always meet a least size that all the rows only just meet.
    share = min(least_share, 0.9 / k)
    values = values[rng.permutation(len(values))[:MAX_SPLIT_ROWS]]
    for half in np.array_split(values, 2):
        cut = best_cut(plain_dataset(half, settings), k, share, TRIAL_STARTS, rng)
        if cut is None:
            return 0.0
        labelings.append(cut.labels(values))
    return float(adjusted_rand(Contingency.of(labelings[0], labelings[1])))
