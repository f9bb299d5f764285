"""What is shown of a result, whether in a terminal, a notebook or a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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
class Card:
    """A cluster at a glance.

    Attributes
    ----------
    details
        Further facts, each under a heading.
    members, examples
        The names and the texts of single rows.
    status, tone, warnings
        How far to trust it: in a word, as "good", "fair" or "bad", and in sentences.
    """

    label: str
    name: str
    sentence: str
    colour: str
    size: int
    share: float
    details: Sequence[tuple[str, str]] = ()
    members: Sequence[str] = ()
    examples: Sequence[str] = ()
    status: str = ""
    tone: str = ""
    warnings: Sequence[str] = ()

    def without_quotes(self) -> "Card":
        return replace(self, members=(), examples=())


@dataclass(frozen=True)
class Summary:
    """The answer, the reasons for it, the figures behind it, and what was done to the data."""

    headline: str
    reasons: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    notes: Sequence[str] = ()
    cards: Sequence[Card] = ()

    def without_quotes(self) -> "Summary":
        return replace(self, cards=[card.without_quotes() for card in self.cards])


@dataclass(frozen=True)
class Picture:
    """A plot, with a description for those who cannot see it."""

    figure: "Figure"
    description: str
    caption: str = ""
    legend: Sequence[Cell] = ()

    @classmethod
    def drawn(
        cls,
        draw: Callable[["Axes"], None],
        size: tuple[float, float],
        description: str,
        caption: str = "",
    ) -> "Picture":
        from matplotlib.figure import Figure

        figure = Figure(figsize=size)
        draw(ax := figure.subplots())
        fit_margins(figure, ax)
        return cls(figure, description, caption)


@dataclass(frozen=True)
class Section:
    """A part of the page. Cards, pictures and grids are shown in this order.

    Attributes
    ----------
    points
        Paragraphs, each under a heading, that come first.
    notice
        Says that the page quotes single rows.
    code
        Comes last, to be copied.
    """

    title: str
    introduction: str = ""
    cards: Sequence[Card] = ()
    pictures: Sequence[Picture] = ()
    grids: Sequence[Grid] = ()
    points: Sequence[tuple[str, str]] = ()
    notice: str = ""
    code: str = ""

    def without_quotes(self) -> "Section":
        return replace(self, cards=[card.without_quotes() for card in self.cards], notice="")


def heights(values: Floats) -> Floats:
    """Map values to [0, 1] for a small bar or curve. Infinities go to the ends, and NaN stays."""
    finite = values[np.isfinite(values)] / 2
    if not len(finite) or finite.min() == finite.max():
        return np.where(np.isfinite(values), 0.5, np.sign(values).clip(0, 1))
    return ((values / 2 - finite.min()) / np.ptp(finite)).clip(0, 1)
