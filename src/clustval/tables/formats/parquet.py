"""Reading and writing Parquet."""

import datetime
import io
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from clustval.runtime.errors import InputError, import_extra
from clustval.runtime.names import distinct_names
from clustval.tables.atomic import PathLike, atomic_path
from clustval.tables.cells import text_of
from clustval.tables.source import FileOptions, Source, frame_source, inferred


def read_parquet(content: bytes, options: FileOptions) -> Source:
    """Read a Parquet file. An index becomes a column, unless it only numbers the rows."""
    pyarrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        frame = pd.read_parquet(io.BytesIO(content))
        is_counting = not any(frame.index.names) and frame.index.dtype.kind == "i"
        frame = frame.reset_index(drop=is_counting, allow_duplicates=True)
        # pandas makes floats of whole numbers beside a null, which changes those above 2**53.
        floats = set(frame.select_dtypes("float").columns)
        schema = parquet.read_schema(io.BytesIO(content))
        whole = [f.name for f in schema if f.name in floats and pyarrow.types.is_integer(f.type)]
        if whole:
            exact = parquet.read_table(io.BytesIO(content), columns=whole)
            cells = exact.to_pandas(integer_object_nulls=True, ignore_metadata=True)
            frame[whole] = inferred(cells)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"It is not a whole Parquet file: {error}") from error
    return replace(frame_source(frame), parquet=content)


def extend_parquet(content: bytes, added: pd.DataFrame, path: Path) -> None:
    """Write a Parquet file again with more columns. The others never pass through pandas."""
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(io.BytesIO(content))
    for name, column in added.items():
        table = table.append_column(name, pyarrow.array(column))
    pyarrow.parquet.write_table(table, path)


def extend_parquet_file(file: Any, added: Mapping[str, Any], path: PathLike) -> list[str]:
    """Like `extend_parquet`, a batch of an open file at a time. Return the new columns' names."""
    import pyarrow.parquet

    names, schema, first = (
        distinct_names(added, taken=file.schema_arrow.names),
        file.schema_arrow,
        0,
    )
    for name, column in zip(names, added.values()):
        schema = schema.append(pyarrow.field(name, pyarrow.from_numpy_dtype(column.dtype)))
    with atomic_path(path) as scratch, pyarrow.parquet.ParquetWriter(scratch, schema) as writer:
        for batch in file.iter_batches():
            new = [pyarrow.array(each[first : first + len(batch)]) for each in added.values()]
            writer.write_batch(pyarrow.record_batch([*batch.columns, *new], schema=schema))
            first += len(batch)
    return names


def write_parquet(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame. A column whose cells no one type can hold becomes text."""
    frame = inferred(frame.set_axis(distinct_names(frame.columns), axis=1))
    for name in frame.columns[frame.dtypes == "object"]:
        cells = frame[name]
        kinds = set(map(type, cells.dropna()))
        if kinds == {datetime.date, datetime.datetime}:  # a workbook's midnights come as dates
            frame[name] = cells.astype("datetime64[us]")
        elif len(kinds) > 1 or not _fits_arrow(cells):
            frame[name] = pd.Series(map(text_of, cells), dtype=object).mask(cells.isna())
    frame.to_parquet(path, index=False)


def _fits_arrow(cells: pd.Series) -> bool:
    import pyarrow

    try:
        return "struct<>" not in str(pyarrow.array(cells, from_pandas=True).type)
    except (pyarrow.ArrowException, OverflowError):
        return False
