"""What a `Study` holds and works out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from clustval.results.plain import plain
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, counted, listed, require_choice
from clustval.statistics.contingency import unknown_truth_remarks
from clustval.studies.measures import MEASURES, Friedman, summarise
from clustval.studies.regression import Regression
from clustval.studies.runs import tabulate
from clustval.studies.sources import StudySet
from clustval.studies.trials import POOLED, SIGNS, TARGETS, Design, Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure


USUALLY = 0.95
NO_CHOICE = "No set has two candidates for an index to choose between"


@dataclass(frozen=True, eq=False, repr=False)
class StudyContents:
    """A `Study` without its display. The fields are described there."""

    design: Design
    scores: pd.DataFrame
    picks: pd.DataFrame
    failures: pd.DataFrame
    dominated: Sequence[str] = ()
    n_unknown: int = 0
    inputs: Sequence[str] = ()
    rescaled: Sequence[str] = ()

    @classmethod
    def of(cls, design: Design, sets: Sequence[StudySet], outcomes: Sequence[Outcome]) -> Self:
        scores, picks, failures = (
            tabulate(sets, outcomes, part) for part in ("scores", "picks", "failures")
        )
        dominated = [each.name for each in sets if each.points.dominant is not None]
        n_unknown = sum(each.n_unknown for each in sets)
        inputs = [each.path for each in sets if each.path]
        rescaled = [each.name for each in sets if each.points.scale]
        result = cls(design, scores, picks, failures, dominated, n_unknown, inputs, rescaled)
        if result.scores.empty:
            first = result.failures.iloc[0]
            raise InputError(f"No set could be clustered. {first['set']}: {first['reason']}")
        return result

    @property
    def table(self) -> pd.DataFrame:
        """The `summary`; or the regression's ranking, if no set had candidates to choose from."""
        return self.default_regression.ranking if self.picks.empty else self.summary()

    @property
    def recommended(self) -> str:
        """The index at the top of `table`."""
        return self.default_regression.recommended if self.picks.empty else str(self.table.index[0])

    def summary(self, algorithm: str | None = None, kind: str | None = None) -> pd.DataFrame:
        """Return each index's measures with their 95% intervals, best first."""
        return summarise(self._picks(algorithm, kind))

    def by_kind(self, measure: str = "agreement", algorithm: str | None = None) -> pd.DataFrame:
        """Return a measure's mean, with a row for each index and a column for each kind of data."""
        require_choice("measure", measure, MEASURES)
        picks = self._picks(algorithm)
        means = picks.groupby(["index", "kind"])[measure].mean().unstack()
        return means.loc[summarise(picks).index, picks["kind"].unique()]

    def friedman(
        self, measure: str = "agreement", algorithm: str | None = None, kind: str | None = None
    ) -> Friedman:
        """Test whether the indices differ in a measure, and by how much two must differ."""
        require_choice("measure", measure, MEASURES)
        return Friedman.of(self._picks(algorithm, kind), measure)

    def regression(self, indices: Sequence[str] | None = None, folds: Any = 10) -> Regression:
        """Predict the Jaccard, Rand and Fowlkes-Mallows scores from the indices.

        Parameters
        ----------
        indices
            The predictors: by default every index that is maximised or minimised, but for those
            that are often undefined, since a row needs a value for each.
        folds
            The number of folds for cross-validation, or the fold of each row of `scores`.
        """
        requests = self.design.requests
        rules = {str(each): each.index.best for each in requests if each.index.best in SIGNS}
        for name in indices or ():
            require_choice("maximised or minimised index of this study", name, rules)
        if not rules:
            raise InputError("A regression needs an index that is maximised or minimised.")
        n_values = np.isfinite(self.scores[list(rules)]).sum()
        usual = n_values.index[n_values >= USUALLY * n_values.max()]
        chosen = {name: rules[name] for name in indices or usual}
        return Regression.of(self.scores, chosen, list(TARGETS), folds, self.design.settings.rng())

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Every plot that these results allow, by name."""
        from clustval.report import study_plots

        figures = {"summary": self._main_figure(None)}
        if self.picks["kind"].nunique() > 1:
            figures["kinds"] = study_plots.kinds(self.by_kind(), "agreement")
        if self.can_test:
            figures["ranks"] = study_plots.critical_difference(self.friedman())
        return figures

    @property
    def notes(self) -> list[str]:
        notes = unknown_truth_remarks(self.n_unknown)
        if self.dominated:
            notes.append(
                f"In {listed(self.dominated, limit=4)}, the spread of one column dominates the "
                f"distances. If the columns have different units, pass {setting('scale', 'auto')}."
            )
        if self.rescaled:
            notes.append(f"The columns of {listed(self.rescaled, limit=4)} were rescaled.")
        if len(self.failures):
            first = self.failures.iloc[0]
            notes.append(
                f"{counted(len(self.failures), 'candidate')} could not be made. The first is "
                f"{first['candidate']} on {first['set']}: {first['reason']}"
            )
        if self.picks.empty:
            names = [str(each) for each in self.design.requests]
            if unused := [name for name in names if name not in self.default_regression.predictors]:
                notes.append(
                    f"The regression leaves out {listed(unused)}: it needs indices that are "
                    "maximised or minimised, and nearly always have a value."
                )
            return notes
        picks = self._picks(None)
        silent = picks[picks.groupby("index")["k"].transform("count") == 0]
        notes += silent.drop_duplicates("index")["reason"].tolist()
        if absent := sorted(set(self.picks["index"]) - set(picks["index"])):
            notes.append(
                f"The table leaves out {listed(absent)}, whose rules read one curve over k. "
                "See each algorithm's own summary."
            )
        largest_k = self.scores.groupby("set")[["k", "true_k"]].max()
        if beyond := int((largest_k["true_k"] > largest_k["k"]).sum()):
            notes.append(f"On {counted(beyond, 'set')}, the true k is above every candidate's.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """Return the main results as plain data, ready for `json.dumps`."""
        record = {
            "recommended": self.recommended,
            "n_sets": self.scores["set"].nunique(),
            "table": self.table.to_dict("index"),
            "failures": self.failures.to_dict("records"),
            "notes": self.notes,
        }
        if self.picks.empty:
            record["regression"] = self.default_regression.figures.reset_index().to_dict("records")
        else:
            algorithms = self.picks["algorithm"].unique()
            record["algorithms"] = {
                each: self.summary(each).to_dict("index") for each in algorithms
            }
            record["kinds"] = self.by_kind().to_dict("index")
        if self.can_test:
            test = self.friedman()
            record["friedman"] = vars(test) | {"mean_ranks": test.mean_ranks.to_dict()}
        return dict(plain(record))

    def _main_figure(self, algorithm: str | None) -> "Figure":
        from clustval.report import study_plots

        if self.picks.empty:
            return study_plots.ranking(self.default_regression.correlations)
        return study_plots.intervals(self.summary(algorithm))

    @property
    def can_test(self) -> bool:
        """Whether there are enough sets and indices for `friedman`."""
        return not self.picks.empty and self._picks(None)[["set", "index"]].nunique().min() > 1

    @cached_property
    def default_regression(self) -> Regression:
        """`regression()`, fitted once: the result of a study in which no index had a choice."""
        try:
            return self.regression()
        except InputError as error:
            raise InputError(f"{NO_CHOICE}, which leaves only the regression. {error}") from None

    def _picks(self, algorithm: str | None, kind: str | None = None) -> pd.DataFrame:
        picks = self.picks
        if picks.empty:
            raise InputError(f"{NO_CHOICE}. Use .regression().")
        algorithms = list(picks["algorithm"].unique())
        algorithm = algorithm or (POOLED if POOLED in algorithms else algorithms[0])
        for column, wanted in {"algorithm": algorithm, "kind": kind}.items():
            if wanted is not None:
                require_choice(column, wanted, picks[column].unique())
                picks = picks[picks[column] == wanted]
        return picks
