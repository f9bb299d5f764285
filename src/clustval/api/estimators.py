"""How the scikit-learn estimators take their rows."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from clustval.data.matrix import is_anndata, is_table, refuse_unreadable, without_channel
from clustval.runtime.chunks import refuse_dask


def validated_rows(estimator: Any, X: Any, dtype: Any = np.float64, **checks: Any) -> Any:
    """Check an array as scikit-learn does. Of a frame, which is read as a table, just the names."""
    refuse_dask(X)
    if is_anndata(X):
        from clustval.tables import as_table

        X = as_table(X)
    refuse_unreadable(X)
    if is_table(X):  # its encoding checks the columns
        return X
    if hasattr(X, "columns"):
        return validate_data(estimator, X, skip_check_array=True, reset=checks.get("reset", True))
    return validate_data(estimator, without_channel(X), dtype=dtype, order="C", **checks)
