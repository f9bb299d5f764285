"""Which character parts the cells of a text file."""

import csv
import re
from dataclasses import dataclass

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError
from clustval.tables.cells import is_gap, read_number
from clustval.tables.formats.header import Row, usual_width

_SEPARATORS = ",;\t|"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_NO_SEPARATOR = "\x1f"
_NOT_A_NAME = re.compile(r"^\W*\d|[,;\t|]")


@dataclass(frozen=True)
class Dialect:
    """A separator, and whether spaces stand between it and an opening quote."""

    separator: str
    is_padded: bool = False

    @property
    def is_spaced(self) -> bool:
        """Whether nothing but spaces parts the cells, if there are several."""
        return self.separator in (" ", _NO_SEPARATOR)

    def split(self, lines: list[str]) -> tuple[list[Row], list[int]]:
        """Return the rows, and the line on which each starts; a quoted cell may span several."""
        if self.separator == " ":
            lines = [line.expandtabs().strip() for line in lines]
        padded = self.is_padded or self.separator == " "
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=padded)
        rows, starts = [], [0]
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
        return rows, starts


def find_dialect(lines: list[str], separator: str | None) -> Dialect:
    """Take the separator given, or the one that makes the best table of the first lines."""
    if separator is not None:
        separator = _SEPARATOR_NAMES.get(separator, separator)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(
                f"Give {setting('separator')} one character, tab or space, not {separator!r}."
            )
    elif _is_one_column_of_numbers(lines):
        separator = _NO_SEPARATOR
    else:
        merits = {each: _merit(lines[:60], each) for each in _SEPARATORS + " "}
        best = max(merits, key=merits.__getitem__)
        separator = best if merits[best] > 0 else _NO_SEPARATOR
    return Dialect(separator, is_padded=any(f'{separator} "' in line for line in lines))


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Whether the commas are decimal or thousands marks, since the first line has none."""
    lines = [line for line in lines if not is_gap(line)]
    return (
        len(lines) > 1
        and not re.search(r"[,;\t| ]", lines[0].strip())
        and all(read_number(line) and "\t" not in line for line in lines[1:])
    )


def _merit(lines: list[str], separator: str) -> float:
    """Score a separator by rows of equal length, a header, numbers, and no other separator left."""
    try:
        rows = [row for row in Dialect(separator).split(lines)[0] if any(map(str.strip, row))]
    except csv.Error:  # a cell longer than any table has
        return 0.0
    width = usual_width(rows)
    if width < 2:
        return 0.0
    rows_alike = [row for row in rows if len(row) == width]
    cells = [cell for row in rows_alike for cell in row[:50]]
    words = [cell for cell in cells if "\t" in cell or read_number(cell) is None]
    numbers = 1 - len(words) / len(cells)
    unsplit = sum(any(other in word for other in _SEPARATORS) for word in words) / len(cells)
    has_names = numbers > 0 and not any(map(_NOT_A_NAME.search, rows_alike[0]))
    merit = 1 + len(rows_alike) / len(rows) + numbers - unsplit + has_names
    if separator != " ":
        return merit
    # Spaces also part the words of a single column, such as "Cluster 1".
    is_table = numbers * min(width, 50) > 1.2 or all('" ' in line for line in lines[1:3])
    return merit - 0.25 if is_table else 0.0
