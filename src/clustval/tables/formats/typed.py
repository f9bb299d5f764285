"""Reading NumPy's arrays."""

import io
import tokenize
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.matrix import without_channel
from clustval.runtime.errors import InputError
from clustval.tables.source import FileOptions, Source, frame_source


def read_npy(content: bytes, options: FileOptions) -> Source:
    """Read a NumPy array of one or two dimensions, as the columns x1, x2 and so on."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, tokenize.TokenError) as error:
        raise InputError(f"It is not a plain NumPy array: {error}") from error
    return frame_source(array_frame(array))


def array_frame(array: Any) -> pd.DataFrame:
    """Return an array as a frame with the columns x1, x2 and so on, or its own field names."""
    array = without_channel(array)
    if array.ndim not in (1, 2):
        raise InputError(f"A table has rows and columns, but this array has shape {array.shape}.")
    frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)
    return frame if array.dtype.names else frame.rename(columns=lambda place: f"x{place + 1}")
