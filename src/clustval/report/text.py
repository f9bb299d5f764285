"""A summary as lines of text, for a terminal or a `repr`."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from clustval.report.records import Card, Cell, Grid, Summary
from clustval.report.wording import printable

EIGHTHS, LEVELS = " ▏▎▍▌▋▊▉█", "▁▂▃▄▅▆▇█"
ASCII = str.maketrans("▏▎▍▌▋▊▉█▁▂▃▄▅▆▇…", "||||####__--==#~") | {
    ord("±"): "+/-",
    0x201C: '"',
    0x201D: '"',
}
BAR_WIDTH, CURVE_WIDTH = 5, 24
WIDTH, MAX_MEMBERS = 100, 5
CHOSEN = "bold green"


def as_text(summary: Summary) -> str:
    """Return the whole summary, notes included, with no colours."""
    notes = ["", *map(printable, summary.notes)] if summary.notes else []
    return "\n".join([*(line.plain for line in lines(summary)), *notes])


def lines(summary: Summary) -> Iterator[Text]:
    """Yield the answer, the reasons and the tables, but not the notes."""
    yield Text(printable(summary.headline), "bold")
    yield from (Text(printable(reason)) for reason in summary.reasons)
    for place, grid in enumerate(summary.grids):
        yield Text()
        yield from _table(grid)
        if grid.caption:
            yield Text(printable(grid.caption), "dim")
        if place == 0 and summary.cards:  # they explain the first table
            yield Text()
            yield from (line for card in summary.cards for line in _card(card))


def _card(card: Card) -> Iterator[Text]:
    quotes = [*card.members[:MAX_MEMBERS], *(f'"{each}"' for each in card.examples[:1])]
    parts = [card.sentence, *[f"Such as {', '.join(quotes)}."] * bool(quotes), *card.warnings]
    text = printable(f"{card.label}: {' '.join(parts)}")
    yield from map(Text, wrap(text, WIDTH, subsequent_indent="   ", break_on_hyphens=False))


def _table(grid: Grid) -> Iterator[Text]:
    columns = [
        _column(heading, cells, place in grid.prose)
        for place, (heading, cells) in enumerate(zip(grid.header, zip(*grid.rows)))
    ]
    for cells in zip(*columns):
        line = Text("  ").join(cells)
        line.rstrip()
        yield line


def _column(heading: str, cells: Sequence[Cell], is_prose: bool) -> list[Text]:
    texts = [Text(printable(cell.text), CHOSEN * cell.is_chosen) for cell in cells]
    if not is_prose:
        texts = _padded(texts, is_prose)
    if any(cell.is_chosen for cell in cells):
        texts = [text + ("*" if cell.is_chosen else " ") for text, cell in zip(texts, cells)]
        heading += " "
    if has_bars := any(cell.bar is not None for cell in cells):
        texts = [Text.assemble(text, " ", _bar(cell)) for text, cell in zip(texts, cells)]
    texts = [Text.assemble(text, _curve(cell)) for text, cell in zip(texts, cells)]
    return _padded([Text(printable(heading), "dim"), *texts], is_prose or has_bars)


def _padded(texts: Sequence[Text], is_prose: bool) -> list[Text]:
    width = max(cell_len(text.plain) for text in texts)
    gaps = (" " * (width - cell_len(text.plain)) for text in texts)
    pairs = zip(texts, gaps) if is_prose else zip(gaps, texts)
    return [Text.assemble(*pair) for pair in pairs]


def _bar(cell: Cell) -> Text:
    if cell.bar is None or np.isnan(cell.bar):
        return Text(" " * BAR_WIDTH)
    whole, rest = divmod(max(1, round(8 * BAR_WIDTH * cell.bar)), 8)
    bar = (EIGHTHS[-1] * whole + EIGHTHS[rest]).ljust(BAR_WIDTH)[:BAR_WIDTH]
    return Text(bar, "green" if cell.is_chosen else "cyan")


def _curve(cell: Cell) -> Text:
    """Draw evenly spaced places, and always the chosen one, which stands in brackets."""
    count = len(cell.curve)
    places = np.linspace(0, count - 1, min(count, CURVE_WIDTH)).round().astype(int)
    if cell.peak is not None:
        places[abs(places - cell.peak).argmin()] = cell.peak
    curve = Text()
    for place in places:
        height = cell.curve[place]
        level = " " if np.isnan(height) else LEVELS[round(height * (len(LEVELS) - 1))]
        curve.append(*((f"[{level}]", CHOSEN) if place == cell.peak else (level, "cyan")))
    return curve
