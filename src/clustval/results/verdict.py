"""The answer of `choose`."""

from typing import TYPE_CHECKING, Any

from clustval.results.comparison import Comparison
from clustval.results.contents.verdict import VerdictContents
from clustval.results.display.base import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.verdicts import VerdictDisplay


class Verdict(VerdictContents, Displayed):
    """The clusters in a data set, if any, and how far to trust them.

    Attributes
    ----------
    data
        The points as they were given.
    levels
        Every well-supported candidate, best first. With no clusters it is one of a single cluster.
    confidence
        The expected agreement (adjusted Rand index) of the labels with the true groups or, at
        k = 1, the chance that there are none.
    runner_up
        The best candidate with another number of clusters.
    certainty
        For each row, the share of its nearest rows that are in its cluster.
    outliers
        For each row, whether it lies far more thinly than its cluster. Such rows keep a label.
    explanation, notes
        Why this is the verdict, and what was done to the data.
    comparison
        The best finalist for each k, with the classical indices, on the prepared `judged_rows`.
    """

    comparison: Comparison

    def plot(self) -> "Figure":
        """Draw the rows in two dimensions, beside their silhouettes."""
        return self.display().cluster_summary.figure()

    def annotate(self, adata: Any, key: str = "cluster") -> None:
        """Write `key`, `key_name` and `key_certainty` into the judged AnnData's `obs`."""
        from clustval.tables.formats.annotated import write_obs

        names = [each.name for each in self.description.clusters]
        columns = {
            key: self.labels,
            f"{key}_name": [names[label] for label in self.labels],
            f"{key}_certainty": self.certainty,
        }
        write_obs(adata, self.data.points.original, columns)

    def display(self) -> "VerdictDisplay":
        from clustval.results.display.verdicts import VerdictDisplay

        return VerdictDisplay(self)
