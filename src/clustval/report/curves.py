"""The plots of a choice: an index over the candidates, its parts, and the vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from clustval.report.style import (
    ACCENT,
    FAINT,
    GREY,
    INK,
    PALETTE,
    SMALL,
    TEXT,
    colour,
    legend,
    say,
    tidy,
)
from clustval.report.wording import clipped
from clustval.runtime.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_NAMED = 25


@dataclass(frozen=True, eq=False)
class CandidateAxis:
    """The candidates. Those of one `series` lie on a line over k; none do if it is None.

    `barred` marks those that no index may select.
    """

    names: Sequence[str]
    ks: Ints
    series: Sequence[str] | None
    barred: Bools
    recommended: int | None

    @property
    def is_by_name(self) -> bool:
        return self.series is None and len(self.names) <= MAX_NAMED

    @property
    def size(self) -> tuple[float, float]:
        """The inches that one curve needs."""
        return 4.3, max(1.7, 0.9 + 0.2 * len(self.names)) if self.is_by_name else 2.2

    def lay_out(self, ax: "Axes", title: str) -> None:
        """Put the candidates along one axis, with a band behind the recommended one."""
        from matplotlib.ticker import MaxNLocator

        tidy(ax, clipped(title, 30), "" if self.is_by_name else "Number of clusters")
        ax.grid(axis="x" if self.is_by_name else "y", color=FAINT, linewidth=0.6)
        if self.is_by_name:
            names = [clipped(name, 22) for name in self.names]
            ax.set_yticks(range(len(names)), names, parse_math=False)
            ax.set_ylim(len(names) - 0.4, -0.6)
            ax.locator_params(axis="x", nbins=5)
        else:
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            ax.locator_params(axis="y", nbins=4)
        if self.recommended is not None:
            band = ax.axhline if self.is_by_name else ax.axvline
            band(self._places[self.recommended], color=FAINT, linewidth=10, alpha=0.7, zorder=0)

    def points(self, values: Floats, which: Bools | list[int]) -> tuple[Floats, Floats]:
        """Return the x and y of some candidates' values."""
        places, shown = self._places[which], np.where(np.isinf(values), np.nan, values)[which]
        return (shown, places) if self.is_by_name else (places, shown)

    def lines(self) -> dict[str, Bools]:
        """The candidates of each line."""
        series = np.array(self.series or [""] * len(self.names))
        return {name: series == name for name in dict.fromkeys(series.tolist())}

    @property
    def style(self) -> str:
        return "o" if self.series is None else "o-"

    @property
    def _places(self) -> Floats:
        return (np.arange(len(self.ks)) if self.is_by_name else self.ks).astype(float)


@dataclass(frozen=True, eq=False)
class Curve:
    """An index's value for each candidate, the place of its choice, and a word on that."""

    name: str
    axis: CandidateAxis
    values: Floats
    errors: Floats
    parts: Mapping[str, Floats]
    chosen: int | None
    remark: str
    reason: str

    def draw(self, ax: "Axes") -> None:
        axis, lines = self.axis, self.axis.lines()
        if not np.isfinite(self.values).any():
            tidy(ax, clipped(self.name, 30))
            say(ax, f"No value: {self.reason or 'it is infinite'}.")
            return
        axis.lay_out(ax, self.name)
        ax.set_title(self.remark, loc="right", size=SMALL, color=TEXT, parse_math=False)
        size = 5 if axis.series is None else 3 if len(self.values) < 60 else 1.5
        for number, (series, members) in enumerate(lines.items()):
            ink = colour(number) if len(lines) > 1 else INK
            x, y = axis.points(self.values, members)
            ax.plot(x, y, axis.style, color=ink, lw=1.4, ms=size, label=f" {clipped(series)}")
            if np.isfinite(errors := self.errors[members]).any():
                across, up = (errors, None) if axis.is_by_name else (None, errors)
                ax.errorbar(x, y, xerr=across, yerr=up, fmt="none", ecolor=ink)
        ax.plot(*axis.points(self.values, axis.barred), "x", color=GREY, markersize=7)
        if self.chosen is not None:
            ring = axis.points(self.values, [self.chosen])
            ax.plot(*ring, "o", ms=11, mfc="none", mec=ACCENT, mew=1.8, clip_on=False)
        if 1 < len(lines) <= len(PALETTE):
            legend(ax)
        ax.margins(x=0.08 if axis.is_by_name else 0.04, y=0.12)

    def draw_parts(self, ax: "Axes") -> None:
        """Draw each ingredient as a share of its largest size, so that they fit one axis."""
        if not self.parts:
            tidy(ax, clipped(self.name, 30))
            say(ax, "This index has no parts.")
            return
        self.axis.lay_out(ax, f"Parts of {self.name}")
        ax.set_title("as shares of their largest", loc="right", size=SMALL, color=TEXT)
        for number, (name, values) in enumerate(self.parts.items()):
            shares = values / (abs(values[np.isfinite(values)]).max(initial=0) or 1.0)
            for place, members in enumerate(self.axis.lines().values()):
                x, y = self.axis.points(shares, members)
                label = None if place else f" {clipped(name)}"
                ax.plot(x, y, self.axis.style, color=colour(number), lw=1.4, ms=3, label=label)
        legend(ax)


def draw_together(ax: "Axes", curves: Sequence[Curve]) -> None:
    """Draw several indices on one axis, each stretched to run from 0 to 1."""
    axis = curves[0].axis
    axis.lay_out(ax, "Indices")
    ax.set_title("each from its least to its largest", loc="right", size=SMALL, color=TEXT)
    for number, curve in enumerate(curves):
        if not len(finite := curve.values[np.isfinite(curve.values)]):
            continue
        shares, ink = (curve.values - finite.min()) / (np.ptp(finite) or 1.0), colour(number)
        for place, members in enumerate(axis.lines().values()):
            label = None if place else f" {clipped(curve.name)}"
            ax.plot(*axis.points(shares, members), axis.style, color=ink, lw=1.4, ms=3, label=label)
        if curve.chosen is not None:
            size = 9 + 2 * (number % 4)  # so that rings round one choice show each other
            ax.plot(
                *axis.points(shares, [curve.chosen]), "o", ms=size, mfc="none", mec=ink, mew=1.5
            )
    if ax.get_legend_handles_labels()[1]:
        legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    ax.margins(0.06, 0.1)


def draw_votes(ax: "Axes", votes: Mapping[str, int]) -> None:
    """Draw how many indices select each candidate."""
    tidy(ax, "Votes", "Indices that choose it")
    places = range(len(votes))
    bars = ax.barh(places, list(votes.values()), color=INK)
    ax.bar_label(bars, padding=3, size=SMALL, color=TEXT)
    ax.set_yticks(places, list(map(clipped, votes)), parse_math=False)
    ax.locator_params(axis="x", integer=True)
    ax.margins(x=0.1)
    ax.invert_yaxis()
