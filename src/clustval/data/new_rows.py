"""Rows that come after a fit, read as the fitted ones were."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clustval.data.matrix import as_matrix, column_ranges, is_table, refuse_path, without_channel
from clustval.data.points import Points
from clustval.data.storage.gower import GowerRows
from clustval.data.storage.sparse import SparseRows
from clustval.runtime.arrays import Floats
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError, counted
from clustval.runtime.threads import blocks

CHUNK_CELLS = 2**21


class NewRows(NamedTuple):
    """The points, and their `cells` in the user's units, with gaps filled, unless sparse."""

    points: Points
    cells: Floats | None

    @classmethod
    def read(cls, template: Points, X: Any) -> "NewRows":
        """Read rows as those of `template` were read. Their `provenance` has their own gaps."""
        require_placeable(template)
        X = without_channel(on_host(X))
        if template.provenance is not None and template.provenance.encoding is not None:
            values, provenance, _ = template.provenance.encoding.apply(X)
            return cls(template.like(values).updated(provenance=provenance), values)
        is_sparse = isinstance(template.storage, SparseRows)
        values, names = (X, None) if is_sparse and hasattr(X, "tocsr") else as_matrix(X)
        if (width := _width(template)) != values.shape[1]:
            raise InputError(
                f"The new rows have {counted(values.shape[1], 'column')}, and the first ones had "
                f"{width:,}."
            )
        if isinstance(values, np.ndarray):
            column_ranges(values, names)  # raises for a gap
        return cls(template.like(values), None if is_sparse else values)


def require_placeable(template: Points) -> None:
    if isinstance(template.storage, GowerRows) or template.metric.name == "precomputed":
        raise InputError(
            f"New rows cannot be placed under the {template.metric.name} metric. Leave the metric "
            "out: a table's categories and gaps need none."
        )


def in_chunks(template: Points, X: Any) -> Iterator[NewRows]:
    """Read many rows a chunk at a time, so that they are never all converted at once."""
    refuse_path(X)
    first = 0
    for chunk in _chunks(X, max(1024, CHUNK_CELLS // _width(template))):
        try:
            rows = NewRows.read(template, chunk)
        except InputError as error:
            where = f"Counting from row {first:,}: " * bool(first)
            raise InputError(f"{where}{error}") from None
        first += len(rows.points)
        yield rows
        del rows, chunk  # before the next is read


def _chunks(X: Any, size: int) -> Iterator[Any]:
    if is_table(X):  # only its cells are read
        for body in _chunks(X.source.body, size):
            yield replace(X, source=replace(X.source, body=body))
    elif hasattr(X, "iter_batches"):  # a Parquet file
        yield from (batch.to_pandas(split_blocks=True) for batch in X.iter_batches(size))
    elif not getattr(X, "shape", None) or X.shape[0] <= size or hasattr(X, "obs"):
        yield X
    else:
        sliced = X.tocsr() if hasattr(X, "tocsr") else getattr(X, "iloc", X)
        yield from (sliced[rows] for rows in blocks(X.shape[0], size))


def _width(template: Points) -> int:
    if template.coordinates is not None:
        return len(template.coordinates.kept)
    return 2 if template.metric.name == "haversine" else template.n_columns
