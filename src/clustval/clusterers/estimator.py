"""Any object with `fit_predict`, as a clusterer."""

import copy
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from clustval.clusterers.registry import CLUSTERERS, Clusterer, Cut, Stages
from clustval.data.dataset import Dataset, Takes
from clustval.data.partition import Partition
from clustval.runtime.errors import InputError, NoPartitionError


def find_clusterer(algorithm: Any) -> Clusterer:
    """Return the clusterer for a registered name or a `fit_predict` object."""
    if isinstance(algorithm, str):
        return CLUSTERERS[algorithm]
    if isinstance(algorithm, type) or not hasattr(algorithm, "fit_predict"):
        raise InputError(
            f"The algorithm must be a name or an object with fit_predict, not {algorithm!r:.60}."
        )
    current = _parameters(algorithm)
    return Clusterer(
        type(algorithm).__name__,
        partial(_fit, algorithm),
        k="optional" if _k_parameter(current) else "ignored",
        sets_k=frozenset([_k_parameter(current), *_named(current, "distance_threshold")]),
        takes=Takes.EVERYTHING,
        parameters=dict.fromkeys(current),
        has_stages=True,
    )


def _fit(estimator: Any, data: Dataset, **params: Any) -> Cut:
    points = data.points
    X = points.for_estimator()
    current = _parameters(estimator)
    unseeded = [name for name in _named(current, "random_state") if current[name] is None]
    params = dict.fromkeys(unseeded, data.settings.random_state) | params

    def cut(k: int | None) -> Partition:
        k_setting = {} if k is None else {_k_parameter(current): k}
        try:
            fitted = _configured(estimator, params | k_setting)
            return _softened(Partition(weighted_fit_predict(fitted, X, points.weights)), fitted, X)
        except Exception as error:  # whatever it was, the other candidates go on
            name = type(estimator).__name__
            raise NoPartitionError(f"{name} failed: {type(error).__name__}: {error}") from error

    return Stages(cut, Partition.parse)


def weighted_fit_predict(estimator: Any, X: Any, weights: Any) -> Any:
    """Cluster weighted rows. In a pipeline, each step that takes weights gets them."""
    if weights is None:
        return estimator.fit_predict(X)
    from sklearn import config_context

    # Routing is set for each thread, so it must not decide what a step gets.
    with config_context(enable_metadata_routing=False):
        return estimator.fit_predict(X, **dict.fromkeys(_weight_names(estimator), weights))


def takes_weights(estimator: Any) -> bool:
    from sklearn.utils.validation import has_fit_parameter

    return bool(has_fit_parameter(estimator, "sample_weight"))


def _weight_names(estimator: Any, is_last: bool = True) -> list[str]:
    if not hasattr(estimator, "steps"):
        return ["sample_weight"] if is_last or takes_weights(estimator) else []
    return [
        f"{name}__{inner}"
        for place, (name, step) in enumerate(estimator.steps, 1)
        for inner in _weight_names(step, is_last and place == len(estimator.steps))
    ]


def _softened(crisp: Partition, fitted: Any, X: Any) -> Partition:
    """Take the memberships from `predict_proba`, if there is one and it explains the labels."""
    if not hasattr(fitted, "predict_proba"):
        return crisp
    shares = np.asarray(fitted.predict_proba(X), dtype=np.float64)
    if not np.array_equal(shares.argmax(axis=1), crisp.labels):
        return crisp
    shares = shares[:, crisp.names]  # a component that wins no row is not a cluster
    last = fitted.steps[-1][1] if hasattr(fitted, "steps") else fitted
    return Partition(
        memberships=shares / shares.sum(axis=1, keepdims=True),
        fuzzifier=getattr(last, "fuzzifier", 2.0),
        flaw=getattr(last, "flaw_", None),
    )


def _parameters(estimator: Any) -> dict[str, Any]:
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params())
    return {name: getattr(estimator, name) for name in dir(estimator) if not name.startswith("_")}


def _named(parameters: Mapping[str, Any], ending: str) -> list[str]:
    return [name for name in parameters if name.rpartition("__")[2] == ending]


def _k_parameter(parameters: Mapping[str, Any]) -> str:
    # In a pipeline only the last step counts: an earlier n_components is that of a PCA.
    step = f"{parameters['steps'][-1][0]}__" if isinstance(parameters.get("steps"), list) else ""
    names = (f"{step}n_clusters", f"{step}n_components")
    return next((name for name in names if name in parameters), "")


def _configured(estimator: Any, params: Mapping[str, Any]) -> Any:
    fresh = copy.deepcopy(estimator)
    if hasattr(fresh, "set_params"):
        fresh.set_params(**params)
    else:
        for name, value in params.items():
            setattr(fresh, name, value)
    return fresh
