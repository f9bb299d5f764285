"""Which indices to compute."""

from collections.abc import Iterable
from typing import Any

from clustval.data.dataset import Dataset, Takes
from clustval.data.points import Points
from clustval.indices.registry import INDICES, Index, Request
from clustval.runtime.caller import either
from clustval.runtime.errors import InputError
from clustval.selection.estimation import needs_estimate, reads_only_sums

DEFAULT_INDICES = ("silhouette", "cip", "grid_valley")  # see docs/which-index.md
DEFAULTS_BY_NEEDS = {Takes.DASK: ("cip", "calinski_harabasz", "davies_bouldin")}
DEFAULT_EXTERNAL = "adjusted_rand"


def parse_indices(indices: Any, points: Points, has_truth: bool = False) -> list[Request]:
    """Turn None (the defaults), "all", one index or several into requests."""
    if indices is None:
        defaults = map(Request.parse, DEFAULTS_BY_NEEDS.get(points.storage.needs, DEFAULT_INDICES))
        indices = [each for each in defaults if refusal(each.index, points) is None] or "silhouette"
    elif is_all(indices):
        indices = [Request(each) for each in INDICES if has_truth or each.kind != "external"]
    several = isinstance(indices, Iterable) and not isinstance(indices, str)
    requests = {str(each): each for each in map(Request.parse, indices if several else [indices])}
    if not requests:
        raise InputError("The list of indices is empty.")
    external = [name for name, each in requests.items() if each.index.kind == "external"]
    if external and not has_truth:
        advice = either("cv.agreement, or cv.evaluate with truth", "`clustval score --truth`")
        raise InputError(f"{external[0]} compares two labelings. Use {advice}.")
    if has_truth and not external:
        requests[DEFAULT_EXTERNAL] = Request.parse(DEFAULT_EXTERNAL)
    return list(requests.values())


def is_all(indices: Any) -> bool:
    return isinstance(indices, str) and indices.lower() == "all"


def refusal(index: Index, points: Points) -> str | None:
    """Say why the index cannot take this kind of data, if it cannot."""
    if points.metric.name != "euclidean" and Takes.ANY_METRIC not in index.takes:
        return f"it is defined for Euclidean coordinates, not for the {points.metric.name} metric"
    if _lacks(index, points, Takes.SPARSE):
        return f"it needs dense coordinates; {points.how_to_densify}"
    if index.degree is None and points.unit != 1:
        return "it depends on the unit, and these numbers are too extreme for it; rescale them"
    return None


def dask_refusal(index: Index, data: Dataset) -> str | None:
    """Say why the index cannot take rows that lie in a Dask collection, if they do."""
    if not _lacks(index, data.points, Takes.DASK) or needs_estimate(index, data):
        return None
    if reads_only_sums(index):
        return "it measures all pairs of rows, so for a Dask X set sample_size to estimate it"
    need = "all pairs of rows" if index.measures_all_pairs() else "all rows at once"
    return f"it needs {need}, and X is a Dask collection; pass X.compute() if that fits in memory"


def _lacks(index: Index, points: Points, need: Takes) -> bool:
    return need in points.storage.needs and need not in index.takes
