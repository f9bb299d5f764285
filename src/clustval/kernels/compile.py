"""The one wrapper around numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, with strict floating point, and release the GIL.

    numba's cache does not notice an edit to a kernel in another file, so a kernel calls only
    kernels of its own file.
    """
    return _compile(function, fastmath=False)


def summing_kernel(function: Function) -> Function:
    """Like `kernel`, but sums may be reordered and fused, which lets them use vector registers.

    Not for values whose ties matter: the same sum may round differently at another position.
    """
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: Function, fastmath: bool | set[str]) -> Function:
    options = {"nogil": True, "error_model": "numpy", "forceinline": True, "fastmath": fastmath}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no writable cache folder
        return cast(Function, numba.njit(**options)(function))
