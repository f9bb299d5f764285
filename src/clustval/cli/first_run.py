"""Say why the first run is slow."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event

NOTICE = "Compiling for this machine. This happens once, and later runs start sooner."


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[str], object]) -> None:
        self.tell, self.first = tell, threading.Lock()

    def on_start(self, compilation: Any) -> None:
        if self.first.acquire(blocking=False):
            self.tell(NOTICE)

    def on_end(self, compilation: Any) -> None:
        """There is nothing to add."""


def announced_compiling(tell: Callable[[str], object]) -> AbstractContextManager[Any]:
    """Within this block, the first kernel that is not in numba's cache prints the notice."""
    return event.install_listener("numba:compile", _Announcer(tell))
