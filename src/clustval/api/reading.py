"""The one reading of a frame or a table, which every function shares."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.matrix import as_matrix
from clustval.data.metric import SPARSE_METRICS, Metric
from clustval.data.points import Points, coded_points, parse_weights
from clustval.data.provenance import Provenance
from clustval.data.storage.coded import MAX_DENSE_BYTES, CodedRows
from clustval.runtime.arrays import Bools
from clustval.runtime.errors import InputError
from clustval.runtime.names import distinct_names
from clustval.tables import Encoding, Table, as_table
from clustval.tables.features.encoding import encoding_notes, numbers_provenance, require_room
from clustval.tables.features.wraps import places_in
from clustval.tables.labels import columns_among, labels_in
from clustval.tables.plain import is_plain_table, is_plainly_measured
from clustval.tables.remainder import Remainder, are_names
from clustval.tables.roles import Role
from clustval.tables.table import MAX_NARROW_COLUMNS, known_names, own_spelling

LEAST_WIDENING = 2.5  # 0/1 columns that multiply a table's width by less stay dense at any size


def read_points(
    X: Any,
    for_table: Mapping[str, Any],
    for_points: Mapping[str, Any],
    labels: Iterable[Any],
    for_model: bool,
    memory: int,
) -> tuple[Points, Any] | None:
    """Return the points and the columns that a report describes, or None to take X as it is."""
    metric = Metric.parse(for_points.get("metric", "euclidean"))
    is_frame, weights = hasattr(X, "columns"), for_points["sample_weight"]
    set_aside = [each for each in (*labels, weights) if each is not None]
    may_skip = not (isinstance(X, Table) or for_table or (for_model and is_frame))
    if not (isinstance(X, Table) or for_table) and _has_no_roles(X, metric):
        return None
    if not (isinstance(X, Table) or for_table or _may_be_columns(set_aside, X)):
        if may_skip and is_plainly_measured(X):
            return None
        if not may_skip and (read := _wide_numbers(X, metric, for_points)):
            return read
    table = as_table(X, **for_table)
    table = table.without_labels(columns_among(table, set_aside))
    if may_skip and metric.name != "haversine" and is_plain_table(table, metric):
        return None
    if isinstance(weights, str):
        for_points = {**for_points, "sample_weight": labels_in(table, weights, as_numbers=True)}
    table = table_for_metric(table, metric)
    if metric.name == "gower":
        points, original = _mixed(table, for_points)
    else:
        points, original = _encoded(table, metric, for_points, memory), table.features
    if isinstance(points.storage, CodedRows) and not for_model:
        points = replace(points, storage=points.storage.sparse())
    if points.given is not None and is_frame and isinstance(points.given, np.ndarray):
        named = pd.DataFrame(points.given, original.index, points.names, copy=False)
        points = replace(points, given=points.given if isinstance(X, Table) else named)
    assert points.provenance is not None
    told = table.notes if isinstance(X, Table) or not _is_as_expected(table) else []
    notes = (*told, *encoding_notes(points.provenance))
    return replace(points, notes=notes, remainder=Remainder.of(table)), original


def _may_be_columns(labelings: list[Any], X: Any) -> bool:
    """Whether any of these names a column of X, or is a series with the name of one."""
    names = [getattr(each, "name", None) for each in labelings]
    if hasattr(X, "columns") and (names := [each for each in names if isinstance(each, str)]):
        known = known_names(map(str, X.columns))
        if any(own_spelling(name, known) for name in names):
            return True
    return any(isinstance(each, str) for each in labelings)


def _wide_numbers(X: Any, metric: Metric, keywords: Mapping[str, Any]) -> tuple[Points, Any] | None:
    """Read a wide frame of plain numbers at once. pandas is slow to give its columns one by one."""
    is_wide = len(X.columns) > MAX_NARROW_COLUMNS and metric.name not in ("gower", "haversine")
    if not (is_wide and is_plainly_measured(X)):
        return None
    values, names = as_matrix(X)
    if names != tuple(distinct_names(names or ())) or not np.ptp(values, axis=0).all():
        return None
    values = values.copy()  # as_matrix may give the frame's own cells
    frame = pd.DataFrame(values, getattr(X, "index", None), names, copy=False)
    points = Points.parse(values, **keywords, provenance=numbers_provenance(names, values))
    given = None if points.given is None else frame
    return replace(points, names=names, given=given, remainder=Remainder()), frame


def described(X: Any, describe: Any, for_table: dict[str, Any]) -> tuple[Any, dict[str, Any], Any]:
    """Return X and its keywords, and `describe` again unless it only named columns of X."""
    if not hasattr(X, "columns"):
        if isinstance(describe, str):
            raise InputError(f"describe names the column {describe!r}, but X has no column names.")
        return X, for_table, describe
    if not are_names(describe, len(X)):
        return X, for_table, describe
    return as_table(X, **for_table).describing(describe), {}, None


def with_remainder(points: Points, describe: Any, X: Any) -> Points:
    remainder = (points.remainder or Remainder()).adding
    rows = X.source.body if isinstance(X, Table) else X
    taken = points.provenance.sources if points.provenance else points.names
    return points.updated(remainder=remainder(describe, rows, len(points), taken or ()))


def _is_as_expected(table: Table) -> bool:
    """Whether each column that the user left in is just the numbers that it holds."""
    named = table.columns if table.chosen is None else table.chosen
    columns = [table.columns[name] for name in set(named) - set(table.ignored)]
    return all(each.role is Role.NUMBER and not each.note for each in columns)


def _has_no_roles(X: Any, metric: Metric) -> bool:
    """Whether X is a matrix whose columns say nothing one by one, or no table at all."""
    if metric.name == "precomputed" or hasattr(X, "columns"):
        return metric.name == "precomputed"
    if isinstance(X, list) and len({np.size(row) for row in X}) == 1:
        X = np.asarray(X)
    if not isinstance(X, np.ndarray) or X.ndim not in (1, 2) or not X.size:
        return True
    if metric.name == "gower" or X.dtype.kind not in "iufOU":
        return True
    is_wide = X[0].size > MAX_NARROW_COLUMNS and X.dtype.kind in "iuf"
    return is_wide and not (np.ma.is_masked(X) or np.isnan(X.sum()))


def table_for_metric(table: Table, metric: Metric) -> Table:
    """Add or drop the columns that this metric treats in a way of its own."""
    if metric.name == "haversine":
        places = places_in(table.used)
        if len(places) == 1:
            ((longitude, latitude),) = places.items()
            return table.select([latitude, longitude])
    if metric.name == "gower" and table.path is None:  # it has a rule for dates
        return table.using(n for n, dtype in table.source.body.dtypes.items() if dtype.kind == "M")
    if metric.measures_differences or metric.name in ("gower", "haversine"):
        return table
    return table.using(  # a constant still turns an angle, and counts as a match
        name
        for name, column in table.columns.items()
        if column.role is Role.CONSTANT and column.used_as is Role.NUMBER
    )


def _encoded(table: Table, metric: Metric, keywords: Mapping[str, Any], memory: int) -> Points:
    encoding, variables = Encoding.settle(table, metric, memory)
    provenance = encoding.provenance(variables)
    weights = _weights(keywords["sample_weight"], provenance.empty)
    keywords = {**keywords, "sample_weight": weights, "provenance": provenance}
    is_large = 8 * len(variables) * variables.n_columns > max(MAX_DENSE_BYTES, memory)
    is_sparse = variables.n_columns >= LEAST_WIDENING * len(variables.columns)
    if is_large and is_sparse and metric.ignores_origin and metric.name in SPARSE_METRICS:
        points = coded_points(encoding.completed(variables), **keywords)
    else:
        require_room(encoding.features, len(variables), memory)
        points = Points.parse(encoding.laid_out(variables).values, **keywords)
    return replace(points, names=encoding.names)


def _mixed(table: Table, keywords: Mapping[str, Any]) -> tuple[Points, Any]:
    cells = table.source.body
    ranked = [name for name in table.used if getattr(cells[name].dtype, "ordered", False)]
    features = table.features.assign(**{name: cells[name] for name in ranked})
    is_empty = features.isna().all(axis=1).to_numpy()
    empty = is_empty if is_empty.any() else None
    provenance = replace(Provenance.of_numbers(tuple(table.used)), empty=empty)
    weights = _weights(keywords["sample_weight"], empty)
    keywords = {**keywords, "sample_weight": weights, "provenance": provenance}
    return Points.parse(features, **keywords), features


def _weights(given: Any, empty: Bools | None) -> Any:
    if empty is None:
        return given
    return ~empty * (1.0 if (weights := parse_weights(given, len(empty))) is None else weights)
