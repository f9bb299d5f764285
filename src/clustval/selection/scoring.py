"""Run indices on candidates, sharing statistics and turning failures into reasons."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustval.clusterers.estimator import find_clusterer
from clustval.data.dataset import Clustering, Dataset, Statistic, Takes, Undefined
from clustval.data.partition import Partition
from clustval.indices.registry import Index, Request, Score
from clustval.runtime.registry import keyword_defaults
from clustval.runtime.settings import NoisePolicy
from clustval.runtime.threads import blocks
from clustval.selection.candidates import Candidate, Method
from clustval.selection.estimation import estimate, needs_estimate
from clustval.selection.requests import dask_refusal, refusal
from clustval.statistics.contingency import Contingency
from clustval.statistics.noise import repeat_rows, resolve

BYTES_PER_ROW = 96  # about what the statistics of one clustering hold


def score_candidates(
    data: Dataset, candidates: Sequence[Candidate], requests: Sequence[Request], details: bool
) -> dict[str, list[Score]]:
    """Return, for each index, the score of each listed candidate.

    Without `details`, the values per point and per cluster are dropped as soon as they are made.
    """
    n_listed = sum(each.is_listed for each in candidates)
    scores: dict[str, list[Score]] = {}
    by_view: dict[tuple[NoisePolicy, bool], list[Request]] = defaultdict(list)
    for request in requests:
        index = request.index
        reason = refusal(index, data.points) or dask_refusal(index, data)
        scores[str(request)] = [Score.undefined(reason)] * n_listed if reason else []
        if reason is None:
            repeats = data.points.weights is not None and Takes.WEIGHTS not in index.takes
            by_view[index.noise or data.settings.noise, repeats].append(request)
    for (noise, repeats), group in by_view.items():
        views = [_view(data, each, noise, repeats) for each in candidates]
        if len(candidates) > 1:
            _link_series(candidates, views)
        listed = [pair for pair in zip(candidates, views) if pair[0].is_listed]
        for request, column in zip(group, zip(*_score_views(data, listed, group, details))):
            final = _across_candidates(request, list(column))
            scores[str(request)] = [_in_given_units(each, request.index, data) for each in final]
    return scores


def score_one(
    data: Dataset, partition: Partition, requests: Sequence[Request], details: bool = True
) -> dict[str, Score]:
    """Return each index's score of one partition."""
    scores = score_candidates(data, [Candidate("", partition)], requests, details)
    return {name: score for name, (score,) in scores.items()}


def score_table(table: Contingency, request: Request) -> Score:
    """Run an external index."""
    return _apply(request.index, [table], request.params)


def _apply(index: Index, statistics: Iterable[Any], options: Mapping[str, Any]) -> Score:
    try:
        with np.errstate(all="ignore"):
            result = index.formula(*statistics, **options)
    except Undefined as reason:
        return Score.undefined(reason)
    score = result if isinstance(result, Score) else Score(float(result))
    if math.isnan(score.value):
        return Score.undefined(score.reason or "its formula gives 0/0 here")
    return score


def _view(
    data: Dataset, candidate: Candidate, noise: NoisePolicy, repeats: bool
) -> Clustering | str:
    """Return the clustering that indices see, or why there is none."""
    try:
        clustering = resolve(data, candidate.partition, noise)
        return repeat_rows(clustering) if repeats else clustering
    except Undefined as reason:
        return str(reason)


def _link_series(candidates: Sequence[Candidate], views: Sequence[Clustering | str]) -> None:
    by_series: dict[str, dict[int, list[Clustering]]] = defaultdict(lambda: defaultdict(list))
    for candidate, view in zip(candidates, views):
        if isinstance(view, Clustering):
            by_series[candidate.series][candidate.k].append(view)
    for by_k in by_series.values():
        siblings = {k: found[0] for k, found in by_k.items() if len(found) == 1}
        for view in siblings.values() if len(by_k) > 1 else ():
            view.siblings = siblings


