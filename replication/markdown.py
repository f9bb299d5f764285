"""Paragraphs and tables."""

import re
from textwrap import fill


def prose(text):
    """Fill each paragraph or item of a list, whose figures may be of any length."""

    def filled(item):
        indent = "  " if item.startswith("- ") else ""
        return fill(" ".join(item.split()), 100, subsequent_indent=indent, break_on_hyphens=False)

    paragraphs = (re.split(r"\n *(?=- )", each.strip()) for each in text.split("\n\n"))
    return "\n\n".join("\n".join(map(filled, items)) for items in paragraphs)


def table(header, rows):
    lines = [f"| {' | '.join(map(cell, cells))} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def beside(paper, ours):
    """Write one answer where the two agree, and paper/ours where not. None is no answer."""
    return cell(ours) if paper == ours else f"{cell(paper)}/{cell(ours)}"


def cell(value):
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
