"""Columns whose cells are equally long lists of numbers, such as embeddings."""

import json

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Floats
from clustval.runtime.names import distinct_names


def spread_lists(body: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    """Replace each such column by one for each entry. Return also their names, by the list's."""
    lists = {}
    for name in [name for name, dtype in body.dtypes.items() if dtype.kind == "O"]:
        if (vectors := as_vectors(body[name])) is None:
            continue
        parts = distinct_names((f"{name}_{i + 1}" for i in range(vectors.shape[1])), body.columns)
        entries = pd.DataFrame(vectors, body.index, parts)
        body, lists[name] = pd.concat([body.drop(columns=name), entries], axis=1), tuple(parts)
    return body, lists


def as_vectors(cells: pd.Series) -> Floats | None:
    """Return a row for each cell, of NaN for a gap; or None if the cells are no such lists."""
    head = cells.iloc[:1000].dropna()
    first = next((cell for cell in head if not isinstance(cell, str) or cell), None)
    is_text = isinstance(first, str) and first.startswith("[")  # as a CSV file holds them
    if not (is_text or isinstance(first, list | np.ndarray)):
        return None
    is_filled = (cells.notna() & (cells != "") if is_text else cells.notna()).to_numpy(bool)
    try:
        lists = [json.loads(cell) if is_text else cell for cell in cells[is_filled]]
        filled = np.array(lists, float).reshape(len(lists), -1)
    except (TypeError, ValueError):  # lists of words, or of unequal lengths
        return None
    if is_filled.all() or not filled.size:
        return filled if filled.size else None
    vectors = np.full((len(cells), filled.shape[1]), np.nan)
    vectors[is_filled] = filled
    return vectors
