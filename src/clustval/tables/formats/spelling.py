"""Which columns of a text file can be stored as numbers without changing what their cells say."""

import re
from dataclasses import dataclass
from decimal import Decimal

import pandas as pd

from clustval.tables.cells import read_number

BARE_NUMBER = re.compile(r"[-+]?[\d.,]*\d\.?(?:[eE][-+]?\d+)?", re.ASCII)
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*|(?=\.\d))(?:\.(\d*))?")
# 10E1 and 5E3 are codes. Programs write 1e5, 1E+05 or 1.0E5.
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+[eE][-+]?|e[-+]?|E[-+])\d{1,3}")


@dataclass(frozen=True)
class Stored:
    """A column with its bare numbers typed. Other cells, such as "n/a" or "12 kg", are text."""

    cells: pd.Series
    places: int = 0
    """The decimals to show, if the numbers were padded to one length, as prices are."""


def stored(text: pd.Series, values: pd.Series, may_be_padded: bool) -> Stored | None:
    """Type a column, given what it was read as. Return None if it must stay text.

    One cell such as 007, +49 or 10E1 shows a column of codes, and so does 250.10 beside 401.9.
    """
    numbers: dict[str, int | float] = {}
    lengths, padded = set(), set()
    is_first = ~text.duplicated() & values.notna()
    for cell, value in zip(text[is_first].tolist(), values[is_first].tolist()):
        if repr(value) == cell and "e" not in cell:  # most cells, quickly
            numbers[cell] = value
            lengths.add(len(cell.partition(".")[2]))
        elif BARE_NUMBER.fullmatch(cell.strip()):
            digits = _with_point(cell.strip(), value)
            if plain := _DECIMAL.fullmatch(digits):
                lengths.add(len(fraction := plain[1] or ""))
                padded.add(len(fraction) if fraction.endswith("0") else 0)
            elif not _SCIENTIFIC.fullmatch(digits):
                return None
            numbers[cell] = int(digits) if digits.lstrip("-").isdigit() else float(digits)
            if not _is_exact(numbers[cell], digits):
                return None
    places = max(padded, default=0)
    if places and not may_be_padded:
        return None
    if places > 1 and len(lengths - {0}) > 1:
        return None
    cells = [numbers.get(cell, cell or None) for cell in text.fillna("").tolist()]
    return Stored(pd.Series(cells, dtype=object), places if len(lengths) == 1 else 0)


def _with_point(cell: str, value: float) -> str:
    """Spell a number without thousands marks, and with a decimal point."""
    number = read_number(cell)
    if number and number.with_comma is not None and number.with_point != value:
        return cell.replace(".", "").replace(",", ".") if number.with_comma == value else cell
    return cell.replace(",", "")


def _is_exact(number: float, digits: str) -> bool:
    """Whether the number, printed to as many digits, gives the same ones."""
    exact = Decimal(digits)
    precision = len(exact.as_tuple().digits) - 1
    return isinstance(number, int) or exact in (
        Decimal(repr(number)),
        Decimal(f"{number:.{precision}e}"),
    )
