"""From a partition as the user gave it to a clustering that indices can score."""

from dataclasses import replace
from functools import singledispatch

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Undefined, cached_on_data
from clustval.data.partition import Partition
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.runtime.arrays import Ints
from clustval.runtime.settings import NoisePolicy

MAX_REPEATED_ROWS = 20_000_000


@singledispatch
def resolve(data: Dataset, partition: Partition, noise: NoisePolicy) -> Clustering:
    """Apply the noise policy, and leave out rows of weight zero."""
    labels, k, rows = partition.codes, len(partition.names), None
    weights = data.points.weights
    if weights is not None and not weights.all():
        data, rows = _weighty_part(data)
        remaining = Partition(labels[rows])
        labels, k = remaining.codes, remaining.k
    if k == 0:
        raise Undefined("no row is assigned to a cluster")
    if partition.coverage == 1 or labels.min() >= 0:
        return Clustering(data, labels, k, partition, rows)
    unassigned = labels < 0
    if noise == "drop":
        kept = np.flatnonzero(~unassigned)
        source_rows = kept if rows is None else rows[kept]
        coverage = float(data.weights[kept].sum() / data.weights.sum())
        return Clustering(data.take(kept), labels[kept], k, partition, source_rows, coverage)
    if noise == "nearest":
        return Clustering(data, assign_to_nearest(data, labels), k, partition, rows)
    if noise == "singletons" and (data.weights[unassigned] != 1).any():
        data, copies = repeated(data)  # each copy of a row is a cluster of its own
        labels, unassigned = labels[copies], unassigned[copies]
        rows = copies if rows is None else rows[copies]
    labels = labels.copy()
    labels[unassigned] = k + (np.arange(unassigned.sum()) if noise == "singletons" else 0)
    return Clustering(data, labels, int(labels.max()) + 1, partition, rows)


def assign_to_nearest(data: Dataset, labels: Ints) -> Ints:
    """Give each row labelled -1 the label of its nearest assigned row."""
    assigned, unassigned = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
    labels = labels.copy()
    if len(unassigned):
        nearest = nearest_rows(data.take(assigned), data.points.take(unassigned)).rows[:, 0]
        labels[unassigned] = labels[assigned[nearest]]
    return labels


def repeat_rows(clustering: Clustering) -> Clustering:
    """Turn weights into copies of rows, for an index that has no weighted form."""
    return clustering.take(*repeated(clustering.data))


@cached_on_data
def _weighty_part(data: Dataset) -> tuple[Dataset, Ints]:
    rows = np.flatnonzero(data.weights)
    return data.take(rows), rows


@cached_on_data
def repeated(data: Dataset) -> tuple[Dataset, Ints]:
    """Return the data with each row as often as its weight says, and the source of each copy."""
    weights = data.weights
    if (weights % 1).any():
        raise Undefined("it counts rows, so it takes whole numbers only as sample_weight")
    if weights.sum() > MAX_REPEATED_ROWS:
        raise Undefined(f"it repeats weighted rows, and these make over {MAX_REPEATED_ROWS:,}")
    rows = np.repeat(np.arange(len(data)), weights.astype(np.int64))
    return Dataset(replace(data.points.take(rows), weights=None), data.settings), rows
