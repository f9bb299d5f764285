"""How many clusters are there, if any?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, Unpack

import numpy as np

from clustval.api.keywords import Options
from clustval.api.options import open_data
from clustval.api.public import public
from clustval.api.sweeping import score_comparison
from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.indices.registry import Request
from clustval.judge import reasons
from clustval.judge.finding import Finding, stabilities
from clustval.judge.labelling.extension import Labeller, Labelling
from clustval.judge.preparing.preprocessing import plain_view, reasonable_views
from clustval.judge.preparing.sample import Sample, column_names
from clustval.judge.search import FEWEST_ROWS, Trial, shipped_judge
from clustval.results.comparison import Comparison
from clustval.results.verdict import Verdict
from clustval.runtime.chunks import is_dask
from clustval.runtime.errors import InputError
from clustval.selection.candidates import Candidate
from clustval.selection.requests import refusal

CLASSICAL = ("silhouette", "calinski_harabasz", "davies_bouldin")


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


def decide(X: Any, options: dict[str, Any]) -> tuple[Verdict, Labeller]:
    """Return the verdict, and what labels new rows by it."""
    if options.get("scale") == "auto":
        options = options | {"scale": None}
    data, _ = open_data(X, options, for_model=True)
    sample = Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS:
        raise InputError(f"It takes {FEWEST_ROWS} rows to look for clusters, not {len(data)}.")
    is_free = data.points.may_rescale
    views = reasonable_views(sample.columns) if is_free else [plain_view(sample.columns)]
    finding = Finding(Trial.hold(sample.columns, views, data.settings, shipped_judge()))
    labelling = Labelling(data, sample.rows, finding)
    notes = list(data.points.notes if is_free else data.points.remarks)
    if is_free:
        notes += reasons.preparation(finding, sample.columns, column_names(data.points))
    notes += reasons.sampling(len(data), len(np.unique(sample.rows)), labelling.groups)
    return _verdict(data, sample, labelling, notes)


def _verdict(
    data: Dataset, sample: Sample, labelling: Labelling, notes: list[str]
) -> tuple[Verdict, Labeller]:
    finding = labelling.finding
    labeller_of = cache(labelling.labeller)  # each takes a pass over all rows

    def candidate(place: int | None) -> Candidate:
        partition = Partition(labelling.labels(labeller_of(place)))
        family = "no clusters" if place is None else finding.entry(place).families[0]
        return Candidate(f"{family} k={partition.k}", partition)

    places: Sequence[int | None] = finding.levels if finding.has_clusters else [None]
    levels = [candidate(place) for place in places]
    others = (candidate(place) for place in finding.best_by_k)
    runner_up = next((each for each in others if each.k != levels[0].k), None)
    labeller = labeller_of(places[0])
    comparison = _finalists(labelling, labeller_of, places[0])
    choices = {name: each.k if each else None for name, each in comparison.choices.items()}
    second_k = runner_up.k if runner_up else None
    judged_labels = levels[0].labels[sample.rows]
    verdict = Verdict(
        data=data,
        levels=levels,
        confidence=finding.confidence,
        runner_up=runner_up,
        certainty=labelling.certainty(labeller),
        outliers=labelling.outliers(labeller),
        explanation=reasons.explanation(finding, levels[0].k, second_k, choices),
        notes=notes,
        comparison=comparison,
        judged_rows=labelling.rows,
        _resample=partial(
            stabilities, sample.columns, finding.view, judged_labels, levels[0].k, data.settings
        ),
    )
    return verdict, labeller


def _finalists(
    labelling: Labelling, labeller_of: Callable[[int | None], Labeller], winner: int | None
) -> Comparison:
    """Score the best finalist for each k with the classical indices, in the winner's space."""
    by_k: dict[int, Candidate] = {}
    finding = labelling.finding
    most = 2 * finding.entry(finding.winner).k + 8  # further off, they only stretch the plots
    for place in (winner, *(p for p in finding.best_by_k if finding.entry(p).k <= most)):
        partition = Partition(labeller_of(place).anchor_labels)
        by_k.setdefault(partition.k, Candidate(f"k={partition.k}", partition, asked_k=partition.k))
    judged = labelling.anchors.data
    judged = Dataset(
        replace(judged.points, weights=None), replace(judged.settings, sample_size=None)
    )
    requests = [
        each for each in map(Request.parse, CLASSICAL) if not refusal(each.index, judged.points)
    ]
    comparison = score_comparison(judged, [by_k[k] for k in sorted(by_k)], requests, {})
    return replace(comparison, recommended=next(iter(by_k.values())))
