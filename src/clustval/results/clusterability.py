"""Whether there are any clusters to find."""

from typing import TYPE_CHECKING

from clustval.results.contents.clusterability import ClusterabilityContents
from clustval.results.display.base import Displayed, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.clusterability import ClusterabilityDisplay


class Clusterability(ClusterabilityContents, Displayed):
    """Four tests for clusters, and one conclusion.

    Attributes
    ----------
    notes
        What was done to the data.
    """

    def plot(self) -> "Figure":
        """Draw the tested rows on their two main axes."""
        self.display().draw((figure := new_figure(6, 4)).subplots())
        return figure

    def display(self) -> "ClusterabilityDisplay":
        from clustval.results.display.clusterability import ClusterabilityDisplay

        return ClusterabilityDisplay(self)
