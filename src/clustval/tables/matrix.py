"""From typed columns to a matrix of numbers with no gaps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import InputError, counted, listed
from clustval.tables.gaps import fill_gaps

_MOST_INDICATOR_CELLS = 500_000_000
_BLOCK_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Encoded:
    """Features as a matrix: numbers in their own units, and a 0/1 column for each category."""

    values: Floats
    names: list[str]
    sources: Ints
    """For each column, the position of the feature behind it."""
    is_category: Bools
    gaps: Bools | None
    """The cells that were filled, or None if none was."""
    notes: list[str]


def encode(features: pd.DataFrame) -> Encoded:
    """Encode float and categorical columns, and fill each gap from the most similar rows."""
    columns, names, sources, is_category = [], [], [], []
    for place, (name, column) in enumerate(features.items()):
        if categorical := column.dtype.kind not in "iuf":
            # Ordered by appearance, so that the categories' names change nothing.
            codes, levels = pd.factorize(column)
            _check_size(str(name), len(levels), len(codes))
            columns.append((codes, len(levels)))
            parts = [f"{name}={level}" for level in levels]
        else:
            columns.append((column.to_numpy(float, na_value=np.nan), 0))
            parts = [str(name)]
        if not column.count():
            raise InputError(f"Column {name!r} is empty.")
        names += parts
        sources += [place] * len(parts)
        is_category += [categorical] * len(parts)

    values = _matrix(columns, len(features), len(names))
    gaps = np.isnan(values)
    encoded = values, names, np.array(sources), np.array(is_category)
    if not gaps.any():
        return Encoded(*encoded, None, [])
    counts = fill_gaps(values, gaps, *encoded[2:])
    note = (
        f"Filled {counted(int(counts.sum()), 'gap')} in {listed(features.columns[counts > 0])} "
        "from the most similar rows."
    )
    if blank := np.count_nonzero(gaps.all(axis=1)):
        note += f" There was nothing to go by in {counted(int(blank), 'row')}."
    return Encoded(*encoded, gaps, [note])


def _check_size(name: str, levels: int, rows: int) -> None:
    if levels * rows > _MOST_INDICATOR_CELLS:
        raise InputError(
            f"The {levels:,} categories of column {name!r} would take {8e-9 * levels * rows:,.0f} "
            "GB. Leave the column out with --ignore, or merge its rare categories."
        )


def _matrix(columns: list[tuple[Floats, int]], rows: int, width: int) -> Floats:
    """Lay numbers, and codes with their counts of levels, side by side."""
    values = np.empty((rows, width))
    # Transposing a block at a time keeps the strided writes in cache.
    step = max(1024, _BLOCK_CELLS // width)
    for start in range(0, rows, step):
        block, place = values[start : start + step], 0
        for column, levels in columns:
            part = column[start : start + step]
            if levels:
                indicators = block[:, place : place + levels]
                indicators[:] = part[:, None] == np.arange(levels)
                indicators[part < 0] = np.nan
            else:
                block[:, place] = part
            place += levels or 1
    return values
