"""Where the table starts in a grid of text, and which row names its columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias

import numpy as np

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, counted
from clustval.tables.cells import is_gap, likely_decimal, proven_decimal, read_number

Row: TypeAlias = list[str]

# The rows that are studied in detail. Wide tables get fewer.
HEAD_ROWS = 150
HEAD_CELLS = 20_000
_HEAD_COLUMNS = 200

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£°].?|[kcmµμn]?[gmlsw](/\w+)?|years?|yrs?|days?|min|h|lbs?|usd|eur|units?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=:\s]*")
_TITLE = re.compile(r"^[#`]|[:=]| [-\d.,]+$")


@dataclass(frozen=True)
class Layout:
    """The top of a table."""

    header: Row
    """A name for each column, blank where the file has none."""
    start: int
    """The first row of data."""
    decimal: str | None
    notes: tuple[str, ...]


def find_layout(rows: list[Row], header: int | None) -> Layout:
    """Lay out the first rows of a file. `header` is the row of names from 1, or 0 for none."""
    if not any(map(_filled, rows)):
        raise InputError("It is empty.")
    if header is not None and not 0 <= header <= len(rows):
        raise InputError(f"Give {setting('header')} a row from 1 to {len(rows)}, or 0 for none.")
    width = usual_width(rows[header or 0 :] or rows)
    numeric = _numeric_columns(rows[header or 0 :])
    names_at: int | None
    if header:
        names_at, start = header - 1, header
    else:
        names_at, start = _find_top(rows, numeric, width, has_names=header is None)
    names = [] if names_at is None else rows[names_at]
    if len(names) == width - 1 > 0 and _has_row_names(rows[start:], width):
        names = ["", *names]

    notes = []
    if skipped := sum(1 for at in range(start) if at != names_at and _filled(rows[at])):
        notes.append(f"Skipped {counted(skipped, 'row')} of titles or units above the data.")
    if header is None and names_at is None:
        notes.append(
            f"Found no header, so the first row is data ({setting('header', 1)} overrides that)."
        )
    elif header is None and all(map(read_number, _filled(names))):
        notes.append(
            f"Took the first row of numbers as the header ({setting('header', 0)} overrides that)."
        )
    return Layout(
        names + [""] * (width - len(names)), start, table_decimal(rows[start:]), tuple(notes)
    )


def table_decimal(rows: list[Row]) -> str | None:
    """Return the decimal mark of these rows, if their columns show one and agree."""
    columns = [list(map(read_number, column)) for column in _columns(rows)]
    marks = set(map(proven_decimal, columns)) - {None} or set(map(likely_decimal, columns)) - {None}
    return marks.pop() if len(marks) == 1 else None


def usual_width(rows: list[Row]) -> int:
    """Return the commonest number of cells in a row; the larger of two as common."""
    counts = Counter(len(row) for row in rows if _filled(row))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _filled(row: Row) -> Row:
    return [cell.strip() for cell in row if cell.strip()]


def _columns(rows: list[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(row[:_HEAD_COLUMNS] for row in rows), fillvalue=""))


def _numeric_columns(rows: list[Row]) -> list[int]:
    """Return the columns that hold mostly numbers, judged below any titles."""
    rows = [row for row in rows if _filled(row)]
    numeric = []
    for place, column in enumerate(_columns(rows[(len(rows) + 1) // 3 :])):
        cells = [cell for cell in column if not is_gap(cell)]
        if sum(read_number(cell) is not None for cell in cells) > 0.6 * len(cells):
            numeric.append(place)
    return numeric


def _tally(row: Row, numeric: list[int]) -> tuple[int, int]:
    """Count the numbers and the words that a row has in the numeric columns."""
    cells = [row[place] for place in numeric if place < len(row) and not is_gap(row[place])]
    numbers = sum(read_number(cell) is not None for cell in cells)
    return numbers, len(cells) - numbers


def _find_top(
    rows: list[Row], numeric: list[int], width: int, has_names: bool
) -> tuple[int | None, int]:
    """Return the row of names, if there is one, and the first row of data."""
    sizes = [len(_filled(row)) for row in rows]
    usual = np.median([size for size in sizes if size])
    full = [at for at, size in enumerate(sizes) if size > usual / 2]
    if has_names and _heads_row_numbers(rows):
        return 0, 1
    if not numeric:
        first = next(at for at in full if sizes[at] >= usual)
        if has_names and not _recurs(rows[first], rows[first + 1 :]):
            return first, first + 1
        return None, first

    # A lone row that looks like data may be a detail of the export, such as "Rows, 800".
    run = 0
    while any(_is_heading(rows[at], numeric) for at in full[run : run + 3]):
        run += 1
    headings = [at for at in full[:run] if _is_heading(rows[at], numeric)]
    # A heading has no numbers, unless it comes first: "id, 5, 10, 20".
    headings = [at for at in headings if at == full[0] or _tally(rows[at], numeric)[0] < 2]
    if has_names and headings:
        names_at = _best_heading(rows, headings, numeric, width)
        start = names_at + 1
        while start < len(rows) - 1 and _is_subheading(rows[start], numeric):
            start += 1
        return names_at, start
    if has_names and _names_are_numbers([rows[at] for at in full], numeric):
        return full[0], full[0] + 1
    start = full[0]
    while start and _tally(rows[start - 1], numeric)[0]:
        start -= 1  # a row of data with many gaps
    return None, start


def _heads_row_numbers(rows: list[Row]) -> bool:
    """Whether the first column is the unnamed index that pandas and R write."""
    first = [row[0].strip() for row in rows[:3] if len(row) > 1]
    return first in (["", "0", "1"], ["", "1", "2"])


def _is_heading(row: Row, numeric: list[int]) -> bool:
    """Whether a row has words where numbers belong, and is not data with a stray word."""
    numbers, words = _tally(row, numeric)
    if numbers <= words or not words:
        return words > 0
    values = np.array([_value(row, place) for place in numeric])
    return bool((np.diff(values[~np.isnan(values)], prepend=-1e-9) > 0).all())


def _best_heading(rows: list[Row], headings: list[int], numeric: list[int], width: int) -> int:
    """Choose the names among titles, names of groups and units."""

    def merit(at: int) -> tuple[int, ...]:
        names = _filled(rows[at])
        fits = len(names) <= width and not _is_units(rows[at], numeric)
        opens_block = at == 0 or not _filled(rows[at - 1]) or width == 1
        return fits, len(set(names)), not _TITLE.search(names[0]), at if opens_block else -at

    return max(headings, key=merit)


def _is_units(row: Row, numeric: list[int]) -> bool:
    cells = [row[at].strip() for at in numeric if at < len(row) and not is_gap(row[at])]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _is_subheading(row: Row, numeric: list[int]) -> bool:
    numbers, words = _tally(row, numeric)
    is_rule = bool(_filled(row)) and all(map(_RULE.fullmatch, row))
    return numbers == 0 and (words > 1 or is_rule or _is_units(row, numeric))


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether most of a row's words appear again in their columns, as names would not."""
    recurring = [cell in column for cell, column in zip(row, _columns(below)) if cell]
    return sum(recurring) >= min(len(row), _HEAD_COLUMNS) / 2


