"""Which rows below the header are data, and which are spacers, totals or footnotes."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import InputError, counted
from clustval.runtime.names import distinct_names
from clustval.tables.cells import is_gap, read_number, tidy
from clustval.tables.formats.header import Layout
from clustval.tables.source import Source
from clustval.tables.values import read_numbers

_TOTAL = re.compile(
    r"(.* )?(sub-?)?total(s|e|es|t|en)?\b.*|(sum|summe|gesamt\w*|insgesamt|suma|somme|totaal|razem"
    r"|итого|всего|合計|合计|总计|average|avg|mean|median|mittelwert|min|max|count|std|sd)\W*",
    re.IGNORECASE,
)
_FOOTER_ROWS = 12


def data_rows(
    layout: Layout,
    body: pd.DataFrame,
    verbatim: Callable[[], pd.DataFrame],
    styled: Callable[[], pd.DataFrame] | None = None,
) -> Source:
    """Keep the data of `body`, whose empty cells are null; the others give the same shape."""
    filled = body.notna().to_numpy()
    is_named = np.array([bool(tidy(name)) for name in layout.header])
    is_margin = _margins(filled, is_named)
    is_table = ~is_margin & (is_named | filled.any(axis=0))
    in_table = filled[:, is_table]
    is_aside = filled[:, is_margin].any(axis=1) & ~in_table.any(axis=1)
    is_blank = is_aside | _spacers(in_table, verbatim)
    is_used = is_named.copy()
    is_used[~is_named] = filled[:, ~is_named][~is_aside].any(axis=0)
    columns = np.flatnonzero(is_used)
    header = [layout.header[place] for place in columns]
    body = body.iloc[:, columns]

    keep = ~is_blank & ~_repeated_headers(body, header)
    notes = list(layout.notes)
    if is_aside.any():
        notes.append(f"Skipped {counted(int(is_aside.sum()), 'row')} of notes beside the table.")
    if footer := _footer(body if keep.all() else body[keep], layout.decimal):
        keep[footer] = False
        example = tidy(str(body.loc[footer[-1]].dropna().iloc[0]))[:40]
        notes.append(f"Skipped {counted(len(footer), 'row')} of totals or notes ({example!r}).")
    if not keep.any():
        raise InputError("It has a header but no rows of data.")

    body = (body if keep.all() else body[keep]).reset_index(drop=True)
    names = distinct_names(header)
    kept = keep, columns, [own or name for own, name in zip(header, names)]
    return Source(
        body.set_axis(names, axis=1),
        partial(_cut, verbatim, *kept),
        tuple(notes),
        layout.decimal,
        styled=styled and partial(_cut, styled, *kept),
    )


def _cut(
    verbatim: Callable[[], pd.DataFrame], rows: Bools, columns: Ints, header: list[str]
) -> pd.DataFrame:
    return verbatim().iloc[rows, columns].set_axis(header, axis=1).reset_index(drop=True)


def _margins(filled: Bools, is_named: Bools) -> Bools:
    """Mark the nameless columns that hold a few notes beside a table with names."""
    if is_named.all() or not is_named.any():
        return np.zeros_like(is_named)
    sizes = filled.sum(axis=0)
    return ~is_named & (4 * sizes < sizes[is_named].max())


def _spacers(filled: Bools, verbatim: Callable[[], pd.DataFrame]) -> Bools:
    """Mark the empty rows, but for those that are data with a gap in every column."""
    empty = ~np.asarray(filled.any(axis=1))
    if not empty.any() or empty.all():
        return empty
    is_data = np.zeros_like(empty)
    cells = verbatim()[empty].fillna("").to_numpy()
    is_data[empty] = [any(str(cell).strip() for cell in row) for row in cells]
    if filled.shape[1] == 1:
        is_data[:] = True
    elif not filled[~empty].all(axis=0).any():
        is_data[: np.flatnonzero(~empty)[-1]] = True
    return empty & ~is_data


def _repeated_headers(body: pd.DataFrame, header: list[str]) -> Bools:
    """Mark the copies of the header that joining files leaves."""
    repeats = np.full(len(body), len(header) > 1 and any(header))
    for (_, column), name in zip(body.items(), header):
        if name and repeats.any():
            repeats &= column.dtype.kind == "O" and (column == name).to_numpy(bool, na_value=False)
    return repeats


def _footer(body: pd.DataFrame, decimal: str | None) -> list[int]:
    """Return the rows of totals and notes at the end, and any subtotals that go with them."""
    if body.shape[1] < 2:
        return []
    end = len(body)
    labelled = set()
    while end > max(2, len(body) - _FOOTER_ROWS):
        row = body.iloc[end - 1].dropna()
        words = {at: tidy(cell) for at, cell in row.items() if _is_word(cell)}
        label = next(iter(words), None)
        if label is not None and _TOTAL.fullmatch(words[label]):
            if not _is_summary(body.iloc[:end], label, decimal):
                break
            labelled.add(label)
        elif len(row) == len(words) == 1 and label == body.columns[0]:
            if re.fullmatch(r"\w[\w.@-]*", words[label]):
                break  # an identifier whose row is all gaps
        elif words or not _adds_up(body.iloc[:end], decimal):
            break
        end -= 1
    above = body.iloc[:end]
    subtotals = [
        row
        for label in labelled
        for row, cell in above[label].items()
        if isinstance(cell, str) and "total" in cell.lower() and _TOTAL.fullmatch(tidy(cell))
        if above.loc[row].isna().any() or "subtotal" in cell.lower().replace("-", "")
    ]
    return [*subtotals, *body.index[end:]]


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and not is_gap(cell) and read_number(cell) is None


def _is_summary(body: pd.DataFrame, label: int, decimal: str | None) -> bool:
    """Whether a last row headed "Total" or "Max" is one, and not a firm, rating or name."""
    word, above = body[label].iloc[-1], body[label].iloc[:-1].dropna()
    if (above == word).any():
        return False
    if word.strip().lower() == "max" and not any(_TOTAL.fullmatch(str(c)) for c in above.tail(1)):
        return False
    if body.iloc[-1].isna().any() or not any(map(_is_word, above.iloc[:3])):
        return True
    if not word.strip().lower().startswith("total"):
        return label == body.columns[0]
    return any(np.isclose(last, np.nansum(rest), 1e-3) for last, rest in _sums(body, decimal))


def _adds_up(body: pd.DataFrame, decimal: str | None) -> bool:
    """Whether an unlabelled last row is the sum of the rows above it."""
    matches = 0
    for last, rest in _sums(body, decimal):
        if not np.isclose(last, np.nansum(rest), rtol=1e-6, atol=0):
            return False
        matches += int(np.count_nonzero(np.nan_to_num(rest)) > 4)
    return matches >= (1 if body.iloc[-1].isna().any() else 2)


def _sums(body: pd.DataFrame, decimal: str | None) -> Iterator[tuple[float, Floats]]:
    """Yield each number of the last row with the column above it."""
    for _, column in body.items():
        if pd.notna(column.iloc[-1]) and (numbers := read_numbers(column, decimal)):
            values = numbers.values.to_numpy(float, na_value=np.nan)
            if abs(values[-1]) < 1e300:
                yield values[-1], values[:-1].clip(-1e300, 1e300)
