"""How surely each row belongs to its cluster."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.judge.labelling.anchors import NEIGHBORS
from clustval.judge.preparing.projections import row_blocks
from clustval.judge.preparing.sample import MAX_ROWS
from clustval.runtime.arrays import Floats, Ints
from clustval.selection.sampling import sample_rows


def alike_shares(labels: Ints, near_labels: Ints, n_anchors: Ints) -> Floats:
    """Return the share of each row's nearest anchors that are in its cluster, of those that can."""
    alike = sum(column == labels for column in near_labels.T)
    return alike / n_anchors.clip(1, near_labels.shape[1])[labels]


def row_certainty(data: Dataset, partition: Partition) -> Floats:
    """Return each row's largest membership, or the share of its nearest rows in its cluster.

    The nearest rows are sought in a sample. An unassigned row gets NaN.
    """
    if (memberships := partition.memberships) is not None:
        return memberships.max(axis=1)
    labels, shares = partition.codes + 1, np.empty(len(data))
    rows, _ = sample_rows(data, partition.codes, MAX_ROWS)
    anchors, n_anchors = data.take(rows), np.bincount(labels[rows], minlength=labels.max() + 1)
    for block in row_blocks(data.points, len(data)):
        nearest = rows[nearest_rows(anchors, data.points.take(block), NEIGHBORS).rows]
        shares[block] = alike_shares(labels[block], labels[nearest], n_anchors)
    return np.where(labels == 0, np.nan, shares)
