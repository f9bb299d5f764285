"""Blocks of work, and the thread pool that runs them."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker = threading.local()


def blocks(stop: int, size: int, start: int = 0) -> list[slice]:
    """Cut range(start, stop) into slices of at most `size`."""
    size = max(1, size)
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def ordered_map(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Yield function(item) in order, holding few results at a time.

    Inside a worker it runs inline, so nested calls never multiply the threads, and it stops at the
    next item once the outer call has failed or been interrupted.
    """
    if hasattr(_worker, "abandoned"):
        for item in items:
            stop_if_abandoned()
            yield function(item)
    elif len(items) <= 1:
        yield from map(function, items)
    else:
        with one_blas_thread():
            yield from map(function, items) if threads == 1 else _pooled(function, items, threads)


def stop_if_abandoned() -> None:
    """End a worker whose job has failed or been interrupted. Long loops call this."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise CancelledError


@contextmanager
def single_threaded() -> Iterator[None]:
    """Run maps inline, as inside the pool: for a thread that is one of many in another's pool."""
    with one_blas_thread(), ExitStack() as undo:
        if not hasattr(_worker, "abandoned"):
            _worker.abandoned = threading.Event()
            undo.callback(delattr, _worker, "abandoned")
        yield


def _pooled(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    abandoned = threading.Event()
    # A pool per call: one kept alive would have no threads after a fork.
    pool = ThreadPoolExecutor(
        threads, initializer=setattr, initargs=(_worker, "abandoned", abandoned)
    )
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from starting threads under ours. The limit is process-wide, so count its users."""
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(_blas("scipy.linalg" in sys.modules).limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()


@lru_cache(maxsize=1)
def _blas(scipy_loaded: bool) -> Any:
    """Find the BLAS libraries: slow, so done again only once SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
