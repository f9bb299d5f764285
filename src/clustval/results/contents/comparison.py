"""What a `Comparison` holds and works out."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.data.dataset import Dataset
from clustval.indices.registry import Request, Score
from clustval.judge.dask_recommend import recommend_on_sample
from clustval.judge.recommend import Recommendation, recommend
from clustval.results.contents.evaluation import NOISE_TREATMENTS, estimate_notes, n_unassigned
from clustval.results.plain import plain
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, UndefinedIndexError, listed
from clustval.selection.candidates import Candidate
from clustval.selection.rules import MIN_COVERAGE, select
from clustval.selection.vote import Vote, count_votes
from clustval.statistics.dask_dataset import DaskDataset

if TYPE_CHECKING:
    import pandas as pd


HEAD_ROWS = 20_000  # more rows than these are taken to differ enough
MANY_INDICES = 8  # from here on the vote says more than each index does


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonContents:
    """A `Comparison` without its display. The fields are described there."""

    data: Dataset
    candidates: list[Candidate]
    requests: dict[str, Request]
    details: dict[str, list[Score]]
    failures: dict[str, str] = field(default_factory=dict)
    recommended: Candidate | None = None
    has_own_range: bool = False

    def best(
        self, index: str | Request | None = None, *, min_coverage: float = MIN_COVERAGE
    ) -> Candidate:
        """Return the candidate that an index selects or, without one, the recommended candidate.

        An index passes over candidates that assign less than the share `min_coverage` of the rows,
        while any assigns more. Raises `UndefinedIndexError` if no candidate qualifies.
        """
        if index is None:
            return self.levels[0]
        name = self.column(index)
        return select(self.requests[name].index, self.candidates, self.details[name], min_coverage)

    @property
    def levels(self) -> list[Candidate]:
        """The recommended candidate, and any that is a well-supported finer or coarser level."""
        if self.recommended:
            return [self.recommended]
        return [self.candidates[position] for position in self._judged.levels]

    @property
    def runner_up(self) -> Candidate | None:
        """The best candidate whose clusters differ from the recommended one's."""
        position = None if self.recommended else self._judged.runner_up
        return None if position is None else self.candidates[position]

    @property
    def merits(self) -> dict[str, float]:
        """By what the recommendation ranks the candidates, by name, from 0 to 1.

        A merit is 1 less the agreement with the true groups that a candidate is expected to lose
        against the best clustering that `choose` can find. One that cannot be judged has none.
        """
        found = {} if self.recommended else self._judged.merits
        return {self.candidates[position].name: merit for position, merit in found.items()}

    @property
    def doubt(self) -> str | None:
        """Why even the recommended candidate should not be trusted, if so."""
        if self.recommended or (self._judged.beats_chance and self._judged.has_clusters):
            return None
        if not self._judged.beats_chance:
            return "no candidate keeps neighbouring rows together much more than chance does"
        return "the data show no evidence of clusters, so no candidate is more than a cut"

    @cached_property
    def choices(self) -> dict[str, Candidate | None]:
        """What each index selects, or None if it selects nothing."""
        choices: dict[str, Candidate | None] = dict.fromkeys(self.requests)
        for name in choices:
            with suppress(UndefinedIndexError):
                choices[name] = self.best(name)
        return choices

    @property
    def votes(self) -> list[Vote]:
        """The candidates that the indices select, most votes first."""
        return count_votes(self.requests, self.choices)

    @property
    def has_many_indices(self) -> bool:
        """Whether there are so many indices that their vote is shown."""
        return len(self.requests) >= MANY_INDICES

    @cached_property
    def is_over_k(self) -> bool:
        """Whether the candidates come from one method and differ only in k."""
        series = {each.series for each in self.candidates}
        return len(series) == 1 and all(each.asked_k for each in self.candidates)

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each candidate, labelled by k or by name, and a column for each index."""
        import pandas as pd

        columns: dict[str, list[float]] = {}
        if not self.is_over_k:
            columns["k"] = [each.k for each in self.candidates]
        if min(coverages := [each.coverage for each in self.candidates]) < 1:
            columns["coverage"] = coverages
        columns |= {name: [s.value for s in scores] for name, scores in self.details.items()}
        labels = [self.key(each) for each in self.candidates]
        return pd.DataFrame(columns, pd.Index(labels, name="k" if self.is_over_k else "candidate"))

    @property
    def reasons(self) -> dict[str, dict[str, str]]:
        """For each index that is undefined somewhere, the reason by candidate name."""
        reasons = {
            name: {each.name: s.reason for each, s in zip(self.candidates, scores) if s.reason}
            for name, scores in self.details.items()
        }
        return {name: found for name, found in reasons.items() if found}

    @property
    def notes(self) -> list[str]:
        """What was done to the data, and which candidates are missing or passed over."""
        notes = self.data.points.remarks + self._edge_notes()
        notes += estimate_notes(score for scores in self.details.values() for score in scores)
        if any(n_unassigned(self.data, each.partition) for each in self.candidates):
            notes.append(f"Unassigned rows are {NOISE_TREATMENTS[self.data.settings.noise]}.")
        sparse = [each.name for each in self.candidates if each.coverage < MIN_COVERAGE]
        if 0 < len(sparse) < len(self.candidates):
            notes.append(
                f"The indices pass over {listed(sparse, limit=4)}, with under "
                f"{MIN_COVERAGE:.0%} of the rows assigned."
            )
        if self.failures:
            first = next(iter(self.failures.values()))
            notes.append(f"No candidate for {listed(self.failures, limit=4)}. {first}")
        return notes

    def key(self, candidate: Candidate) -> int | str:
        """The candidate's label in `table`."""
        return candidate.k if self.is_over_k else candidate.name

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, ready for `json.dumps`."""
        try:
            best = self.best()
        except UndefinedIndexError:
            best = None
        merits = self.merits if best else {}
        rows = [
            {"name": each.name, "k": each.k, "coverage": each.coverage}
            | {"merit": merits.get(each.name)}
            | {"scores": {name: scores[row].value for name, scores in self.details.items()}}
            | ({"standard_errors": errors} if (errors := self._errors(row)) else {})
            for row, each in enumerate(self.candidates)
        ]
        return {
            "k": best and best.k,
            "recommended": best and best.name,
            "doubt": best and self.doubt,
            "runner_up": best and self.runner_up and self.runner_up.name,
            "levels": [each.name for each in self.levels] if best else [],
            "best": {name: each and self.key(each) for name, each in self.choices.items()},
            "votes": [
                {"candidate": self.key(each.candidate), "indices": list(each.indices)}
                for each in self.votes
            ],
            "candidates": plain(rows),
            "reasons": self.reasons,
            "failures": self.failures,
            "notes": self.notes,
        }

    def column(self, index: str | Request) -> str:
        """The index's label in `table`, given any of its names."""
        if str(index) in self.requests:
            return str(index)
        wanted = Request.parse(index).index
        names = [name for name, each in self.requests.items() if each.index.name == wanted.name]
        if len(names) != 1 or isinstance(index, Request):
            raise InputError(
                f"The columns are {listed(self.requests)}; {index} is not one of them."
            )
        return names[0]

    @cached_property
    def _judged(self) -> Recommendation:
        judge = recommend_on_sample if isinstance(self.data, DaskDataset) else recommend
        return judge(self.data, self.candidates)

    def _errors(self, row: int) -> dict[str, float]:
        errors = {name: scores[row].standard_error for name, scores in self.details.items()}
        return {name: error for name, error in errors.items() if error is not None}

    def _edge_notes(self) -> list[str]:
        # Only a k that was asked for was tried: others follow from a parameter such as eps.
        asked = [each for each in self.candidates if each.method and each.asked_k]
        if len(ks := sorted({each.k for each in asked})) < 2:
            return []
        notes, choices = [], self.choices
        if self.has_many_indices:  # some of them always drift to the edge
            choices = {"the most indices": self.votes[0].candidate if self.votes else None}
        edges = [(ks[-1], "largest", self._could_be_larger(ks[-1])), (ks[0], "smallest", ks[0] > 2)]
        # The user who set the range may have reasons for it, and is told just the fact.
        advice = f", so the range is probably too short: widen it with {setting('k')}"
        for edge, word, is_open in edges:
            names = [name for name, each in choices.items() if each and each.k == edge]
            if names and is_open:
                notes.append(
                    f"The choice of {listed(names, limit=4)} is the {word} k tried, {edge}"
                    f"{advice if self.has_own_range else ''}."
                )
        return notes

    def _could_be_larger(self, k: int) -> bool:
        """Whether there are enough different rows for a further cluster, and more than that."""
        if k + 2 > len(self.data):
            return False
        head = self.data.points.take(np.arange(min(len(self.data), HEAD_ROWS)))
        if (values := head.euclidean_values) is None or len(head) < len(self.data):
            return not self.failures
        return len(np.unique(values, axis=0)) > k and not self.failures
