"""From a file's bytes to UTF-8."""

import codecs
import re

import charset_normalizer

from clustval.data.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Decoding all of a large file would take a third as long as parsing it.
_SAMPLE_BYTES = 16_000_000
_ASCII_RUN = re.compile(rb"[\0-\x7f]{4}")


def find_encoding(content: bytes) -> str:
    """Return the first of the usual encodings that fits the start of the content."""
    run = _ASCII_RUN.search(content, _SAMPLE_BYTES)
    sample = content[: run.end() // 2 * 2] if run else content  # ends between two characters
    # With no chunk to score as prose: by that measure, prices in UTF-8 pass for cp1252.
    match = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=0, cp_isolation=_ENCODINGS
    ).best()
    if match is None or str(match).count("\0", 0, 20) > 4:
        raise InputError("It is not text in a usual encoding. Name its own with --encoding.")
    return match.encoding


def as_utf8(content: bytes, encoding: str) -> bytes:
    """Return the content in UTF-8 with no byte-order mark: the same object, if it was that."""
    try:
        data = content if encoding == "utf_8" else content.decode(encoding).encode()
    except LookupError as error:
        raise InputError(f"There is no text encoding {encoding!r}.") from error
    return data.removeprefix(codecs.BOM_UTF8)
