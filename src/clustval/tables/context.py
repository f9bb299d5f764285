"""Roles that a column shows only beside the others."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from clustval.tables.columns import Column
from clustval.tables.roles import MAX_CATEGORIES, Role, words_of

FEWEST_ROWS = 20  # in fewer, a sorted column is as likely chance
FEWEST_PER_CLASS = 3
FEWEST_EMBEDDING_ENTRIES = 16
LEAST_CODE = 1_000_000
_UNNAMED = re.compile(r"column \d+|\d{1,3}|[xv]\d+")


def roles_in_context(
    columns: Mapping[str, Column], lists: Mapping[str, tuple[str, ...]]
) -> Iterator[tuple[str, Role]]:
    """Yield the columns that pass for measurements alone, but are labellings or identifiers."""
    entries = {entry for each in lists.values() for entry in each}
    numbers = {
        name: column.values
        for name, column in columns.items()
        if column.role is Role.NUMBER and name not in entries
    }
    if not numbers:
        return
    labellings = [name for name, column in columns.items() if column.role is Role.LABELS]
    for name in labellings:  # the certainty that an earlier run wrote beside its clusters
        if name.startswith("cluster") and (twin := name.replace("cluster", "certainty")) in numbers:
            yield twin, Role.LABELS
    if max(map(len, lists.values()), default=0) >= FEWEST_EMBEDDING_ENTRIES:
        yield from ((name, Role.LABELS) for name in numbers if _are_labels(numbers[name]))
    first, last = next(iter(columns)), next(reversed(list(columns)))
    if _is_unnamed(first, numbers) and _is_long_code(first, numbers):
        yield first, Role.IDENTIFIER
    if not labellings:
        ends = (name for name in (last, first) if _is_unnamed(name, numbers))
        if name := next((name for name in ends if _is_sorted_class(name, numbers)), ""):
            yield name, Role.LABELS
    if last in numbers and _is_response(last, columns) and _are_labels(numbers[last], 20):
        yield last, Role.LABELS


def may_have_role_at_end(name: str) -> bool:
    """Whether whole numbers under this name may be codes, for being the first or last column."""
    return name.lower() == "y" or bool(_UNNAMED.fullmatch(words_of(name)))


def sibling_labellings(columns: Mapping[str, Column], labellings: list[str]) -> list[str]:
    """Return the columns that are named like a known labelling, as run_3 is beside run_1."""
    stems = {_stem(name) for name in labellings} - {"", "column", "x", "v"}
    return [
        name
        for name, column in columns.items()
        if column.role in (Role.NUMBER, Role.CATEGORY)
        and _stem(name) in stems
        and (column.role is Role.CATEGORY or _are_labels(column.values))
    ]


def _stem(name: str) -> str:
    """Return 'run' for run_3, run3, run_0.5 and run_b; and '' for a name with no such ending."""
    found = re.fullmatch(r"(.*?) ?\d[\d ]*|(.*) [a-z]", words_of(name))
    return (found[1] or found[2] or "") if found else ""


def _are_labels(values: pd.Series, most: float = np.inf) -> bool:
    """Whether these are the whole numbers from -1, 0 or 1 upward, most of them, with repeats."""
    head = values.iloc[:1000].dropna()
    if (head != head.round()).any() or values.min() not in (-1, 0, 1):
        return False
    levels = values.nunique()
    return bool(values.max() <= 1.2 * levels and levels <= min(most, len(values) / 2))


def _is_unnamed(name: str, numbers: Mapping[str, pd.Series]) -> bool:
    return name in numbers and len(numbers) > 1 and bool(_UNNAMED.fullmatch(words_of(name)))


def _is_response(name: str, columns: Mapping[str, Column]) -> bool:
    """A y is a coordinate beside an x, and the class beside x1, x2 and so on."""
    others = {each.lower() for each in columns} - {"y"}
    return name.lower() == "y" and len(others) > 1 and "x" not in others


def _is_sorted_class(name: str, numbers: Mapping[str, pd.Series]) -> bool:
    """Whether a few whole numbers come in one run each, as when classes are listed in turn."""
    values = numbers[name].to_numpy()
    runs = 1 + np.count_nonzero(values[1:] != values[:-1])
    if len(values) < FEWEST_ROWS or runs > min(MAX_CATEGORIES, len(values) / FEWEST_PER_CLASS):
        return False
    if runs != numbers[name].nunique() or not _are_labels(numbers[name]):
        return False
    # On a lattice one coordinate is sorted too, but there the same rows come back in each run.
    others = pd.DataFrame({each: numbers[each] for each in list(numbers)[:8] if each != name})
    return bool(others.duplicated().mean() < 0.45)


def _is_long_code(name: str, numbers: Mapping[str, pd.Series]) -> bool:
    """Whether whole numbers of seven or more digits, seldom repeated, dwarf all other columns."""
    head = numbers[name].iloc[:1000].dropna()
    typical = head.median()
    if len(head) < FEWEST_ROWS or typical < LEAST_CODE or (head != head.round()).any():
        return False
    digits = np.log10(head.clip(lower=1)).astype(int)
    is_code = (digits == digits.median()).mean() >= 0.8 and head.nunique() >= 0.8 * len(head)
    is_rounded = (head % 10 == 0).mean() > 0.5  # as prices are
    sizes = (values.iloc[:1000].abs().median() for each, values in numbers.items() if each != name)
    return bool(is_code and not is_rounded and max(sizes) < typical / 100)
