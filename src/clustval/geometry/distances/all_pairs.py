"""The distances between all pairs of rows, for the few algorithms that must see each of them."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.distances.between import between
from clustval.geometry.distances.euclidean_kernels import (
    WIDTH,
    fill_matrix,
    in_panels,
    measure_rows,
)
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.threads import blocks

Result = TypeVar("Result")

MATRIX_BYTES = 4 * 2**30
BLOCK_CELLS = 2**17
BLOCK_WORK = 2**24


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
    if (factor := euclidean_factor(data.points)) is not None:
        return euclidean_matrix(data, factor)
    matrix = np.empty((len(data), len(data)))

    def fill(rows: slice, block: Floats) -> None:
        square = np.tril(block[:, rows], -1)
        block[:, rows] = square + square.T
        matrix[rows, : rows.stop], matrix[: rows.stop, rows] = block, block.T

    list(map_earlier_rows(data, fill))
    return matrix


def euclidean_matrix(data: Dataset, factor: float) -> Floats:
    """Return `factor` times the squared distances of dense rows, or with 0 the distances."""
    matrix, panels = np.empty((len(data), len(data))), in_panels(data.points.values)

    def fill(span: slice) -> None:
        fill_matrix(panels, span.start, span.stop, factor, matrix)

    spans = blocks(len(panels), BLOCK_WORK // (WIDTH * panels.size))
    list(data.settings.map(fill, spans, "Measuring distances"))
    return matrix


def euclidean_factor(points: Points) -> float | None:
    """Return the factor with which `euclidean_matrix` gives the metric, if there is one."""
    if points.storage.array is None or not points.metric.is_euclidean_power:
        return None
    return points.metric.square_factor or 0.0


def map_earlier_rows(data: Dataset, use: Callable[[slice, Floats], Result]) -> Iterator[Result]:
    """Yield use(rows, block), where block has the distances from `rows` to all up to their last."""
    points, factor = data.points, euclidean_factor(data.points)
    panels = None if factor is None else in_panels(points.values)

    def measure(rows: slice) -> Floats:
        if panels is None or factor is None:
            return between(points.take(rows), points.take(slice(0, rows.stop)))
        block = np.empty((rows.stop - rows.start, rows.stop + -rows.stop % WIDTH))
        measure_rows(panels, rows.start, 0, factor, block)
        return block[:, : rows.stop]

    return data.settings.map(
        lambda rows: use(rows, measure(rows)),
        blocks(len(data), max(16, BLOCK_CELLS // len(data))),
        "Measuring distances",
    )
