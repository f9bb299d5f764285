"""Where a long study keeps each finished data set, so that it can resume."""

import hashlib
import inspect
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clustval.runtime.errors import InputError
from clustval.tables.atomic import PathLike, atomic_path, protect_inputs

FORMAT = 1
SAVED_FILES = (
    *(f"{name}.csv" for name in ("summary", "scores", "regression", "kinds", "picks", "failures")),
    *("regression.txt", "summary.png", "kinds.png", "ranks.png"),
)


class Store:
    """A folder with one JSON file for each key. A file is there whole or not at all."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = make_folder(folder)

    def load(self, key: str) -> Any:
        """Return what was saved under the key, or None."""
        path = self.folder / f"{key}.json"
        if not path.exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            version, result = stored["format"], stored["result"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Delete it to compute it again.") from error
        if version != FORMAT:
            raise InputError(
                f"{path} is in format {version}, and this version of clustval reads format "
                f"{FORMAT}. Use another folder."
            )
        return result

    def save(self, key: str, result: Any) -> None:
        with atomic_path(self.folder / f"{key}.json") as scratch:
            scratch.write_text(json.dumps({"format": FORMAT, "result": result}), encoding="utf-8")


def check_folder(folder: PathLike, inputs: Sequence[PathLike]) -> None:
    """Refuse a folder in which `Study.save` might replace an input."""
    protect_inputs([Path(folder, name) for name in SAVED_FILES], inputs)


def make_folder(folder: PathLike) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot keep results in {folder}: {error.strerror}.") from error
    return Path(folder)


def fingerprint(value: Any) -> str:
    """Return a key that is the same in every process, and changes when a function is edited."""
    return hashlib.sha256(json.dumps(value, default=_contents).encode()).hexdigest()[:24]


def _contents(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.isfunction(value):
        return [value.__code__, value.__defaults__, value.__kwdefaults__]
    if inspect.iscode(value):
        return [value.co_code.hex(), value.co_names, value.co_consts]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if hasattr(value, "__dict__") and not isinstance(value, type):
        return [type(value).__qualname__, vars(value)]
    return repr(value)
