"""Say why the first run is slow."""

import threading
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event

from clustval.cli.output import tell

NOTICE = "Compiling for this machine. This happens once, and later runs start sooner."


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.first = threading.Lock()

    def on_start(self, compilation: Any) -> None:
        if self.first.acquire(blocking=False):
            tell(NOTICE)

    def on_end(self, compilation: Any) -> None:
        """There is nothing to add."""


def announced_compiling() -> AbstractContextManager[Any]:
    """Within this block, the first kernel that is not in numba's cache prints the notice."""
    return event.install_listener("numba:compile", _Announcer())
