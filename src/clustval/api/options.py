"""Opening the inputs that all public functions take: X with the shared keywords, and labels."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from clustval.data.dask.order import require_same_source
from clustval.data.dask.points import dask_points
from clustval.data.dataset import Dataset
from clustval.data.empty_rows import unassign_empty_rows
from clustval.data.labels import require_aligned
from clustval.data.matrix import (
    is_anndata,
    refuse_unreadable,
    without_channel,
)
from clustval.data.partition import Partition
from clustval.data.points import Points, single_points
from clustval.data.snapshots import snapshot
from clustval.runtime.caller import setting
from clustval.runtime.chunks import is_dask
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError, counted
from clustval.runtime.settings import Settings
from clustval.statistics.dask_dataset import DaskDataset

TABLE_KEYWORDS = ("columns", "ignore", "categorical", "numeric", "missing", "wrap")
POINT_KEYWORDS = ("metric", "scale", "sample_weight", "describe", *TABLE_KEYWORDS)
SETTING_KEYWORDS = tuple(field.name for field in fields(Settings))


def open_data(
    X: Any,
    keywords: Mapping[str, Any],
    labels: Iterable[Any] = (),
    *,
    is_kept: bool = True,
    for_model: bool = False,
) -> tuple[Dataset, dict[str, Any]]:
    """Validate X with the shared keywords. Return it, and the keywords that are not shared.

    A frame is read as a table, without any column that is one of `labels`. The cells of an array
    are the points, except `for_model`: then an array is read too, and a frame always keeps its
    encoding, for new rows. Data that a result keeps are copied, so that it stays as it is when X
    changes.
    """
    rest = dict(keywords)
    for_points, for_settings = (
        {name: value for name in names if (value := rest.pop(name, None)) is not None}
        for names in (POINT_KEYWORDS, SETTING_KEYWORDS)
    )
    settings = Settings.parse(**for_settings)
    for_table = {name: for_points.pop(name) for name in TABLE_KEYWORDS if name in for_points}
    describe = for_points.pop("describe", None)
    if is_dask(X):
        if describe is not None:
            raise InputError("describe needs the rows in memory. Pass X.compute(), or a sample.")
        if settings.device == "cuda":
            raise InputError("A Dask X is reduced by its workers' processors. Leave device out.")
        lazy = _dask_points(X, for_table, for_points, labels)
        return DaskDataset(replace(lazy, may_rescale=_may_rescale(for_points)), settings), rest
    X = without_channel(on_host(X))
    if is_anndata(X):
        from clustval.tables import as_table

        X, for_table = as_table(X, **for_table), {}
    refuse_unreadable(X)
    for_points["sample_weight"] = on_host(for_points.get("sample_weight"))
    require_aligned(X, for_points["sample_weight"], "weights")
    if describe is not None:
        from clustval.api.reading import described, with_remainder

        X, for_table, describe = described(X, describe, for_table)
    read = None
    if hasattr(X, "columns") or for_table or for_model:
        from clustval.api.reading import read_points  # pandas is slow to import

        read = read_points(X, for_table, for_points, labels, for_model, settings.budget)
    points, original = read or (None, X)
    if for_model and is_kept and read is None and (points := single_points(X, **for_points)):
        original = points.original
    elif is_kept:
        original = snapshot(original)
    if points is None:
        points = Points.parse(original, **for_points)
    if describe is not None:
        points = with_remainder(points, describe, X)
    if settings.device == "cuda":
        _require_device_points(points)
    points = points.updated(original=original, may_rescale=_may_rescale(for_points))
    return Dataset(points, settings, owns_rows=is_kept), rest


def _may_rescale(for_points: dict[str, Any]) -> bool:
    is_euclidean = for_points.get("metric", "euclidean") == "euclidean"
    return is_euclidean and "scale" not in for_points


def _dask_points(
    X: Any, for_table: dict[str, Any], for_points: dict[str, Any], labels: Iterable[Any]
) -> Points:
    if hasattr(X, "columns"):
        from clustval.api.dask_reading import read_dask_frame

        return read_dask_frame(X, for_table, for_points, labels)
    if for_table:
        raise InputError(f"{next(iter(for_table))} names columns, and a Dask array has no names.")
    return dask_points(X, **for_points)


def open_partition(X: Any, labels: Any, data: Dataset, whose: str = "") -> Partition:
    """Validate labels against the data that they describe."""
    if is_anndata(X):
        X = X.obs
    if isinstance(labels, str):
        labels = named_labels(X, labels)
    elif not isinstance(labels, Partition):
        refuse_unreadable(labels, "Labels")
    if is_dask(X) or is_dask(labels):
        require_same_source(X, labels)
    if is_dask(labels) and not is_dask(X):
        labels = labels.compute()  # the rows are in memory, so their labels fit
    partition = Partition.parse(labels)
    if is_dask(partition.codes) and not is_dask(X):
        raise InputError("The partition lies in Dask arrays, so X must be a Dask collection too.")
    if len(partition) != len(data):
        found = counted(len(partition), "label")
        raise InputError(f"{whose or 'There are'} {found} for {counted(len(data), 'row')}.")
    require_aligned(X, labels)
    empty = data.points.empty
    return partition if empty is None else unassign_empty_rows(partition, empty)


def named_labels(X: Any, name: str) -> Any:
    """Return the labels in a column of X."""
    if not hasattr(X, "columns"):
        raise InputError(
            f"Labels must be a sequence with one entry per row, not {name!r:.60}. Only a frame, "
            "a table or an AnnData has columns to name."
        )
    from clustval.tables import Table
    from clustval.tables.labels import labels_in
    from clustval.tables.table import find_columns

    if not isinstance(X, Table):
        own = {str(each): each for each in X.columns}
        return X[own[find_columns(name, own)[0]]]
    return labels_in(X, name)


def _require_device_points(points: Points) -> None:
    """Raise for rows whose distances the GPU's kernels cannot measure."""
    if not (metric := points.metric).is_euclidean_power:
        raise InputError(
            f"The {metric.name} metric does not run on a GPU. Pass {setting('device', 'cpu')}, or "
            "use euclidean, sqeuclidean, seuclidean, mahalanobis, cosine or correlation."
        )
    if points.storage.array is None:
        raise InputError(
            "Sparse rows do not run on a GPU. Set device to 'cpu', or pass X.toarray() if that "
            "fits in memory."
        )
