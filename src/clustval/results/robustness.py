"""The sweeps of fuzzy c-means at several fuzzifiers."""

from typing import TYPE_CHECKING

from clustval.results.comparison import Comparison
from clustval.results.contents.robustness import RobustnessContents
from clustval.results.display.base import Displayed, in_pyplot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.robustness import RobustnessDisplay


class Robustness(RobustnessContents, Displayed):
    """Each index's choice of k at each fuzzifier.

    Attributes
    ----------
    comparisons
        The sweep at each fuzzifier. Values of an index do not compare from one to another.
    """

    comparisons: dict[float, Comparison]

    def plot(self) -> "Figure":
        """Draw each index's choice against the fuzzifier."""
        from clustval.report.fuzzy_plots import choices_by_fuzzifier

        return in_pyplot(choices_by_fuzzifier(self.choices, self.k))

    def display(self) -> "RobustnessDisplay":
        from clustval.results.display.robustness import RobustnessDisplay

        return RobustnessDisplay(self)
