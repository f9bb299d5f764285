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
from clustval.tables.formats.workbook import write_workbook
from clustval.tables.table import Table

_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet")
_BARE_NUMBER = r"[-+]?[\d.,]*\d\.?(?:[eE][-+]?\d+)?"
_FORMULA = re.compile(rf"(?!(?:{_BARE_NUMBER} ?[%€]?|-inf|\W+)\s*\Z)\s*[-+=@]")


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a path to which `write_labels` could not write."""
    check_destination(path, inputs, _SUFFIXES)
    if Path(path).suffix.lower() == ".parquet":
        import_extra("pyarrow", "parquet")


def write_labels(table: Table, path: PathLike, added: Mapping[str, Any]) -> list[str]:
    """Write the table's rows and cells as they were, then `added`; return the new columns' names.

    The format follows the name: .csv, .tsv, either with .gz, .xlsx or .parquet. A new column
    whose name is taken gets a number, as in cluster_2.
    """
    check_output(path, [table.path] if table.path else [])
    cells = table.source.verbatim().reset_index(drop=True)
    names = distinct_names(added, taken=[*map(str, cells.columns), *table.columns])
    new = pd.DataFrame({name: pd.Series(v).array for name, v in zip(names, added.values())})
    if len(new) != len(table):
        raise InputError(f"There are {len(new):,} labels for {len(table):,} rows.")

    name = Path(path).name.lower()
    with atomic_path(path) as scratch:
        if name.endswith(".xlsx"):
            write_workbook(pd.concat([_with_numbers(cells, table), new], axis=1), scratch)
        elif name.endswith(".parquet"):
            _write_parquet(pd.concat([_with_numbers(cells, table), new], axis=1), scratch)
        else:
            _write_text(pd.concat([cells, new], axis=1), scratch, table, ".tsv" in name[-7:])
    return names


def _write_text(frame: pd.DataFrame, path: Path, table: Table, has_tabs: bool) -> None:
    """Keep the semicolons and decimal commas that the user's spreadsheet expects."""
    source = table.source
    separator = "\t" if has_tabs else ";" if source.separator == ";" else ","
    numeric = {name for name, dtype in source.body.dtypes.items() if dtype.kind in "iuf"}
    for place, name in enumerate(distinct_names(frame.columns)):
        if name not in numeric and frame.dtypes.iloc[place].kind == "O":
            frame.isetitem(place, pd.Series(map(inert, frame.iloc[:, place]), dtype=object))
    frame.to_csv(
        path,
        sep=separator,
        decimal="," if source.decimal == "," and separator != "," else ".",
        header=[inert(str(name)) for name in frame.columns],
        index=False,
        encoding=source.output_encoding,
        compression={"method": "infer", "compresslevel": 6},
    )


def inert(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return text_of(cell) if getattr(cell, "ndim", 0) else cell


def _with_numbers(cells: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Give a text file's bare numbers their type. Codes such as 007 and "12 kg" stay text."""
    if table.source.separator is None:
        return cells
    for place, (name, column) in enumerate(table.columns.items()):
        text, parsed = cells.iloc[:, place], table.source.body[name]
        values = parsed if parsed.dtype.kind in "iuf" else column.values
        typed = text.mask(text == "")
        if values.dtype.kind in "iuf" and not column.doubt:
            is_bare = text.str.fullmatch(rf" *(?!0\d){_BARE_NUMBER} *") & values.notna()
            typed = typed.mask(is_bare, values.astype(object)).infer_objects()
        cells.isetitem(place, typed)
    return cells


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    frame = frame.set_axis(distinct_names(frame.columns), axis=1).infer_objects()
    for name in frame.columns[frame.dtypes == "object"]:
        if len(set(map(type, frame[name].dropna()))) > 1:
            frame[name] = frame[name].map(text_of, na_action="ignore")
    frame.to_parquet(path, index=False)
