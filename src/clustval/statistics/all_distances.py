"""The distances between all pairs of rows, for the few algorithms that must see each of them."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from clustval.data.arrays import Floats
from clustval.data.errors import NoPartitionError
from clustval.data.threads import blocks
from clustval.statistics.base import Dataset
from clustval.statistics.distances import between

Result = TypeVar("Result")

MATRIX_BYTES = 4 * 2**30
BLOCK_CELLS = 2**17


def require_matrices(data: Dataset, owner: str, count: float, instead: str) -> None:
    """Refuse data for which `count` arrays of n x n numbers exceed 4 GB and the memory budget."""
    needed, limit = 8 * count * len(data) ** 2, max(MATRIX_BYTES, data.settings.budget)
    if needed > limit:
        raise NoPartitionError(
            f"{owner} needs {needed / 2**30:,.1f} GB for the pairs of {len(data):,} rows, and the "
            f"limit is {limit / 2**30:,.0f} GB. Use {instead}, cluster a sample, or raise memory."
        )


def distance_matrix(data: Dataset) -> Floats:
    """Return a new, symmetric n x n array of distances. Call `require_matrices` first."""
    matrix = np.empty((len(data), len(data)))

    def fill(rows: slice, block: Floats) -> None:
        square = np.tril(block[:, rows], -1)
        block[:, rows] = square + square.T
        matrix[rows, : rows.stop], matrix[: rows.stop, rows] = block, block.T

    list(map_earlier_rows(data, fill))
    return matrix


def condensed_distances(data: Dataset) -> Floats:
    """Return the distances in the order of SciPy's `pdist`. Call `require_matrices` first.

    They are kept for the next caller if they fit the memory budget, so do not write to them.
    """
    if condensed_distances in data.cache:
        return data.cache[condensed_distances]
    n = len(data)
    distances = np.empty(n * (n - 1) // 2)
    # Reversed, the pairs of each row with its earlier rows are in the order wanted.
    backwards = distances[::-1]

    def fill(rows: slice, block: Floats) -> None:
        for row, line in enumerate(block, rows.start):
            backwards[row * (row - 1) // 2 : row * (row + 1) // 2] = line[:row]

    list(map_earlier_rows(data.take(np.arange(n)[::-1]), fill))
    if distances.nbytes <= data.settings.budget:
        data.cache[condensed_distances] = distances
    return distances


def map_earlier_rows(data: Dataset, use: Callable[[slice, Floats], Result]) -> Iterator[Result]:
    """Yield use(rows, block), where block has the distances from `rows` to all up to their last."""
    points = data.points
    return data.settings.map(
        lambda rows: use(rows, between(points.take(rows), points.take(slice(0, rows.stop)))),
        blocks(len(data), max(16, BLOCK_CELLS // len(data))),
        "Measuring distances",
    )
