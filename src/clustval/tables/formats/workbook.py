"""Reading a sheet of a workbook, and writing one."""

import datetime
import io
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import python_calamine

from clustval.runtime.errors import InputError, listed, unknown
from clustval.tables.cells import EITHER_MARK, text_of
from clustval.tables.formats.header import HEAD_CELLS, HEAD_ROWS, find_layout, table_decimal
from clustval.tables.formats.rows import data_rows
from clustval.tables.source import Options, Source

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
_DATE_STYLES = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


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
        others = listed(repr(name) for name in book.sheet_names if name != sheet.name)
        return source.noting(f"Read the sheet {sheet.name!r}. Skipped {others} (see --sheet).")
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


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    """Write one sheet, in which text is typed as text and so never runs as a formula."""
    import xlsxwriter

    if len(frame) >= _MOST_ROWS or frame.shape[1] > _MOST_COLUMNS:
        raise InputError(
            f"A sheet cannot hold {len(frame):,} rows of {frame.shape[1]:,} columns. "
            "Write .csv or .parquet."
        )
    book = xlsxwriter.Workbook(
        path, {"constant_memory": True, "remove_timezone": True, "tmpdir": path.parent}
    )
    styles = {kind: book.add_format({"num_format": each}) for kind, each in _DATE_STYLES.items()}
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, frame.shape[1] - 1, 18)
    bold = book.add_format({"bold": True})
    for place, name in enumerate(frame.columns):
        sheet.write_string(0, place, str(name), bold)
    filled = frame.notna().to_numpy()
    for row, cells in enumerate(frame.itertuples(index=False, name=None)):
        for place, cell in enumerate(cells):
            if filled[row, place]:
                _write_cell(sheet, row + 1, place, cell, styles)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error  # the OSError, which atomic_path explains


def _write_cell(sheet: Any, row: int, place: int, cell: Any, styles: dict[type, Any]) -> None:
    if pd.api.types.is_bool(cell):
        sheet.write_boolean(row, place, bool(cell))
    elif (pd.api.types.is_float(cell) and math.isfinite(cell)) or _is_short_integer(cell):
        sheet.write_number(row, place, cell)
    elif style := next((style for kind, style in styles.items() if isinstance(cell, kind)), None):
        sheet.write_datetime(row, place, cell, style)
    elif len(text := text_of(cell)) <= _LONGEST_CELL:
        sheet.write_string(row, place, text)
    else:
        raise InputError(f"A cell in row {row:,} is too long for a sheet. Write .csv or .parquet.")


def _is_short_integer(cell: Any) -> bool:
    """Whether a sheet, which keeps 15 digits, can hold this cell as a whole number."""
    return bool(pd.api.types.is_integer(cell) and abs(cell) < 1e15)
