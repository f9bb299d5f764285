"""The manual's page on performance, which has a section with one table for each suite."""

import re
from pathlib import Path

PATH = Path(__file__).parents[1] / "docs" / "performance.md"
HEADER = "| Work | clustval | Peer | Result |\n|---|---|---|---|"
PRINTED_HEADER = "| Work | clustval | Peer | Result | Target |\n|---|---|---|---|---|"


def heading(docstring):
    return f"## {docstring.splitlines()[0].rstrip('.')}"


def line(row):
    return f"| {row.work} | {row.ours} | {row.peer} | {row.result} |"


def printed_line(row):
    """The targets are for those who work on clustval, and stay out of the manual."""
    return f"{line(row)} {row.target}{' (missed)' * (row.met is not None and not row.met)} |"


def with_table(text, heading, lines):
    """Return the page with the table that directly follows a heading replaced, or added."""
    section = re.compile(rf"^{re.escape(heading)}\n\n(\|.*\n)*\n?", re.MULTILINE)
    table = "\n".join([heading, "", HEADER, *lines, "", ""])
    text, found = section.subn(lambda _: table, text)
    if found != 1:
        raise LookupError(f"{PATH.name} must have one section {heading!r}.")
    return text
