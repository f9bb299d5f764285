"""`sklearn.metrics`, with faster and more exact clustering functions.

The names, signatures and meanings are scikit-learn's: -1 is a cluster, and rows match by position.
Unusual input, and what clustval leaves undefined, goes to scikit-learn, which answers, warns or
raises as it always did. So does every other name, such as `contingency_matrix`.
"""

import importlib
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from clustval.api.scoring import index, open_labelings, score, score_in_detail, table_value
from clustval.data.matrix import refuse_unreadable
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import is_dask, refuse_dask
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError, UndefinedIndexError
from clustval.runtime.ranges import require_whole
from clustval.statistics.contingency import Contingency

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_AS_GIVEN: dict[str, Any] = {"noise": "cluster", "scale": False}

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
        refuse_unreadable(args[0] if args else kwargs.get("X"))
        try:
            return function(*args, **kwargs)
        except (InputError, UndefinedIndexError):
            refuse_dask(args[0] if args else kwargs.get("X"))  # scikit-learn would gather it
            theirs = __getattr__(function.__name__)
        return cast(Result, theirs(*args, **kwargs))

    return ours_or_theirs


@_stand_in
def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: Any = None,
    **kwds: Any,
) -> float:
    """The mean silhouette, of the very rows that scikit-learn would sample if asked to.

    Parameters
    ----------
    X
        A row for each point, or their distances if `metric` is "precomputed".
    labels
        The cluster of each row. -1 is a cluster too.
    metric
        The name of a distance, or a function of two rows.
    sample_size, random_state
        Score just so many rows, drawn with this seed.
    **kwds
        `n_jobs`, and the parameters of the metric.

    Returns
    -------
    float
        From -1 to 1. Higher is better.

    Examples
    --------
    >>> round(silhouette_score([[0], [2], [10], [12]], [0, 0, 1, 1]), 3)
    0.798
    """
    if sample_size is not None:
        from sklearn.utils import check_random_state, check_X_y

        refuse_dask(X)
        require_whole("sample_size", sample_size, least=1)
        X, labels = check_X_y(_points(X), _labels(labels), accept_sparse="csr")
        rows = check_random_state(random_state).permutation(X.shape[0])[:sample_size]
        X = X[np.ix_(rows, rows)] if metric == "precomputed" else X[rows]
        labels = labels[rows]
    return float(_silhouettes(X, labels, metric, kwds).mean())


@_stand_in
def silhouette_samples(X: Any, labels: Any, *, metric: Any = "euclidean", **kwds: Any) -> Floats:
    """The silhouette of each row.

    Parameters
    ----------
    X
        A row for each point, or their distances if `metric` is "precomputed".
    labels
        The cluster of each row. -1 is a cluster too.
    metric
        The name of a distance, or a function of two rows.
    **kwds
        `n_jobs`, and the parameters of the metric.

    Returns
    -------
    ndarray
        From -1 to 1, and 0 for a row that is alone in its cluster.

    Examples
    --------
    >>> silhouette_samples([[0], [2], [10], [12]], [0, 0, 1, 1]).round(2).tolist()
    [0.82, 0.78, 0.78, 0.82]
    """
    return _silhouettes(X, labels, metric, kwds)


def _silhouettes(X: Any, labels: Any, metric: Any, kwds: dict[str, Any]) -> Floats:
    """Ask scikit-learn here where it must answer, so that a sample is not drawn again."""
    X, labels = _points(X), _labels(labels)
    diagonal = X.diagonal() if metric == "precomputed" and not is_dask(X) else np.zeros(1)
    # scikit-learn is stricter about the diagonal than clustval is.
    limit = 100 * np.finfo(X.dtype).eps if diagonal.any() and X.dtype.kind == "f" else 0
    known = {"n_jobs", "p"} if metric == "minkowski" else {"n_jobs"}
    if kwds.keys() <= known and (abs(diagonal) <= limit).all():
        name = f"minkowski:p={kwds['p']}" if "p" in kwds else metric
        options = {"metric": name, "n_jobs": kwds.get("n_jobs"), **_AS_GIVEN}
        with suppress(InputError, UndefinedIndexError):
            return cast(Floats, score_in_detail(X, labels, "silhouette", options).per_point)
    refuse_dask(X)
    if X.dtype == np.float32 and not diagonal.any():
        X = X.astype(np.float64)
    try:
        return __getattr__("silhouette_samples")(X, labels, metric=metric, **kwds)
    except TypeError as error:  # a bad parameter, whose message should name the function called
        raise InputError(str(error)) from error


