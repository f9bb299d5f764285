"""Rows of a table that have no value in any used column: they weigh nothing and get no cluster."""

import copy
from dataclasses import replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import UNASSIGNED
from clustval.data.partition import Partition
from clustval.runtime.arrays import Bools


def without_empty_rows(data: Dataset) -> Dataset:
    """Return the other rows, with weights only if the user gave some."""
    if data.points.empty is None:
        return data
    points = data.points.take(np.flatnonzero(~data.points.empty))
    if points.weights is not None and (points.weights == 1).all():
        points = replace(points, weights=None)
    return Dataset(points, data.settings)


def with_empty_rows(partition: Partition, empty: Bools) -> Partition:
    """Widen a partition of the other rows to all. In soft clusters, empty rows share alike."""
    whole = copy.copy(partition)
    whole.codes = np.full(len(empty), UNASSIGNED)
    whole.codes[~empty] = partition.codes
    is_numeric = np.asarray(partition.labels).dtype.kind in "if"
    whole.labels = np.full(len(empty), UNASSIGNED, partition.labels.dtype if is_numeric else object)
    whole.labels[~empty] = partition.labels
    if (memberships := partition.memberships) is not None:
        shares = np.full((len(empty), partition.k), 1 / partition.k)
        shares[~empty] = memberships
        whole.soft = shares
    return whole


def unassign_empty_rows(partition: Partition, empty: Bools) -> Partition:
    """Take from the empty rows whatever labels they were given."""
    if (memberships := partition.memberships) is None:
        others = Partition(partition.labels[~empty])
    else:
        others = Partition(
            memberships=memberships[~empty],
            centers=partition.centers,
            fuzzifier=partition.fuzzifier,
        )
    others.info, others.flaw, others.notes = partition.info, partition.flaw, partition.notes
    return with_empty_rows(others, empty)
