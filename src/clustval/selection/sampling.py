"""Samples of rows in which small clusters still show."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.runtime.arrays import Floats, Ints

ROWS_PER_CLUSTER = 40


def sample_rows(data: Dataset, labels: Ints, size: int) -> tuple[Ints, Floats]:
    """Return about `size` rows and what each stands for. Small clusters get more than their due."""
    counts = np.bincount(labels + 1)
    least = min(ROWS_PER_CLUSTER, size / len(counts))
    chances = np.maximum(size / len(labels), least / counts.clip(min=1)).clip(max=1)[labels + 1]
    is_drawn = data.settings.rng().random(len(labels)) < chances
    rows = np.flatnonzero(is_drawn & (data.weights > 0))
    if not len(rows):
        rows = np.flatnonzero(data.weights)[:size]
    return rows, data.weights[rows] / chances[rows]
