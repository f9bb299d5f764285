"""Compile the kernels that a job will need in several processes at once.

One process can compile only one kernel at a time, and learns of the next only by running into it.
So `kernels.json`, which `scripts/kernel_list.py` writes, lists them by job, the costliest first.
"""

import gc
import json
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from numba import config, types

from clustval.runtime.kernel_cache import can_keep, is_kept
from clustval.runtime.settings import Settings

Job = Literal["score", "choose", "all"]
LIST_FILE = "kernels.json"
MAX_PROCESSES = 8  # each takes 250 MB, and the costliest kernel is an eighth of a job
FEWEST_TO_SHARE = 6  # kernels: fewer are done before another process has started

_begun: set[Job] = set()


class Variant(NamedTuple):
    """A kernel by its importable name, and its arguments' types as `numba_type` reads them."""

    name: str
    arguments: list[Any]

    @property
    def kernel(self) -> Any:
        return resolve_name(self.name)

    @property
    def signature(self) -> tuple[Any, ...]:
        return tuple(map(numba_type, self.arguments))

    def compile(self) -> None:
        was_collecting = gc.isenabled()
        gc.disable()  # numba makes so many objects that collecting takes a tenth of its time
        try:
            self.kernel.compile(self.signature)
        finally:
            if was_collecting:
                gc.enable()


def numba_type(written: Any) -> Any:
    """Read "int64", "float64 2 C" or "... readonly", or a tuple as [its class, *its parts]."""
    if isinstance(written, list):
        name, *parts = written
        return types.BaseTuple.from_types(list(map(numba_type, parts)), name and resolve_name(name))
    name, *array = written.split()
    if not array:
        return getattr(types, name)
    return types.Array(getattr(types, name), int(array[0]), array[1], readonly=len(array) > 2)


@cache
def variants(job: Job) -> list[Variant]:
    listed = json.loads((files("clustval.runtime") / LIST_FILE).read_text("utf-8"))
    return [Variant(name, kinds) for jobs, name, kinds in listed if job in (*jobs, "all")]


def missing(job: Job) -> list[Variant]:
    """Return the job's variants that the cache lacks."""
    listed = [] if config.DISABLE_JIT else variants(job)
    return [each for each in listed if not is_kept(each.kernel, each.signature)]


def prepare(job: Job, settings: Settings) -> None:
    """Before a job's first run on a machine, share out its compiling."""
    if job not in _begun and settings.n_jobs != 1:
        _begun.add(job)
        waiting = [each for each in missing(job) if can_keep(each.kernel)]
        if len(waiting) >= FEWEST_TO_SHARE and settings.threads > 1:
            compile_all(waiting, settings)


def compile_all(waiting: list[Variant], settings: Settings) -> None:
    n_others = min(settings.threads, MAX_PROCESSES, len(waiting) or 1) - 1
    deque(settings.track(_compiled(deque(waiting), n_others), "Compiling", len(waiting)), 0)


def _compiled(queue: deque[Variant], n_others: int) -> Iterator[Variant]:
    """Yield each variant once this process or another has taken it on."""
    taken: deque[Variant] = deque()
    with ThreadPoolExecutor(n_others + 1) as threads:
        try:
            for _ in range(n_others):
                threads.submit(_hand_over, _taken(queue, taken))
            for variant in _taken(queue, taken):
                variant.compile()
                while taken:
                    yield taken.popleft()
        finally:
            queue.clear()


def _taken(queue: deque[Variant], taken: deque[Variant]) -> Iterator[Variant]:
    with suppress(IndexError):
        while True:
            taken.append(variant := queue.popleft())
            yield variant


def _hand_over(variants: Iterator[Variant]) -> None:
    """If this fails, as where no process may start, the job compiles what it finds missing."""
    from joblib.externals.loky import ProcessPoolExecutor

    process = ProcessPoolExecutor(1)
    try:
        process.submit(_start).result()  # so that no kernel waits for the start
        for variant in variants:
            process.submit(variant.compile).result()
    finally:
        process.shutdown(wait=False, kill_workers=True)


def _start() -> None:
    """Unpickling this imports numba."""
