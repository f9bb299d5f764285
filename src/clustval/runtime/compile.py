"""The one wrapper around numba."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (clustval[\w.]*) import (.*)", re.MULTILINE)
_SUMMING = {"reassoc", "contract", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first call, with strict floating point, and release the GIL."""
    return _compile(function, fastmath=False)


def summing_kernel(function: Function) -> Function:
    """Like `kernel`, but sums may be reordered and fused, which lets them use vector registers.

    Not for values whose ties matter: the same sum may round differently at another position.
    """
    return _compile(function, fastmath=_SUMMING)


def inner_step(function: Function) -> Function:
    """Like `summing_kernel`, for a piece of another kernel's inner loop. It may allocate nothing.

    numba would otherwise count the references to its arrays, which can take longer than the step.
    """
    return _compile(function, fastmath=_SUMMING, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    options |= {
        "nogil": True,
        "error_model": "numpy",
        "forceinline": True,
        "no_cfunc_wrapper": True,
    }
    # numba's cache watches a kernel's own file only, so its name stands for the imported ones.
    function.__qualname__ += f"_{_imports_checksum(function.__module__):x}"
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no writable cache folder
        return cast(Function, numba.njit(**options)(function))


@cache
def _imports_checksum(module: str) -> int:
    """A checksum of the package's files that a module of kernels imports, directly or not."""
    checksum = 0
    for package, names in _IMPORT.findall(_source(module)):
        for imported in (package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))):
            if _path(imported).is_file():
                checksum ^= _imports_checksum(imported)
                checksum = zlib.crc32(_source(imported).encode(), checksum)
    return checksum


def _path(module: str) -> Path:
    return _ROOT.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8") if _path(module).is_file() else ""
