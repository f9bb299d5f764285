"""Reading the formats that need no layout: Parquet, ARFF and NumPy."""

import io
import tokenize
from typing import Any

import numpy as np
import pandas as pd

from clustval.runtime.errors import InputError, import_extra
from clustval.tables.formats.decoding import as_utf8
from clustval.tables.source import Options, Source, frame_source


def read_parquet(content: bytes, options: Options) -> Source:
    """Read a Parquet file; a named index becomes a column."""
    pyarrow = import_extra("pyarrow", "parquet")
    try:
        frame = pd.read_parquet(io.BytesIO(content))
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"It is not a whole Parquet file: {error}") from error
    return frame_source(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True))


def read_arff(content: bytes, options: Options) -> Source:
    """Read Weka's format, dense or sparse; nominal attributes are categories."""
    arff = import_extra("arff", "arff")
    text, _ = as_utf8(content, options.encoding)
    try:
        relation = arff.loads(text.decode())
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"It is not valid ARFF: {error}") from error
    kinds = dict(relation["attributes"])
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    return frame_source(pd.DataFrame(relation["data"], columns=list(kinds)).astype(nominal))


def read_npy(content: bytes, options: Options) -> Source:
    """Read a NumPy array of one or two dimensions, as the columns x1, x2 and so on."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, tokenize.TokenError) as error:
        raise InputError(f"It is not a plain NumPy array: {error}") from error
    return frame_source(array_frame(array))


def array_frame(array: Any) -> pd.DataFrame:
    """Return an array as a frame with the columns x1, x2 and so on, or its own field names."""
    if array.ndim not in (1, 2):
        raise InputError(f"A table has rows and columns, but this array has shape {array.shape}.")
    frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)
    return frame if array.dtype.names else frame.rename(columns=lambda place: f"x{place + 1}")
