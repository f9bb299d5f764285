"""Opening a file of any supported format. Its first bytes tell which, not its name."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, require_choice
from clustval.runtime.keywords import checks_keywords
from clustval.tables.atomic import PathLike
from clustval.tables.formats.annotated import HDF5_START, is_hdf5, read_h5ad
from clustval.tables.formats.parquet import read_parquet
from clustval.tables.formats.statistical import read_spss, read_stata
from clustval.tables.formats.text import UNKNOWN_FORMAT, read_text
from clustval.tables.formats.typed import read_npy
from clustval.tables.formats.workbook import read_workbook
from clustval.tables.source import FileOptions, Source
from clustval.tables.table import Marks, Names, Table, as_names, find_columns, typed_table

_MODEL = re.compile(rb"PK\x03\x04(?s:.{26})model\.json")
_READERS: dict[bytes, Callable[[bytes, FileOptions], Source]] = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": read_workbook,
    rb"PAR1[\x00-\x1f]": read_parquet,
    rb"\x93NUMPY": read_npy,
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": read_stata,
    rb"\$FL[23]": read_spss,
}
_OTHER_FORMATS = re.compile(rb"%PDF|\x89|\x80[\x02-\x05]|BZh9|\xfd7z|PK\x03\x04(?s:.{26})\w+\.npy")


@checks_keywords
def read_table(
    source: PathLike,
    *,
    columns: Names | None = None,
    ignore: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    missing: Marks = (),
    wrap: Mapping[str, float] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    sheet: str | int | None = None,
) -> Table:
    """Read a table as people save it, and keep identifiers, dates and text out of distances.

    Parameters
    ----------
    source
        A file of delimited text, JSON Lines or word vectors, or an Excel, Parquet, ARFF, Stata,
        SPSS or .npy file, gzipped or not; an .h5ad file; or "-" for standard input.
    columns
        Use just these columns, whatever they look like.
    ignore
        Leave these columns out.
    categorical
        Read these columns as categories, even if they hold numbers.
    numeric
        Read these columns as measurements, even if they look like identifiers.
    missing
        Further marks for a missing value, such as "99".
    wrap
        The period of each column that comes round, as in `{"shift": 24}`.
    separator
        The character between cells, or "tab" or "space".
    decimal
        The decimal mark, "." or ",", for numbers such as 1,234 that could have either.
    encoding
        The text's encoding, if it is not UTF-8, UTF-16 or cp1252.
    header
        The row that names the columns, counted from 1; 0 if there is none.
    sheet
        The workbook's sheet, by name or counted from 1.

    Returns
    -------
    Table
        Pass it as X. Its `notes` say how it was read, and its `frame` has every column.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sales.csv")
    ...     _ = path.write_text("order_id;price\\n71;9,50\\n18;4,25\\n40;7,00")
    ...     read_table(path).features["price"].tolist()
    [9.5, 4.25, 7.0]
    """
    require_choice("decimal mark", decimal or ".", [".", ","])
    columns = None if columns is None else as_names(columns)
    options = FileOptions(separator, decimal, encoding, header, sheet)
    found = read_source(source, options, columns or ())
    if found.separator is not None:
        categorical = find_columns(categorical, found.body.columns)
        found = found.spelled(categorical)
    return typed_table(found, os.fspath(source), categorical, numeric, missing).select(
        columns, ignore, wrap
    )


def read_source(path: PathLike, options: FileOptions, wanted: Iterable[object] = ()) -> Source:
    """Return a file's rows of data, or raise an InputError that names the file."""
    is_piped = path == "-"
    name = "standard input" if is_piped else os.fspath(path)
    try:
        if not is_piped and is_hdf5(path):
            return read_h5ad(os.path.expanduser(path), wanted)
        content = sys.stdin.buffer.read() if is_piped else Path(path).expanduser().read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        return _reader(content)(content, options)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Cannot read {name}. {getattr(error, 'strerror', 0) or error}."
        ) from error
    except UnicodeError as error:
        raise InputError(
            f"Cannot read {name}: {error}. Name its encoding with {setting('encoding')}."
        ) from error
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from error


def _reader(content: bytes) -> Callable[[bytes, FileOptions], Source]:
    if content.startswith(HDF5_START):
        raise InputError("An .h5ad file is read in parts, so it must be neither piped nor gzipped.")
    if _MODEL.match(content):
        raise InputError("It is a saved model, not a table. `assign` takes it, and then the table.")
    if _OTHER_FORMATS.match(content):
        raise InputError(f"{UNKNOWN_FORMAT}.")
    matches = (reader for start, reader in _READERS.items() if re.match(start, content))
    return next(matches, read_text)
