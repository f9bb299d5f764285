"""The rules by which an index selects a candidate."""

import math
from collections.abc import Sequence

import numpy as np

from clustval.data.partition import Partition
from clustval.indices.registry import Index, Score
from clustval.runtime.errors import UndefinedIndexError
from clustval.selection.candidates import Candidate

MIN_COVERAGE = 0.8
RULES = {
    "max": "the largest value",
    "min": "the smallest value",
    "elbow": "the k where the falling curve bends most",
    "knee": "the k where the rising curve bends most",
    "step": "the k reached by the largest step",
    "first": "the smallest k that passes its test",
    "before_first": "the k before the first that passes its test",
    "last": "the largest k that passes its test, or else one cluster",
    "none": "nothing: it describes, and does not rank",
}


def select(
    index: Index,
    candidates: Sequence[Candidate],
    scores: Sequence[Score],
    min_coverage: float = MIN_COVERAGE,
) -> Candidate:
    """Return the candidate that the index's own rule selects. Ties go to the smaller k."""
    try:
        eligible = _eligible(index, candidates, scores, min_coverage)
        if index.best in ("max", "min"):
            sign = 1 if index.best == "max" else -1
            return _first_best([(each, sign * score.value) for each, score in eligible])
        curve = _curve(eligible)
        if index.best in ("first", "before_first"):
            return _first_passing(index, curve, candidates)
        if index.best == "last":
            passing = [each for each, score in curve.values() if score.passes]
            if not passing and min(curve) > 2:
                raise UndefinedIndexError("no k in the range passes its test")
            return passing[-1] if passing else _one_cluster(candidates[0])
        return _sharpest(index, curve)
    except UndefinedIndexError as reason:
        raise UndefinedIndexError(f"{index.name} selects no candidate: {reason}.") from None


def _eligible(
    index: Index, candidates: Sequence[Candidate], scores: Sequence[Score], min_coverage: float
) -> list[tuple[Candidate, Score]]:
    if index.best == "none":
        raise UndefinedIndexError("it has no selection rule")
    defined = [(each, score) for each, score in zip(candidates, scores) if score.reason is None]
    if not defined:
        raise UndefinedIndexError(scores[-1].reason)
    sound = [(each, score) for each, score in defined if each.partition.flaw is None]
    if not sound:
        raise UndefinedIndexError(defined[0][0].partition.flaw)
    covering = [(each, score) for each, score in sound if each.coverage >= min_coverage]
    return sorted(covering or sound, key=lambda pair: pair[0].k)


def _first_best(merits: Sequence[tuple[Candidate, float]]) -> Candidate:
    best = max(merit for _, merit in merits)
    if best == -math.inf:
        raise UndefinedIndexError("every candidate has the worst possible value")
    # Values that differ by rounding alone are a tie.
    return next(each for each, merit in merits if math.isclose(merit, best, rel_tol=1e-12))


def _curve(eligible: Sequence[tuple[Candidate, Score]]) -> dict[int, tuple[Candidate, Score]]:
    curve = {each.k: (each, score) for each, score in eligible}
    if len(curve) < len(eligible) or len({each.series for each, _ in eligible}) > 1:
        raise UndefinedIndexError("its rule reads one curve over k, and these are not one series")
    return curve


def _first_passing(
    index: Index, curve: dict[int, tuple[Candidate, Score]], candidates: Sequence[Candidate]
) -> Candidate:
    first = next((each for each, score in curve.values() if score.passes), None)
    if first is None:
        raise UndefinedIndexError("no k in the range passes its test")
    if index.best == "first":
        return first
    if before := [each for each in candidates if each.k == first.k - 1]:
        return before[0]
    if first.k == 2:
        return _one_cluster(first)
    raise UndefinedIndexError(f"it points below k = {first.k}, where there is no candidate")


def _one_cluster(like: Candidate) -> Candidate:
    return Candidate("one cluster", Partition(np.zeros(len(like.partition), np.int64)))


def _sharpest(index: Index, curve: dict[int, tuple[Candidate, Score]]) -> Candidate:
    values = {k: score.value for k, (_, score) in curve.items()}
    merits = []
    for k, (candidate, _) in curve.items():
        before, after = values.get(k - 1, math.nan), values.get(k + 1, math.nan)
        bend = before - 2 * values[k] + after
        merit = {"elbow": bend, "knee": -bend, "step": abs(values[k] - before)}[index.best]
        if not math.isnan(merit):
            merits.append((candidate, merit))
    if not merits:
        needed = 2 if index.best == "step" else 3
        raise UndefinedIndexError(f"its rule needs values at {needed} consecutive k")
    return _first_best(merits)
