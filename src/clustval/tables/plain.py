"""Whether reading X as a table would change nothing, so that its cells can be used in place."""

from typing import Any

import numpy as np

from clustval.data.matrix import as_matrix, column_ranges
from clustval.data.metric import Metric
from clustval.data.provenance import ColumnKind
from clustval.runtime.errors import InputError
from clustval.tables.features.feature import features_of
from clustval.tables.features.wraps import may_wrap
from clustval.tables.gap_codes import FEWEST_REPEATS, looks_like_code
from clustval.tables.roles import Role, has_telling_name
from clustval.tables.table import Table

SCREENED_ROWS = 100_000


def is_plainly_measured(X: Any) -> bool:
    """Pass, without typing each column, fractions under ordinary names with no mark for a gap."""
    dtypes = X.dtypes if hasattr(X, "columns") and hasattr(X, "dtypes") else [np.asarray(X).dtype]
    if not all(str(dtype).lower().startswith("float") for dtype in set(dtypes)):
        return False
    try:
        values, names = as_matrix(X, keeps_single=True)
        head = values[:1000]
        if (head == head.round()).all(axis=0).any():
            return False
        extremes = np.array(column_ranges(values, names))
    except InputError:
        return False
    if any(has_telling_name(name) or may_wrap(name) for name in names or ()):
        return False
    sample = values[:: -(-len(values) // SCREENED_ROWS)]
    is_repeated = any(((sample == end).sum(axis=0) >= FEWEST_REPEATS).any() for end in extremes)
    return not (is_repeated or any(map(looks_like_code, extremes[np.abs(extremes) >= 99])))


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
