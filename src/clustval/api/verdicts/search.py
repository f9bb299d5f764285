"""The judge's search of a data set, which every verdict starts from."""

from dataclasses import dataclass, replace
from typing import Any

from clustval.api.options import open_data
from clustval.data.dataset import Dataset
from clustval.judge.finding import Finding
from clustval.judge.model import shipped_judge
from clustval.judge.preparing.relevance import Relevance
from clustval.judge.preparing.sample import Sample
from clustval.judge.search import FEWEST_ROWS, rank_candidates
from clustval.runtime.errors import InputError
from clustval.runtime.precompiling import prepare

BY_MATCHES = ("gower", "hamming", "manhattan")  # the metrics that people take for categories


@dataclass(frozen=True, eq=False)
class Search:
    """`relevance` is None where the user settled the preparation."""

    data: Dataset
    sample: Sample
    finding: Finding
    relevance: Relevance | None

    @classmethod
    def open(cls, X: Any, options: dict[str, Any]) -> "Search":
        if options.get("scale") == "auto":
            options = options | {"scale": None}
        data, _ = open_data(X, options, for_model=True)
        search, metric = cls.of(data), data.points.metric
        if search.finding.has_clusters and (metric.is_boolean or metric.name in BY_MATCHES):
            return replace(search, finding=_checked_on_columns(search.finding, X, options))
        return search

    @classmethod
    def of(cls, data: Dataset, at_most: float = 1.0, sample: Sample | None = None) -> "Search":
        prepare("choose", data.settings)
        sample = sample or Sample.draw(data)
        if len(sample.rows) < FEWEST_ROWS:
            raise InputError(f"It takes {FEWEST_ROWS} rows to look for clusters, not {len(data)}.")
        preprocessings, relevance = sample.spaces(data)
        ranking = rank_candidates(sample.columns, preprocessings, data.settings, shipped_judge())
        return cls(data, sample, Finding(ranking, at_most), relevance)

    @property
    def notes(self) -> list[str]:
        """How the table was read."""
        return list(self.data.points.notes if self.relevance else self.data.points.remarks)


def _checked_on_columns(finding: Finding, X: Any, options: dict[str, Any]) -> Finding:
    """Distances alone show each combination of categories as a cluster. The columns know better."""
    plain = options | {"metric": None, "scale": None}
    data, _ = open_data(X, plain, is_kept=False, for_model=True)
    sample = Sample.draw(data)
    if len(sample.rows) < FEWEST_ROWS or not sample.columns.is_coarse.any():
        return finding
    return Finding(finding.ranking, at_most=Search.of(data, sample=sample).finding.structure)
