"""Whether reading X as a table would change nothing, so that its cells can be used in place."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.matrix import as_matrix, column_ranges
from clustval.data.metric import Metric
from clustval.data.provenance import ColumnKind
from clustval.runtime.arrays import Bools, Floats
from clustval.runtime.errors import InputError
from clustval.tables.context import LEAST_CODE, may_have_role_at_end
from clustval.tables.features.feature import features_of
from clustval.tables.features.wraps import may_wrap
from clustval.tables.gap_codes import FEWEST_REPEATS, gap_codes, is_long_code
from clustval.tables.roles import Role, has_telling_name, number_role
from clustval.tables.table import MAX_NARROW_COLUMNS, Table, as_table

SCREENED_ROWS = 100_000


def is_plainly_measured(X: Any) -> bool:
    """Pass, without typing each column, numbers under ordinary names with no mark for a gap."""
    dtypes = X.dtypes if hasattr(X, "columns") and hasattr(X, "dtypes") else [np.asarray(X).dtype]
    if not all(map(_is_numeric, set(dtypes))):
        return False
    try:
        values, names = as_matrix(X, keeps_single=True)
        extremes = np.array(column_ranges(values, names))
    except InputError:
        return False
    is_whole = (values[:1000] == values[:1000].round()).all(axis=0)
    if any(has_telling_name(n, whole) or may_wrap(n) for n, whole in zip(names or (), is_whole)):
        return False
    if any(map(is_long_code, set(extremes.ravel().tolist()))):
        return False
    if values.shape[1] > MAX_NARROW_COLUMNS:
        return not is_whole.any() or _are_counts(values, extremes, is_whole, names)
    sample = values[:: -(-len(values) // SCREENED_ROWS)]
    is_repeated = ((sample == extremes[:, None]).sum(axis=1) >= FEWEST_REPEATS).any(axis=0)
    last = values.shape[1] - 1
    for place in np.flatnonzero(is_whole | is_repeated):
        name = names[place] if names else f"column {place}"
        if is_whole[place] and place in (0, last) and may_have_role_at_end(name):
            return False
        column = np.ascontiguousarray(values[:, place])
        role = number_role(name, column, is_first=place == 0)
        if role not in (Role.NUMBER, Role.CONSTANT) or gap_codes(column, is_wide=False):
            return False
    return True


@lru_cache(maxsize=64)
def _is_numeric(dtype: Any) -> bool:
    return str(dtype).lower().startswith(("float", "int", "uint"))


def _are_counts(
    values: Floats, extremes: Floats, is_whole: Bools, names: tuple[str, ...] | None
) -> bool:
    """Whether no whole numbers of a wide table are codes. Only its ends have roles by place."""
    is_numbering = (np.diff(values[:20], axis=0) == 1).all(axis=0)
    if (is_whole & (is_numbering | (extremes[1] >= LEAST_CODE))).any():
        return False
    places = [0, 1, 2, 3, 4, 5, 6, 7, -1]
    ends = pd.DataFrame(values[:, places], columns=names and [names[place] for place in places])
    return all(
        each.role in (Role.NUMBER, Role.CONSTANT) for each in as_table(ends).columns.values()
    )


def is_plain_table(table: Table, metric: Metric) -> bool:
    """Whether every column is used, or constant, and holds just numbers that do not wrap."""
    used, cells = set(table.used), table.source.body
    if table.lists or any(dtype.kind not in "iufb" for dtype in cells.dtypes):
        return False
    for name, column in table.columns.items():
        is_constant = column.role is Role.CONSTANT and name not in table.ignored
        if (name not in used and not is_constant) or column.values.hasnans:
            return False
    return all(feature.kind is ColumnKind.NUMBER for feature in features_of(table, metric))
