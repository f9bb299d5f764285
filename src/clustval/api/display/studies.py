"""How a study of indices is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from clustval.api.display.base import Display, settings_record
from clustval.data.errors import listed
from clustval.report.records import Cell, Grid, Picture, Section, Summary

if TYPE_CHECKING:
    import pandas as pd

    from clustval.api.study_result import Study

DESCRIPTIONS = {
    "summary": "How well each index did",
    "kinds": "Each index on each kind of data",
    "ranks": "The mean rank of each index",
}


@dataclass(frozen=True)
class StudyDisplay(Display):
    """`texts` is the study's table in words, and `conclusions` are whole sentences."""

    study: "Study"
    texts: "pd.DataFrame"
    conclusions: Sequence[str]
    title = "Which index to trust?"

    def summary(self) -> Summary:
        headline = f"Recommended: {self.study.recommended}."
        return Summary(headline, self.conclusions, [self._grid], self.study.notes)

    def tiles(self) -> dict[str, str]:
        return {
            "Data sets": f"{self.study.scores['set'].nunique():,}",
            "Candidates": f"{len(self.study.scores):,}",
            "Indices": f"{len(self.texts):,}",
        }

    def sections(self) -> list[Section]:
        pictures = [Picture(each, DESCRIPTIONS[name]) for name, each in self.study.figures.items()]
        return [Section("The indices", grids=[self._grid]), Section("Plots", pictures=pictures)]

    def record(self) -> dict[str, str]:
        design = self.study.design
        return {"Algorithms": listed(design.methods, limit=20)} | settings_record(design.settings)

    @property
    def _grid(self) -> Grid:
        rows = [[Cell(str(text)) for text in row] for row in self.texts.itertuples()]
        return Grid(["index", *self.texts.columns], rows)
