"""The colours, and the look that every plot shares."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, FAINT, GREY, TEXT, ACCENT = "#1f5f8b", "#dde2e7", "#98a1ab", "#26303a", "#d55e00"
# Okabe and Ito's colours, then three of Paul Tol's: both sets are made for colour-blind readers.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255"),
)
MARKERS = "o^sDvPX"
MAX_CLUSTERS = 400  # on a page, which groups them long before their looks run out
SMALL = 8.5


def colour(number: int) -> str:
    """The colour of a cluster or a series; grey for -1."""
    return GREY if number < 0 else PALETTE[number % len(PALETTE)]


def marker(number: int) -> str:
    """The shape that tells apart those of one colour."""
    return MARKERS[max(number, 0) // len(PALETTE) % len(MARKERS)]


def tidy(ax: "Axes", title: str = "", x: str = "", y: str = "") -> None:
    """Label the axes, with dollar signs left as they are, and quieten the frame."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelcolor=TEXT, labelsize=SMALL, length=3)
    ax.set_axisbelow(True)
    ax.set_title(title, loc="left", fontsize=10, weight="bold", color=TEXT, parse_math=False)
    ax.set_xlabel(x, fontsize=SMALL, color=TEXT, parse_math=False)
    ax.set_ylabel(y, fontsize=SMALL, color=TEXT, parse_math=False)


def fit_margins(figure: "Figure", ax: "Axes") -> None:
    """Leave room for the labels of a figure's only axes, in half the time of a layout engine."""
    width, height = figure.get_size_inches()
    labels = ax.yaxis.get_tightbbox()
    left = 0.1 + ((ax.bbox.x0 - labels.x0) / figure.dpi if labels else 0)
    top = 0.45 if ax.yaxis.offsetText.get_text() else 0.3
    bottom = 0.45 if ax.get_xlabel() else 0.36
    figure.subplots_adjust(left / width, bottom / height, 1 - 0.15 / width, 1 - top / height)


def legend(ax: "Axes", **layout: Any) -> None:
    """Name the lines that have a label."""
    for text in ax.legend(frameon=False, fontsize=SMALL - 1, labelcolor=TEXT, **layout).get_texts():
        text.set_parse_math(False)


def say(ax: "Axes", message: str) -> None:
    """Fill the axes with the reason why there is nothing to draw."""
    text = ax.text(0.5, 0.5, fill(message, 36), transform=ax.transAxes, parse_math=False)
    text.set(ha="center", va="center", fontsize=SMALL, color=TEXT)
    ax.set(xticks=[], yticks=[])