@_stand_in
def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Scatter between clusters over scatter within. Infinite, not 1, if there is none within.

    Parameters
    ----------
    X
        A row for each point.
    labels
        The cluster of each row. -1 is a cluster too.

    Returns
    -------
    float
        0 or more. Higher is better.

    Examples
    --------
    >>> round(calinski_harabasz_score([[0], [2], [10], [12]], [0, 0, 1, 1]), 3)
    50.0
    """
    return score(_points(X), _labels(labels), "calinski_harabasz", **_AS_GIVEN)


@_stand_in
def davies_bouldin_score(X: Any, labels: Any) -> float:
    """The mean overlap of a cluster with its closest. Infinite, not 0, if two centres coincide.

    Parameters
    ----------
    X
        A row for each point.
    labels
        The cluster of each row. -1 is a cluster too.

    Returns
    -------
    float
        0 or more. Lower is better.

    Examples
    --------
    >>> round(davies_bouldin_score([[0], [2], [10], [12]], [0, 0, 1, 1]), 3)
    0.2
    """
    return score(_points(X), _labels(labels), "davies_bouldin", **_AS_GIVEN)


@_stand_in
def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The Rand index, with chance at 0.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.

    Returns
    -------
    float
        From -0.5 to 1, which means the same partition.

    Examples
    --------
    >>> round(adjusted_rand_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.571
    """
    return _agreement(labels_true, labels_pred, "adjusted_rand")


@_stand_in
def rand_score(labels_true: Any, labels_pred: Any) -> float:
    """The share of pairs of rows that the labelings treat alike.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.

    Returns
    -------
    float
        From 0 to 1, which means the same partition.

    Examples
    --------
    >>> round(rand_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.833
    """
    return _agreement(labels_true, labels_pred, "rand")


@_stand_in
def fowlkes_mallows_score(labels_true: Any, labels_pred: Any) -> float:
    """The geometric mean of pair precision and recall, and 0 if no pair is together in both.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.

    Returns
    -------
    float
        From 0 to 1. Higher is better.

    Examples
    --------
    >>> round(fowlkes_mallows_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.707
    """
    table = _table(labels_true, labels_pred)
    return table_value(table, index("fowlkes_mallows")) if table.pairs.both else 0.0


@_stand_in
def pair_confusion_matrix(labels_true: Any, labels_pred: Any) -> Ints:
    """The ordered pairs of rows, by whether they are together in the truth and in the labels.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.

    Returns
    -------
    ndarray
        Two by two, with the truth down and the labels across. 0 is apart, and 1 together.

    Examples
    --------
    >>> pair_confusion_matrix([0, 0, 1, 1], [0, 0, 1, 2]).tolist()
    [[8, 0], [2, 2]]
    """
    pairs = _table(labels_true, labels_pred).pairs
    return 2 * np.array([[pairs.neither, pairs.labels_only], [pairs.reference_only, pairs.both]])


@_stand_in
def mutual_info_score(labels_true: Any, labels_pred: Any, *, contingency: Any = None) -> float:
    """The mutual information of two labelings, in nats.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.
    contingency
        Their table of counts, to use in their place.

    Returns
    -------
    float
        From 0 to the lesser of the two entropies.

    Examples
    --------
    >>> round(mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.693
    """
    if contingency is not None:
        raise InputError("With the table made, there is no time left to save.")
    return _agreement(labels_true, labels_pred, "mutual_info")


