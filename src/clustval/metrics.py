"""`sklearn.metrics`, with faster and more exact clustering functions.

The names, signatures and meanings are scikit-learn's: -1 is a cluster, and rows match by position.
What clustval refuses or leaves undefined goes to scikit-learn, which answers or raises as it always
did. So does every other name, such as `contingency_matrix` or `pairwise_distances`.
"""

import importlib
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from clustval.api.scoring import index, open_labelings, score, score_in_detail, table_value
from clustval.data.labels import as_labels
from clustval.data.matrix import as_matrix
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import is_dask, refuse_dask
from clustval.runtime.errors import InputError, UndefinedIndexError
from clustval.statistics.contingency import Contingency

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

__all__ = [
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "calinski_harabasz_score",
    "completeness_score",
    "davies_bouldin_score",
    "fowlkes_mallows_score",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "mutual_info_score",
    "normalized_mutual_info_score",
    "pair_confusion_matrix",
    "rand_score",
    "silhouette_samples",
    "silhouette_score",
    "v_measure_score",
]


def __getattr__(name: str) -> Any:
    for home in () if name.startswith("_") else ("sklearn.metrics", "sklearn.metrics.cluster"):
        if hasattr(module := importlib.import_module(home), name):
            return getattr(module, name)
    raise AttributeError(f"module 'clustval.metrics' has no attribute {name!r}")


def _stand_in(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def ours_or_theirs(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except (InputError, UndefinedIndexError):
            refuse_dask(args[0] if args else kwargs.get("X"))  # scikit-learn would gather it
            theirs = __getattr__(function.__name__)
        return cast(Result, theirs(*args, **kwargs))

    return ours_or_theirs


def _cells(X: Any) -> Any:
    """scikit-learn measures every column of a frame, whatever it looks like."""
    return as_matrix(X)[0] if hasattr(X, "columns") and not is_dask(X) else X


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """The mean silhouette, of the very rows that scikit-learn would sample if asked to."""
    if sample_size is not None:
        from sklearn.utils import check_array, check_consistent_length, check_random_state

        refuse_dask(X)
        X = check_array(X, accept_sparse="csr")
        check_consistent_length(X, labels)
        rows = check_random_state(random_state).permutation(X.shape[0])[:sample_size]
        X = X[np.ix_(rows, rows)] if metric == "precomputed" else X[rows]
        labels = as_labels(labels)[rows]
    return float(silhouette_samples(X, labels, metric=metric, **kwds).mean())


@_stand_in
def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Floats:
    """The silhouette of each row."""
    if metric == "minkowski" and "p" in kwds:
        metric = f"minkowski:p={kwds.pop('p')}"
    options = {"metric": metric, "n_jobs": kwds.pop("n_jobs", None), "noise": "cluster"}
    if kwds:
        raise InputError("The metric's other parameters are scikit-learn's to read.")
    found = score_in_detail(_cells(X), as_labels(labels), "silhouette", options)
    assert found.per_point is not None
    return found.per_point


@_stand_in
def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Scatter between clusters over scatter within. Infinite, not 1, if there is none within."""
    return score(_cells(X), as_labels(labels), "calinski_harabasz", noise="cluster")


@_stand_in
def davies_bouldin_score(X: Any, labels: Any) -> float:
    """The mean overlap of a cluster with its closest. Infinite, not 0, if two centres coincide."""
    return score(_cells(X), as_labels(labels), "davies_bouldin", noise="cluster")


@_stand_in
def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index, with chance at 0."""
    return _agreement(labels_true, labels_pred, "adjusted_rand")


@_stand_in
def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs of rows that the labelings treat alike."""
    return _agreement(labels_true, labels_pred, "rand")


@_stand_in
def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """The geometric mean of pair precision and recall, and 0 if no pair is together in both."""
    table = _table(labels_true, labels_pred)
    return table_value(table, index("fowlkes_mallows")) if table.pairs.both else 0.0


@_stand_in
def pair_confusion_matrix(labels_true: Any, labels_pred: Any) -> Ints:
    """The ordered pairs of rows, by whether they are together in the truth and in the labels."""
    pairs = _table(labels_true, labels_pred).pairs
    return 2 * np.array([[pairs.neither, pairs.labels_only], [pairs.reference_only, pairs.both]])


@_stand_in
def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """The mutual information of two labelings, in nats."""
    if contingency is not None:
        raise InputError("With the table made, there is no time left to save.")
    return _agreement(labels_true, labels_pred, "mutual_info")


@_stand_in
def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over an average of the two entropies."""
    return _agreement(labels_true, labels_pred, "normalized_mutual_info", average=average_method)


@_stand_in
def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Normalised mutual information, with chance at 0."""
    return _agreement(labels_true, labels_pred, "adjusted_mutual_info", average=average_method)


@_stand_in
def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """1 when no cluster mixes classes."""
    return _agreement(labels_true, labels_pred, "homogeneity")


@_stand_in
def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """1 when no class is split between clusters."""
    return _agreement(labels_true, labels_pred, "completeness")


@_stand_in
def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """The weighted harmonic mean of homogeneity and completeness."""
    return _agreement(labels_true, labels_pred, "v_measure", beta=beta)


@_stand_in
def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """The three together."""
    table = _table(labels_true, labels_pred)
    return (
        table_value(table, index("homogeneity")),
        table_value(table, index("completeness")),
        table_value(table, index("v_measure", beta=beta)),
    )


def _agreement(labels_true: Any, labels_pred: Any, name: str, **params: Any) -> float:
    return table_value(_table(labels_true, labels_pred), index(name, **params))


def _table(labels_true: Any, labels_pred: Any) -> Contingency:
    return open_labelings(as_labels(labels_true), as_labels(labels_pred))
