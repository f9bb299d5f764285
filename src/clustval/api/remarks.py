"""What a user must be told about a result: a presumed scale, and trouble with a fit."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.indices.registry import Request
from clustval.runtime.caller import setting
from clustval.runtime.errors import listed
from clustval.selection.candidates import Candidate
from clustval.selection.requests import refusal


def with_remarks(data: Dataset, remarks: Iterable[str]) -> Dataset:
    """Return the same data and cache, with more to say in any result that holds them."""
    return replace(data, points=replace(data.points, notes=(*data.points.notes, *remarks)))


def scale_remarks(points: Points, requests: Iterable[Request]) -> list[str]:
    """Name the indices that presume a scale which the columns do not have."""
    names = defaultdict(list)
    for index in dict.fromkeys(each.index for each in requests):
        if index.scale and refusal(index, points) is None:
            names[index.scale].append(index.name)
    return [
        f"The choice of {listed(found)} depends on the units, and these columns are not on the "
        f"presumed scale. To choose k that way, cluster and score with {setting('scale', scale)}."
        for scale, found in names.items()
        if not _has_scale(points, scale)
    ]


def fit_remarks(candidates: Sequence[Candidate]) -> list[str]:
    """Gather the notes of the candidates' partitions, each once."""
    names = defaultdict(list)
    for each in candidates:
        for note in each.partition.notes:
            names[note].append(each.name)
    remarks = [f"{listed(found, limit=4)}: {note}" for note, found in names.items()]
    if flawed := [each.name for each in candidates if each.partition.flaw]:
        remarks.append(f"No index may select {listed(flawed, limit=4)}.")
    return remarks


@cache
def log_once(remark: str) -> None:
    """For a result that is a bare number, and so has no notes."""
    logging.getLogger("clustval").warning(remark)


def _has_scale(points: Points, scale: str) -> bool:
    if points.scale == scale:
        return True
    values = points.storage.blockwise
    if scale == "minmax":
        misses = [values.min(axis=0), values.max(axis=0) - 1]
    else:
        misses = [values.mean(axis=0), values.std(axis=0) - 1]
    return all(abs(each).max() < 0.05 for each in misses)
