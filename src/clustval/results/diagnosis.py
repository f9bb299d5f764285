"""What to do with each cluster."""

from dataclasses import replace
from typing import TYPE_CHECKING

from clustval.results.contents.diagnosis import DiagnosisContents
from clustval.results.display.base import Displayed, in_pyplot
from clustval.runtime.errors import require_choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.diagnoses import DiagnosisDisplay


class Diagnosis(DiagnosisContents, Displayed):
    """Advice for each cluster, and the labels that follow from it.

    Attributes
    ----------
    name
        The labeling that it speaks of. Of several, it is the one whose repair agrees best with the
        repairs of the others.
    notes
        What was done to the data.
    """

    def of(self, name: str) -> "Diagnosis":
        """Return the diagnosis of another of the labelings."""
        require_choice("labeling", str(name), list(self.findings))
        return replace(self, name=str(name))

    def plot(self) -> "Figure":
        """Draw the clusters as a graph, and for several labelings also how they split."""
        return in_pyplot(self.display().figure())

    def display(self) -> "DiagnosisDisplay":
        from clustval.results.display.diagnoses import DiagnosisDisplay

        return DiagnosisDisplay(self)
