"""What makes a function public: its shared keywords show, and a mistyped one is corrected."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import get_args

from clustval.api.keywords import Options
from clustval.runtime.errors import UnknownParameterError
from clustval.runtime.keywords import (
    Arguments,
    Result,
    checks_keywords,
    nearest_keyword,
    unknown_keyword,
)

SHARED_TEXT = inspect.cleandoc(Options.__doc__ or "").partition("----------\n")[2]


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
    names, is_open = [each.name for each in (*own, *shared)], typed is not Options

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except UnknownParameterError as error:
            nearest = nearest_keyword(error.name, [*names, *error.known])
            if error.name in kwargs and nearest in names:
                raise unknown_keyword(function.__name__, error.name, names) from None
            raise

    whole = signature.replace(parameters=[*own, *shared, *[unpacked] * is_open])
    call.__signature__ = whole  # type: ignore[attr-defined]
    if shared and function.__doc__:
        section = f"\n\nOther Parameters\n----------------\n{SHARED_TEXT}\n\nReturns\n"
        call.__doc__ = inspect.cleandoc(function.__doc__).replace("\n\nReturns\n", section, 1)
    return call if is_open else checks_keywords(call)
