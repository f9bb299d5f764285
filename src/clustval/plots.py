"""Every plot as a function of a result. Each draws on `ax`, or on new axes, and returns them.

Those of one clustering take an `Evaluation`, a `Comparison` or a `Verdict`. They show its
recommended clustering, unless `candidate` is another, such as `comparison.best("cip")` or one of
`verdict.levels`.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from clustval.data.dataset import Clustering
from clustval.data.partition import Partition
from clustval.indices.registry import Request
from clustval.report.clusters import draw_sizes
from clustval.report.curves import draw_together, draw_votes
from clustval.report.index_plots import draw_covers, draw_pairs
from clustval.report.style import PALETTE
from clustval.results.comparison import Comparison
from clustval.results.display.base import new_figure
from clustval.results.display.choices import Choices
from clustval.results.display.cluster_summary import HALF_PAGE, ClusterSummary
from clustval.results.evaluation import Evaluation
from clustval.results.verdict import Verdict
from clustval.runtime.errors import InputError
from clustval.selection.candidates import Candidate
from clustval.selection.scoring import score_one
from clustval.statistics.noise import repeat_rows, resolve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "covers",
    "curve",
    "curves",
    "pairs",
    "parts",
    "profiles",
    "scatter",
    "silhouettes",
    "sizes",
    "splits",
    "votes",
]

Result: TypeAlias = Evaluation | Comparison | Verdict
Plot = TypeVar("Plot", bound=Callable[..., "Axes"])
WIDE = (7.5, 3.7)
_PARAMETERS = {
    "result": "What `evaluate`, `sweep`, `compare` or `choose` returned.",
    "candidate": "Another clustering than the recommended one.",
    "index": "One of the result's indices.",
    "indices": "Some of the result's indices; by default the first nine.",
    "options": "Those of the index, such as `form`.",
    "ax": "Where to draw; new axes by default.",
}


def _documented(plot: Plot) -> Plot:
    """Add the sections that all plots have in common."""
    names = inspect.signature(plot).parameters
    parameters = "".join(f"{name}\n    {_PARAMETERS[name]}\n" for name in names)
    more = ', "hy"' * ("index" in names)
    plot.__doc__ = (
        f"{plot.__doc__}\n\nParameters\n----------\n{parameters}\n"
        "Returns\n-------\nAxes\n    Those that it drew on.\n\nExamples\n--------\n"
        ">>> import clustval as cv\n"
        '>>> found = cv.sweep(cv.datasets.example(), "fcm", range(2, 6), ["hy", "xie_beni"])\n'
        f">>> ax = cv.plots.{plot.__name__}(found{more})"
    )
    return plot


@_documented
def scatter(
    result: Result, candidate: Candidate | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """Show the rows by cluster, on the map that the page has."""
    return _on(ax, _cluster_summary(result, candidate).view.draw)


@_documented
def silhouettes(
    result: Result, candidate: Candidate | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """Show the silhouettes of each cluster's rows, from best placed to worst."""
    return _on(ax, _cluster_summary(result, candidate).silhouettes.draw)


