"""What a `Verdict` holds and works out."""

from collections.abc import Callable
from dataclasses import KW_ONLY, asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.judge.assigning.lineage import Lineage
from clustval.judge.finding import CLEAR
from clustval.judge.labelling.predictor import NearestLabelPredictor
from clustval.results.contents.comparison import ComparisonContents
from clustval.results.plain import plain
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import counted, listed
from clustval.selection.candidates import Candidate
from clustval.statistics.contingency import shared_rows

if TYPE_CHECKING:
    import pandas as pd

    from clustval.describing.records import Description


DOUBTFUL_BELOW = 0.7
SHARP_BELOW = 0.02  # share of doubtful rows
LIKELY = 0.55  # the confidence below which a verdict is a guess


@dataclass(frozen=True, eq=False, repr=False)
class VerdictContents:
    """A `Verdict` without its display. The fields are described there."""

    data: Dataset
    levels: list[Candidate]
    confidence: float
    runner_up: Candidate | None
    certainty: Floats
    outliers: Bools
    explanation: list[str]
    notes: list[str]
    comparison: ComparisonContents
    judged_rows: Ints
    _resample: Callable[[], Floats]
    _: KW_ONLY
    is_cut: bool = False
    lineage: Lineage | None = None
    _predictor: NearestLabelPredictor | None = None
    _at: Callable[[Dataset, int], Any] | None = None

    @property
    def kind(self) -> Literal["clear", "levels", "overlapping", "segments", "none"]:
        """Groups that stand apart, nested answers, uncertain borders, a cut, or no groups."""
        if self.is_cut:
            return "segments"
        if self.k == 1:
            return "none"
        if len(self.levels) > 1:
            return "levels"
        return "clear" if self.confidence >= CLEAR else "overlapping"

    @property
    def partition(self) -> Partition:
        return self.levels[0].partition

    @property
    def k(self) -> int:
        """The number of clusters: 1 when there are none."""
        return self.partition.k

    @property
    def labels(self) -> Ints:
        """Each row's cluster, from 0 for the largest unless the numbers follow `like`."""
        return self.partition.codes if self.lineage is None else self.partition.labels

    @property
    def doubtful(self) -> Bools:
        """For each row, whether it lies on a border between clusters."""
        return self.certainty < DOUBTFUL_BELOW

    @cached_property
    def stability(self) -> Floats:
        """How well each cluster comes back, from 0 to 1, when resamples are judged afresh.

        It is computed on first use, at about three times the cost of the verdict. It is NaN for a
        cluster that is too small to be in the resamples, and when there are no clusters.
        """
        return self._resample()

    @cached_property
    def description(self) -> "Description":
        """What each cluster is, in the user's own columns, with the rules as `sql`."""
        from clustval.results.contents.described import describe

        return describe(self.data, self.partition, (self.comparison.data, self.judged_rows))

    @property
    def clusters(self) -> "pd.DataFrame":
        """A row for each cluster: size, stability, doubtful and outlying rows, and what it is."""
        from clustval.results.contents.described import cluster_frame

        columns = {"size": self.partition.sizes, "stability": self.stability}
        for name, marks in (("doubtful", self.doubtful), ("outliers", self.outliers)):
            columns[name] = np.bincount(self.partition.codes[marks], minlength=self.k)
        frame = cluster_frame(self.description, columns)
        return frame.set_axis(self.partition.names).rename_axis("cluster")

    @property
    def nesting(self) -> dict[int, Ints]:
        """For each level's k but the smallest, the next coarser level's cluster around each."""
        by_k = sorted(self.levels, key=lambda level: level.k)
        rows = self.partition.codes >= 0
        return {
            fine.k: shared_rows(fine.labels[rows], fine.k, coarse.labels[rows], coarse.k).argmax(1)
            for coarse, fine in pairwise(by_k)
        }

    @property
    def has_sharp_borders(self) -> bool:
        """Whether hardly any row is doubtful."""
        return bool(self.doubtful.mean() < SHARP_BELOW)

    @property
    def headline(self) -> str:
        """The verdict in one sentence."""
        confidence = f"confidence {min(self.confidence, 0.99):.0%}"
        if self.kind == "none":
            return f"No evidence of clusters ({confidence})."
        if self.is_cut:
            return (
                f"{counted(self.k, 'segment')}, cut to order: they are not natural groups "
                f"(reproducibility {min(self.confidence, 0.99):.0%})."
            )
        if self.confidence >= CLEAR:
            how = ", clearly apart"
        elif self.confidence >= LIKELY and self.has_sharp_borders:
            how = " that hardly overlap, though their number is uncertain"
        elif self.confidence >= LIKELY:
            how = " that overlap, so the borders are uncertain"
        else:
            how = " at a guess: there are groups, but their number and borders are uncertain"
        others = listed(level.k for level in self.levels[1:])
        also = f"; the data also support {others} clusters" if others else ""
        return f"{counted(self.k, 'cluster')}{how} ({confidence}){also}."

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict as plain data, ready for `json.dumps`, without the values per row."""
        clusters = self.clusters.drop(columns=["members", "examples"], errors="ignore")
        record = {
            "k": self.k,
            "kind": self.kind,
            "confidence": self.confidence,
            "levels": [level.k for level in self.levels],
            "nesting": self.nesting,
            "runner_up": self.runner_up and self.runner_up.k,
            "best": {name: each and each.k for name, each in self.comparison.choices.items()},
            "clusters": clusters.reset_index().to_dict("records"),
            "sql": self.description.sql,
            "rule_accuracy": self.description.rule_accuracy,
            "lineage": self.lineage and asdict(self.lineage),
            "explanation": self.explanation,
            "notes": self.notes,
        }
        return plain(record)
