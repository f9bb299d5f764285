"""The keywords that all public functions share, and the inputs that they all take."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from clustval.data.dask_order import require_same_source
from clustval.data.dask_points import dask_points
from clustval.data.dataset import Dataset
from clustval.data.labels import require_aligned
from clustval.data.matrix import without_channel
from clustval.data.metric import Metric, require_device_points
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.data.snapshots import snapshot
from clustval.runtime.chunks import is_dask
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError, counted
from clustval.runtime.settings import Settings
from clustval.statistics.dask_dataset import DaskDataset

if TYPE_CHECKING:
    from clustval.tables import Table

POINT_KEYWORDS = ("metric", "scale", "sample_weight")
SETTING_KEYWORDS = tuple(field.name for field in fields(Settings))


def open_data(
    X: Any, keywords: dict[str, Any], is_kept: bool = True
) -> tuple[Dataset, dict[str, Any]]:
    """Validate X with the shared keywords. Return it, and the keywords that are not shared.

    Data that a result keeps are copied, so that it stays as it is when X changes.
    """
    rest = dict(keywords)
    for_points, for_settings = (
        {name: value for name in names if (value := rest.pop(name, None)) is not None}
        for names in (POINT_KEYWORDS, SETTING_KEYWORDS)
    )
    settings = Settings.parse(**for_settings)
    if is_dask(X):
        if settings.device == "cuda":
            raise InputError("A Dask X is reduced by its workers' processors. Leave device out.")
        return DaskDataset(dask_points(X, **for_points), settings), rest
    X, weights = without_channel(on_host(X)), on_host(for_points.pop("sample_weight", None))
    require_aligned(X, weights, "weights")
    is_table = hasattr(type(X), "features")
    if is_kept and not is_table:
        X = snapshot(X)
    points = (_table_points if is_table else Points.parse)(X, sample_weight=weights, **for_points)
    if settings.device == "cuda":
        require_device_points(points.metric, points.is_sparse)
    if is_table:
        X = snapshot(X.features) if is_kept else X.features
    return Dataset(replace(points, original=X), settings, owns_rows=is_kept), rest


def _table_points(table: "Table", **keywords: Any) -> Points:
    from clustval.tables import encode

    if Metric.parse(keywords.get("metric", "euclidean")).name == "gower":
        return replace(Points.parse(table.features, **keywords), notes=tuple(table.notes))
    encoded = encode(table.features)
    points = Points.parse(encoded.values, is_indicator=encoded.is_category, **keywords)
    sources = tuple(table.features.columns[encoded.sources])
    notes = (*table.notes, *encoded.notes)
    return replace(points, names=tuple(encoded.names), notes=notes, sources=sources)


def open_partition(X: Any, labels: Any, data: Dataset, whose: str = "") -> Partition:
    """Validate labels against the data that they describe."""
    if is_dask(X) or is_dask(labels):
        require_same_source(X, labels)
    if is_dask(labels) and not data.points.is_dask:
        labels = labels.compute()  # the rows are in memory, so their labels fit
    partition = Partition.parse(labels)
    if is_dask(partition.codes) and not data.points.is_dask:
        raise InputError("The partition lies in Dask arrays, so X must be a Dask collection too.")
    if len(partition) != len(data):
        found = counted(len(partition), "label")
        raise InputError(f"{whose or 'There are'} {found} for {counted(len(data), 'row')}.")
    require_aligned(X, labels)
    return partition


def refuse_others(function: str, rest: dict[str, Any]) -> None:
    """Raise for keywords that nothing has taken."""
    if rest:
        raise InputError(
            f"{function} has no keyword {next(iter(rest))!r}. "
            "To give an index parameters, name it as cv.index(name, ...)."
        )
