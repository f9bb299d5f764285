"""Writing a workbook. What a sheet cannot hold as a number or a date, it gets as text."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustval.runtime.errors import InputError
from clustval.tables.cells import text_of
from clustval.tables.formats.number_formats import Styled

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS, _MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
# Spreadsheets disagree on the days before it, since Excel takes 1900 for a leap year.
_FIRST_DAY = datetime.date(1900, 3, 1).toordinal()
_DATE_STYLES = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Exact(float):
    """XlsxWriter prints 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).upper()


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    """Write one sheet, in which text is typed as text and so never runs as a formula."""
    import xlsxwriter

    if len(frame) >= _MAX_ROWS or frame.shape[1] > _MAX_COLUMNS:
        raise InputError(
            f"A sheet cannot hold {len(frame):,} rows of {frame.shape[1]:,} columns. "
            "Write .csv or .parquet."
        )
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent})
    formats = cache(lambda style: book.add_format({"num_format": style}) if style else None)
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, frame.shape[1] - 1, 18)
    bold = book.add_format({"bold": True})
    for place, name in enumerate(frame.columns):
        sheet.write_string(0, place, str(name), bold)
    filled = frame.notna().to_numpy()
    for row, cells in enumerate(zip(*(column.array for _, column in frame.items()))):
        for place, cell in enumerate(cells):
            if filled[row, place]:
                _write_cell(sheet, row + 1, place, cell, formats)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error  # the OSError, which atomic_path explains


def _write_cell(sheet: Any, row: int, place: int, cell: Any, formats: Callable[[str], Any]) -> None:
    cell, style = (cell.value, cell.style) if isinstance(cell, Styled) else (cell, "")
    if isinstance(cell, bool | np.bool_):
        sheet.write_boolean(row, place, bool(cell))
    elif _fits_as_number(cell):
        if isinstance(cell, Decimal):
            style = decimals_style(len(f"{cell:f}".partition(".")[2]))
        # By way of its digits, so that the float32 0.1 does not become 0.10000000149.
        sheet.write_number(row, place, _Exact(str(cell)), formats(style))
    elif usual := _date_style(cell):
        sheet.write_datetime(row, place, cell, formats(style or usual))
    elif len(text := text_of(cell)) > _MAX_CHARACTERS:
        raise InputError(f"A cell in row {row:,} is too long for a sheet. Write .csv or .parquet.")
    elif text.startswith("<r>") and text.endswith("</r>"):  # write_string would take it for XML
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text)


def decimals_style(places: int) -> str:
    """Return the number format that shows so many decimals."""
    return f"{0:.{places}f}"


def _fits_as_number(cell: Any) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= _MAX_DIGITS
    if isinstance(cell, int | np.integer):
        return abs(int(cell)) < 10**_MAX_DIGITS
    return isinstance(cell, float | np.floating) and math.isfinite(cell)


def _date_style(cell: Any) -> str | None:
    """Return a format, if a sheet can hold this: it has no zones, and counts milliseconds."""
    style = next((style for kind, style in _DATE_STYLES.items() if isinstance(cell, kind)), None)
    if style is None or getattr(cell, "tzinfo", None):
        return None
    if isinstance(cell, datetime.timedelta):
        micro, nano, fits = cell.microseconds, getattr(cell, "nanoseconds", 0), cell.days >= 0
    else:
        micro, nano = getattr(cell, "microsecond", 0), getattr(cell, "nanosecond", 0)
        fits = isinstance(cell, datetime.time) or cell.toordinal() >= _FIRST_DAY
    if not fits or nano or micro % 1000:
        return None
    return f"{style}.000" if micro else style
