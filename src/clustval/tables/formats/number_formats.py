"""How an .xlsx file shows its cells, which python-calamine does not say."""

import datetime
import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from html import unescape
from typing import Any

_LITERAL = r'"[^"]*"|\\.|[-/() ]'
_CODE_FORMAT = re.compile(rf"(?=.*00)(?:0|{_LITERAL})+")
_DAY_ZERO = datetime.date(1899, 12, 30)


@dataclass(frozen=True, slots=True)
class Styled:
    """A cell's value, and the number format that it is shown in."""

    value: Any
    style: str

    @property
    def plain(self) -> Any:
        """The value; or the text of a code that the format pads with zeros, such as 00501."""
        pattern = self.style.partition(";")[0]
        if type(self.value) is not int or self.value < 0 or not _CODE_FORMAT.fullmatch(pattern):
            return self.value
        parts = re.findall(rf"0|{_LITERAL}", pattern)
        digits = str(self.value).zfill(size := parts.count("0"))
        spare = len(digits) - size  # these go before the first zero
        fills = iter([digits[: spare + 1], *digits[spare + 1 :]])
        return "".join(next(fills) if p == "0" else p.strip('"').removeprefix("\\") for p in parts)


def plain(cell: Any) -> Any:
    return cell.plain if isinstance(cell, Styled) else cell


def declared_formats(content: bytes) -> list[str] | None:
    """Return a workbook's own number formats, without reading a sheet. None unless it is .xlsx."""
    try:
        styles = zipfile.ZipFile(io.BytesIO(content)).read("xl/styles.xml")
    except (zipfile.BadZipFile, KeyError):
        return None
    codes = re.findall(r'formatCode="([^"]*)"', styles.decode(errors="replace"))
    return list(map(unescape, codes))


def pads_codes(content: bytes) -> bool:
    """Whether any cell may be shown as 00501 is."""
    return any(isinstance(Styled(1, each).plain, str) for each in declared_formats(content) or ())


def add_styles(rows: list[list[Any]], content: bytes, sheet: str) -> None:
    """Wrap the cells that have a number format. `rows` start at A1."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about the features that it would not save
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        book[sheet].reset_dimensions()  # some programs write wrong ones
        for row, cells in zip(rows, book[sheet].iter_rows()):
            for place, (value, cell) in enumerate(zip(row, cells)):
                if isinstance(value, datetime.time):
                    value = _early_date(cell.value, cell.number_format) or value
                if not isinstance(value, str | None) and cell.number_format != "General":
                    row[place] = Styled(value, cell.number_format)


def _early_date(value: Any, style: str) -> datetime.date | None:
    """Return the date before 1900 of which python-calamine kept only the time."""
    if isinstance(value, datetime.time) and re.search("[dy]", re.sub(r"\[.*?\]", "", style), re.I):
        value = datetime.datetime.combine(_DAY_ZERO, value)
    if not isinstance(value, datetime.datetime):
        return None
    return value.date() if value.time() == datetime.time() else value
