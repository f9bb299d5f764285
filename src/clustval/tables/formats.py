"""Reading the formats whose cells have types: workbooks, Parquet, ARFF and NumPy."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import python_calamine

from clustval.data.errors import InputError, import_extra, listed, unknown
from clustval.tables.cells import EITHER_MARK
from clustval.tables.delimited import decode
from clustval.tables.header import HEAD_CELLS, HEAD_ROWS, find_layout, table_decimal
from clustval.tables.rows import data_rows
from clustval.tables.source import Options, Source, frame_source
from clustval.tables.values import text_of


def read_workbook(content: bytes, options: Options) -> Source:
    """Read one sheet of an Excel or OpenDocument workbook."""
    try:
        book = python_calamine.load_workbook(io.BytesIO(content))
        sheet = _choose_sheet(book, options.sheet)
        rows = sheet.to_python(skip_empty_area=False)
    except python_calamine.CalamineError as error:
        raise InputError(f"It is not a workbook that can be opened: {error}.") from error

    head = rows[: min(HEAD_ROWS, max(20, HEAD_CELLS // max(1, sheet.width)))]
    layout = find_layout([list(map(text_of, row)) for row in head], options.header)
    # Numbers stored as numbers say nothing of how those stored as text were typed.
    texts = [
        [cell if isinstance(cell, str) else "" for cell in row] for row in head[layout.start :]
    ]
    layout = replace(layout, decimal=options.decimal or table_decimal(texts) or EITHER_MARK)
    grid = [list(map(_stored, row)) for row in rows[layout.start :]]
    cells = pd.DataFrame(grid, columns=range(len(layout.header)), dtype=object)
    source = data_rows(layout, cells.infer_objects(), cells.copy)
    if options.sheet is None and len(book.sheet_names) > 1:
        note = f"Read the sheet {sheet.name} of {listed(book.sheet_names)} (--sheet picks another)."
        return replace(source, notes=(note, *source.notes))
    return source


def _choose_sheet(
    book: python_calamine.CalamineWorkbook, wanted: str | int | None
) -> python_calamine.CalamineSheet:
    """Return the sheet of that name or number, or the first visible one that is not a cover."""
    names = book.sheet_names
    if wanted is not None:
        known = {str(place): name for place, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise unknown("sheet", wanted, names)
        return book.get_sheet_by_name(known[str(wanted).casefold()], load_merged_cells=False)
    visible = python_calamine.SheetVisibleEnum.Visible
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown or names]
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if 4 * sheet.height * sheet.width >= largest)


def _stored(cell: Any) -> Any:
    """Return a cell as it was typed in: workbooks hold every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return None if cell == "" else cell


def read_parquet(content: bytes, options: Options) -> Source:
    """Read a Parquet file; a named index becomes a column."""
    pyarrow = import_extra("pyarrow", "parquet")
    try:
        frame = pd.read_parquet(io.BytesIO(content))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"It is not a whole Parquet file: {error}") from error
    return frame_source(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True))


def read_arff(content: bytes, options: Options) -> Source:
    """Read Weka's format, dense or sparse; nominal attributes are categories."""
    arff = import_extra("arff", "arff")
    try:
        relation = arff.loads(decode(content, options.encoding)[0])
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"It is not valid ARFF: {error}") from error
    kinds = dict(relation["attributes"])
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    return frame_source(pd.DataFrame(relation["data"], columns=list(kinds)).astype(nominal))


def read_npy(content: bytes, options: Options) -> Source:
    """Read a NumPy array of one or two dimensions, as the columns x1, x2 and so on."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"It is not a plain NumPy array: {error}") from error
    return frame_source(array_frame(array))


def array_frame(array: Any) -> pd.DataFrame:
    """Return an array as a frame with the columns x1, x2 and so on, or its own field names."""
    if array.ndim not in (1, 2):
        raise InputError(f"A table has rows and columns, but this array has shape {array.shape}.")
    frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)
    return frame if array.dtype.names else frame.rename(columns=lambda place: f"x{place + 1}")
