"""Which of these clusterings is best?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from clustval.api.default_scale import default_scale, prepare_their_own
from clustval.api.keywords import ClusterOptions, Indices, Ks, Options, ParameterGrid
from clustval.api.options import open_data, open_partition
from clustval.api.public import public
from clustval.api.remarks import fit_remarks, scale_remarks, with_remarks
from clustval.clusterers.estimator import find_clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.partition import Partition
from clustval.indices.registry import Request
from clustval.results.comparison import Comparison
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError
from clustval.runtime.ranges import require_whole
from clustval.runtime.workers import on_client
from clustval.selection.candidates import Candidate, make_candidates, parse_ks, parse_methods
from clustval.selection.requests import is_all, parse_indices
from clustval.selection.scoring import score_candidates


@public
@on_client
def cluster(
    X: Any, algorithm: Any = "kmeans", k: int | None = None, **params: Unpack[ClusterOptions]
) -> Partition:
    """Cluster the points with one algorithm.

    Parameters
    ----------
    X
        As for `score`.
    algorithm
        A name such as "kmeans", "ward" or "hdbscan", or any object that has `fit_predict`.
    k
        The number of clusters, unless the algorithm finds it.
    **params
        The algorithm's parameters.

    Returns
    -------
    Partition
        Its `labels` has each row's cluster, and -1 for an unassigned row.

    Examples
    --------
    >>> cluster([0, 1, 10, 11], "kmeans", k=2).labels
    array([0, 0, 1, 1])
    """
    clusterer = find_clusterer(algorithm)
    if k is not None:
        require_whole("k", k, least=1)
        if clusterer.k == "ignored":
            raise InputError(f"{clusterer.name} finds the number of clusters itself; leave k out.")
    data, rest = open_data(X, params, is_kept=False)
    partition = clusterer.start(data, rest)(k)
    if data.points.provenance is not None:
        partition.notes = (*data.points.notes, *partition.notes)
    return partition


@public
@on_client
def sweep(
    X: Any,
    algorithm: Any = "kmeans",
    k: Ks = None,
    indices: Indices = None,
    *,
    grid: ParameterGrid = None,
    **params: Unpack[ClusterOptions],
) -> Comparison:
    """Cluster at each k, and score every result with each index.

    The columns are standardised if the unit of one would decide the distances, unless you set
    `scale`, a length such as `eps`, or a metric such as cosine.

    Parameters
    ----------
    X
        As for `score`.
    algorithm
        A name, an object with `fit_predict`, or a list of these to let the indices choose between.
        In the list, `(name, {...})` gives one of them parameters of its own.
    k
        The numbers of clusters to try: by default 2 to sqrt(n), at most 100. Where the algorithm
        or a parameter such as `eps` settles k, this is the range of results to keep.
    indices
        A list of names or of `cv.index(...)`, or "all"; by default a few dependable ones.
        Naming one that presumes a scale, as `hy` does, sets `scale` unless you give it.
    grid
        Values to try for any of the algorithm's parameters, as in `{"eps": [0.1, 0.2]}`.
    **params
        The algorithm's fixed parameters.

    Returns
    -------
    Comparison
        Its `best()` is the recommended clustering, and its `table` has every score.

    Examples
    --------
    >>> sweep([0, 1, 2, 10, 11, 12, 20, 21, 22], k=range(2, 5)).best("cip").k
    3
    """
    methods = parse_methods(algorithm)
    ks = None if k is None else parse_ks(k)
    given: dict[str, Any] = dict(params)
    if sets_scale := given.get("scale") is None:
        given["scale"] = default_scale(algorithm, {**(grid or {}), **given})
    data, rest = open_data(X, given)
    requests = parse_indices(indices, data.points)
    if sets_scale:
        named = requests if indices is not None and not is_all(indices) else []
        data = _on_presumed_scale(X, given, data, named) or _explained(X, given, data, algorithm)
    steps = {step for each in requests for step in each.index.neighbors}
    candidates, failures = make_candidates(data, methods, ks, grid or {}, rest, steps)
    return replace(score_comparison(data, candidates, requests, failures), has_own_range=ks is None)


def _on_presumed_scale(
    X: Any, params: dict[str, Any], data: Dataset, requests: Sequence[Request]
) -> Dataset | None:
    index = next((each.index for each in requests if each.index.scale), None)
    is_sparse = Takes.SPARSE in data.points.storage.needs
    if index is None or data.points.metric.name != "euclidean" or is_sparse:
        return None
    scaled, _ = open_data(X, params | {"scale": index.scale})
    remark = f"The choice of {index.name} depends on the units, so the sweep uses its scale."
    return with_remarks(scaled, [remark])


def _explained(X: Any, params: dict[str, Any], data: Dataset, algorithm: Any) -> Dataset:
    """Say why the columns were rescaled unasked, if they were. Pipelines get them as they were."""
    if not data.points.scale:
        return data
    if prepare_their_own(algorithm):
        unscaled = open_data(X, params | {"scale": False})[0].points
        data = replace(data, points=replace(data.points, given=unscaled.given))
    remark = (
        "The unit of one column would have decided the distances, so all were rescaled; "
        f"{setting('scale', False)} keeps their units."
    )
    return with_remarks(data, [remark])


@public
@on_client
def compare(
    X: Any, candidates: Any, indices: Indices = None, **options: Unpack[Options]
) -> Comparison:
    """Score clusterings that you already have, and recommend one.

    Parameters
    ----------
    X
        As for `score`.
    candidates
        `{name: labels}`, a frame with a column for each, or a list of labels or of columns of X.
    indices
        As for `evaluate`.

    Returns
    -------
    Comparison
        Its `best()` is the recommended clustering, and its `table` has every score.

    Examples
    --------
    >>> compare([0, 1, 10, 11], {"a": [0, 0, 1, 1], "b": [0, 1, 1, 1]}).best("silhouette").name
    'a'
    """
    candidates = labelings_by_name(candidates)
    data, _ = open_data(X, options, candidates.values())
    requests = parse_indices(indices, data.points)
    parsed = [
        Candidate(str(name), open_partition(X, labels, data, f"Candidate {name!r} has"))
        for name, labels in candidates.items()
    ]
    return score_comparison(data, parsed, requests, {})


def labelings_by_name(candidates: Any) -> Mapping[Any, Any]:
    if hasattr(candidates, "columns"):
        candidates = {name: candidates[name] for name in candidates.columns}
    elif not isinstance(candidates, Mapping):
        listing = [candidates] if isinstance(candidates, str) else candidates
        candidates = {each if isinstance(each, str) else n: each for n, each in enumerate(listing)}
    if not candidates:
        raise InputError("There are no candidates to compare.")
    return candidates


def score_comparison(
    data: Dataset,
    candidates: Sequence[Candidate],
    requests: Sequence[Request],
    failures: dict[str, str],
) -> Comparison:
    scores = score_candidates(data, candidates, requests, details=False)
    listed = [each for each in candidates if each.is_listed]
    data = with_remarks(data, [*fit_remarks(listed), *scale_remarks(data.points, requests)])
    return Comparison(data, listed, {str(each): each for each in requests}, scores, failures)
