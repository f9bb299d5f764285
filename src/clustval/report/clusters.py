"""The plots of one clustering: a 2-D view, silhouettes and sizes."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from clustval.report.style import FAINT, GREY, SMALL, TEXT, colour, marker, say, tidy
from clustval.report.wording import clipped
from clustval.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_NAMED_BANDS, MAX_NAMED_CLUSTERS = 20, 64
QUANTILES = 120
SMALL_RADIUS = 0.025  # as a share of the plot


@dataclass(frozen=True, eq=False)
class Projection:
    """Rows placed in the plane. Label -1 is grey, and an axis without a name has no meaning."""

    places: Floats
    labels: Ints
    names: Sequence[str]
    axes: tuple[str, str]
    has_units: bool
    title: str = "The rows in two dimensions"
    parents: Ints | None = None  # each cluster's group, which then gives it its colour

    def draw(self, ax: "Axes") -> None:
        tidy(ax, self.title, *self.axes)
        size = float(np.clip(170 / np.sqrt(len(self.labels)), 2.5, 5.5))
        # Large clusters go underneath, so that they hide no small one.
        numbers, counts = np.unique(self.labels, return_counts=True)
        for number in numbers[np.lexsort([-counts, numbers >= 0])]:
            places = self.places[self.labels == number]
            look = number if self.parents is None or number < 0 else int(self.parents[number])
            (marks,) = ax.plot(*places.T, marker(look), color=colour(look), markersize=size)
            marks.set(alpha=0.7, markeredgewidth=0, rasterized=True)
            if number >= 0 and 1 < len(numbers) <= MAX_NAMED_CLUSTERS + 1:
                self._name(ax, number, places)
        if not self.has_units:
            ax.set(xticks=[], yticks=[])
            ax.set_aspect("equal", adjustable="datalim")
        elif not self.axes[1]:
            ax.set_yticks([])

    def _name(self, ax: "Axes", number: int, places: Floats) -> None:
        """Write on one of the cluster's own rows: the centre of a ring belongs to another."""
        spans = np.ptp(self.places, axis=0)
        offsets = (places - np.median(places, axis=0)) / np.where(spans > 0, spans, 1)
        squares = np.square(offsets).sum(axis=1)
        lift = 9 if np.median(squares) < SMALL_RADIUS**2 else 0  # or the name would hide it
        text = ax.annotate(
            fill(clipped(self.names[number], 48), 16),
            tuple(places[squares.argmin()]),
            (0, lift),
            textcoords="offset points",
            parse_math=False,
        )
        text.set(
            ha="center",
            va="center",
            weight="bold",
            size=10 if len(self.names) <= MAX_NAMED_BANDS else 7.5,
            color=TEXT,
            in_layout=False,
        )
        text.set_bbox({"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.8, "lw": 0})


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """The silhouette of some rows of each cluster, or the reason why there is none."""

    widths: Sequence[Floats]
    means: Floats
    mean: float
    shares: Floats
    names: Sequence[str]
    reason: str | None = None

    def draw(self, ax: "Axes") -> None:
        tidy(ax, "Silhouettes")
        if self.reason:
            say(ax, f"There are none, because {self.reason}.")
            return
        ax.set_xlabel("Silhouette: 1 is deep inside its cluster, 0 on a border", size=SMALL)
        k = len(self.names)
        thickness = np.maximum(self.shares, 0.6 / k)
        tops = np.cumsum(thickness + 0.12 / k) - thickness
        for number, widths in enumerate(self.widths):
            if len(widths):
                ranks = np.linspace(
                    0, len(widths) - 1, min(len(widths), QUANTILES, 2000 // k)
                ).round()
                steps = np.sort(widths)[::-1][ranks.astype(int)]
                edges = tops[number] + np.linspace(0, thickness[number], len(steps) + 1)
                ax.stairs(steps, edges, orientation="horizontal", fill=True, color=colour(number))
        ax.axvline(self.mean, color=TEXT, linestyle="--", linewidth=0.9)
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_title(f"mean {self.mean:.2f} (dashed)", loc="right", size=SMALL, color=TEXT)
        _name_rows(ax, tops + thickness / 2, self.names)
        least = min((each.min() for each in self.widths if len(each)), default=0.0)
        ax.set(xlim=(min(least, 0) - 0.03, 1), ylim=(tops[-1] + thickness[-1] + 0.12 / k, 0))


def draw_sizes(ax: "Axes", sizes: Ints, names: Sequence[str]) -> None:
    """Draw a bar for each cluster."""
    tidy(ax, "Sizes", "Rows")
    places = np.arange(len(names))
    bars = ax.barh(places, sizes, color=list(map(colour, range(len(names)))))
    if len(names) <= MAX_NAMED_BANDS:
        ax.bar_label(bars, [f"{size:,}" for size in sizes], padding=3, size=SMALL, color=TEXT)
    _name_rows(ax, places, names)
    ax.margins(x=0.12, y=0.02)
    ax.invert_yaxis()


def _name_rows(ax: "Axes", places: Floats | Ints, names: Sequence[str]) -> None:
    step = 1 + (len(names) - 1) // MAX_NAMED_BANDS if names else 1
    ax.set_yticks(places[::step], [clipped(each, 28) for each in names[::step]], parse_math=False)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x", color=FAINT, linewidth=0.6)
