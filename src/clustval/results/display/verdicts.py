"""How the answer of `choose` is shown."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from clustval.report.records import Cell, Grid, Section, Summary
from clustval.report.splits import Splits
from clustval.report.wording import percent
from clustval.results.contents.verdict import VerdictContents
from clustval.results.display.base import Display, data_record
from clustval.results.display.choices import Choices, splits_picture
from clustval.results.display.cluster_summary import ClusterSummary
from clustval.runtime.errors import counted, listed
from clustval.selection.candidates import Candidate

MAX_PRINTED = 20


class VerdictDisplay(Display):
    title = "Clusters in the data"

    def __init__(self, verdict: VerdictContents) -> None:
        self.verdict = verdict
        self.choices = Choices(verdict.comparison, verdict.comparison.recommended)

    @cached_property
    def cluster_summary(self) -> ClusterSummary:
        return self.cluster_summary_of(self.verdict.levels[0])

    def cluster_summary_of(self, level: Candidate) -> ClusterSummary:
        verdict = self.verdict
        return ClusterSummary(
            verdict.data, level.partition, (verdict.comparison.data, verdict.judged_rows)
        )

    @property
    def splits(self) -> Splits:
        labels = self.cluster_summary.labels[self.verdict.judged_rows]
        return self.choices.splits(labels, [level.k for level in self.verdict.levels])

    def summary(self) -> Summary:
        grids = [self.cluster_summary.grid({}, MAX_PRINTED)] if self.verdict.k > 1 else []
        return replace(self.opening(), grids=grids)

    def full_summary(self) -> Summary:
        if self.verdict.k == 1:
            return self.summary()
        clusters = self.cluster_summary.grid({"stability": self.verdict.stability}, MAX_PRINTED)
        return replace(self.opening(), grids=[clusters, self.choices.index_grid()])

    def opening(self) -> Summary:
        return Summary(self.verdict.headline, self.verdict.explanation, notes=self.verdict.notes)

    def tiles(self) -> dict[str, str]:
        verdict = self.verdict
        tiles = {
            "Clusters": "None" if verdict.k == 1 else f"{verdict.k:,}",
            "Rows": f"{len(verdict.data):,}",
        }
        if verdict.k > 1:
            tiles["Rows on a border"] = percent(verdict.doubtful.mean())
        return tiles | {"Outlying rows": percent(verdict.outliers.mean())}

    def sections(self) -> list[Section]:
        verdict = self.verdict
        sections = self.cluster_summary.sections(verdict.stability if verdict.k > 1 else None)
        if len(verdict.levels) > 1:
            sections.append(self._other_levels)
        introduction = (
            "The classical indices, on the best clustering found for each number of clusters. A "
            "ring marks each one's own choice, and the grey band is the verdict."
        )
        if verdict.k == 1:
            introduction = (
                "The classical indices cannot answer that there are no clusters: each picks the "
                "best way to cut the data, marked by a ring, even where every cut is arbitrary."
            )
        if len(verdict.comparison.candidates) > 1:
            pictures = self.choices.curve_pictures()
            if verdict.k > 1:
                pictures.append(splits_picture(self.splits))
            sections.append(Section("Other numbers of clusters", introduction, pictures=pictures))
        return sections

    def record(self) -> dict[str, str]:
        record = data_record(self.verdict.data)
        del record["Noise policy"]  # every row gets a cluster
        return record

    @property
    def _other_levels(self) -> Section:
        verdict = self.verdict
        pictures = [
            self.cluster_summary_of(level).view_picture(counted(level.k, "cluster"))
            for level in verdict.levels[1:]
        ]
        ks = sorted(level.k for level in verdict.levels)
        rows = [
            [
                Cell(f"Cluster {parent} of {coarse}"),
                Cell(f"{listed(np.flatnonzero(parents == parent), limit=30)} of {fine}"),
            ]
            for coarse, (fine, parents) in zip(ks, verdict.nesting.items())
            for parent in np.flatnonzero(np.bincount(parents) > 1)
        ]
        introduction = (
            "The data are well described at more than one level of detail, and the finer clusters "
            "nest inside the coarser. Take the level that suits your purpose."
        )
        grid = Grid(["Coarser cluster", "Splits into"], rows, prose=(0, 1))
        return Section("Other levels", introduction, pictures=pictures, grids=[grid])
