"""Compile the kernels that a job will need in several processes at once.

One process can compile only one kernel at a time, and learns of the next only by running into it.
So `kernels.json`, which `scripts/kernel_list.py` writes, lists them by job, the costliest first.
"""

import gc
import json
import multiprocessing
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from numba import config, types

from clustval.runtime.kernel_cache import can_keep, is_kept
from clustval.runtime.settings import Settings

Job = Literal["score", "choose", "all"]
LIST_FILE = "kernels.json"
MAX_PROCESSES = 8  # each takes 250 MB, and the costliest kernel is an eighth of a job
FEWEST_TO_SHARE = 6  # kernels: fewer are done before another process has started

HELPER = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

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
    with preparing(job, settings):
        pass


def preparing(job: Job, settings: Settings) -> AbstractContextManager[None]:
    """Like `prepare`, but the other processes start at once, and this one joins after the block.

    A worker of joblib or Dask starts none: each of its siblings would start as many.
    """
    if job not in _begun and settings.n_jobs != 1 and multiprocessing.parent_process() is None:
        _begun.add(job)
        waiting = [each for each in missing(job) if can_keep(each.kernel)]
        if len(waiting) >= FEWEST_TO_SHARE and settings.threads > 1:
            return _sharing(waiting, settings)
    return nullcontext()


def compile_all(waiting: list[Variant], settings: Settings) -> None:
    with _sharing(waiting, settings):
        pass


@contextmanager
def _sharing(waiting: list[Variant], settings: Settings) -> Iterator[None]:
    n_others = min(settings.threads, MAX_PROCESSES, len(waiting) or 1) - 1
    queue, taken = deque(waiting), deque[Variant]()
    # The helpers end first, so that after Ctrl-C no thread waits for a kernel.
    with ThreadPoolExecutor(n_others + 1) as threads, _helpers(n_others) as helpers:
        handing = [threads.submit(_hand_over, each, _taken(queue, taken)) for each in helpers]
        yield
        deque(settings.track(_compiled(queue, taken), "Compiling", len(waiting)), 0)
        wait(handing)


def _compiled(queue: deque[Variant], taken: deque[Variant]) -> Iterator[Variant]:
    """Compile what is left, and yield each variant once this process or another has taken it on."""
    for variant in _taken(queue, taken):
        variant.compile()
        while taken:
            yield taken.popleft()


def _taken(queue: deque[Variant], taken: deque[Variant]) -> Iterator[Variant]:
    with suppress(IndexError):
        while True:
            taken.append(variant := queue.popleft())
            yield variant


@contextmanager
def _helpers(count: int) -> Iterator[list["subprocess.Popen[bytes]"]]:
    """Start as many as can be started. The job compiles whatever they leave undone."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")  # not an embedding app
    command, pipe = [sys.executable, "-c", HELPER, *map(str, sys.path)], subprocess.PIPE
    helpers = []
    with ExitStack() as ending:
        with suppress(OSError):
            for _ in range(count if is_python else 0):
                helper = subprocess.Popen(
                    command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
                )
                helpers.append(ending.enter_context(helper))
                ending.callback(helper.kill)
        yield helpers


def _hand_over(helper: "subprocess.Popen[bytes]", variants: Iterator[Variant]) -> None:
    """Give the helper a variant each time that it asks for one."""
    tasks: Any = helper.stdin
    requests: Any = helper.stdout
    while requests.readline() and (variant := next(variants, None)):
        tasks.write(f"{json.dumps(variant)}\n".encode())


def serve() -> None:
    """Be a helper. Its input closes, and so it ends, however the process that started it does."""
    print(flush=True)
    for line in sys.stdin:
        Variant(*json.loads(line)).compile()
        print(flush=True)