def _score_views(
    data: Dataset,
    listed: Sequence[tuple[Candidate, Clustering | str]],
    requests: Sequence[Request],
    details: bool,
) -> list[list[Score]]:
    def score_row(pair: tuple[Candidate, Clustering | str]) -> list[Score]:
        candidate, view = pair
        if isinstance(view, str):
            return [Score.undefined(view)] * len(requests)
        row = [_score(request, candidate, view, details) for request in requests]
        view.cache = {key: kept for key, kept in view.cache.copy().items() if _is_small(kept)}
        return row

    def score_batches() -> Iterable[list[Score]]:
        for batch in blocks(len(listed), data.settings.budget // (BYTES_PER_ROW * len(data))):
            _prepare([view for _, view in listed[batch] if isinstance(view, Clustering)], requests)
            yield from map(score_row, listed[batch])

    return list(data.settings.track(score_batches(), "Scoring", len(listed)))


def _is_small(statistic: object) -> bool:
    return not getattr(statistic, "is_bulky", True)


def _prepare(clusterings: Sequence[Clustering], requests: Sequence[Request]) -> None:
    by_data: dict[Dataset, list[Clustering]] = defaultdict(list)
    for clustering in clusterings:
        if 1 < clustering.n_clusters < clustering.n_points:
            by_data[clustering.data].append(clustering)
    for data, group in by_data.items():
        exact = [each.index for each in requests if not needs_estimate(each.index, data)]
        needed = {each for index in exact for each in index.statistics}
        for statistic in needed:
            if issubclass(statistic, Statistic):
                statistic.prepare(group, needed)


def _score(request: Request, candidate: Candidate, clustering: Clustering, details: bool) -> Score:
    index = request.index
    if clustering.n_clusters == 1 and not index.one_cluster and index.kind != "fuzzy":
        return Score.undefined("there is only one cluster")
    if clustering.n_clusters >= clustering.n_points:
        is_weighted = clustering.n_clusters < len(clustering.data)
        light = "a weight counts rows, and these add up to no more than the number of clusters"
        return Score.undefined(light if is_weighted else "every point is a cluster of its own")
    options = _options(request, candidate)
    if needs_estimate(index, clustering.data):
        score = estimate(index, clustering, lambda sample: _apply(index, sample, options))
    else:
        arguments = (
            clustering if each is Clustering else each.of(clustering) for each in index.statistics
        )
        score = _apply(index, arguments, options)
    if details:
        return _by_given_rows(score, clustering)
    is_bare = score.per_point is None and score.per_cluster is None
    return score if is_bare else replace(score, per_point=None, per_cluster=None)


def _options(request: Request, candidate: Candidate) -> dict[str, Any]:
    """An index with the option `algorithm` gets a way to cluster again, so it imports none."""
    options = dict(request.params)
    if "algorithm" in request.index.defaults:
        named = options.get("algorithm")
        options["algorithm"] = candidate.method if named is None else Method(find_clusterer(named))
    return options


def _by_given_rows(score: Score, clustering: Clustering) -> Score:
    """Put values per point back in the user's rows, and key those per cluster by their labels."""
    per_point, per_cluster, names = score.per_point, score.per_cluster, clustering.partition.names
    if per_point is not None:
        per_point = clustering.by_given_rows(per_point)
    if per_cluster is not None:
        values = zip(clustering.codes.tolist(), np.asarray(per_cluster).tolist())
        per_cluster = {names[code]: value for code, value in values if code >= 0}
    return replace(score, per_point=per_point, per_cluster=per_cluster)


def _across_candidates(request: Request, scores: list[Score]) -> list[Score]:
    across = request.index.across
    defined = [position for position, score in enumerate(scores) if score.reason is None]
    if across is None or not defined:
        return scores
    options = {**request.index.defaults, **request.params}
    wanted = {name: options[name] for name in keyword_defaults(across)}
    try:
        with np.errstate(all="ignore"):
            final = across([scores[position] for position in defined], **wanted)
    except Undefined as reason:
        final = [replace(scores[p], value=math.nan, reason=str(reason)) for p in defined]
    for position, score in zip(defined, final):
        scores[position] = score
    return scores


def _in_given_units(score: Score, index: Index, data: Dataset) -> Score:
    if data.points.unit == 1 or score.reason:
        return score
    if not index.degree:
        return replace(score, parts={})  # the parts' own degrees are not declared
    with np.errstate(all="ignore"):
        factor = np.float64(data.points.distance_unit) ** index.degree
        value = float(score.value * factor)
    if math.isfinite(score.value) and score.value != 0 and not 1e-300 < abs(value) < math.inf:
        return Score.undefined("its value is outside the range of floating point; rescale the data")
    error = score.standard_error and score.standard_error * float(factor)
    return Score(
        score.value if math.isnan(value) else value, standard_error=error, passes=score.passes
    )
