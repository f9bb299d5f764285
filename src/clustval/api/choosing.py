"""How many clusters are there, if any?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, Unpack

from clustval.api.keywords import Options
from clustval.api.options import open_data
from clustval.api.public import public
from clustval.api.sweeping import score_comparison
from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.indices.registry import Request
from clustval.judge import reasons
from clustval.judge.finding import Finding, stabilities
from clustval.judge.labelling.extension import SampleExtension
from clustval.judge.labelling.predictor import NearestLabelPredictor
from clustval.judge.model import shipped_judge
from clustval.judge.preparing.relevance import Relevance
from clustval.judge.preparing.sample import Sample
from clustval.judge.search import FEWEST_ROWS, rank_candidates
from clustval.results.comparison import Comparison
from clustval.results.verdict import Verdict
from clustval.runtime.chunks import is_dask
from clustval.runtime.errors import InputError
from clustval.selection.candidates import Candidate
from clustval.selection.requests import refusal

CLASSICAL = ("silhouette", "calinski_harabasz", "davies_bouldin")
BY_MATCHES = ("gower", "hamming", "manhattan")  # the metrics that people take for categories


@public
def choose(X: Any, **options: Unpack[Options]) -> Verdict:
    """Find the clusters in the data, or say that there is no evidence of any. Nothing needs tuning.

    Parameters
    ----------
    X
        An array, a frame or a `read_table` result. Columns may differ in unit and have gaps, and
        a frame may hold categories, identifiers and text. The verdict says what was done to them.
        Give `scale` or `metric` to settle the preparation yourself.

    Returns
    -------
    Verdict
        Its `k` is the number of clusters, or 1 if there are none, and `labels` has each row's.

    Examples
    --------
    >>> from clustval.datasets import example
    >>> choose(example()).k
    4
    """
    if is_dask(X):
        from clustval.api.dask_choosing import choose_on_sample

        return choose_on_sample(decide, X, **options)
    return decide(X, dict(options))[0]


def decide(X: Any, options: dict[str, Any]) -> tuple[Verdict, NearestLabelPredictor]:
    """Return the verdict, and what labels new rows by it."""
    if options.get("scale") == "auto":
        options = options | {"scale": None}
    data, _ = open_data(X, options, for_model=True)
    sample = Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS:
        raise InputError(f"It takes {FEWEST_ROWS} rows to look for clusters, not {len(data)}.")
    (finding, relevance), metric = _search(data, sample), data.points.metric
    if finding.has_clusters and (metric.is_boolean or metric.name in BY_MATCHES):
        finding = _checked_on_columns(finding, X, options)
    winner = finding.candidate(finding.winner).labels * finding.has_clusters
    extension = SampleExtension(data, sample, finding.pool, winner)
    notes = list(data.points.notes if relevance else data.points.remarks)
    if relevance:
        notes += reasons.preparation(finding, relevance, sample.names)
    return _verdict(finding, extension, notes + reasons.sampling(extension))


def _search(data: Dataset, sample: Sample) -> tuple[Finding, Relevance | None]:
    preprocessings, relevance = sample.preprocessings(data.points)
    ranking = rank_candidates(sample.columns, preprocessings, data.settings, shipped_judge())
    return Finding(ranking), relevance


def _checked_on_columns(finding: Finding, X: Any, options: dict[str, Any]) -> Finding:
    """Distances alone show each combination of categories as a cluster. The columns know better."""
    plain = options | {"metric": None, "scale": None}
    data, _ = open_data(X, plain, is_kept=False, for_model=True)
    sample = Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS or not sample.columns.is_coarse.any():
        return finding
    return Finding(finding.ranking, at_most=_search(data, sample)[0].structure)


def _verdict(
    finding: Finding, extension: SampleExtension, notes: list[str]
) -> tuple[Verdict, NearestLabelPredictor]:
    @cache
    def predictor_of(place: int | None) -> NearestLabelPredictor:
        labels = finding.candidate(finding.winner if place is None else place).labels
        return extension.predictor(labels * (place is not None))

    def candidate(place: int | None) -> Candidate:
        partition = Partition(extension.labels(predictor_of(place)))
        family = "no clusters" if place is None else finding.candidate(place).family
        return Candidate(f"{family} k={partition.k}", partition)

    places: Sequence[int | None] = finding.levels if finding.has_clusters else [None]
    levels: list[Candidate] = []
    for level in map(candidate, places):  # copies may merge clusters, and so make two levels one
        levels += [level] * (not levels or level.k not in (1, *(each.k for each in levels)))
    others = (candidate(place) for place in finding.best_by_k)
    runner_up = next((each for each in others if each.k not in (1, levels[0].k)), None)
    predictor, k = predictor_of(places[0]), levels[0].k
    most = 2 * finding.candidate(finding.winner).k + 8  # further off, they only stretch the plots
    rivals = [predictor_of(p) for p in finding.best_by_k if finding.candidate(p).k <= most]
    comparison = _compared(extension, [predictor, *rivals])
    choices = {name: each.k if each else None for name, each in comparison.choices.items()}
    data, sample = extension.data, extension.sample
    judged = sample.columns, finding.pool.preprocessing, levels[0].labels[sample.rows]
    verdict = Verdict(
        data=data,
        levels=levels,
        confidence=finding.confidence,
        runner_up=runner_up,
        certainty=extension.certainty(predictor),
        outliers=extension.outliers(predictor),
        explanation=reasons.explanation(finding, k, runner_up.k if runner_up else None, choices),
        notes=notes,
        comparison=comparison,
        judged_rows=extension.rows,
        _resample=partial(stabilities, *judged, k, data.settings),
    )
    return verdict, predictor


def _compared(
    extension: SampleExtension, predictors: Sequence[NearestLabelPredictor]
) -> Comparison:
    """Score the first clustering at each k with the classical indices, in the verdict's space."""
    data, rows, by_k = extension.data, extension.rows, dict[int, Candidate]()
    for predictor in predictors:
        partition = Partition(predictor.anchor_labels[extension.nearest[rows, 0]])
        by_k.setdefault(partition.k, Candidate(f"k={partition.k}", partition, asked_k=partition.k))
    points = replace(extension.space.place(data.points.take(rows)), weights=None)
    judged = Dataset(points, replace(data.settings, sample_size=None))
    requests = [each for each in map(Request.parse, CLASSICAL) if not refusal(each.index, points)]
    comparison = score_comparison(judged, [by_k[k] for k in sorted(by_k)], requests, {})
    return replace(comparison, recommended=next(iter(by_k.values())))
