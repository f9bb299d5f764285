"""How the answer of `choose` is shown."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from clustval.report.records import Cell, Grid, Section, Summary
from clustval.report.splits import Splits
from clustval.report.wording import percent
from clustval.results.contents.verdict import VerdictContents
from clustval.results.display.base import Display, data_record
from clustval.results.display.briefing import briefing
from clustval.results.display.choices import Choices, splits_picture
from clustval.results.display.cluster_summary import ClusterSummary
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import counted, listed
from clustval.selection.candidates import Candidate

MAX_PRINTED = 20
INDICES = (
    "The classical indices, on the best clustering found for each number of clusters. Each picks "
    "one, marked by a dot, even where every cut is arbitrary."
)


class VerdictDisplay(Display):
    title = "Clusters in the data"

    def __init__(self, verdict: VerdictContents) -> None:
        self.verdict = verdict
        self.choices = Choices(verdict.comparison, verdict.comparison.recommended)

    @cached_property
    def cluster_summary(self) -> ClusterSummary:
        verdict = self.verdict
        found = self.cluster_summary_of(verdict.levels[0])
        return replace(found, described=lambda: verdict.description)

    def cluster_summary_of(self, level: Candidate) -> ClusterSummary:
        verdict = self.verdict
        coarser = [each.partition for each in verdict.levels if each.k < level.k]
        nearest = min(coarser, key=lambda each: abs(np.log(each.k**2 / level.k)), default=None)
        prepared = verdict.comparison.data, verdict.judged_rows
        return ClusterSummary(verdict.data, level.partition, prepared, coarser=nearest)

    @property
    def splits(self) -> Splits:
        found, ks = self.cluster_summary, [level.k for level in self.verdict.levels]
        return self.choices.splits(found.colouring[self.verdict.judged_rows], ks, found.legend)

    def summary(self) -> Summary:
        return self._printed({})

    def full_summary(self) -> Summary:
        if self.verdict.k == 1:
            return self.summary()
        found = self._printed({"stability": self.verdict.stability})
        return replace(found, grids=[*found.grids, self.choices.index_grid()])

    def opening(self) -> Summary:
        return Summary(self.verdict.headline, notes=self.verdict.notes)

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
        sections = self.cluster_summary.what_they_are(verdict.stability, self._doubtful)
        if len(verdict.levels) > 1:
            sections.append(self._other_levels)
        return [briefing(verdict), *sections, self._method]

    def record(self) -> dict[str, str]:
        record = data_record(self.verdict.data)
        del record["Noise policy"]  # every row gets a cluster
        return record

    def _printed(self, facts: dict[str, Floats]) -> Summary:
        verdict, found = self.verdict, self.cluster_summary
        summary = replace(self.opening(), reasons=verdict.explanation)
        if verdict.k == 1:
            return summary
        cards = found.cards(facts.get("stability"), self._doubtful)[:MAX_PRINTED]
        return replace(summary, grids=[found.grid(facts, MAX_PRINTED)], cards=cards)

    @property
    def _doubtful(self) -> Floats:
        verdict = self.verdict
        counts = np.bincount(verdict.partition.codes + 1, verdict.doubtful, verdict.k + 1)[1:]
        return counts / verdict.partition.sizes

    @property
    def _method(self) -> Section:
        verdict, pictures, grids = self.verdict, self.cluster_summary.silhouette_pictures(), []
        if len(verdict.comparison.candidates) > 1:
            grid = self.choices.index_grid()
            grids.append(replace(grid, caption=f"{INDICES} {grid.caption}".strip()))
            pictures[:0] = [splits_picture(self.splits)] if verdict.k > 1 else []
        introduction = " ".join(verdict.explanation)
        return Section("How the answer was reached", introduction, (), pictures, grids)

    @property
    def _other_levels(self) -> Section:
        verdict, the_map = self.verdict, self.cluster_summary.map
        pictures = [
            self.cluster_summary_of(level).view_picture(counted(level.k, "cluster"), the_map)
            for level in verdict.levels[1:]
        ]
        ks = sorted(level.k for level in verdict.levels)
        rows = [
            [
                Cell(f"Cluster {parent} of {coarse}"),
                Cell(f"{listed(np.flatnonzero(parents == parent), limit=fine)} of {fine}"),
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
