"""Lines of a text file that start with # or %, and are not rows."""

import re
from collections.abc import Iterator

from clustval.tables.cells import is_gap, read_number
from clustval.tables.formats.dialect import Dialect
from clustval.tables.formats.header import Row, usual_width

MARKED_LINE = re.compile(rb"[ \t]*[#%][^\r\n]*(?:\r\n?|\n)?")
_PROSE = re.compile(r"\s*(?:[#%](?:\s|$)|##|%%)")


def without_comments(
    data: bytes, dialect: Dialect, unmarked: list[str], header: int | None
) -> tuple[bytes, int]:
    """Return the text without its comments, and their number. `unmarked` are its first other lines.

    Data may start with these marks too, as colours, ranks and #N/A do. So a line is a comment only
    if it does not fit the table. The lines down to the `header` that the user counted all stay.
    """
    rows = [row for row in dialect.split(unmarked)[0] if row]
    if len(rows) < 2 or not (b"#" in data or b"%" in data):
        return data, 0
    width = usual_width(rows)
    kept, position, quotes, count = [], 0, 0, 0
    is_top = True
    lacks_names = header is None and 2 * sum(bool(read_number(cell)) for cell in rows[0]) >= width
    for line in _marked_lines(data):
        between = data[position : line.start()]
        is_top = is_top and not between.strip()
        quotes += between.count(b'"')
        kept.append(between)
        position, text = line.end(), line[0].decode()
        is_last_on_top = is_top and not MARKED_LINE.match(data, position)
        names = text.lstrip("#% \t")
        if quotes % 2 or (header and _line_number(data, line.start(), header) <= header):
            is_row = True
        elif dialect.is_spaced and is_last_on_top and _are_names(names, dialect, width):
            is_row = lacks_names
            text = names
        else:
            is_row = _is_row(text, dialect, width, is_top)
        if is_row:
            kept.append(text.encode())
            quotes += text.count('"')
        count += not is_row
    return b"".join([*kept, data[position:]]), count


def _marked_lines(data: bytes) -> Iterator[re.Match[bytes]]:
    # A pattern that starts with a literal is searched for much faster.
    ends = re.finditer(rb"\n(?=[ \t]*[#%])" if b"\n" in data else rb"\r(?=[ \t]*[#%])", data)
    starts = [0, *(end.end() for end in ends)]
    return filter(None, (MARKED_LINE.match(data, start) for start in starts))


def _line_number(data: bytes, start: int, limit: int) -> int:
    return len(re.split(rb"\r\n?|\n", memoryview(data)[:start], maxsplit=limit))


def _cells(line: str, dialect: Dialect) -> Row:
    return next(iter(dialect.split([line])[0]), [])


def _are_names(line: str, dialect: Dialect, width: int) -> bool:
    """Whether this is the header that numpy.savetxt and its kin write as a comment."""
    cells = line.split() if width == 1 else _cells(line, dialect)
    return len(cells) == width and not any(read_number(cell) or is_gap(cell) for cell in cells)


def _is_row(line: str, dialect: Dialect, width: int, is_top: bool) -> bool:
    cells = _cells(line, dialect)
    if dialect.is_spaced:
        return not _PROSE.match(line) and len(cells) == width and _has_data(cells)
    # A short row is data with gaps, and a row with an open quote goes on below.
    may_be_short = not is_top and len(cells) > 1 and (line.count('"') % 2 or _has_data(cells))
    return len(cells) == width or bool(may_be_short and not _PROSE.match(line))


def _has_data(cells: Row) -> bool:
    return len(cells) == 1 or any(map(read_number, cells))
