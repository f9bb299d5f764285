"""HTML: the page that stands alone, and the fragment that a notebook shows."""

import base64
import io
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from clustval.report.records import Cell, Grid, Section, Summary
from clustval.report.wording import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SPARK_WIDTH, SPARK_HEIGHT, SPARK_MARGIN = 120, 22, 4
PHONE_CHARACTERS, LONG_NAME = 42, 12
OPTION = re.compile(r"(?<= )(--[a-z-]{1,12}(?: [\d:]+)?)")
WORD_BREAK = re.compile(r"(?<=_)|(?<=[a-z])(?=[A-Z])")
PIECE = re.compile(r".*?[^\W\d_]{14}(?=[^\W\d_]{4})|.+", re.DOTALL)  # ends inside a very long word
# Text stays text, so that the browser's own fonts show any script. The salt makes pages repeatable.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "clustval"}


def as_fragment(summary: Summary) -> str:
    """Return the summary as HTML for a notebook."""
    return _templates().get_template("fragment.html").render(summary=summary)


def as_page(
    title: str,
    summary: Summary,
    tiles: Mapping[str, str],
    sections: Sequence[Section],
    record: Mapping[str, str],
) -> str:
    """Return one HTML file with no scripts and nothing to fetch.

    `tiles` are the key figures under the answer, and `record` is what reproduces the result.
    """
    page = _templates().get_template("page.html")
    return page.render(title=title, summary=summary, tiles=tiles, sections=sections, record=record)


@contextmanager
def page_style() -> Iterator[None]:
    """Draw and write a page within this block, so that the user's matplotlib style stays out."""
    from matplotlib import style

    with style.context(["default", SVG_SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("clustval.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "address": _address, "spark": _spark}
    environment.filters |= {"is_wide": _is_wide, "breakable": _breakable}
    environment.filters["whole_options"] = _whole_options
    environment.tests["finite"] = lambda value: value is not None and math.isfinite(value)
    return environment


def _address(figure: "Figure") -> str:
    """Return a figure as a data address. As an image, nothing in it can run or clash."""
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _is_wide(grid: Grid) -> bool:
    """Whether a phone has no room for the table, so that each row must become a block."""
    widths = (
        2 + max(_least_width(cell) for cell in (Cell(heading), *cells))
        for heading, cells in zip(grid.header, zip(*grid.rows))
    )
    return sum(widths) > PHONE_CHARACTERS


def _least_width(cell: Cell) -> int:
    longest = max(map(len, cell.text.split()), default=0)
    return longest + 16 * bool(len(cell.curve)) + 4 * (cell.bar is not None)


def _whole_options(text: str) -> Markup:
    """Keep a line from breaking at the hyphens of a command's option."""
    parts = OPTION.split(text)
    marked = Markup('<span style="white-space:nowrap">{}</span>')
    return Markup().join(marked.format(p) if place % 2 else p for place, p in enumerate(parts))


def _breakable(text: str) -> Markup:
    """Let a long name break between its words, as in first_name and FirstName."""
    parts = WORD_BREAK.split(text) if max(map(len, text.split()), default=0) > LONG_NAME else [text]
    return Markup("<wbr>").join(piece for part in parts for piece in PIECE.findall(part))


def _spark(cell: Cell) -> dict[int, str]:
    """Return the x,y of each place of a small curve that has a value."""
    step = (SPARK_WIDTH - 2 * SPARK_MARGIN) / max(len(cell.curve) - 1, 1)
    rise = SPARK_HEIGHT - 2 * SPARK_MARGIN
    return {
        place: f"{SPARK_MARGIN + place * step:.0f},{SPARK_MARGIN + (1 - height) * rise:.1f}"
        for place, height in enumerate(cell.curve)
        if not math.isnan(height)
    }