def _has_row_names(rows: list[Row], width: int) -> bool:
    """Whether the column without a heading is the first, as R's write.table leaves it."""
    rows = [row for row in rows if len(row) == width]
    return len({row[0] for row in rows}) == len(rows) and any(row[-1].strip() for row in rows)


def _names_are_numbers(rows: list[Row], numeric: list[int]) -> bool:
    """Whether the first row is a header like 0, 1, 2 or 2021, 2022 or a list of wavelengths."""
    if len(rows) < 3 or len(numeric) < 2:
        return False
    first, *rest = ([_value(row, place) for place in numeric] for row in rows)
    named = ~np.isnan(first)
    names, below = np.array(first)[named], np.nan_to_num(np.array(rest)[:, named], nan=0.0)
    steps = np.diff(names)
    if len(names) < 2 or not (steps > 0).all():
        return False
    counts_up = (steps == 1).all() and (names[0] == 0 or 1900 < names[0] < 2100)
    is_even = len(names) > 2 and np.allclose(steps, steps[0])
    is_outside = ((names < below.min(axis=0)) | (names > below.max(axis=0))).mean() > 0.9
    is_whole = all(rows[0][place].strip().isdigit() for place in np.array(numeric)[named])
    is_unlike = is_outside or (is_whole and (below % 1 != 0).mean() > 0.5)
    # Few numbers must be both regular and unlike the data below; for many, one sign will do.
    if is_unlike and (counts_up or is_even):
        return True
    if (is_outside and len(names) > 5) or (is_whole and is_even and len(names) > 7):
        return True
    if is_whole and len(names) > 2 and (names == np.arange(len(names))).all():
        raise InputError(
            f"The first row ({', '.join(_filled(rows[0]))}) may be the columns' names or data. "
            f"Say which with {setting('header', 1)} (names) or {setting('header', 0)} (data)."
        )
    return False


def _value(row: Row, place: int) -> float:
    number = read_number(row[place]) if place < len(row) else None
    value = number.value(".") if number else np.nan
    return value if abs(value) < 1e300 else np.nan
