"""The errors, and the wording that their messages share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType

# As in pyproject.toml. Naming these works however clustval itself was installed.
EXTRAS = {
    "anndata": ["anndata>=0.11"],
    "arff": ["liac-arff>=2.5"],
    "cuda": ["numba-cuda[cu12]>=0.30", "numpy<2.5"],
    "dask": ["cloudpickle>=3", "dask[dataframe,distributed]>=2025.1"],
    "parquet": ["pyarrow>=17"],
    "spss": ["pyreadstat>=1.3.4"],
}


class InputError(ValueError):
    """The data, the labels or an option cannot be used. The message names the cause."""


class UndefinedIndexError(ValueError):
    """An index has no value here, or no candidate qualifies. The message says why."""


class NoPartitionError(InputError):
    """A clusterer cannot make the partition asked for. A sweep reports it and goes on."""


class UnknownParameterError(InputError):
    """An index or a clusterer was given a parameter `name` that is not among its `known` ones."""

    name: str = ""
    known: tuple[str, ...] = ()


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """Return the error for a name that is not among `known`, pointing to the nearest one."""
    names = {str(each).lower(): str(each) for each in known}
    if nearest := difflib.get_close_matches(str(name).lower(), names, n=1):
        advice = f"Did you mean {names[nearest[0]]!r}?"
    elif names:
        advice = f"Choose from {listed(names.values(), limit=20)}."
    else:
        advice = "There are none to choose from."
    return InputError(f"Unknown {kind} {name!r}. {advice}")


def require_choice(kind: str, value: object, choices: Iterable[object]) -> None:
    """Raise the `unknown` error unless `value` is one of `choices`."""
    if value not in (choices := list(choices)):
        raise unknown(kind, value, choices)


def listed(items: Iterable[object], limit: int = 6) -> str:
    """Join items as a sentence would: 'a, b and c', or 'a, b and 7 more' past the limit."""
    words = [str(item) for item in items]
    if len(words) > limit:
        words[limit - 1 :] = [f"{len(words) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """Return '1 row' or '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        packages = " ".join(f'"{each}"' for each in EXTRAS[extra])
        raise InputError(
            f"This needs the extra clustval[{extra}]. To add it, run: pip install {packages}"
        ) from error
