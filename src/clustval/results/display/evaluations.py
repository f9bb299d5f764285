"""How the scores of one clustering are shown."""

import math
from functools import cached_property

from clustval.indices.registry import Request, Score
from clustval.report.records import Cell, Grid, Section, Summary
from clustval.report.wording import index_value, percent
from clustval.results.contents.evaluation import EvaluationContents
from clustval.results.contents.separation import band, second_opinion
from clustval.results.display.base import Display, data_record
from clustval.results.display.cluster_summary import ClusterSummary
from clustval.runtime.errors import counted

BETTER = {"max": "higher", "min": "lower"}


class EvaluationDisplay(Display):
    title = "How good is this clustering?"

    def __init__(self, evaluation: EvaluationContents) -> None:
        self.evaluation = evaluation
        self.clusters = counted(evaluation.partition.k, "cluster")

    @cached_property
    def cluster_summary(self) -> ClusterSummary:
        found = self.evaluation
        return ClusterSummary(
            found.data, found.partition, silhouette=found.details.get("silhouette")
        )

    def summary(self) -> Summary:
        headline = self._headline(self.evaluation.get("silhouette", math.nan))
        return Summary(headline, grids=[self._grid], notes=self.evaluation.notes)

    def opening(self) -> Summary:
        if math.isnan(self._silhouette):
            return self.summary()
        reason = (
            "That goes by the silhouette, which runs from -1 to 1. It favours round clusters, and "
            "is lower when there are many columns, so see the plots too."
        )
        return Summary(self._headline(self._silhouette), [reason], notes=self.evaluation.notes)

    def tiles(self) -> dict[str, str]:
        found = self.evaluation
        tiles = {"Clusters": f"{found.partition.k:,}", "Rows": f"{len(found.data):,}"}
        if found.coverage < 1:
            tiles["Rows in a cluster"] = percent(found.coverage)
        defined = [name for name in found if name not in found.reasons]
        return tiles | {name: index_value(found[name]) for name in defined[:2]}

    def sections(self) -> list[Section]:
        return [*self.cluster_summary.sections(), Section("The indices", grids=[self._grid])]

    def record(self) -> dict[str, str]:
        return data_record(self.evaluation.data)

    @property
    def _silhouette(self) -> float:
        known = self.evaluation.get("silhouette", math.nan)
        return self.cluster_summary.silhouettes.mean if math.isnan(known) else known

    def _headline(self, silhouette: float) -> str:
        if math.isnan(silhouette):
            return f"{self.clusters} in {counted(len(self.evaluation.data), 'row')}."
        known = self.evaluation.details.get("silhouette")
        about = "" if known and known.per_point is not None else "about "
        words, figures = f"{band(silhouette)} separated", f"{about}{silhouette:z.2f}"
        if known is None:
            second = second_opinion(self.evaluation.data, self.evaluation.partition, silhouette)
        else:
            second = self.evaluation.separation
        if second:
            words = second.words
            if second.preparation:
                figures = f"about {second.silhouette:z.2f} then, and {figures} as given"
        return f"{self.clusters}, {words} (silhouette {figures})."

    @property
    def _grid(self) -> Grid:
        found = self.evaluation
        rows = [_row(found.requests[name], score) for name, score in found.details.items()]
        return Grid(["index", "value", "reading"], rows, prose=(0, 2))


def _row(request: Request, score: Score) -> list[Cell]:
    name, index = str(request), request.index
    if score.reason:
        return [Cell(name), Cell("undefined"), Cell(score.reason)]
    (low, high), bar = index.bounds, None
    reading = [f"{BETTER[index.best]} is better"] if index.best in BETTER else []
    if math.isfinite(high - low):
        reading.append(f"from {low:g} to {high:g}")
        bar = min(max((score.value - low) / (high - low), 0.0), 1.0)
    value = Cell(index_value(score.value, score.standard_error), bar=bar)
    return [Cell(name), value, Cell(", ".join(reading))]
