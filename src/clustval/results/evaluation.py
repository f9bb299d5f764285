"""The scores of one clustering."""

from typing import TYPE_CHECKING

from clustval.results.contents.evaluation import EvaluationContents
from clustval.results.display.base import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.evaluations import EvaluationDisplay


class Evaluation(EvaluationContents, Displayed):
    """A mapping from index to value, with NaN where an index is undefined.

    Attributes
    ----------
    details
        Each index's `Score`: values per point and per cluster, parts and standard error.
    requests
        The index, with its parameters, behind each name.
    """

    def plot(self) -> "Figure":
        """Draw the rows in two dimensions, beside their silhouettes."""
        return self.display().cluster_summary.figure()

    def display(self) -> "EvaluationDisplay":
        from clustval.results.display.evaluations import EvaluationDisplay

        return EvaluationDisplay(self)
