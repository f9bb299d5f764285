"""How the tests for clusters are shown."""

from typing import TYPE_CHECKING

from clustval.diagnosing.repair import LEVEL
from clustval.report.records import Cell, Grid, Picture, Section, Summary
from clustval.report.style import INK, tidy
from clustval.report.wording import index_value, p_value, percent
from clustval.results.contents.clusterability import ASSUMPTIONS, ClusterabilityContents
from clustval.results.display.base import Display, data_record
from clustval.runtime.errors import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ClusterabilityDisplay(Display):
    title = "Is there anything to find?"

    def __init__(self, result: ClusterabilityContents) -> None:
        self.result, self.outcomes = result, result.evidence.outcomes

    def summary(self) -> Summary:
        found = self.result
        headline = "The data have clusters." if found.has_clusters else "No evidence of clusters."
        rejecting = [name for name, each in self.outcomes.items() if each.p_value <= LEVEL]
        reasons = [
            f"Weighed against twins without clusters, the best clustering found puts the chance "
            f"of any at {percent(found.chance)}.",
            f"Tests that reject their null at {LEVEL:.0%}: {listed(rejecting) or 'none'}.",
        ]
        return Summary(headline, reasons, [self._grid()], found.notes)

    def tiles(self) -> dict[str, str]:
        chance, n = percent(self.result.chance), len(self.result.data)
        return {"Chance of clusters": chance, "Rows": f"{n:,}"}

    def sections(self) -> list[Section]:
        picture = Picture.drawn(self.draw, (6, 4), "The tested rows on their main axes")
        return [Section("The tests", grids=[self._grid()]), Section("The rows", pictures=[picture])]

    def record(self) -> dict[str, str]:
        return data_record(self.result.data)

    def draw(self, ax: "Axes") -> None:
        axes = self.result.evidence.main_axes
        if has_two := axes.shape[1] > 1:
            ax.scatter(axes[:, 0], axes[:, 1], 8, INK, alpha=0.6, linewidths=0)
        else:
            ax.hist(axes[:, 0], 40, color=INK)
        tidy(ax, "The rows as they were tested", "main axis", "second axis" if has_two else "rows")

    def _grid(self) -> Grid:
        rows = [
            [*map(Cell, (name, index_value(statistic), p_value(chance), ASSUMPTIONS[name]))]
            for name, (statistic, chance) in self.outcomes.items()
        ]
        return Grid(["test", "statistic", "p", "its null"], rows, prose=(0, 3))
