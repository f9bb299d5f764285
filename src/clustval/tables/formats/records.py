"""Reading JSON Lines, and a JSON list of records."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from clustval.runtime.errors import InputError
from clustval.tables.source import FileOptions, Source, frame_source, inferred

_BETWEEN = r"(?:\s+|(?:#|//|```)[^\r\n]*)*+"  # comments, and the fence of pasted Markdown
RECORDS = _BETWEEN.encode() + rb'(?:(?:\[\s*)?\{\s*"|\[\s*\[|\[[^\]\n]*,[^\]\n]*\]\s*\n\[)'


def read_records(data: bytes, options: FileOptions) -> Source:
    """Read each object or list as a row. A nested object gives columns such as address.city."""
    rows = list(_documents(data.decode()))
    if len(rows) == 1:
        rows = rows[0]
    if not isinstance(rows, list) or not all(isinstance(row, dict | list) for row in rows):
        raise InputError(
            "It is JSON, but not a list of rows. Save one record on each line, as pandas does "
            "with to_json(orient='records', lines=True)."
        )
    # pandas' own reader rounds numbers, and takes text such as "007" for one.
    cells = pd.DataFrame([dict(_fields(row)) for row in rows], dtype=object)
    return replace(frame_source(inferred(cells)), verbatim=cells.copy)


def _documents(text: str) -> Iterator[Any]:
    decoder, between, start = json.JSONDecoder(), re.compile(_BETWEEN), 0
    while True:
        start = skipped.end() if (skipped := between.match(text, start)) else start
        if start == len(text):
            return
        try:
            document, start = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"It is not valid JSON. {error}.") from error
        yield document


def _fields(row: dict[str, Any] | list[Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    named = row if isinstance(row, dict) else {f"x{at}": cell for at, cell in enumerate(row, 1)}
    for name, cell in named.items():
        if isinstance(cell, dict) and cell:
            yield from _fields(cell, f"{prefix}{name}.")
        else:
            yield prefix + name, cell
