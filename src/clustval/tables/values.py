"""Turning a column of text into numbers or categories."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Bools, Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import counted
from clustval.tables.cells import (
    EITHER_MARK,
    GAP_MARKS,
    Number,
    is_gap,
    likely_decimal,
    proven_decimal,
    read_number,
    text_of,
    tidy,
)

_PADDED_CODE = re.compile(r"0\d{2,}|\d{16,}|\+\d[\d ]{8,}")
# Beside one of these, NA is North America or Namibia.
_PLACES = frozenset({"eu", "emea", "apac", "latam", "za"})


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers."""

    values: pd.Series
    note: str = ""
    doubt: str = ""
    """Why the values cannot be trusted until the user sets an option."""


def filled_sample(column: pd.Series, size: int) -> pd.Series:
    """Return the filled cells among `size` rows from all over the column."""
    if len(column) > size:
        column = column.iloc[np.sort(np.random.default_rng(0).choice(len(column), size, False))]
    return column.dropna()


def read_numbers(column: pd.Series, decimal: str | None, force: bool = False) -> Numbers | None:
    """Read a column as numbers, or return None if it holds something else.

    `decimal` settles only the cells that the column itself leaves open. A few stray words become
    gaps, and so does any number of them with `force`.
    """
    if column.dtype.kind in "iuf":
        return Numbers(column)
    if not force and (column.dtype.kind != "O" or not _may_be_numbers(filled_sample(column, 200))):
        return None
    codes, distinct = pd.factorize(column)
    cells = distinct.tolist()
    numbers = [_number(cell) for cell in cells]
    counts = np.bincount(codes[codes >= 0], minlength=len(cells))

    units: Counter[str] = Counter()
    for number, count in zip(numbers, counts):
        units[number.unit if number else ""] += count
    unit = max(units.keys() - {""}, key=lambda unit: (units[unit], unit), default="")
    if unit.isalpha() and units[unit] < units[""]:
        unit = ""  # the odd "3b" or "2k" among bare numbers
    numbers = [number if number and number.unit in ("", unit) else None for number in numbers]

    is_number = np.array([number is not None for number in numbers], bool)
    is_stray = np.array([not (n or is_gap(str(cell))) for n, cell in zip(numbers, cells)], bool)
    if not force and not _mostly_numbers(counts[is_number], counts[is_stray]):
        return None
    mark, doubt = _settle_decimal(numbers, cells, decimal, str(column.name))
    values = np.array([*(number.value(mark) if number else np.nan for number in numbers), np.nan])
    series = pd.Series(values[codes], column.index, name=column.name)
    return Numbers(series, _stray_note(column, np.append(is_stray, False)[codes]), doubt)


def read_categories(column: pd.Series, fold: bool = True) -> pd.Series:
    """Read a column as categories, in order of appearance.

    With `fold`, spellings that differ only in case or a final full stop are one category, under
    the commonest of them.
    """
    codes, distinct = pd.factorize(column)
    words = [tidy(text_of(cell)) for cell in distinct.tolist()]
    gaps = GAP_MARKS - {"na"} if _PLACES.intersection(map(str.lower, words)) else GAP_MARKS
    if "+" in words:
        gaps -= {"-"}
    keys = [word.casefold().removesuffix(".") for word in words]
    # Case alone tells the genotypes AA, Aa and aa apart.
    if not fold or (len(set(words)) > 2 and len(set(keys) - gaps) == 1 and len(keys[0]) == 2):
        keys = words
    spelling: dict[str, str] = {}
    for at in np.argsort(-np.bincount(codes + 1, minlength=len(words) + 1)[1:], kind="stable"):
        spelling.setdefault(keys[at], words[at])
    levels = [None if word.lower() in gaps else spelling[key] for word, key in zip(words, keys)]
    merged, categories = pd.factorize(np.array([*levels, None], object))
    values = pd.Categorical.from_codes(merged[codes], categories)
    return pd.Series(values, column.index, name=column.name)


def _number(cell: object) -> Number | None:
    if isinstance(cell, str):
        return read_number(cell)
    if isinstance(cell, Real | Decimal) and not isinstance(cell, bool):
        return Number(float(cell), float(cell))
    return None


def _may_be_numbers(sample: pd.Series) -> bool:
    cells = [cell for cell in sample if not is_gap(str(cell))]
    if any(isinstance(cell, str) and _PADDED_CODE.fullmatch(cell.strip()) for cell in cells):
        return not all(str(cell).strip(" +").replace(" ", "").isdigit() for cell in cells)
    return 2 * sum(_number(cell) is not None for cell in cells) >= len(cells)


def _mostly_numbers(numbers: Ints, strays: Ints) -> bool:
    """Decide from how often each distinct number and each distinct word occurs."""
    if not len(numbers):
        return False
    return bool(
        strays.sum() <= max(0.05 * numbers.sum(), numbers.sum() > 2)
        or len(strays) <= 0.1 * len(numbers)
    )


def _settle_decimal(
    numbers: list[Number | None], cells: list[object], decimal: str | None, name: str
) -> tuple[str, str]:
    """Return the column's decimal mark, and the doubt if nothing settles it."""
    usual = None if decimal == EITHER_MARK else decimal
    if mark := proven_decimal(numbers) or usual or likely_decimal(numbers):
        return mark, ""
    example = next((str(c) for n, c in zip(numbers, cells) if n and n.is_ambiguous), None)
    if example is None or ("." in example and decimal != EITHER_MARK):
        return ".", ""
    return ".", (
        f"In column {name!r}, {example.strip()} may have decimals or be in the thousands. "
        f"Name the decimal mark with {setting('decimal', ',')} or {setting('decimal', '.')}."
    )


def _stray_note(column: pd.Series, is_stray: Bools) -> str:
    if not is_stray.any():
        return ""
    row = int(is_stray.argmax())
    return (
        f"In {column.name}, read {counted(int(is_stray.sum()), 'cell')} without a number as "
        f"missing, such as {str(column.iloc[row])[:30]!r} in row {row + 1:,}."
    )