@_documented
def sizes(
    result: Result, candidate: Candidate | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """Show the number of rows in each cluster."""
    cluster_summary = _cluster_summary(result, candidate)
    return _on(ax, partial(draw_sizes, sizes=cluster_summary.sizes, names=cluster_summary.names))


@_documented
def profiles(
    result: Result, candidate: Candidate | None = None, *, ax: "Axes | None" = None
) -> "Axes":
    """Show each cluster's typical values in their own units, for the columns that differ most."""
    return _on(ax, _cluster_summary(result, candidate).draw_profiles, WIDE)


@_documented
def curve(
    result: Comparison | Verdict, index: str | Request, *, ax: "Axes | None" = None
) -> "Axes":
    """Show an index for each candidate, with a ring around its choice."""
    choices = _choices(result)
    return _on(ax, choices.curve(choices.comparison.column(index)).draw, choices.axis.size)


@_documented
def parts(
    result: Comparison | Verdict, index: str | Request, *, ax: "Axes | None" = None
) -> "Axes":
    """Show the ingredients of an index, such as compactness and separation, for each candidate."""
    choices = _choices(result)
    return _on(ax, choices.curve(choices.comparison.column(index)).draw_parts)


@_documented
def curves(
    result: Comparison | Verdict,
    indices: Sequence[str | Request] | None = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Show several indices on one axis, each from 0 to 1, with a ring around its choice."""
    choices = _choices(result)
    asked = [indices] if isinstance(indices, str | Request) else indices
    names = asked or list(choices.comparison.requests)[: len(PALETTE)]
    found = [choices.curve(choices.comparison.column(each)) for each in names]
    return _on(ax, partial(draw_together, curves=found), WIDE)


@_documented
def covers(
    result: Result, candidate: Candidate | None = None, *, ax: "Axes | None" = None, **options: Any
) -> "Axes":
    """Show the grid of `gpvi`, each cluster's ball, and the empty and shared cells under them."""
    return _inside(draw_covers, "gpvi", options, _cluster_summary(result, candidate), ax)


@_documented
def pairs(
    result: Result, candidate: Candidate | None = None, *, ax: "Axes | None" = None, **options: Any
) -> "Axes":
    """Show the edges that `ancv` measures within and between clusters, and the rows about them."""
    return _inside(draw_pairs, "ancv", options, _cluster_summary(result, candidate), ax)


@_documented
def votes(result: Comparison | Verdict, *, ax: "Axes | None" = None) -> "Axes":
    """Show how many indices select each candidate."""
    choices = _choices(result)
    counts = {choices.label(each.candidate): len(each.indices) for each in choices.comparison.votes}
    return _on(ax, partial(draw_votes, votes=counts))


@_documented
def splits(result: Comparison | Verdict, *, ax: "Axes | None" = None) -> "Axes":
    """Show how the rows flow from few clusters to many, around the recommended number."""
    _choices(result)
    return _on(ax, result.display().splits.draw, WIDE)


def _on(
    ax: "Axes | None", draw: Callable[["Axes"], None], size: tuple[float, float] = HALF_PAGE
) -> "Axes":
    ax = new_figure(*size).subplots() if ax is None else ax
    draw(ax)
    return ax


def _inside(
    draw: Callable[["Axes", Clustering, dict[str, Any]], None],
    index: str,
    options: dict[str, Any],
    summary: ClusterSummary,
    ax: "Axes | None",
) -> "Axes":
    """Draw the clustering as an index sees it: for a verdict, the rows that were judged."""
    data, rows = summary.prepared or (summary.data, slice(None))
    request, partition = Request.parse(index, **options), Partition(summary.partition.codes[rows])
    (score,) = score_one(data, partition, [request], details=False).values()
    if score.reason:
        raise InputError(f"{index} has no value to show: {score.reason}.")
    if data.points.euclidean_values is None or data.points.n_columns < 2:
        raise InputError(f"The plot of {index} needs Euclidean rows of two columns or more.")
    clustering = resolve(data, partition, data.settings.noise)
    if data.points.weights is not None:
        clustering = repeat_rows(clustering)
    return _on(ax, lambda ax: draw(ax, clustering, request.index.defaults | options))


def _cluster_summary(result: Result, candidate: Candidate | None) -> ClusterSummary:
    if not isinstance(result, Result):
        raise InputError("Plot the result of cv.evaluate, cv.sweep, cv.compare or cv.choose.")
    if candidate is None:
        return result.display().cluster_summary
    if not isinstance(candidate, Candidate) or len(candidate.partition) != len(result.data):
        raise InputError(
            "The candidate must label all of the result's rows, as comparison.best(index) and "
            "verdict.levels do."
        )
    if isinstance(result, Verdict):
        return result.display().cluster_summary_of(candidate)
    return ClusterSummary(result.data, candidate.partition)


def _choices(result: Comparison | Verdict) -> Choices:
    if not isinstance(result, Comparison | Verdict):
        raise InputError("This plot needs the result of cv.sweep, cv.compare or cv.choose.")
    comparison = result.comparison if isinstance(result, Verdict) else result
    return Choices(comparison, comparison.recommended)
