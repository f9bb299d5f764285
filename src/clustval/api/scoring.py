"""Is this clustering any good?"""

from collections.abc import Mapping
from typing import Any, Unpack

from clustval.api.keywords import (
    AgreementOptions,
    IndexName,
    IndexParameters,
    Indices,
    Options,
    ScoreOptions,
)
from clustval.api.options import open_data, open_partition
from clustval.api.public import public
from clustval.api.remarks import log_once, scale_remarks, with_remarks
from clustval.data.dask.blocks import dask_column
from clustval.data.dask.order import require_same_source
from clustval.data.dask.points import dask_weights
from clustval.data.labels import as_labels, require_aligned
from clustval.data.matrix import is_table
from clustval.data.partition import Partition
from clustval.data.points import parse_weights
from clustval.indices.registry import Request, Score
from clustval.results.evaluation import Evaluation
from clustval.runtime.chunks import is_dask
from clustval.runtime.errors import InputError, UndefinedIndexError, counted
from clustval.runtime.workers import on_client
from clustval.selection.requests import parse_indices
from clustval.selection.scoring import score_one, score_table
from clustval.statistics.contingency import Contingency, unknown_truth_remarks


@public
def index(name: str, **params: Unpack[IndexParameters]) -> Request:
    """Name an index together with its parameters, for wherever an index is named.

    Parameters
    ----------
    name
        A name from `catalogue()`.
    **params
        The index's parameters.

    Returns
    -------
    Request
        Its text is the index's column in any result.

    Examples
    --------
    >>> print(index("ancv", n_neighbors=5))
    ancv:n_neighbors=5
    """
    return Request.parse(name, **params)


@public
@on_client
def score(
    X: Any, labels: Any, index: IndexName = "silhouette", **params: Unpack[ScoreOptions]
) -> float:
    """Return one index of a clustering.

    Parameters
    ----------
    X
        The points: an array, a frame, a `Table`, a list of rows, a sparse matrix or a Dask
        collection. A frame is read as a table, so identifiers stay out and categories count.
    labels
        A label for each row, the name of their column, or a `Partition`. -1, None and NaN mean
        unassigned.
    index
        A name from `catalogue()`.
    **params
        The index's parameters.

    Returns
    -------
    float
        The index's value. If it has none here, `UndefinedIndexError` says why.

    Examples
    --------
    >>> round(score([0, 1, 10, 11], ["a", "a", "b", "b"], "silhouette"), 3)
    0.9
    """
    return score_in_detail(X, labels, index, params, details=False).value


def score_in_detail(
    X: Any, labels: Any, index: str | Request, params: Mapping[str, Any], details: bool = True
) -> Score:
    """Like `score`, with the values per point. Unlike `evaluate` it keeps no copy of X."""
    data, rest = open_data(X, params, [labels], is_kept=False)
    (request,) = parse_indices([Request.parse(index, **rest)], data.points)
    if data.points.provenance and data.points.notes and not is_table(X):
        log_once(" ".join(data.points.notes))
    if params.get("scale") is None:
        for remark in scale_remarks(data.points, [request]):
            log_once(remark)
    (found,) = score_one(data, open_partition(X, labels, data), [request], details).values()
    return _defined(request, found)


@public
@on_client
def evaluate(
    X: Any, labels: Any, indices: Indices = None, *, truth: Any = None, **options: Unpack[Options]
) -> Evaluation:
    """Score a clustering with several indices, which share their work.

    Parameters
    ----------
    X, labels
        As for `score`.
    indices
        A list of names or of `cv.index(...)`, or "all"; by default a few dependable ones.
    truth
        Reference labels, or their column. With them, external indices can be among the indices.

    Returns
    -------
    Evaluation
        A mapping from index to value. One that has no value here is NaN, and `.reasons` says why.

    Examples
    --------
    >>> from clustval.datasets import example
    >>> round(evaluate(example(), "segment", scale="standard")["silhouette"], 2)
    0.73
    """
    data, _ = open_data(X, options, [labels, truth])
    requests = parse_indices(indices, data.points, has_truth=truth is not None)
    partition = open_partition(X, labels, data)
    internal = [each for each in requests if each.index.kind != "external"]
    details = score_one(data, partition, internal)
    remarks = scale_remarks(data.points, internal)
    if truth is not None:
        reference = open_partition(X, truth, data, "The truth has")
        table = Contingency.of(_column(reference.labels), partition.codes, data.points.weights)
        external = [each for each in requests if each.index.kind == "external"]
        details |= {str(each): score_table(table, each) for each in external}
        remarks += unknown_truth_remarks(table.n_unknown)
    by_name = {str(each): each for each in requests}
    return Evaluation(with_remarks(data, remarks), partition, details, by_name)


@public
@on_client
def agreement(
    reference: Any,
    labels: Any,
    index: IndexName = "adjusted_rand",
    *,
    sample_weight: Any = None,
    client: Any = None,
    **params: Unpack[AgreementOptions],
) -> float:
    """Return an external index: how well `labels` agree with `reference`.

    Unassigned rows of `labels` count as one more cluster. Rows whose `reference` is None, NaN or
    masked are left out, and their number is logged; there -1 is a class like any other. Labels in
    Dask collections are counted block by block, on `client` if it is given.

    Parameters
    ----------
    reference, labels
        A label for each row, or a `Partition`.
    index
        The name of an external index from `catalogue()`.
    sample_weight
        How many times each row counts.
    client
        A Dask client, or a scheduler's address.
    **params
        The index's parameters.

    Returns
    -------
    float
        The index's value. If it has none here, `UndefinedIndexError` says why.

    Examples
    --------
    >>> agreement([0, 0, 1, 1], ["b", "b", "a", "a"])
    1.0
    """
    request = Request.parse_external(index, **params)
    if request.index.kind != "external":
        raise InputError(f"{request} judges a clustering by its points. Use cv.score.")
    table = open_labelings(reference, labels, sample_weight)
    for remark in unknown_truth_remarks(table.n_unknown):
        log_once(remark)
    return table_value(table, request)


def open_labelings(reference: Any, labels: Any, sample_weight: Any = None) -> Contingency:
    """Validate two labelings of the same rows, and count them against each other."""
    first = _column(reference.labels if isinstance(reference, Partition) else reference)
    second = _column(labels.codes if isinstance(labels, Partition) else labels)
    if len(first) != len(second):
        found = counted(len(second), "label")
        raise InputError(f"There are {found}, but the reference has {len(first):,}.")
    if len(first) < 2:
        raise InputError("Agreement needs at least two rows.")
    require_aligned(reference, labels)
    require_aligned(reference, sample_weight, "weights")
    if is_dask(lazy := second if is_dask(second) else first):
        require_same_source(reference, labels, sample_weight)
        return Contingency.of(first, second, dask_weights(sample_weight, lazy))
    return Contingency.of(first, second, parse_weights(sample_weight, len(first)))


def _column(labels: Any) -> Any:
    return dask_column(labels) if is_dask(labels) else as_labels(labels)


def table_value(table: Contingency, request: Request) -> float:
    return _defined(request, score_table(table, request)).value


def _defined(request: Request, score: Score) -> Score:
    if score.reason:
        raise UndefinedIndexError(f"{request} is undefined: {score.reason}.")
    return score
