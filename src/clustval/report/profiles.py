"""Each cluster's typical values, as a table and as a heat map."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from clustval.report.records import Cell, Grid
from clustval.report.style import SMALL, TEXT, colour, say, tidy
from clustval.report.wording import as_year, measure, percent, printable
from clustval.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FULL_SHADE = 2.0  # standard deviations
MAX_ACROSS, MAX_DOWN = 8, 24


@dataclass(frozen=True)
class ProfiledColumn:
    """A column of numbers, or one `level` of a category, in each cluster and in all rows.

    Attributes
    ----------
    kind
        What `values` and `usual` are: a "mean", a "median", a "share", or a "date" in days.
    effects
        How many standard deviations each cluster lies above all rows; for a median, in ranks.
    """

    column: str
    level: str | None
    kind: str
    values: tuple[float, ...]
    usual: float
    spread: float
    effects: tuple[float, ...]
    is_clustered: bool = True

    @property
    def name(self) -> str:
        return printable(self.column if self.level is None else f"{self.column}: {self.level}")

    @property
    def heading(self) -> str:
        return self.name + " (median)" * (self.kind == "median") + " †" * (not self.is_clustered)

    @property
    def shades(self) -> Floats:
        return (np.array(self.effects) / FULL_SHADE).clip(-1, 1)

    def write(self, value: float) -> str:
        if self.kind == "date" and not math.isnan(value):
            return str(datetime.date(1970, 1, 1) + datetime.timedelta(days=value))
        if self.kind == "share":
            return percent(value)
        is_whole = self.kind == "median" and value.is_integer() and abs(value) < 1e13
        return as_year(f"{value:z,.0f}" if is_whole else measure(value, self.spread), self.column)


def most_telling(
    features: Sequence[ProfiledColumn], shares: Floats, most: int
) -> list[ProfiledColumn]:
    """Return the features that differ most between clusters of these shares, in their order."""
    if len(features) <= most:
        return list(features)
    effects = np.array([each.effects for each in features])
    explained = np.square(effects) @ shares
    # Each cluster's own best feature comes first, or a small cluster would have none.
    explained[abs(effects).argmax(axis=0)] += 1
    return [features[p] for p in np.sort(np.argsort(-explained, kind="stable")[:most])]


def profile_grid(
    features: Sequence[ProfiledColumn], names: Sequence[str], shares: Floats, n_features: int
) -> Grid:
    """Set the clusters across the page if they fit, and otherwise down it."""
    is_across = len(names) <= MAX_ACROSS
    features = most_telling(features, shares, MAX_DOWN if is_across else MAX_ACROSS)
    cells = [
        [Cell(each.write(value), shade=shade) for value, shade in zip(each.values, each.shades)]
        + [Cell(each.write(each.usual))]
        for each in features
    ]
    clusters = [*(Cell(name, colour=colour(n)) for n, name in enumerate(names)), Cell("All rows")]
    caption = ""
    if len(features) < n_features:
        caption = f"These {len(features)} of {n_features:,} differ most by cluster."
    if not all(each.is_clustered for each in features):
        caption = f"{caption} † It played no part in forming the clusters.".strip()
    if is_across:
        rows = [[Cell(each.heading), *row] for each, row in zip(features, cells)]
        header = [Cell(), *clusters]
        return Grid([h.text for h in header], rows, caption, colours=[h.colour for h in header])
    rows = [[cluster, *row] for cluster, row in zip(clusters, zip(*cells))]
    return Grid(["Cluster", *(each.heading for each in features)], rows, caption)


def draw_profiles(ax: "Axes", features: Sequence[ProfiledColumn], names: Sequence[str]) -> None:
    """Draw a heat map, with the values written in if there is room."""
    tidy(ax, "Profiles", "Cluster")
    if not features:
        say(ax, "There are no columns to describe the clusters by.")
        return
    shades = np.array([each.shades for each in features])
    ax.imshow(shades, cmap="RdBu_r", vmin=-1.8, vmax=1.8, aspect="auto")
    for row, each in enumerate(features if len(names) <= MAX_ACROSS else ()):
        for place, value in enumerate(each.values):
            text = each.write(value)
            ax.text(place, row, text, ha="center", va="center", fontsize=SMALL, color=TEXT)
    step = 1 + len(names) // 20
    turn = 90 * (sum(map(len, names[::step])) > 40)
    ax.set_xticks(range(0, len(names), step), names[::step], rotation=turn, parse_math=False)
    ax.set_yticks(range(len(features)), [fill(e.name, 40) for e in features], parse_math=False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
