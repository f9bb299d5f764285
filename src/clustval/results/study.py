"""What a study found."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from clustval.results.contents.study import StudyContents
from clustval.results.display.base import Displayed, in_pyplot
from clustval.studies.measures import summarise
from clustval.studies.store import check_folder, make_folder
from clustval.tables.atomic import PathLike, atomic_path
from clustval.tables.write import inert

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.studies import StudyDisplay


class Study(StudyContents, Displayed):
    """How well each index chose on each data set.

    Where a method takes an `algorithm`, the default is the choice among the candidates of all
    algorithms. Name one for the choice among its candidates alone.

    Attributes
    ----------
    scores
        A row for each candidate of each set: its agreement with the truth, and each index.
    picks
        A row for each set, algorithm and index: what the index selected, and how good that was.
    failures
        A row for each candidate that could not be made, with the reason.
    dominated
        The sets in which the unit of one column decides the distances.
    rescaled
        The sets whose columns were rescaled.
    n_unknown
        The number of rows, over all sets, that agreement leaves out for their unknown truth.
    inputs
        The files that were read, which `save` never writes over.
    """

    def plot(self, algorithm: str | None = None) -> "Figure":
        """Draw each index's measures with their intervals, or else the regression's ranking."""
        return in_pyplot(self._main_figure(algorithm))

    def plot_kinds(self, measure: str = "agreement", algorithm: str | None = None) -> "Figure":
        """Draw `by_kind` as a heat map."""
        from clustval.report import study_plots

        return in_pyplot(study_plots.kinds(self.by_kind(measure, algorithm), measure))

    def plot_ranks(self, measure: str = "agreement", algorithm: str | None = None) -> "Figure":
        """Draw the critical-difference diagram of `friedman`."""
        from clustval.report import study_plots

        return in_pyplot(study_plots.critical_difference(self.friedman(measure, algorithm)))

    def save(self, folder: PathLike) -> list[Path]:
        """Write the tables as CSV files and the plots as PNG files. Return their paths."""
        check_folder(folder, self.inputs)
        folder = make_folder(folder)
        tables = {"summary": self.table.rename_axis("index").reset_index(), "scores": self.scores}
        if self.picks.empty:
            tables["regression"] = self.default_regression.figures.reset_index()
        else:
            groups = self.picks.groupby(["algorithm", "kind"], sort=False)
            kinds = pd.concat({key: summarise(each) for key, each in groups}, names=groups.keys)
            tables |= {"kinds": kinds.reset_index(), "picks": self.picks}
        paths = []
        for name, table in (tables | {"failures": self.failures}).items():
            paths.append(folder / f"{name}.csv")
            with atomic_path(paths[-1]) as scratch:
                table.map(inert).to_csv(scratch, index=False)
        if self.picks.empty:
            paths.append(folder / "regression.txt")
            with atomic_path(paths[-1]) as scratch:
                scratch.write_text(f"{self.default_regression}\n", encoding="utf-8")
        for name, figure in self.figures.items():
            paths.append(folder / f"{name}.png")
            with atomic_path(paths[-1]) as scratch:
                figure.savefig(scratch, dpi=150)
        return paths

    def display(self) -> "StudyDisplay":
        from clustval.results.display.studies import StudyDisplay

        return StudyDisplay(self)
