"""A verdict as it is saved: enough to assign new rows and to say what the clusters are."""

from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from clustval.results.assigning import Assigning
from clustval.results.contents.saved_model import SavedModelContents
from clustval.results.display.base import Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clustval.results.display.saved_models import SavedModelDisplay


class SavedModel(SavedModelContents, Assigning, Displayed):
    """What `load` gives for the file of `Verdict.save`. It has no labels, since it has no rows.

    Attributes
    ----------
    kind, confidence, headline, explanation, stability
        Those of the verdict.
    description
        The verdict's, without the names and the texts of rows.
    """

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the model as one file, and return its path."""
        from clustval.results.saving.archive import write_archive

        contents = {each.name.lstrip("_"): getattr(self, each.name) for each in fields(self)}
        write_archive(path, contents | {"description": self.description.to_dict()})
        return Path(path)

    def _cluster_names(self) -> list[str]:
        return [each.name for each in self.description.clusters]

    def plot(self) -> "Figure":
        """Draw each cluster's share of the fitted rows."""
        return self.display().bars.figure()

    def display(self) -> "SavedModelDisplay":
        from clustval.results.display.saved_models import SavedModelDisplay

        return SavedModelDisplay(self)
