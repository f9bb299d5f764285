import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from clustval.data.sparse import MAX_DENSE_CELLS


@pytest.fixture
def widened():
    """Return a function that spreads columns over a sparse matrix too large to be made dense."""

    def widen(points):
        cells = sparse.coo_array(points)
        step = MAX_DENSE_CELLS // points.size + 1
        shape = len(points), step * points.shape[1]
        return sparse.csr_array((cells.data, (cells.row, cells.col * step)), shape)

    return widen


@pytest.fixture
def patchy():
    """Three overlapping clusters in eight columns, with a third of the cells zero."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(60) % 3)
    points = rng.normal(0, 2, (3, 8))[labels] + rng.normal(size=(60, 8))
    return points * (rng.random((60, 8)) > 1 / 3), labels


@pytest.fixture
def peak_megabytes():
    """Return a function that gives the most memory that a call held, once it has been compiled."""

    def measure(function):
        function()
        tracemalloc.start()
        try:
            function()
            return tracemalloc.get_traced_memory()[1] / 2**20
        finally:
            tracemalloc.stop()

    return measure
