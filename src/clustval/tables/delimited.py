"""Reading CSV and its kin: the first rows show the layout, and pandas parses the rest."""

import codecs
import csv
import io
import re
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import charset_normalizer
import pandas as pd

from clustval.data.errors import InputError
from clustval.tables.cells import EITHER_MARK, GAP_MARKS, GAP_WORDS, is_gap, read_number
from clustval.tables.header import HEAD_CELLS, HEAD_ROWS, Layout, Row, find_layout, usual_width
from clustval.tables.rows import data_rows
from clustval.tables.source import Options, Source

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_NO_SEPARATOR = "\x1f"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WORD = re.compile(r"(?!true$|false$)[^\W\d]", re.IGNORECASE)
_GAP_SPELLINGS = sorted(
    {case(gap) for gap in GAP_MARKS | GAP_WORDS for case in (str, str.upper, str.title)} | {"NaN"}
)
_CHUNK_CELLS = 500_000


@dataclass(frozen=True)
class _Dialect:
    separator: str
    is_padded: bool = False

    def split(self, lines: list[str]) -> tuple[list[Row], list[int]]:
        """Return the rows, and the line on which each starts; a quoted cell may span several."""
        if self.separator == " ":
            lines = [line.expandtabs().strip().removeprefix("# ") for line in lines]
        padded = self.is_padded or self.separator == " "
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=padded)
        rows, starts = [], [0]
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
        return rows, starts


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and its encoding."""
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, ValueError) as error:
            raise InputError(f"--encoding {encoding} does not fit: {error}.") from error
    # No sample is scored as prose, by which measure prices in UTF-8 pass for cp1252. The first
    # encoding that fits every byte wins.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS
    ).best()
    if match is None or str(match).count("\0", 0, 20) > 4:
        raise InputError("It is not text in a usual encoding. Name its own with --encoding.")
    return str(match), match.encoding


def read_delimited(content: bytes, options: Options) -> Source:
    """Read text with any usual separator, encoding and line end."""
    text, encoding = decode(content, options.encoding)
    is_plain_utf8 = encoding == "utf_8" and not content.startswith(codecs.BOM_UTF8)
    lines = _head(text)
    data = content if is_plain_utf8 else text.encode()
    del text
    dialect = _dialect(lines, options.separator)
    try:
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
            "stray quote or separator below the header, or name the separator with --separator."
        ) from error
    source = data_rows(layout, body, partial(parse, dtype=object, na_filter=False))
    if dialect.separator == " ":
        _check_no_shift(source)
    if encoding == "cp1252" and not options.encoding:
        source = source.noting("Read the text as Western European (--encoding overrides that).")
    # Excel takes UTF-8 for what it is only after a byte-order mark.
    output_encoding = "utf-8" if is_plain_utf8 else "utf-8-sig"
    return replace(source, separator=dialect.separator, output_encoding=output_encoding)


def _head(text: str) -> list[str]:
    lines, size = [], 0
    for match in islice(_LINE.finditer(text), HEAD_ROWS):
        lines.append(match[0])
        size += len(match[0])
        if size > 10 * HEAD_CELLS and len(lines) >= 20:
            break
    return lines


def _dialect(lines: list[str], separator: str | None) -> _Dialect:
    if separator is not None:
        separator = _SEPARATOR_NAMES.get(separator, separator)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f"--separator takes one character, tab or space, not {separator!r}.")
    elif _is_one_column_of_numbers(lines):
        separator = _NO_SEPARATOR
    else:
        merits = {each: _merit(lines[:60], each) for each in _SEPARATORS + " "}
        best = max(merits, key=merits.__getitem__)
        separator = best if merits[best] > 0 else _NO_SEPARATOR
    return _Dialect(separator, is_padded=any(f'{separator} "' in line for line in lines))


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
        rows = [row for row in _Dialect(separator).split(lines)[0] if any(map(str.strip, row))]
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
    has_names = numbers > 0 and not any(re.search(r"^\W*\d|[,;\t|]", c) for c in rows_alike[0])
    merit = 1 + len(rows_alike) / len(rows) + numbers - unsplit + has_names
    if separator != " ":
        return merit
    # Spaces also part the words of a single column, such as "Cluster 1".
    is_table = numbers * min(width, 50) > 1.2 or all('" ' in line for line in lines[1:3])
    return merit - 0.25 if is_table else 0.0


def _typing(sample: list[Row], layout: Layout, dialect: _Dialect) -> dict[str, Any]:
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
    data: bytes, offset: int, dialect: _Dialect, width: int, widest: int, **typing: Any
) -> pd.DataFrame:
    """Parse the rows from `offset` on, with spare columns to catch one that is too long."""
    stream = io.BytesIO(data.rstrip() if width == 1 else data)
    stream.seek(offset)
    with pd.read_csv(
        stream,
        sep=r"\s+" if dialect.separator == " " else dialect.separator,
        skipinitialspace=dialect.is_padded,
        header=None,
        names=range(widest + 1),
        skip_blank_lines=width > 1,
        low_memory=False,
        chunksize=max(1000, _CHUNK_CELLS // width),
        **typing,
    ) as chunks:
        body = pd.concat(chunks, ignore_index=True)
    _check_lengths(body.iloc[:, width:], width, dialect.separator)
    if width > 3 and b'"' in data:
        _check_quotes(body, width, dialect.separator)
    return body.iloc[:, :width]


def _check_lengths(spare: pd.DataFrame, width: int, separator: str) -> None:
    for _, column in spare.items():
        cells = column.dropna()
        if (rows := cells.index[~cells.isin(["", " "])]).size:
            raise InputError(
                f"Row {rows[0] + 1:,} of the data has more cells than the {width} of the others. "
                f"Put quotes around a cell that contains {separator!r}, or name another "
                "separator with --separator."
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
