"""How surely each row belongs to its cluster, for a partition that `choose` did not make."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.judge.labelling.placement import BLOCK_ROWS, NEIGHBORS
from clustval.judge.preparing.sample import MAX_ROWS
from clustval.runtime.arrays import Floats
from clustval.runtime.threads import blocks
from clustval.selection.sampling import sample_rows


def row_certainty(data: Dataset, partition: Partition) -> Floats:
    """Return each row's largest membership, or the share of its nearest rows in its cluster.

    The nearest rows are sought in a sample. An unassigned row gets NaN.
    """
    if (memberships := partition.memberships) is not None:
        return memberships.max(axis=1)
    labels, alike = partition.codes, np.empty(len(data))
    rows, _ = sample_rows(data, labels, MAX_ROWS)
    anchors = data.take(rows)
    for block in blocks(len(data), BLOCK_ROWS):
        nearest = rows[nearest_rows(anchors, data.points.take(block), NEIGHBORS).rows]
        alike[block] = (labels[nearest] == labels[block, None]).sum(axis=1)
    possible = np.bincount(labels[rows] + 1, minlength=labels.max() + 2).clip(1, NEIGHBORS)
    return np.where(labels < 0, np.nan, alike / possible[labels + 1])
