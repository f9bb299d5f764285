"""A small made-up table for first steps."""

from typing import TYPE_CHECKING

import numpy as np

from clustval.datasets.draws import share_out
from clustval.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Each column's decimals, and its spread within a segment as a share of the typical value.
COLUMNS = {
    "age": (0, 0.1),
    "income": (-2, 0.13),
    "visits_per_month": (1, 0.17),
    "basket": (2, 0.15),
}
# Each segment's share of the rows, and its typical value in each column.
SEGMENTS = {
    "students": (0.22, (23, 17_000, 9, 14)),
    "families": (0.36, (41, 58_000, 5, 96)),
    "professionals": (0.24, (34, 92_000, 13, 38)),
    "retirees": (0.18, (69, 31_000, 3, 42)),
}


def example(*, n_rows: int = 400, random_state: int = 0) -> "pd.DataFrame":
    """Return a table of made-up customers in four segments.

    It has four numeric columns in their own units, and the true `segment` as text.

    Parameters
    ----------
    n_rows, random_state
        The number of customers, and the seed.

    Returns
    -------
    DataFrame
        A row for each customer.

    Examples
    --------
    >>> example(n_rows=100).shape
    (100, 5)
    """
    import pandas as pd

    if n_rows < len(SEGMENTS):
        raise InputError(f"The example needs at least {len(SEGMENTS)} rows, not {n_rows}.")
    rng = np.random.default_rng(random_state)
    shares, typical = map(np.array, zip(*SEGMENTS.values()))
    segment = rng.permutation(np.repeat(np.arange(len(shares)), share_out(n_rows, shares, 1)))
    table = pd.DataFrame()
    for values, (name, (decimals, spread)) in zip(typical[segment].T, COLUMNS.items()):
        column = np.round(values * rng.lognormal(0, spread, n_rows), decimals)
        table[name] = column if decimals > 0 else column.astype(np.int64)
    table["segment"] = np.array(list(SEGMENTS))[segment]
    return table
