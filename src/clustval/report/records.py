"""What is shown of a result, whether in a terminal, a notebook or a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from clustval.report.style import fit_margins
from clustval.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Cell:
    """A cell of a table.

    Attributes
    ----------
    bar
        The length of a small bar, from 0 to 1.
    curve, peak
        The heights of a small curve, from 0 to 1 or NaN, and the place to mark on it.
    shade
        How far the value is below or above the usual, from -1 to 1.
    """

    text: str = ""
    is_chosen: bool = False
    bar: float | None = None
    curve: Sequence[float] = ()
    peak: int | None = None
    shade: float = 0.0
    colour: str | None = None


@dataclass(frozen=True)
class Grid:
    """A table. Columns are figures, set to the right, unless their number is in `prose`."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    prose: Sequence[int] = (0,)
    colours: Sequence[str | None] = ()  # of the headings


@dataclass(frozen=True)
class Summary:
    """The answer, the reasons for it, the figures behind it, and what was done to the data."""

    headline: str
    reasons: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Trait:
    """Something that sets a cluster apart: its value, against that of all rows."""

    name: str
    value: str
    usual: str
    is_high: bool

    def __str__(self) -> str:
        return f"{'high' if self.is_high else 'low'} {self.name} ({self.value})"


@dataclass(frozen=True)
class Card:
    """A cluster at a glance. `traits` is None where there are no columns to describe it by."""

    name: str
    colour: str
    size: int
    share: float
    traits: Sequence[Trait] | None
    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Picture:
    """A plot, with a description for those who cannot see it."""

    figure: "Figure"
    description: str
    caption: str = ""

    @classmethod
    def drawn(
        cls, draw: Callable[["Axes"], None], size: tuple[float, float], *texts: str
    ) -> "Picture":
        from matplotlib.figure import Figure

        figure = Figure(figsize=size)
        draw(ax := figure.subplots())
        fit_margins(figure, ax)
        return cls(figure, *texts)


@dataclass(frozen=True)
class Section:
    """A part of the page. Its contents are shown in the order of these fields."""

    title: str
    introduction: str = ""
    cards: Sequence[Card] = ()
    pictures: Sequence[Picture] = ()
    grids: Sequence[Grid] = ()


def heights(values: Floats) -> Floats:
    """Map values to [0, 1] for a small bar or curve. Infinities go to the ends, and NaN stays."""
    finite = values[np.isfinite(values)] / 2
    if not len(finite) or finite.min() == finite.max():
        return np.where(np.isfinite(values), 0.5, np.sign(values).clip(0, 1))
    return ((values / 2 - finite.min()) / np.ptp(finite)).clip(0, 1)
