"""Ending promptly and quietly on Ctrl-C, whatever is running."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130
GRACE_SECONDS = 1.0  # for KeyboardInterrupt to remove scratch files and end worker processes


@contextmanager
def prompt_ctrl_c() -> Iterator[None]:
    """From here until the process ends, Ctrl-C ends it within `GRACE_SECONDS`.

    KeyboardInterrupt alone is not enough. It waits for compiled code to return, the compiler's
    callbacks swallow it or turn it into another error, and Python then waits for every thread.
    """
    pressed = threading.Event()

    def interrupt(*_: object) -> None:
        pressed.set()
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, interrupt)
        reader, writer = socket.socketpair()
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.detach())
        threading.Thread(target=_end_after_grace, args=[reader], daemon=True).start()
    try:
        yield
    finally:
        if pressed.is_set():
            sys.exit(INTERRUPTED)


def _end_after_grace(signals: socket.socket) -> None:
    while signals.recv(1)[0] != signal.SIGINT:
        pass
    time.sleep(GRACE_SECONDS)
    if sys.stderr.isatty():
        from rich.console import Console

        Console(stderr=True).show_cursor()  # a progress bar hides it
    os._exit(INTERRUPTED)
