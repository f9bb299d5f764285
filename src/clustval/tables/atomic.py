"""Writing a file whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from clustval.runtime.errors import InputError, listed

PathLike: TypeAlias = str | os.PathLike[str]

# On Windows, 0o700 gives a folder an owner-only access list, which a file keeps when it moves out.
_SCRATCH_MODE = 0o777 if os.name == "nt" else 0o700


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it to `path` if the block ends well.

    After an error or Ctrl-C nothing is left behind, and an earlier file at `path` is intact.
    """
    check_destination(path)
    target = Path(path).resolve()
    try:
        with _scratch_folder(target.parent) as folder:
            scratch = folder / target.name
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    folder = parent / f".clustval-{secrets.token_hex(6)}"
    folder.mkdir(_SCRATCH_MODE)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def check_destination(
    path: PathLike, inputs: Iterable[PathLike] = (), suffixes: Collection[str] = ()
) -> None:
    """Refuse a path that cannot be written, is one of `inputs`, or has none of `suffixes`."""
    target = Path(path)
    protect_inputs([path], inputs)
    if not os.path.isdir(target.parent):
        problem = f"there is no folder {target.parent}"
    elif os.path.exists(target) and not target.is_file():
        problem = "it is a folder or a device, not a file"
    elif suffixes and not target.name.lower().endswith(tuple(suffixes)):
        problem = f"the known endings are {listed(suffixes, limit=10)}"
    elif not os.access(target.parent, os.W_OK):
        problem = f"the folder {target.parent} is read-only"
    else:
        return
    raise InputError(f"Cannot write {path}: {problem}.")


def protect_inputs(paths: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse a path that is one of `inputs` by any name. "-" is the file behind standard input."""
    taken = [status for each in inputs if (status := _input_status(each))]
    for path in paths:
        # Resolved first, since a folder that is yet to be made may stand before "..".
        target = os.path.realpath(path)
        if os.path.isfile(target) and any(os.path.samestat(os.stat(target), s) for s in taken):
            raise InputError(f"Cannot write {path}: it is an input. Choose another name.")


def protect_other_files(path: PathLike, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse to replace a file of another kind. A result cannot know where a frame came from."""
    target = Path(path)
    is_filled = os.path.isfile(target) and os.path.getsize(target) > 0
    if is_filled and not (os.access(target, os.R_OK) and is_of_kind(target)):
        raise InputError(
            f"Cannot write {path}: it is not {kind}, and may be an input. Choose another name."
        )


def _input_status(path: PathLike) -> os.stat_result | None:
    try:
        return os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(os.path.expanduser(path))
    except (OSError, ValueError, AttributeError):  # no such file, or no standard input
        return None
