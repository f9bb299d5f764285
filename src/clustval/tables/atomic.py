"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from clustval.runtime.errors import InputError, listed

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it to `path` if the block ends well.

    After an error or Ctrl-C nothing is left behind, and an earlier file at `path` is intact.
    """
    check_destination(path)
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".clustval-", dir=target.parent) as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_destination(
    path: PathLike, inputs: Iterable[PathLike] = (), suffixes: Collection[str] = ()
) -> None:
    """Refuse a path that cannot be written, is one of `inputs`, or has none of `suffixes`."""
    target = Path(path)
    if not os.path.isdir(target.parent):
        problem = f"there is no folder {target.parent}"
    elif os.path.exists(target) and not target.is_file():
        problem = "it is a folder or a device, not a file"
    elif any(_same_file(target, source) for source in inputs):
        problem = "it is an input. Choose another name"
    elif suffixes and not target.name.lower().endswith(tuple(suffixes)):
        problem = f"the known endings are {listed(suffixes, limit=10)}"
    elif not os.access(target.parent, os.W_OK):
        problem = f"the folder {target.parent} is read-only"
    else:
        return
    raise InputError(f"Cannot write {path}: {problem}.")


def _same_file(first: PathLike, second: PathLike) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
