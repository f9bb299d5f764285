"""The one wrapper around numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from clustval.runtime.dispatcher import KernelDispatcher
from clustval.runtime.kernel_cache import kept_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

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
    if numba.config.DISABLE_JIT:
        return function
    options |= {"nogil": True, "error_model": "numpy"}
    return cast(Function, kept_on_disk(KernelDispatcher(function, {}, options)))
