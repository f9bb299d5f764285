"""Giving a verdict's clusters the numbers of an earlier one's."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clustval.data.partition import Partition
from clustval.judge.assigning.assigner import Assigner
from clustval.judge.assigning.lineage import inherited
from clustval.results.assigning import Assigning
from clustval.results.verdict import Verdict
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import name_of
from clustval.runtime.errors import InputError


def earlier_model(like: Any) -> Assigner:
    earlier = getattr(like, "verdict_", like)
    if not isinstance(earlier, Assigning):
        raise InputError(
            f"{name_of('like')} takes a Verdict, a fitted AutoCluster or what load gives for a "
            f"saved model, not {type(like).__name__}."
        )
    return earlier._model


def renumbered(verdict: Verdict, earlier: Assigner, X: Any) -> Verdict:
    try:
        before = earlier.assign(X, compares=False)
    except InputError as error:
        raise InputError(
            f"The model of {name_of('like')} cannot read these rows. {error}"
        ) from None
    codes, predictor = verdict.partition.codes, verdict._predictor
    assert predictor is not None
    numbers, lineage = inherited(codes, before.labels, before.unfamiliar, earlier.names)
    first = replace(verdict.levels[0], partition=Partition(np.append(numbers, -1)[codes]))
    has_holes = numbers.max() >= len(numbers)  # `nesting` could not be indexed by them
    return replace(
        verdict,
        levels=[first] if has_holes else [first, *verdict.levels[1:]],
        explanation=[*verdict.explanation, lineage.sentence],
        lineage=lineage,
        _predictor=replace(predictor, anchor_labels=numbers[predictor.anchor_labels]),
        _resample=partial(_in_order, verdict._resample, numbers.argsort()),
    )


def _in_order(per_cluster: Callable[[], Floats], order: Ints) -> Floats:
    return per_cluster()[order]
