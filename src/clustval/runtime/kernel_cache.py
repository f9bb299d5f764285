"""Compiled kernels on disk. A damaged, stale or unwritable cache costs only time.

numba's own cache watches a kernel's file but not those that it imports, and it writes an index
before the code that the index points to, so a failed write revives older code. Here each signature
has one file, which vouches for itself. This replaces private parts of numba's `Cache`, hence the
upper bound on numba's version.
"""

import hashlib
import pickle
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba.core.serialize import dumps

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *(?:from (clustval\S*) import (\([^)]*|.*)|import (clustval\S*))", re.M)
_SEAL_BYTES = hashlib.sha256().digest_size


def kept_on_disk(dispatcher: Any) -> Any:
    """Give what `numba.njit` or `cuda.jit` returned a cache, if any folder can hold one."""
    if not hasattr(dispatcher, "enable_caching"):  # compiling is switched off, or simulated
        return dispatcher
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # no writable folder
        return dispatcher
    store = dispatcher._cache
    theirs = store._cache_file
    origin = theirs._version, theirs._source_stamp, _imports_checksum(dispatcher.py_func.__module__)
    store._cache_file = _SealedFiles(store.cache_path, store._impl.filename_base, repr(origin))
    store._guard_against_spurious_io_errors = partial(suppress, OSError)
    return dispatcher


@dataclass(frozen=True)
class _SealedFiles:
    """A kernel's files. Each starts with a hash of its content and of what that was made from."""

    folder: str
    stem: str
    origin: str

    def load(self, key: object) -> Any:
        stored = self._path(key).read_bytes()
        seal, content = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        if seal != self._seal(content):
            return None
        stored_key, compiled = pickle.loads(content)
        return compiled if stored_key == key else None

    def save(self, key: object, compiled: Any) -> None:
        content = dumps((key, compiled))
        scratch = Path(self.folder, f"{uuid.uuid4().hex}.tmp")
        try:
            scratch.write_bytes(self._seal(content) + content)
            scratch.replace(self._path(key))
        finally:
            scratch.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:12]
        return Path(self.folder, f"{self.stem}.{name}.nbc")

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self.origin.encode() + content).digest()


@cache
def _imports_checksum(module: str) -> str:
    sources = map(_source, sorted(_dependencies(module)))
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()


def _dependencies(module: str) -> set[str]:
    """Return a module and all of the package's modules that it imports, directly or not."""
    found, waiting = set(), {module}
    while waiting:
        found.add(current := waiting.pop())
        waiting |= _imports(current) - found
    return found


@cache
def _imports(module: str) -> set[str]:
    """Search the text, since parsing every file would slow each start."""
    named = set()
    for package, names, whole in _IMPORT.findall(re.sub(r"#.*|\\\n", "", _source(module))):
        named |= {package or whole, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    return set(filter(_source, named))


@cache
def _source(module: str) -> str:
    """Return a module's text, or nothing if the name is not that of a module."""
    stem = _ROOT.joinpath(*module.split("."))
    files = filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"])
    return "".join(path.read_text(encoding="utf-8") for path in files)
