"""Opening what was stored."""

from os import PathLike
from pathlib import Path
from typing import Any

from clustval.runtime.errors import InputError
from clustval.runtime.keywords import checks_keywords

ZIP_START, PICKLE_START = b"PK", b"\x80"


@checks_keywords
def load(path: str | PathLike[str]) -> Any:
    """Open the file of `Verdict.save`, or a pickle that clustval 0.1.0 wrote.

    No function that the file names is imported or run: only arrays, frames and our own classes
    are built.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    SavedModel
        For a pickle, what was pickled, as today's class.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import clustval as cv
    >>> rows = cv.datasets.example()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model = load(cv.choose(rows).save(pathlib.Path(folder, "segments.model")))
    >>> model.assign(rows).holds
    True
    """
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(len(ZIP_START))
            if content.startswith((ZIP_START, PICKLE_START)):  # a mistaken table may be huge
                content += file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    if not content.startswith((ZIP_START, PICKLE_START)):
        raise InputError(f"Cannot load {path}: it is neither a saved model nor a pickle.")
    try:
        return _saved_model(content) if content.startswith(ZIP_START) else _migrated(content)
    except InputError as error:
        raise InputError(f"Cannot load {path}: {str(error).rstrip('.')}.") from None
    except Exception as error:  # a damaged stream can fail in any constructor
        raise InputError(f"Cannot load {path}: it is damaged ({error}).") from error


def _saved_model(content: bytes) -> Any:
    from clustval.describing.records import Description
    from clustval.results.saved_model import SavedModel
    from clustval.results.saving.archive import read_archive

    contents = read_archive(content)
    (model := contents.pop("model")).require_consistent()
    description = Description.from_dict(contents.pop("description"))
    return SavedModel(model, description=description, **contents)


def _migrated(content: bytes) -> Any:
    from clustval.loading.migration import migrate

    return migrate(content)