@_stand_in
def normalized_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Mutual information over an average of the two entropies.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.
    average_method
        "arithmetic", "geometric", "min" or "max".

    Returns
    -------
    float
        From 0 to 1, which means the same partition.

    Examples
    --------
    >>> round(normalized_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.8
    """
    return _agreement(labels_true, labels_pred, "normalized_mutual_info", average=average_method)


@_stand_in
def adjusted_mutual_info_score(
    labels_true: Any, labels_pred: Any, *, average_method: str = "arithmetic"
) -> float:
    """Normalised mutual information, with chance at 0.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.
    average_method
        "arithmetic", "geometric", "min" or "max".

    Returns
    -------
    float
        At most 1, and negative if they agree less than by chance.

    Examples
    --------
    >>> round(adjusted_mutual_info_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.571
    """
    return _agreement(labels_true, labels_pred, "adjusted_mutual_info", average=average_method)


@_stand_in
def homogeneity_score(labels_true: Any, labels_pred: Any) -> float:
    """1 when no cluster mixes classes.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.

    Returns
    -------
    float
        From 0 to 1. Splitting a class costs nothing.

    Examples
    --------
    >>> round(homogeneity_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    1.0
    """
    return _agreement(labels_true, labels_pred, "homogeneity")


@_stand_in
def completeness_score(labels_true: Any, labels_pred: Any) -> float:
    """1 when no class is split between clusters.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.

    Returns
    -------
    float
        From 0 to 1. Merging classes costs nothing.

    Examples
    --------
    >>> round(completeness_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.667
    """
    return _agreement(labels_true, labels_pred, "completeness")


@_stand_in
def v_measure_score(labels_true: Any, labels_pred: Any, *, beta: float = 1.0) -> float:
    """The weighted harmonic mean of homogeneity and completeness.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.
    beta
        The weight of completeness against homogeneity.

    Returns
    -------
    float
        From 0 to 1, which means the same partition.

    Examples
    --------
    >>> round(v_measure_score([0, 0, 1, 1], [0, 0, 1, 2]), 3)
    0.8
    """
    return _agreement(labels_true, labels_pred, "v_measure", beta=beta)


@_stand_in
def homogeneity_completeness_v_measure(
    labels_true: Any, labels_pred: Any, *, beta: float = 1.0
) -> tuple[float, float, float]:
    """The three together.

    Parameters
    ----------
    labels_true, labels_pred
        The class and the cluster of each row.
    beta
        The weight of completeness against homogeneity.

    Returns
    -------
    tuple
        Homogeneity, completeness and the V-measure, each from 0 to 1.

    Examples
    --------
    >>> three = homogeneity_completeness_v_measure([0, 0, 1, 1], [0, 0, 1, 2])
    >>> [round(each, 3) for each in three]
    [1.0, 0.667, 0.8]
    """
    table = _table(labels_true, labels_pred)
    return (
        table_value(table, index("homogeneity")),
        table_value(table, index("completeness")),
        table_value(table, index("v_measure", beta=beta)),
    )


def _agreement(labels_true: Any, labels_pred: Any, name: str, **params: Any) -> float:
    return table_value(_table(labels_true, labels_pred), index(name, **params))


def _table(labels_true: Any, labels_pred: Any) -> Contingency:
    return open_labelings(_labels(labels_true), _labels(labels_pred))


def _points(X: Any) -> Any:
    """Return a matrix in which every column counts, since a frame's would be given roles."""
    if is_dask(X) or hasattr(X, "tocsr"):
        return X
    matrix = _array(X)
    if matrix.dtype == object and hasattr(X, "columns"):  # nullable columns, or flags among others
        matrix = _array(matrix, float)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or isinstance(X, np.matrix):
        raise InputError("X is not a matrix of numbers.")
    return matrix


def _labels(labels: Any) -> Any:
    """Return labels about which scikit-learn has nothing to say: whole numbers, or text."""
    if is_dask(labels) and labels.dtype.kind in "biu":
        return labels
    array = _array(labels)
    if array.dtype.kind == "f":
        is_discrete = bool(((abs(array) < np.float64(2**63)) & (array == array.round())).all())
    elif array.dtype == object:
        is_discrete = set(map(type, array.flat)) == {str}
    else:
        is_discrete = array.dtype.kind in "biuU"
    if array.ndim != 1 or not is_discrete:
        raise InputError("The labels are not one whole number or name for each row.")
    return labels if is_dask(labels) else array  # gathered apart, shuffled rows would not match


def _array(values: Any, dtype: type | None = None) -> Any:
    try:
        return np.asarray(on_host(values), dtype)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from error
