"""The scale on which clusters are made, when the user sets none."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from clustval.data.metric import Metric
from clustval.data.scaling import Scale

# Parameters in the unit of the distances: ours, and those of scikit-learn's clusterers.
LENGTHS = frozenset({"eps", "dc", "sigma", "preference"})
FOREIGN_LENGTHS = LENGTHS | {
    "bandwidth",
    "cluster_selection_epsilon",
    "distance_threshold",
    "gamma",
    "max_eps",
    "threshold",
}


def default_scale(algorithms: Any, params: Mapping[str, Any]) -> Scale:
    """Return "auto", unless rescaling would change the meaning of something that the user gave.

    That is a metric such as cosine, which goes by the columns' own proportions, or a length such
    as `eps`. `params` holds the shared keywords and the algorithms', fixed or in a grid.
    """
    if not Metric.parse(params.get("metric") or "euclidean").measures_differences:
        return False
    for algorithm, own in _each(algorithms):
        lengths = LENGTHS if isinstance(algorithm, str) else FOREIGN_LENGTHS
        given = {**_changed_parameters(algorithm), **params, **own}
        if any(given.get(name) is not None for name in lengths):
            return False
        if isinstance(given.get("init"), np.ndarray):  # centres, in the columns' units
            return False
    return "auto"


def prepare_their_own(algorithms: Any) -> bool:
    """Whether all are pipelines, whose first steps expect the columns as the user has them."""
    return all(hasattr(algorithm, "steps") for algorithm, _ in _each(algorithms))


def _each(algorithms: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    if not isinstance(algorithms, list | tuple):
        yield algorithms, {}
    elif len(algorithms) == 2 and isinstance(algorithms[1], Mapping):
        yield algorithms[0], algorithms[1]
    else:
        for each in algorithms:
            yield from _each(each)


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    """Return those that the user set, as far as they differ from the defaults of its class."""
    if not hasattr(estimator, "get_params"):
        return {}
    declared = inspect.signature(type(estimator)).parameters
    return {
        name: value
        for name, value in estimator.get_params().items()
        if name in declared and repr(value) != repr(declared[name].default)
    }
