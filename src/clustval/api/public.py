"""What makes a function public: its shared keywords show, and a mistyped one is corrected."""

import difflib
import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar, get_args

from clustval.api.keywords import Options
from clustval.runtime.errors import InputError, UnknownParameterError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SHARED_TEXT = str(Options.__doc__).partition("----------\n")[2].rstrip()
# What other libraries call them.
SYNONYMS = {
    "seed": "random_state",
    "n_clusters": "k",
    "weights": "sample_weight",
    "distance": "metric",
    "method": "algorithm",
    "index": "indices",
    "standardize": "scale",
    "scaling": "scale",
    "features": "columns",
    "exclude": "ignore",
    "threads": "n_jobs",
    "verbose": "progress",
}


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function whose last parameter unpacks a class from `keywords`.

    The shared keywords join its signature and its docstring. Any other keyword is refused at once,
    unless the class has parameters of indices or clusterers too: users register their own.
    """
    signature = inspect.signature(function)
    *own, unpacked = signature.parameters.values()
    (typed,) = get_args(unpacked.annotation)
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in Options.__annotations__.items()
        if name in typed.__annotations__
    ]
    is_open = typed is not Options
    names = dict.fromkeys(each.name for each in (*own, *shared))

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not is_open and not kwargs.keys() <= names.keys():
            raise _refusal(function.__name__, next(n for n in kwargs if n not in names), names)
        try:
            return function(*args, **kwargs)
        except UnknownParameterError as error:
            if error.name in kwargs and _nearest(error.name, [*names, *error.known]) in names:
                raise _refusal(function.__name__, error.name, names) from None
            raise

    whole = signature.replace(parameters=[*own, *shared, *[unpacked] * is_open])
    call.__signature__ = whole  # type: ignore[attr-defined]
    if shared and function.__doc__:
        call.__doc__ = _with_shared_text(function.__doc__)
    return call


def _with_shared_text(docstring: str) -> str:
    text = inspect.cleandoc(f"\n{SHARED_TEXT}")
    section = f"\n\nOther Parameters\n----------------\n{text}\n\nReturns\n"
    return inspect.cleandoc(docstring).replace("\n\nReturns\n", section, 1)


def _nearest(name: str, known: Iterable[str]) -> str | None:
    if SYNONYMS.get(name) in (known := list(known)):
        return SYNONYMS[name]
    return next(iter(difflib.get_close_matches(name, known, n=1, cutoff=0.7)), None)


def _refusal(function: str, name: str, known: Iterable[str]) -> InputError:
    advice = f"help(cv.{function}) lists its keywords."
    if nearest := _nearest(name, known):
        advice = f"Did you mean {nearest!r}?"
    elif "indices" in known:
        advice = "To give an index parameters, name it as cv.index(name, ...)."
    return InputError(f"{function} has no keyword {name!r}. {advice}")
