"""The answer of `assign`."""

from typing import TYPE_CHECKING

from clustval.results.contents.assignment import AssignmentContents
from clustval.results.display.base import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.assignments import AssignmentDisplay


class Assignment(AssignmentContents, Displayed):
    """The clusters of new rows, and whether those clusters still hold.

    Attributes
    ----------
    labels, certainty
        Each row's cluster, or -1 if the row is empty, and how surely it is in that one.
    unfamiliar
        For each row, whether it is unlike any cluster. Such rows keep the nearest one's label.
    shifted
        For each column whose values have changed, how.
    notes
        Anything else about the rows.
    """

    def plot(self) -> "Figure":
        """Draw each cluster's share of the rows, before and now."""
        return self.display().bars.figure()

    def display(self) -> "AssignmentDisplay":
        from clustval.results.display.assignments import AssignmentDisplay

        return AssignmentDisplay(self)
