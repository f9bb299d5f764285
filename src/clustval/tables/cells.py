"""What the text of one cell means: a gap, a number or a date."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

# Gaps in any column, in lower case.
GAP_MARKS = frozenset(
    {"", "-", "--", "---", ".", "..", "?", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
)
# Gaps among numbers, though each may well be a category among words.
GAP_WORDS = frozenset({"none", "missing", "unknown", "nil", "n.d.", "k.a.", "tbd"})

# Stands for the decimal mark where even 1.234 is in doubt.
EITHER_MARK = ".,"

_PUNCTUATION = str.maketrans("\u2212\u2013\u2014\u2019", "---'", "\u200b\ufeff")
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF"
_AMOUNT = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?)"
    r"(?P<after>[-)]?) ?(?P<unit>[%€$£¥₽]|°?[^\W\d_]{1,8}(?:/[a-zA-Z]{1,3})?)?(?P<close>\)?)"
)


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Indian usage groups by two above the thousands: 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d\d)*(?:[{thousands}' ]\d{{3}})+"
    return re.compile(rf"(?:\d*|{grouped})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?")


_WITH_POINT = _digits_pattern(".", ",")
_WITH_COMMA = _digits_pattern(",", ".")
_POINT_DIGITS = str.maketrans("", "", ",' ")
_COMMA_DIGITS = str.maketrans(",", ".", ".' ")

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}|(?:19|20)\d\d[-/][01]\d"
    rf"|(?:\d{{1,2}}\.?[- ]?)?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})"
    rf"(?:[t, ]+{_CLOCK})?|{_CLOCK}",
    re.IGNORECASE,
)


class Number(NamedTuple):
    """A cell's value under each decimal mark, or None where that mark cannot have written it."""

    with_point: float | None
    with_comma: float | None
    unit: str = ""

    def value(self, decimal: str) -> float:
        """Return the reading under this decimal mark, or else the only one."""
        readings = [self.with_point, self.with_comma]
        if decimal == ",":
            readings.reverse()
        return next(reading for reading in readings if reading is not None)

    @property
    def is_ambiguous(self) -> bool:
        """Whether the value depends on the mark, as that of 1,234 does."""
        return self.value(".") != self.value(",")


def tidy(cell: str) -> str:
    """Return the text without the differences that a reader would not see."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_PUNCTUATION)
    return " ".join(cell.replace("\0", "").split())


def text_of(cell: Any) -> str:
    """Return a cell as text, and a whole number without the point that a gap beside it adds."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if getattr(cell, "ndim", 0) or isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=_listed)
    return str(cell)


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def is_gap(cell: str) -> bool:
    """Whether the cell stands for a missing number."""
    word = tidy(cell).lower()
    return word in GAP_MARKS or word in GAP_WORDS


def is_date(cell: str) -> bool:
    """Whether the cell is a date or a time of day, in any usual order."""
    return bool(_DATE.fullmatch(tidy(cell)))


@lru_cache(maxsize=4096)
def read_number(cell: str) -> Number | None:
    """Read a number as people write it: 1 234,5 or $1,234.50 or (12) or 12- or 45% or 3 kg."""
    text = tidy(cell)
    if text.lower().lstrip("+-") in ("inf", "infinity") and text[1] not in "+-":
        return Number(float(text), float(text))
    if not (parts := _AMOUNT.fullmatch(text)):
        return None
    signs = "".join(parts.group("before", "sign", "after", "close"))
    if signs not in ("", "+", "-", "()"):
        return None
    sign = 1 if signs in ("", "+") else -1
    digits = parts["digits"]
    point = sign * float(digits.translate(_POINT_DIGITS)) if _WITH_POINT.fullmatch(digits) else None
    comma = sign * float(digits.translate(_COMMA_DIGITS)) if _WITH_COMMA.fullmatch(digits) else None
    if point is None and comma is None:
        return None
    return Number(point, comma, parts["currency"] or parts["unit"] or "")


def proven_decimal(numbers: Iterable[Number | None]) -> str | None:
    """Return the decimal mark that most of the telling numbers have, if any tells."""
    lead = sum((n.with_comma is None) - (n.with_point is None) for n in numbers if n)
    return None if lead == 0 else "." if lead > 0 else ","


def likely_decimal(numbers: Iterable[Number | None]) -> str | None:
    """Return the decimal mark that is left if a column such as 850, 1.234 marks its thousands.

    Decimals would be all of one length, or of many; never of three digits or none.
    """
    distinct = {number for number in numbers if number}
    marked = [number for number in distinct if number.is_ambiguous]
    bare = sum(100 < abs(number.value(".")) < 999 for number in distinct.difference(marked))
    if not marked or bare < (1 if len(marked) >= 20 else 3):
        return None
    return "." if abs(marked[0].value(".")) > abs(marked[0].value(",")) else ","
