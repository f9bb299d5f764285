"""From a file's bytes to UTF-8, and on to the reader of that kind of text."""

import re
from collections.abc import Callable
from dataclasses import replace

import charset_normalizer

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError
from clustval.tables.formats.arff import read_arff
from clustval.tables.formats.delimited import read_delimited
from clustval.tables.formats.records import RECORDS, read_records
from clustval.tables.formats.word_vectors import WORD_VECTORS, read_word_vectors
from clustval.tables.source import FileOptions, Source

UNKNOWN_FORMAT = (
    "It is not CSV, JSON Lines, Excel, Parquet, ARFF, Stata, SPSS or .npy. Save it as one of those"
)
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(content: bytes, options: FileOptions) -> Source:
    """Read text in the encoding named, or in a usual one."""
    data, encoding = _as_utf8(content, options.encoding)
    matches = (reader for start, reader in _READERS.items() if re.match(start, data))
    source = next(matches, read_delimited)(data, options)
    if encoding == "cp1252" and not options.encoding:
        source = source.noting(
            f"Read the text as Western European ({setting('encoding')} overrides that)."
        )
    # Excel takes UTF-8 for what it is only after a byte-order mark.
    return replace(source, output_encoding="utf-8" if data == content else "utf-8-sig")


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode(), encoding
        except LookupError as error:
            raise InputError(f"There is no text encoding {encoding!r}.") from error
    # With no chunk to score as prose: by that measure, prices in UTF-8 pass for cp1252.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise _unknown()
    is_ready = match.encoding == "utf_8" and not match.bom
    return content if is_ready else str(match).encode(), match.encoding


def _unknown() -> InputError:
    return InputError(
        f"{UNKNOWN_FORMAT}, or if it is text, name its encoding with {setting('encoding')}."
    )


def _refuse(data: bytes, options: FileOptions) -> Source:
    raise _unknown()


_READERS: dict[bytes, Callable[[bytes, FileOptions], Source]] = {
    rb"(?i)(\s|%[^\n]*\n)*+@relation\s": read_arff,
    RECORDS: read_records,
    WORD_VECTORS: read_word_vectors,
    rb"\s*(<[?!]|<html)|([^\n\0]*+\0){2}": _refuse,
}
