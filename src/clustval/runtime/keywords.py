"""Answering a mistyped keyword with the nearest real one."""

import difflib
import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

from clustval.runtime.errors import InputError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# What other libraries call them.
SYNONYMS = {
    "delimiter": "separator",
    "distance": "metric",
    "exclude": "ignore",
    "features": "columns",
    "index": "indices",
    "method": "algorithm",
    "n_clusters": "k",
    "na_values": "missing",
    "scaling": "scale",
    "seed": "random_state",
    "sep": "separator",
    "sheet_name": "sheet",
    "standardize": "scale",
    "threads": "n_jobs",
    "usecols": "columns",
    "verbose": "progress",
    "weights": "sample_weight",
}


def nearest_keyword(name: str, known: Iterable[str]) -> str | None:
    if SYNONYMS.get(name) in (known := list(known)):
        return SYNONYMS[name]
    return next(iter(difflib.get_close_matches(name, known, n=1, cutoff=0.7)), None)


def unknown_keyword(function: str, name: str, known: Iterable[str]) -> InputError:
    advice = f"help(cv.{function}) lists its keywords."
    if nearest := nearest_keyword(name, known):
        advice = f"Did you mean {nearest!r}?"
    elif "indices" in known:
        advice = "To give an index parameters, name it as cv.index(name, ...)."
    return InputError(f"{function} has no keyword {name!r}. {advice}")


def checks_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuse any keyword that is not in the function's signature."""
    names = inspect.signature(function).parameters

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for name in kwargs:
            if name not in names:
                raise unknown_keyword(function.__name__, name, names)
        return function(*args, **kwargs)

    return call
