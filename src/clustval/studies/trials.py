"""A study's work on one data set: cluster it, score the candidates, see what each index picks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from scipy.stats import rankdata

from clustval.data.dataset import Dataset
from clustval.indices.external.pair_counting import adjusted_rand, fowlkes_mallows, jaccard, rand
from clustval.indices.registry import Request, Score
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError, UndefinedIndexError
from clustval.runtime.settings import Settings
from clustval.selection.candidates import Candidate, Method, make_candidates
from clustval.selection.rules import select
from clustval.selection.scoring import score_candidates
from clustval.statistics.contingency import Contingency
from clustval.studies.accuracy import correlation
from clustval.studies.sources import StudySet

# The contest in which an index chooses among the candidates of every algorithm.
POOLED = "all"
SIGNS = {"max": 1, "min": -1}
TARGETS = {"jaccard": jaccard, "rand": rand, "fowlkes_mallows": fowlkes_mallows}
# The columns of the table of scores that come before those of the indices.
SCORE_COLUMNS = ("set", "kind", "true_k", "algorithm", "candidate", "k", "coverage", "agreement")


@dataclass(frozen=True, eq=False)
class Design:
    """What is done to every data set. `ks` may be "true", or None for a sweep's default range."""

    methods: Mapping[str, Method]
    ks: Sequence[int] | str | None
    grid: Mapping[str, Sequence[Any]]
    params: Mapping[str, Any]
    requests: Sequence[Request]
    settings: Settings


class Outcome(TypedDict):
    """Plain rows, ready to be stored: one for each candidate, each pick and each failure."""

    scores: list[dict[str, Any]]
    picks: list[dict[str, Any]]
    failures: list[dict[str, Any]]


def run_trial(design: Design, study_set: StudySet) -> Outcome:
    data = Dataset(study_set.points, design.settings)
    contests, failures = _candidates(design, study_set, data)
    outcome = Outcome(scores=[], picks=[], failures=failures)
    if not contests:
        return outcome
    everyone = [each for candidates in contests.values() for each in candidates]
    truths = {each: _against_truth(each, study_set) for each in everyone if each.is_listed}
    # An index normalised over its candidates must see each contest alone. The rest are scored once.
    relative = [each for each in design.requests if each.index.across]
    common = _scores(data, everyone, [each for each in design.requests if not each.index.across])

    def hold(contest: str, candidates: list[Candidate], requests: Sequence[Request]) -> Any:
        own = _scores(data, candidates, [each for each in relative if each in requests])
        scores = {each: common[each] | own[each] for each in own}
        if len(scores) > 1:
            picks = _picks(requests, scores, truths, study_set)
            outcome["picks"] += [{"algorithm": contest} | pick for pick in picks]
        return scores

    for name, candidates in contests.items():
        outcome["scores"] += [
            {"algorithm": name, "candidate": each.name, "k": each.k, "coverage": each.coverage}
            | truths[each]
            | {str(request): scores[str(request)].value for request in design.requests}
            for each, scores in hold(name, candidates, design.requests).items()
        ]
    if len(design.methods) > 1:
        hold(POOLED, everyone, [each for each in design.requests if each.index.best in SIGNS])
    return outcome


def _candidates(
    design: Design, study_set: StudySet, data: Dataset
) -> tuple[dict[str, list[Candidate]], list[dict[str, Any]]]:
    """Return each algorithm's candidates, and what went wrong with those that are missing."""
    steps = {step for request in design.requests for step in request.index.neighbors}
    contests, failures = {}, []
    for name, method in design.methods.items():
        clusterer = method.clusterer
        true_k = None if clusterer.k == "ignored" else study_set.ks[:1]
        grid, params = (
            {option: value for option, value in options.items() if option in clusterer.defaults}
            for options in (design.grid, design.params)
        )
        ks = true_k if isinstance(design.ks, str) else design.ks
        try:
            contests[name], missing = make_candidates(data, [method], ks, grid, params, steps)
        except InputError as error:
            missing = {name: str(error)}
        except Exception as error:  # a fault in one clusterer must not end hours of work
            missing = {name: f"{type(error).__name__}: {error}"}
        failures += [{"candidate": key, "reason": reason} for key, reason in missing.items()]
    return contests, failures


def _scores(
    data: Dataset, candidates: list[Candidate], requests: list[Request]
) -> dict[Candidate, dict[str, Score]]:
    by_index = score_candidates(data, candidates, requests, details=False) if requests else {}
    listed = [each for each in candidates if each.is_listed]
    return {
        each: {name: scores[row] for name, scores in by_index.items()}
        for row, each in enumerate(listed)
    }


def _against_truth(candidate: Candidate, study_set: StudySet) -> dict[str, float]:
    """Return the external scores against the level that fits best, over the rows it labels.

    For `agreement` an unassigned row is a cluster of its own, so that calling a whole class noise
    earns nothing. The regression's targets count all such rows as one more group.
    """
    labels = apart = candidate.partition.codes
    if candidate.coverage < 1:
        apart = np.where(labels < 0, candidate.k + np.cumsum(labels < 0), labels)
    tables = [_where_labelled(level, apart) for level in study_set.levels]
    agreements = list(map(adjusted_rand, tables))
    best = agreements.index(max(agreements))
    table, level, scores = tables[best], study_set.levels[best], {"agreement": agreements[best]}
    if apart is not labels:
        table = _where_labelled(level, labels)
    return scores | {name: formula(table) for name, formula in TARGETS.items()}


def _where_labelled(level: Ints, labels: Ints) -> Contingency:
    is_labelled = level >= 0
    return Contingency.of(level[is_labelled], labels[is_labelled])


def _picks(
    requests: Sequence[Request],
    scores: dict[Candidate, dict[str, Score]],
    truths: dict[Candidate, dict[str, float]],
    study_set: StudySet,
) -> list[dict[str, Any]]:
    """An index that picks nothing has missed k and has an agreement of 0."""
    candidates, true_ks = list(scores), study_set.ks
    agreements = np.array([truths[each]["agreement"] for each in candidates])
    picks = []
    for request in requests:
        column = [scores[each][str(request)] for each in candidates]
        try:
            chosen, reason = select(request.index, candidates, column), None
        except UndefinedIndexError as error:
            chosen, reason = None, str(error)
        truth = chosen and (truths.get(chosen) or _against_truth(chosen, study_set))
        picks.append(
            {
                "index": str(request),
                "candidate": chosen and chosen.name,
                "k": chosen and chosen.k,
                "finds_k": chosen is not None and chosen.k in true_ks,
                "agreement": truth["agreement"] if truth else 0.0,
                "correlation": _rank_correlation(request.index.best, column, agreements),
                "reason": reason,
            }
        )
    return picks


def _rank_correlation(rule: str, scores: list[Score], agreements: Floats) -> float:
    """Return Spearman's correlation, with undefined values last, or NaN where it means nothing."""
    if rule not in SIGNS or np.ptp(agreements) == 0:
        return np.nan
    merits = SIGNS[rule] * np.array([score.value for score in scores])
    return correlation(*rankdata([np.where(np.isnan(merits), -np.inf, merits), agreements], axis=1))
