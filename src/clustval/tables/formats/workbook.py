"""Reading a sheet of a workbook."""

import io
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import python_calamine
from python_calamine import CalamineSheet, CalamineWorkbook

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, listed, unknown
from clustval.tables.cells import EITHER_MARK, text_of
from clustval.tables.formats.header import HEAD_CELLS, HEAD_ROWS, find_layout, table_decimal
from clustval.tables.formats.number_formats import add_styles, declared_formats, pads_codes, plain
from clustval.tables.formats.rows import data_rows
from clustval.tables.source import FileOptions, Source


def read_workbook(content: bytes, options: FileOptions) -> Source:
    """Read one sheet of an Excel or OpenDocument workbook."""
    has_codes = pads_codes(content)
    try:
        book = python_calamine.load_workbook(io.BytesIO(content))
        sheet = _choose_sheet(book, options.sheet)
        rows = _rows(sheet, content if has_codes else None)
    except python_calamine.CalamineError as error:
        raise InputError(f"It is not a workbook that can be opened: {error}.") from error
    if has_codes:
        rows = [list(map(plain, row)) for row in rows]

    head = rows[: min(HEAD_ROWS, max(20, HEAD_CELLS // max(1, sheet.width)))]
    shown = [["" if cell is None else text_of(cell) for cell in row] for row in head]
    layout = find_layout(shown, options.header)
    # Numbers stored as numbers say nothing of how those stored as text were typed.
    texts = [
        [cell if isinstance(cell, str) else "" for cell in row] for row in head[layout.start :]
    ]
    layout = replace(layout, decimal=options.decimal or table_decimal(texts) or EITHER_MARK)
    cells = pd.DataFrame(rows[layout.start :], columns=range(len(layout.header)), dtype=object)
    styled = partial(_styled_cells, content, sheet.name, layout.start)
    source = data_rows(layout, cells.infer_objects(), cells.copy, styled)
    if options.sheet is None and len(book.sheet_names) > 1:
        others = listed(repr(name) for name in book.sheet_names if name != sheet.name)
        return source.noting(
            f"Read the sheet {sheet.name!r}. Skipped {others} (see {setting('sheet')})."
        )
    return source


def _styled_cells(content: bytes, name: str, start: int) -> pd.DataFrame:
    """Read the sheet again, with the formats and the errors that only writing it back needs."""
    sheet = _open_sheet(python_calamine.load_workbook(io.BytesIO(content)), name)
    is_xlsx = declared_formats(content) is not None
    return pd.DataFrame(_rows(sheet, content if is_xlsx else None, True)[start:], dtype=object)


def _rows(sheet: CalamineSheet, styles: bytes | None, errors: bool = False) -> list[list[Any]]:
    """Return the cells from A1 on. A merged cell's value is in each of its rows."""
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=errors)
    rows = [list(map(_stored, row)) for row in cells]
    if styles:
        add_styles(rows, styles, sheet.name)
    try:
        merged = sheet.merged_cell_ranges
    except python_calamine.MergedCellsNotSupported:
        return rows
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _stored(cell: Any) -> Any:
    """Return a cell as it was typed in: workbooks hold every number as a float."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    if isinstance(cell, python_calamine.CellError):
        return cell.value
    return None if cell == "" else cell


def _open_sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except python_calamine.MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> CalamineSheet:
    """Return the sheet of that name or number, or the first visible one that is not a cover."""
    names = book.sheet_names
    if wanted is not None:
        known = {str(place): name for place, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise unknown("sheet", wanted, names)
        return _open_sheet(book, known[str(wanted).casefold()])
    visible = python_calamine.SheetVisibleEnum.Visible
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    sheets = [_open_sheet(book, name) for name in shown or names]
    if len(sheets) == 1:
        return sheets[0]
    sizes = list(map(_table_cells, sheets))
    return next(sheet for sheet, size in zip(sheets, sizes) if 4 * size >= max(sizes))


def _table_cells(sheet: CalamineSheet) -> float:
    """Count the filled cells. Text that stands alone in its row is likely a note."""
    size = 0.0
    for row in sheet.to_python():
        filled = len(row) - row.count("")
        is_note = filled == 1 and all(isinstance(cell, str) for cell in row)
        size += 0.01 if is_note else filled
    return size
