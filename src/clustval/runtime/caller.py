"""How a message names a setting: as a keyword in Python, and as an option in the command."""

from collections.abc import Iterator
from contextlib import contextmanager

_OPTION_NAMES = {
    "random_state": "seed",
    "client": "scheduler",
    "indices": "index",
    "n_sets": "sets",
}
_is_command = False  # for the whole process, since messages are also made on its other threads


@contextmanager
def in_command() -> Iterator[None]:
    """Make messages speak of options, for as long as a command runs."""
    global _is_command
    before, _is_command = _is_command, True
    try:
        yield
    finally:
        _is_command = before


def name_of(keyword: str) -> str:
    """Return `random_state` or `--seed`."""
    option = f"--{_OPTION_NAMES.get(keyword, keyword).replace('_', '-')}"
    return option if _is_command else keyword


def setting(keyword: str, value: object = ...) -> str:
    """Return `scale='standard'` or `--scale standard`; with no value, just its name."""
    if not _is_command:
        return f"the keyword {keyword!r}" if value is ... else f"{keyword}={value!r}"
    if value is ...:
        return name_of(keyword)
    text = "none" if value is False else str(value)
    return f"{name_of(keyword)} {text if text.replace('_', '').isalnum() else repr(text)}"


def either(in_python: str, in_command: str) -> str:
    """Return the wording that suits the caller, where more than a setting's name differs."""
    return in_command if _is_command else in_python
