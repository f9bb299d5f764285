"""Writing the user's table back out, with new columns at its right."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from clustval.runtime.errors import InputError, import_extra
from clustval.runtime.names import distinct_names
from clustval.tables.atomic import PathLike, atomic_path, check_destination
from clustval.tables.cells import text_of
from clustval.tables.formats.annotated import extend_h5ad, is_hdf5
from clustval.tables.formats.number_formats import Styled, plain
from clustval.tables.formats.parquet import extend_parquet, extend_parquet_file, write_parquet
from clustval.tables.formats.spelling import BARE_NUMBER, Stored, stored
from clustval.tables.formats.workbook_writing import decimals_style, write_workbook
from clustval.tables.source import Source
from clustval.tables.table import Table
from clustval.tables.values import read_numbers

_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet", ".h5ad")
_FORMULA = re.compile(rf"(?!(?:{BARE_NUMBER.pattern} ?[%€]?|-inf|\W+)\s*\Z)\s*[-+=@]")


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a path to which `write_labels` could not write."""
    inputs = list(inputs)
    check_destination(path, inputs, _SUFFIXES)
    if Path(path).suffix.lower() == ".h5ad" and not any(map(is_hdf5, inputs)):
        raise InputError(f"Cannot write {path}: only an .h5ad file can be written back as one.")
    if Path(path).suffix.lower() == ".parquet":
        import_extra("pyarrow", "parquet")


def write_labels(table: Table, path: PathLike, added: Mapping[str, Any]) -> list[str]:
    """Write the table's rows and cells as they were, then `added`; return the new columns' names.

    The format follows the name: .csv, .tsv, either with .gz, .xlsx, .parquet or, for such a
    file, .h5ad. A new column whose name is taken gets a number, as in cluster_2.
    """
    if hasattr(table, "iter_batches"):
        return extend_parquet_file(table, added, path)
    check_output(path, [table.path] if table.path else [])
    source = table.source
    cells = (source.styled or source.verbatim)().reset_index(drop=True)
    names = distinct_names(added, taken=[*map(str, cells.columns), *table.columns])
    new = pd.DataFrame({name: pd.Series(v).array for name, v in zip(names, added.values())})
    if len(new) != len(table):
        raise InputError(f"There are {len(new):,} labels for {len(table):,} rows.")

    name = Path(path).name.lower()
    with atomic_path(path) as scratch:
        if name.endswith(".h5ad") and source.annotations and source.annotations.path:
            extend_h5ad(source.annotations.path, new, scratch)
            return names
        if name.endswith(".xlsx"):
            cells = _with_numbers(cells, table, is_sheet=True)
            write_workbook(pd.concat([cells, new], axis=1), scratch)
            return names
        if source.styled:
            values = [list(map(plain, row)) for row in cells.to_numpy()]
            cells = pd.DataFrame(values, columns=cells.columns, dtype=object)
        if not name.endswith(".parquet"):
            _write_text(pd.concat([cells, new], axis=1), scratch, source, ".tsv" in name[-7:])
        elif source.parquet:
            extend_parquet(source.parquet, new, scratch)
        else:
            cells = _with_numbers(cells, table, is_sheet=False)
            write_parquet(pd.concat([cells, new], axis=1), scratch)
    return names


def _write_text(frame: pd.DataFrame, path: Path, source: Source, has_tabs: bool) -> None:
    """Keep the semicolons and decimal commas that the user's spreadsheet expects."""
    separator = "\t" if has_tabs else ";" if source.separator == ";" else ","
    header = [inert(str(name)) for name in frame.columns]
    has_return = any("\r" in name for name in header)
    numeric = {name for name, dtype in source.body.dtypes.items() if dtype.kind in "iuf"}
    for place, name in enumerate(distinct_names(frame.columns)):
        if name not in numeric and frame.dtypes.iloc[place].kind in "OU":
            if _is_harmless(cells := frame.iloc[:, place].tolist()):
                continue
            cells = list(map(inert, cells))
            has_return = has_return or any(isinstance(each, str) and "\r" in each for each in cells)
            frame.isetitem(place, pd.Series(cells, dtype=object))
    frame.to_csv(
        path,
        sep=separator,
        decimal="," if source.decimal == "," and separator != "," else ".",
        header=header,
        index=False,
        encoding=source.output_encoding,
        # Before Python 3.13, a carriage return gets its quotes only if lines end with one.
        lineterminator="\r\n" if has_return else None,
        compression={"method": "infer", "compresslevel": 6},
    )


def _is_harmless(cells: list[Any]) -> bool:
    """Whether a column is text with no carriage return and no cell that starts as a formula."""
    if set(map(type, cells)) != {str}:
        return False
    text = "\0".join(["", *cells])
    return "\r" not in text and not re.search(r"\0\s*[-+=@]", text)


def inert(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return cell if pd.api.types.is_scalar(cell) else text_of(cell)


def _with_numbers(cells: pd.DataFrame, table: Table, is_sheet: bool) -> pd.DataFrame:
    """Give a text file's columns of bare numbers their type."""
    if table.source.separator is None:
        return cells
    for place, name in enumerate(distinct_names(cells.columns)):
        text = cells.iloc[:, place]
        typed = text.mask(text == "")
        if column := _stored_column(text, table, name):
            if is_sheet and column.places:
                style = decimals_style(column.places)
                typed = column.cells.map(lambda c, s=style: Styled(c, s), na_action="ignore")
            elif is_sheet or not any(isinstance(cell, str) for cell in column.cells):
                typed = column.cells
        cells.isetitem(place, typed)
    return cells


def _stored_column(text: pd.Series, table: Table, name: str) -> Stored | None:
    if name not in table.columns:
        return None
    numbers = read_numbers(table.source.body[name], table.source.decimal)
    if numbers is None or numbers.doubt:
        return None
    is_category = table.columns[name].values.dtype.kind not in "iuf"
    return stored(text, numbers.values, may_be_padded=not is_category)
