"""The answer of `choose`."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.judge.assigning.assigner import Assigner
from clustval.results.assigning import Assigning
from clustval.results.comparison import Comparison
from clustval.results.contents.verdict import VerdictContents
from clustval.results.display.base import Displayed
from clustval.results.evaluation import Evaluation
from clustval.results.saved_model import SavedModel
from clustval.runtime.errors import InputError
from clustval.runtime.ranges import require_whole
from clustval.selection.requests import parse_indices
from clustval.selection.scoring import score_one

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.verdicts import VerdictDisplay

TOO_OLD = "This verdict is from version 0.1.0, which kept too little for that. Call choose again."


class Verdict(VerdictContents, Assigning, Displayed):
    """The clusters in a data set, if any, and how far to trust them.

    Attributes
    ----------
    data
        The points as they were given.
    levels
        Every well-supported candidate, best first. With no clusters it is one of a single cluster.
    confidence
        The expected agreement (adjusted Rand index) of the labels with the true groups or, at
        k = 1, the chance that there are none. For segments it is the agreement between cuts of
        two disjoint halves of the rows.
    runner_up
        The best candidate with another number of clusters. Segments have none: see `at`.
    certainty
        For each row, the share of its nearest rows that are in its cluster. For segments it
        rises from 0.5 on a border.
    outliers
        For each row, whether it lies far more thinly than its cluster. Such rows keep a label.
    explanation, notes
        Why this is the verdict, and what was done to the data.
    comparison
        The best finalist for each k, with the classical indices, on the prepared `judged_rows`.
    is_cut
        Whether these are segments and not natural groups.
    lineage
        With `like`: which labels are `kept`, `split`, `merged`, `new` or `gone`.
    """

    comparison: Comparison

    def at(self, k: int) -> "Verdict":
        """Return the verdict for the best clustering with k clusters, of the same least size."""
        require_whole("k", k, least=1)
        if k == self.k:
            return self
        if self._at is None:
            raise InputError(TOO_OLD)
        verdict: Verdict = self._at(self.data, k)
        return verdict

    def evaluate(self, indices: Any = None) -> Evaluation:
        """Score the labels with these indices, in the space that the verdict was reached in."""
        data, partition = self.data, self.partition
        if self._predictor is None:
            data, partition = self.comparison.data, Partition(self.labels[self.judged_rows])
        else:
            given = data.points
            placed = self._predictor.space.place(given.take(slice(None)))
            notes = ("The values are in the prepared columns of the verdict.",)
            placed = placed.updated(
                weights=given.weights,
                original=given.original,
                notes=notes,
                remainder=given.remainder,
            )
            data = Dataset(placed, data.settings)
        requests = parse_indices(indices, data.points)
        details = score_one(data, partition, requests)
        return Evaluation(data, partition, details, {str(each): each for each in requests})

    def plot(self) -> "Figure":
        """Draw the rows in two dimensions, beside their silhouettes."""
        return self.display().cluster_summary.figure()

    def annotate(self, adata: Any, key: str = "cluster") -> None:
        """Write `key`, `key_name` and `key_certainty` into the judged AnnData's `obs`."""
        from clustval.tables.formats.annotated import write_obs

        names = [*(each.name for each in self.description.clusters), ""]  # the last is for -1
        columns = {
            key: self.labels,
            f"{key}_name": [names[code] for code in self.partition.codes],
            f"{key}_certainty": self.certainty,
        }
        write_obs(adata, self.data.points.original, columns)

    def display(self) -> "VerdictDisplay":
        from clustval.results.display.verdicts import VerdictDisplay

        return VerdictDisplay(self)

    @cached_property
    def _model(self) -> Assigner:
        if self._predictor is None:
            raise InputError(TOO_OLD)
        labels = self.partition.labels  # of the rows in memory, even if `labels` is lazy
        return Assigner.of(self.data, labels, self._predictor)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write what `predict`, `assign` and a short report need as one file, for `load`."""
        from clustval.results.saving.archive import check_archive_path

        check_archive_path(path)  # each refusal comes before the costly stability
        saved = SavedModel(
            self._model,
            self.kind,
            self.confidence,
            self.headline,
            tuple(self.explanation),
            tuple(self.stability.tolist()),
            self.description.without_quotes(),
        )
        return saved.save(path)
