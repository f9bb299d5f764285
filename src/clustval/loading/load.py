"""Opening what was stored."""

from pathlib import Path
from typing import Any

from clustval.runtime.errors import InputError
from clustval.runtime.keywords import checks_keywords
from clustval.tables.atomic import PathLike

PICKLE_START = b"\x80"


@checks_keywords
def load(path: PathLike) -> Any:
    """Open a pickle that clustval 0.1.0 wrote of a result, an estimator or a table.

    No function that the file names is imported or run: only arrays, frames and our own classes
    are built.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    object
        What was pickled, as today's class.

    Examples
    --------
    >>> import pathlib, pickle, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "stored.pkl")
    ...     _ = path.write_bytes(pickle.dumps({"k": 4}))
    ...     load(path)
    {'k': 4}
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    if not content.startswith(PICKLE_START):
        raise InputError(f"Cannot load {path}: it is not a pickle.")
    from clustval.loading.migration import migrate

    try:
        return migrate(content)
    except InputError as error:
        raise InputError(f"Cannot load {path}: {str(error).rstrip('.')}.") from None
    except Exception as error:  # a damaged stream can fail in any constructor
        raise InputError(f"Cannot load {path}: it is damaged ({error}).") from error
