"""A frame of any library, or an array, as the source of a table."""

from collections.abc import Iterable
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from clustval.data.matrix import is_anndata, refuse_path, refuse_unreadable
from clustval.runtime.chunks import refuse_dask
from clustval.runtime.errors import InputError
from clustval.tables.formats.typed import array_frame
from clustval.tables.source import Source, frame_source


def as_source(frame: Any, wanted: Iterable[object] = ()) -> Source:
    """Of an AnnData's embeddings, only those among the `wanted` columns are read, or the usual."""
    if is_anndata(frame):
        from clustval.tables.formats.annotated import anndata_source

        return anndata_source(frame, wanted)
    refuse_unreadable(frame)
    refuse_dask(frame)
    refuse_path(frame)
    return frame_source(_as_pandas(frame))


def _as_pandas(frame: Any) -> pd.DataFrame:
    if isinstance(frame, pd.DataFrame | pd.Series | dict):
        return pd.DataFrame(frame)
    other = nw.from_native(frame, pass_through=True)
    if isinstance(other, nw.LazyFrame):
        raise InputError("X cannot be read as a table while it is lazy. Collect it first.")
    if not isinstance(other, nw.DataFrame):
        return _of_array(frame)
    # Column by column, since to_pandas would need pyarrow.
    return pd.DataFrame(
        {
            column.name: column.to_numpy() if column.dtype.is_numeric() else column.to_list()
            for column in other.iter_columns()
        }
    )


def _of_array(cells: Any) -> pd.DataFrame:
    array = (
        np.ma.filled(cells.astype(float), np.nan) if np.ma.is_masked(cells) else np.asarray(cells)
    )
    frame = array_frame(array)
    if array.dtype.names:
        return frame
    return frame.set_axis([f"column {place}" for place in range(frame.shape[1])], axis=1)
