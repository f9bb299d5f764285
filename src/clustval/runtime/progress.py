"""Progress bars on standard error. Nested tasks share one display."""

import threading
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")
_lock = threading.Lock()


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield the items while a bar shows how many are done and the time left."""
    display = _display()
    with _lock:
        task = display.add_task(description, total=total)
        display.start()
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        with _lock:
            display.remove_task(task)
            if not (display.tasks or display.disable):  # older rich prints a line even then
                display.stop()


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    watched = console.is_terminal or console.is_jupyter
    return Progress(console=console, transient=True, redirect_stdout=False, disable=not watched)
