"""The reading of a Dask frame: settled on a sample of its rows, and applied to each block."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustval.api.reading import table_for_metric
from clustval.data.dask.blocks import DaskBlocks
from clustval.data.dask.order import require_same_source
from clustval.data.dask.points import dask_points, dask_weights
from clustval.data.labels import UNASSIGNED
from clustval.data.metric import Metric
from clustval.data.new_rows import NewRows
from clustval.data.points import Points
from clustval.data.provenance import Encoder
from clustval.data.storage.dask import DaskRows, Label
from clustval.data.storage.dense import DenseRows
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import is_dask
from clustval.tables import as_table, encode
from clustval.tables.features.encoding import encoding_notes
from clustval.tables.plain import is_plain_table
from clustval.tables.table import find_columns

SAMPLED_ROWS, SAMPLED_CELLS, FEWEST_PER_BLOCK = 50_000, 2**23, 20


def read_dask_frame(
    X: Any, for_table: Mapping[str, Any], for_points: Mapping[str, Any], labels: Iterable[Any]
) -> Points:
    metric = Metric.parse(for_points.get("metric", "euclidean"))
    if metric.name in ("gower", "precomputed"):
        return dask_points(X, **for_points)  # which refuses them
    blocks, weights = DaskBlocks(X, "X"), for_points.get("sample_weight")
    size = min(SAMPLED_ROWS, SAMPLED_CELLS // max(len(X.columns), 1))
    share = max(FEWEST_PER_BLOCK, size // len(blocks.parts))
    samples, has_gaps = zip(*blocks.compute(partial(_survey, n_rows=share)))
    table = as_table(pd.concat(samples, ignore_index=True), **for_table)
    table = table.without_labels(_columns_among(X, [*labels, weights]))
    if not for_table and not any(has_gaps) and is_plain_table(table, metric):
        return dask_points(X, **for_points)
    table = table_for_metric(table, metric)
    _, provenance, names = encode(table, metric)
    assert provenance.encoding is not None
    values = blocks.joined(partial(_values, provenance.encoding), np.float64, (len(names),))
    if isinstance(weights, str):
        weights = X[find_columns(weights, X.columns)[0]]
    require_same_source(X, weights)
    weights = dask_weights(weights, values)
    if any(has_gaps) or provenance.filled is not None:
        counts = blocks.joined(partial(_counts, provenance.encoding), np.float64)
        if not counts.all().compute():
            weights = counts if weights is None else weights * counts
    keywords = {**for_points, "sample_weight": weights}
    points = dask_points(values, **keywords, provenance=provenance.take(slice(0)), names=names)
    notes = [*table.notes, *encoding_notes(provenance)]
    if len(table) < sum(blocks.lengths):
        notes.append(f"These roles and counts come from a sample of {len(table):,} rows.")
    template = replace(points, storage=DenseRows(np.empty((0, points.n_columns))), weights=None)
    storage = DaskRows(points.storage.blockwise, partial(_labelled, blocks, template))
    return replace(points, storage=storage, notes=(*notes, *points.notes))


def _labelled(blocks: DaskBlocks, template: Points, label: Label) -> Any:
    return blocks.labelled(partial(_labels, template, label))


def _labels(template: Points, label: Label, block: pd.DataFrame) -> Ints:
    points = NewRows.read(template, block).points
    labels = label(points.values)
    return labels if points.empty is None else np.where(points.empty, UNASSIGNED, labels)


def _survey(block: pd.DataFrame, n_rows: int) -> tuple[pd.DataFrame, bool]:
    return block.iloc[:: -(-len(block) // n_rows)].copy(), bool(block.isna().any(axis=None))


def _columns_among(X: Any, labelings: Iterable[Any]) -> list[str]:
    """Return the columns that these are: by name, or as a series taken from the frame."""
    names = []
    for each in labelings:
        if isinstance(each, str):
            names += find_columns(each, map(str, X.columns))
        elif is_dask(each) and getattr(each, "name", None) in list(X.columns):
            is_own_column = each._name == X[each.name]._name
            if is_own_column and len(X.columns) > 1:
                names.append(str(each.name))
    return names


def _values(encoding: Encoder, block: pd.DataFrame) -> Floats:
    return encoding.apply(block).values


def _counts(encoding: Encoder, block: pd.DataFrame) -> Floats:
    """Return 0 for each row that is empty in every used column, and 1 for the others."""
    empty = encoding.apply(block).provenance.empty
    return np.ones(len(block)) if empty is None else 1.0 - empty
