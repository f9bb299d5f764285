"""Standard output and error, with the same behaviour on every system."""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from rich.text import Text

IS_WINDOWS = sys.platform == "win32"


@contextmanager
def standard_streams() -> Iterator[None]:
    """Within this block no character fails to print, and a closed pipe is a BrokenPipeError."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe may have a legacy encoding
    streams: list[Any] = [_Pipe(each) if IS_WINDOWS else each for each in (sys.stdout, sys.stderr)]
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        yield


class _Pipe:
    """Windows reports a reader that has left as EINVAL, which elsewhere means other things."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        return self._call("write", text)

    def flush(self) -> None:
        self._call("flush")

    def _call(self, method: str, *arguments: str) -> Any:
        try:
            return getattr(self._stream, method)(*arguments)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def discard(stream: TextIO) -> None:
    """Send the rest nowhere, so that Python does not fail again when it flushes at exit."""
    with suppress(io.UnsupportedOperation), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def print_styled(lines: Iterable["Text"]) -> None:
    """Let rich itself write: a legacy Windows console takes colours as calls, not as codes."""
    from rich.console import Console
    from rich.segment import Segments

    from clustval.report.text import ASCII

    class Undying(Console):
        def on_broken_pipe(self) -> None:
            self.quiet = True
            discard(sys.stdout)  # rich would also exit, but the files are still wanted

    console = Undying(highlight=False)
    options = console.options.update(no_wrap=True, overflow="ignore")
    with console:  # in one write
        for line in lines:
            segments = console.render(line, options)
            if options.ascii_only:
                segments = (each._replace(text=each.text.translate(ASCII)) for each in segments)
            console.print(Segments(segments), soft_wrap=True)
