"""The scores of several clusterings, and the choice between them."""

from typing import TYPE_CHECKING

from clustval.indices.registry import Request
from clustval.results.contents.comparison import ComparisonContents
from clustval.results.display.base import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.comparisons import ComparisonDisplay


class Comparison(ComparisonContents, Displayed):
    """Candidates, each scored by each index.

    Attributes
    ----------
    details
        For each index, the `Score` of each candidate, with its parts and standard error.
    failures
        Why each missing candidate could not be made.
    recommended
        What `best()` returns, if that has been settled already.
    has_own_range
        Whether a sweep chose the range of k itself.
    """

    def plot(self, *indices: str | Request) -> "Figure":
        """Draw the curve of each index, or of those named, with a ring around its choice."""
        return self.display().figure([self.column(each) for each in indices or self.requests])

    def display(self) -> "ComparisonDisplay":
        from clustval.results.display.comparisons import ComparisonDisplay

        return ComparisonDisplay(self)
