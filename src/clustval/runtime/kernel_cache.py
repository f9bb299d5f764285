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

from numba import config
from numba.core import caching
from numba.core.runtime import rtsys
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
    function, store = dispatcher.py_func, dispatcher._cache
    theirs = store._cache_file
    origin = theirs._version, theirs._source_stamp, _imports_checksum(function.__module__)
    folders = store.cache_path, _first_folder(function.__code__.co_filename)
    store._cache_file = _SealedFiles(folders, store._impl.filename_base, repr(origin))
    store._guard_against_spurious_io_errors = partial(suppress, OSError)
    return dispatcher


def is_kept(dispatcher: Any, signature: tuple[Any, ...]) -> bool:
    store = dispatcher._cache
    key = store._index_key(signature, dispatcher.targetctx.codegen())
    return store._cache_file.content(key) is not None


def can_keep(dispatcher: Any) -> bool:
    return not isinstance(dispatcher._cache._impl.locator, _ReadOnlyLocator)


def _first_folder(source: str) -> str:
    """Return where numba would write if it could. An image may have a warm cache there."""
    if config.CACHE_DIR:
        return str(Path(config.CACHE_DIR, _ReadOnlyLocator.get_suitable_cache_subpath(source)))
    return str(Path(source).parent / "__pycache__")


class _ReadOnlyLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """Reading needs no writable folder."""


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache, which would refuse to exist where nothing can be written."""

    class _impl_class(caching.CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import all that it can compile, which is a fifth of a short run."""
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)


@dataclass(frozen=True)
class _SealedFiles:
    """A kernel's files. Each starts with a hash of its content and of what that was made from.

    They are read from either of `folders`, and written to the first.
    """

    folders: tuple[str, str]
    stem: str
    origin: str

    def load(self, key: object) -> Any:
        if (content := self.content(key)) is None:
            return None
        stored_key, compiled = pickle.loads(content)
        return compiled if stored_key == key else None

    def content(self, key: object) -> bytes | None:
        for folder in self.folders:
            with suppress(OSError):
                stored = self._path(folder, key).read_bytes()
                if stored[:_SEAL_BYTES] == self._seal(stored[_SEAL_BYTES:]):
                    return stored[_SEAL_BYTES:]
        return None

    def save(self, key: object, compiled: Any) -> None:
        content = dumps((key, compiled))
        scratch = Path(self.folders[0], f"{uuid.uuid4().hex}.tmp")
        try:
            scratch.write_bytes(self._seal(content) + content)
            scratch.replace(self._path(self.folders[0], key))
        finally:
            scratch.unlink(missing_ok=True)

    def _path(self, folder: str, key: object) -> Path:
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:12]
        return Path(folder, f"{self.stem}.{name}.nbc")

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
