"""A random sample of a Dask collection's rows, in memory."""

from typing import Any

import numpy as np
import pandas as pd

from clustval.data.dask.blocks import DaskBlocks
from clustval.runtime.arrays import Ints

MAX_ROWS, FEWEST_ROWS, MAX_CELLS = 100_000, 5000, 2**24


def sampled_rows(pieces: DaskBlocks, rng: np.random.Generator) -> tuple[Ints, Any]:
    """Return the numbers of some random rows, and those rows as an array or a pandas object."""
    n_columns = int(np.prod(pieces.collection.shape[1:]))
    firsts = np.cumsum([0, *pieces.counted_rows()])
    size = min(firsts[-1], MAX_ROWS, max(FEWEST_ROWS, MAX_CELLS // max(n_columns, 1)))
    rows = np.sort(rng.choice(firsts[-1], size, replace=False))
    by_piece = np.split(rows, rows.searchsorted(firsts[1:-1]))
    parts = pieces.compute(_take, [own - first for own, first in zip(by_piece, firsts)])
    is_array = isinstance(parts[0], np.ndarray)
    return rows, np.concatenate(parts) if is_array else pd.concat(parts, ignore_index=True)


def _take(piece: Any, rows: Ints) -> Any:
    return piece.take(rows, axis=0)
