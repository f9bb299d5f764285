"""A table of named things that fills itself from the modules of a package."""

import importlib
import inspect
import pkgutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from clustval.runtime.errors import InputError, UnknownParameterError, listed, unknown
from clustval.runtime.keywords import nearest_keyword

Entry = TypeVar("Entry")


class Registry(Generic[Entry]):
    """Entries by name or alias, in any letter case. A name wins over an alias."""

    def __init__(self, kind: str, package: str) -> None:
        self._kind, self._package = kind, package
        self._entries: dict[str, Entry] = {}
        self._aliases: dict[str, Entry] = {}
        self._built_in: set[str] = set()
        self._lock = threading.RLock()
        self._is_loaded = False

    def add(self, name: str, entry: Entry, module: str, aliases: Iterable[str] = ()) -> None:
        """Add an entry defined in `module`. Users may redefine their own, as notebooks do."""
        if module.startswith(f"{self._package}."):
            self._built_in.add(name)
        else:
            self._load()
            if name.lower() in self._built_in:
                raise InputError(f"{name!r} is a built-in {self._kind}. Choose another name.")
        self._entries[name.lower()] = entry
        self._aliases |= {alias.lower(): entry for alias in aliases}

    def __getitem__(self, name: str) -> Entry:
        self._load()
        key = str(name).lower()
        entry = self._entries.get(key) or self._aliases.get(key)
        if entry is None:
            raise unknown(self._kind, name, self._entries)
        return entry

    def __iter__(self) -> Iterator[Entry]:
        self._load()
        return (self._entries[name] for name in sorted(self._entries))

    def _load(self) -> None:
        with self._lock:
            if not self._is_loaded:
                package = importlib.import_module(self._package)
                for module in pkgutil.walk_packages(package.__path__, f"{self._package}."):
                    importlib.import_module(module.name)
                self._is_loaded = True


def keyword_defaults(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the keyword-only parameters of a function, which are those that users may set."""
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def check_parameters(owner: str, given: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Raise for a parameter that `owner` lacks, or whose type is plainly not its default's."""
    for name, value in given.items():
        if name not in defaults:
            raise _unknown_parameter(owner, name, tuple(defaults))
        default = defaults[name]
        if isinstance(default, bool) and value not in (True, False):
            raise InputError(f"{name} of {owner} must be true or false, not {value!r}.")
        if isinstance(default, float | int) and not hasattr(value, "__float__"):
            raise InputError(f"{name} of {owner} must be a number, not {value!r}.")


def _unknown_parameter(owner: str, name: str, known: tuple[str, ...]) -> UnknownParameterError:
    advice = f"It has {listed(known, limit=12)}." if known else "It has none."
    if nearest := nearest_keyword(name, known):
        advice = f"Did you mean {nearest!r}? {advice}"
    error = UnknownParameterError(f"{owner} has no parameter {name!r}. {advice}")
    error.name, error.known = name, known
    return error
