"""Opening a file of new rows, whose columns a model will type."""

from pathlib import Path
from typing import Any

from clustval.data.provenance import Provenance
from clustval.runtime.errors import InputError, import_extra, require_choice
from clustval.tables.features.encoding import Encoding
from clustval.tables.read import read_source
from clustval.tables.roles import Role
from clustval.tables.source import FileOptions
from clustval.tables.table import known_names, own_spelling, typed_table

MAX_WHOLE_BYTES = 2**24  # a larger Parquet file is read a batch at a time


def read_new_table(
    path: str, options: FileOptions, model: Provenance | None, output: str | None
) -> Any:
    """Return a Table, or an open Parquet file if it is large and any `output` is Parquet too."""
    if _is_large_parquet(path) and (output or ".parquet").lower().endswith(".parquet"):
        pyarrow, parquet = (
            import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet")
        )
        try:
            return parquet.ParquetFile(Path(path).expanduser(), pre_buffer=False, buffer_size=2**18)
        except pyarrow.ArrowException as error:
            raise InputError(
                f"Cannot read {path}. It is not a whole Parquet file: {error}"
            ) from error
    require_choice("decimal mark", options.decimal or ".", [".", ","])
    source = read_source(path, options)
    if model is not None and isinstance(model.encoding, Encoding):
        known, roles = known_names(source.body.columns), model.encoding.schema.roles
        categories = (own_spelling(n, known) for n, role in roles.items() if role is Role.CATEGORY)
        source = source.spelled([name for name in categories if name])
    return typed_table(source, path)


def _is_large_parquet(path: str) -> bool:
    file = Path(path).expanduser()
    is_named = file.suffix.lower() == ".parquet"
    return is_named and file.is_file() and file.stat().st_size > MAX_WHOLE_BYTES
