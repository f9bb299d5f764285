"""The clusters' shares of the rows, as bars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from clustval.report.records import Picture
from clustval.report.style import colour
from clustval.results.display.base import new_figure
from clustval.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INCHES = 7.0, 3.2
MAX_TICKS = 25


@dataclass(frozen=True)
class ShareBars:
    """The last of `shares` is drawn in the clusters' colours, and any before it in grey."""

    labels: Sequence[object]
    shares: Mapping[str, Floats]

    def draw(self, ax: "Axes") -> None:
        places, width = np.arange(len(self.labels)), 0.8 / len(self.shares)
        for number, (name, shares) in enumerate(self.shares.items()):
            is_last = number == len(self.shares) - 1
            colours = [colour(place) if is_last else "#bbbbbb" for place in range(len(places))]
            ax.bar(
                places - 0.4 + (number + 0.5) * width,
                100 * shares,
                width,
                color=colours,
                label=name,
            )
        step = 1 + len(places) // MAX_TICKS
        ax.set_xticks(places[::step], list(map(str, self.labels))[::step])
        ax.set(xlabel="Cluster", ylabel="% of the rows")
        ax.spines[["top", "right"]].set_visible(False)
        if len(self.shares) > 1:
            ax.legend(frameon=False)

    def figure(self) -> "Figure":
        self.draw((figure := new_figure(*INCHES)).subplots())
        return figure

    def picture(self) -> Picture:
        return Picture.drawn(self.draw, INCHES, "Each cluster's share of the rows")
