"""How a saved model is shown."""

from dataclasses import replace

import numpy as np

from clustval.report.records import Section, Summary
from clustval.results.contents.saved_model import SavedModelContents
from clustval.results.display.base import Display
from clustval.results.display.descriptions import description_grid, description_sections
from clustval.results.display.share_bars import ShareBars

MAX_PRINTED = 20


class SavedModelDisplay(Display):
    title = "A saved model"

    def __init__(self, saved: SavedModelContents) -> None:
        self.saved, self.model = saved, saved._model
        self._stability = np.array(saved.stability)
        self.bars = ShareBars(
            list(self.model.names), {"": self.model.sizes / self.model.sizes.sum()}
        )

    def summary(self) -> Summary:
        if self.saved.k == 1:
            return self.opening()
        grid = description_grid(self.saved.description, {"stability": self._stability}, MAX_PRINTED)
        return replace(self.opening(), grids=[grid])

    def opening(self) -> Summary:
        return Summary(self.saved.headline, self.saved.explanation)

    def tiles(self) -> dict[str, str]:
        return {"Clusters": f"{self.saved.k:,}", "Rows fitted": f"{self.model.sizes.sum():,}"}

    def sections(self) -> list[Section]:
        return description_sections(self.saved.description, self._stability) * (self.saved.k > 1)

    def record(self) -> dict[str, str]:
        return {"Metric": self.model.reading.metric.name}
