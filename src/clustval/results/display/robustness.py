"""How a robustness sweep is shown."""

from clustval.report.records import Cell, Grid, Picture, Section, Summary
from clustval.report.wording import NOTHING, percent
from clustval.results.contents.robustness import RobustnessContents
from clustval.results.display.base import Display, data_record
from clustval.runtime.errors import counted


class RobustnessDisplay(Display):
    title = "Does the number of clusters survive a change of fuzzifier?"

    def __init__(self, robustness: RobustnessContents) -> None:
        self.robustness = robustness
        self.data = next(iter(robustness.comparisons.values())).data

    def summary(self) -> Summary:
        k = self.robustness.k
        headline = f"The usual choice is {counted(k, 'cluster')}." if k else "No index chooses a k."
        return Summary(headline, grids=[self._grid], notes=self.robustness.notes)

    def tiles(self) -> dict[str, str]:
        return {
            "Usual choice": str(self.robustness.k or NOTHING),
            "Rows": f"{len(self.data):,}",
            "Fuzzifiers": str(len(self.robustness.comparisons)),
        }

    def sections(self) -> list[Section]:
        from clustval.report.fuzzy_plots import choices_by_fuzzifier

        figure = choices_by_fuzzifier(self.robustness.choices, self.robustness.k)
        picture = Picture(figure, "The k that each index chooses at each fuzzifier")
        return [Section("Each index's choice", pictures=[picture], grids=[self._grid])]

    def record(self) -> dict[str, str]:
        return data_record(self.data)

    @property
    def _grid(self) -> Grid:
        found = self.robustness
        rows = [
            [
                Cell(name),
                *(Cell(str(k or NOTHING)) for k in [*row.values(), usual]),
                Cell(percent(share), bar=share),
            ]
            for (name, row), (usual, share) in zip(found.choices.items(), found.favourites.values())
        ]
        return Grid(["index", *(f"m={m:g}" for m in found.comparisons), "usual k", "share"], rows)
