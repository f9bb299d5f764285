"""How a study of indices is shown."""

import pandas as pd

from clustval.report.records import Cell, Grid, Picture, Section, Summary
from clustval.report.wording import NOTHING
from clustval.results.contents.study import StudyContents
from clustval.results.display.base import Display, settings_record
from clustval.runtime.errors import counted, listed
from clustval.studies.measures import MEASURES

DESCRIPTIONS = {
    "summary": "How well each index did",
    "kinds": "Each index on each kind of data",
    "ranks": "The mean rank of each index",
}


class StudyDisplay(Display):
    title = "Which index to trust?"

    def __init__(self, study: StudyContents) -> None:
        self.study, self.table = study, study.table
        self.n_sets = study.scores["set"].nunique()

    def summary(self) -> Summary:
        study = self.study
        scope = (
            f"{counted(self.n_sets, 'data set')}, with {len(study.scores):,} candidates from "
            f"{listed(study.design.methods)}."
        )
        reasons = [scope, *self._conclusions]
        return Summary(f"Recommended: {study.recommended}.", reasons, [self._grid], study.notes)

    def tiles(self) -> dict[str, str]:
        return {
            "Data sets": f"{self.n_sets:,}",
            "Candidates": f"{len(self.study.scores):,}",
            "Indices": f"{len(self.table):,}",
        }

    def sections(self) -> list[Section]:
        pictures = [Picture(each, DESCRIPTIONS[name]) for name, each in self.study.figures.items()]
        return [Section("The indices", grids=[self._grid]), Section("Plots", pictures=pictures)]

    def record(self) -> dict[str, str]:
        design = self.study.design
        return {"Algorithms": listed(design.methods, limit=20)} | settings_record(design.settings)

    @property
    def _conclusions(self) -> list[str]:
        if self.study.picks.empty:
            return self.study.default_regression.sentences
        lines = ["Brackets hold 95% intervals."]
        if self.study.can_test:
            test = self.study.friedman()
            lines.append(repr(test))
            leader, *close = test.groups[0]
            if close:
                lines.append(f"By rank {leader} leads, and cannot be told from {listed(close)}.")
        return lines

    @property
    def _grid(self) -> Grid:
        texts = (_ranking_texts if self.study.picks.empty else _measure_texts)(self.table)
        rows = [[Cell(str(text)) for text in row] for row in texts.itertuples()]
        return Grid(["index", *texts.columns], rows)


def _ranking_texts(table: pd.DataFrame) -> pd.DataFrame:
    return table.map("{:z.2f}".format).assign(tree_splits=table["tree_splits"])


def _measure_texts(table: pd.DataFrame) -> pd.DataFrame:
    text = table.map("{:z.2f}".format)
    columns = {
        name: (text[name] + " (" + text[f"{name}_low"] + " to " + text[f"{name}_high"] + ")")
        .where(table[f"{name}_low"].notna(), text[name])
        .where(table[name].notna(), NOTHING)
        for name in MEASURES
    }
    return pd.DataFrame(columns | {"answered": table["answered"].map("{:.0%}".format)})
