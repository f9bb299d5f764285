"""Reading the text files of word2vec, fastText and GloVe: a word and its vector on each line."""

import csv
import io
import re
from functools import partial

import pandas as pd

from clustval.runtime.errors import InputError
from clustval.tables.formats.delimited import EXACT_FLOATS, read_delimited
from clustval.tables.source import FileOptions, Source

_COUNTS = re.compile(rb"\d+ (\d+) *\r?\n")
_NUMBER = rb" -?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
# A line of counts; or without one a word and many numbers, which no header has below zero.
WORD_VECTORS = rb"%b[^ \n]+(?:%b){2,}+ *\r?\n|(?=[^\n]* -)(?:[^\s\d#\"%%]+)(?:%b){20,}+ *\r?\n" % (
    _COUNTS.pattern,
    _NUMBER,
    _NUMBER,
)


def read_word_vectors(data: bytes, options: FileOptions) -> Source:
    """Read every line as a row, even if its word is a quote, a hash, NA or "total"."""
    counts = _COUNTS.match(data)
    start = counts.end() if counts else 0
    width = len(data[start : data.index(b"\n", start)].split()) - 1
    if options.header is not None or (counts and int(counts[1]) not in (width, width + 1)):
        return read_delimited(data, options)
    has_words = not counts or int(counts[1]) == width
    vector = [f"x{place + 1}" for place in range(width + (not has_words))]
    names = ["id"] * has_words + vector
    parse = partial(_parse, data, start, names)
    try:
        body = parse(dtype={"id": str} | dict.fromkeys(vector, float), **EXACT_FLOATS)
    except ValueError as error:
        raise InputError(
            f"Its lines are not all vectors of {len(vector):,} numbers: {str(error).strip()}."
        ) from error
    return Source(body, partial(parse, dtype=object), separator=" ")


def _parse(data: bytes, start: int, names: list[str], **typing: object) -> pd.DataFrame:
    stream = io.BytesIO(data)
    stream.seek(start)
    options = {"quoting": csv.QUOTE_NONE, "na_filter": False, **typing}
    return pd.read_csv(stream, sep=r"\s+", header=None, names=names, **options)
