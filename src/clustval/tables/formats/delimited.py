"""Reading CSV and its kin: the first rows show the layout, and pandas parses the rest."""

import csv
import io
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import pandas as pd

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, counted
from clustval.tables.cells import EITHER_MARK, GAP_MARKS, GAP_WORDS, read_number
from clustval.tables.formats.comments import MARKED_LINE, without_comments
from clustval.tables.formats.dialect import Dialect, find_dialect
from clustval.tables.formats.header import HEAD_CELLS, HEAD_ROWS, Layout, Row, find_layout
from clustval.tables.formats.rows import data_rows
from clustval.tables.source import FileOptions, Source

_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WORD = re.compile(r"(?!true$|false$)[^\W\d]", re.IGNORECASE)
_GAP_SPELLINGS = sorted(
    {case(gap) for gap in GAP_MARKS | GAP_WORDS for case in (str, str.upper, str.title)} | {"NaN"}
)
# Before 3.1, pandas' default keeps 17 digits, and counts leading zeros among them.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
# Before 3.1, it drops the extra cells of a row that starts a chunk.
_SEES_LONG_ROWS = _PANDAS >= (3, 1)


def read_delimited(data: bytes, options: FileOptions) -> Source:
    """Read UTF-8 text with any usual separator and line end."""
    unmarked = _head(data, skip=MARKED_LINE)
    dialect = find_dialect(unmarked if len(unmarked) > 2 else _head(data), options.separator)
    try:
        data, comments = without_comments(data, dialect, unmarked, options.header)
        lines = _head(data)
        rows, starts = dialect.split(lines)
        layout = find_layout(rows, options.header)
        # Semicolons come from the lands where 1.234 may be in the thousands.
        unsettled = EITHER_MARK if dialect.separator == ";" else None
        layout = replace(layout, decimal=options.decimal or layout.decimal or unsettled)
        sample = rows[layout.start :]
        width = len(layout.header)
        offset = len("".join(lines[: starts[layout.start]]).encode())
        parse = partial(_parse, data, offset, dialect, width, max([width, *map(len, sample)]))
        body = parse(**_typing(sample, layout, dialect))
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"Its rows cannot be split at {dialect.separator!r}: {str(error).strip()}. Look for a "
            "stray quote or separator below the header, or name the separator with "
            f"{setting('separator')}."
        ) from error
    source = data_rows(layout, body, partial(parse, dtype=object, na_filter=False))
    if dialect.separator == " ":
        _check_no_shift(source)
    if comments:
        source = source.noting(f"Skipped {counted(comments, 'line')} of comments.")
    return replace(source, separator=dialect.separator)


def _head(data: bytes, skip: re.Pattern[bytes] | None = None) -> list[str]:
    lines, size = [], 0
    wanted = (line for line in _LINE.finditer(data) if not (skip and skip.match(line[0])))
    for match in islice(wanted, HEAD_ROWS):
        lines.append(match[0].decode())
        size += len(match[0])
        if size > 10 * HEAD_CELLS and len(lines) >= 20:
            break
    return lines


def _typing(sample: list[Row], layout: Layout, dialect: Dialect) -> dict[str, Any]:
    """Let pandas convert the columns of plain numbers, and keep the others as text."""
    decimal = "," if layout.decimal == "," and dialect.separator != "," else "."
    fraction = rf"(?:[{decimal}]\d*)?" if (layout.decimal or ".") == decimal else ""
    plain = re.compile(rf" *-?(?:0|[1-9]\d{{0,14}})?{fraction}(?:[eE][-+]?\d+)? *")
    columns = dict(enumerate(zip_longest(*sample, fillvalue="")))
    gaps, types = {}, {}
    for place in range(max(len(layout.header), len(columns)) + 1):
        cells = set(columns.get(place, ())).difference(_GAP_SPELLINGS)
        is_plain = bool(cells) and all(map(plain.fullmatch, cells))
        gaps[place] = _GAP_SPELLINGS if is_plain else ["", " "]
        # Words need no declared type, and pandas reads them faster without one.
        is_words = bool(cells) and all(map(_WORD.match, cells))
        if place < len(layout.header) and not (is_plain or is_words):
            types[place] = str
    return {"decimal": decimal, "dtype": types, "na_values": gaps, "keep_default_na": False}


def _parse(
    data: bytes, offset: int, dialect: Dialect, width: int, widest: int, **typing: Any
) -> pd.DataFrame:
    """Parse the rows from `offset` on, and refuse one that is too long."""
    read = partial(_read, data.rstrip() if width == 1 else data, offset, dialect, width, **typing)
    body = None
    if _SEES_LONG_ROWS:
        with suppress(pd.errors.ParserError):
            body = read(n_columns=widest)
    if body is None:  # a spare column shows what the long row holds, and costs a third more time
        body = read(n_columns=widest + 1)
    _check_lengths(body.iloc[:, width:], width, dialect.separator)
    if width > 3 and b'"' in data:
        _check_quotes(body, width, dialect.separator)
    return body.iloc[:, :width]


def _read(
    data: bytes, offset: int, dialect: Dialect, width: int, n_columns: int, **typing: Any
) -> pd.DataFrame:
    stream = io.BytesIO(data)
    stream.seek(offset)
    # pandas types each chunk of rows by itself. Columns that come out mixed are read as text is.
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            stream,
            sep=r"\s+" if dialect.separator == " " else dialect.separator,
            skipinitialspace=dialect.is_padded,
            header=None,
            names=range(n_columns),
            skip_blank_lines=width > 1,
            **EXACT_FLOATS,
            **typing,
        ).reset_index(drop=True)


def _check_lengths(spare: pd.DataFrame, width: int, separator: str) -> None:
    for _, column in spare.items():
        cells = column.dropna()
        if (rows := cells.index[~cells.isin(["", " "])]).size:
            raise InputError(
                f"Row {rows[0] + 1:,} of the data has more cells than the {width} of the others. "
                f"Put quotes around a cell that contains {separator!r}, or name another "
                f"separator with {setting('separator')}."
            )


def _check_no_shift(source: Source) -> None:
    """Refuse a short row between spaces: nothing says which of its cells is missing."""
    if source.body.iloc[:, -1].hasnans and (short := source.verbatim().iloc[:, -1] == "").any():
        raise InputError(
            f"Row {short.argmax() + 1:,} of the data has fewer cells than the others. Between "
            "spaces, a gap needs a mark such as NA."
        )


def _check_quotes(body: pd.DataFrame, width: int, separator: str) -> None:
    """Refuse a cell that two stray quotes have made out of the rows between them."""
    for _, column in body.select_dtypes(exclude=["number", "bool"]).items():
        for row, cell in column[column.astype(str).str.contains("\n", regex=False)].items():
            parts = cell.split(separator)
            if len(parts) - 1 == cell.count("\n") * (width - 1) and any(map(read_number, parts)):
                raise InputError(
                    f"A quote in row {row + 1:,} of the data ({parts[0][:30]!r}) is not closed, "
                    "and would swallow the rows below it. Remove or close it."
                )
