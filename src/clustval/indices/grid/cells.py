"""A grid over the data, made by halving the longest edge of the cells again and again."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustval.data.dataset import Dataset, Undefined, cached_on_data
from clustval.data.labels import encode_labels
from clustval.data.matrix import column_ranges
from clustval.indices.grid.cell_kernels import number_cells
from clustval.runtime.arrays import Floats, Ints

TOLERANCE = 1e-9
FINEST = 52


@dataclass(frozen=True, eq=False)
class CellGrid:
    """2 ** depth cells, however many columns there are.

    Attributes
    ----------
    columns, shape
        The columns that are split, and the number of intervals in each.
    low, edges
        Where each of those columns starts, and the width of its intervals.
    cells
        The cell of each row, as a flat position in an array of that shape.
    """

    columns: Ints
    shape: Ints
    low: Floats
    edges: Floats
    cells: Ints

    @cached_property
    def counts(self) -> Ints:
        """The number of rows in each cell."""
        return np.bincount(self.cells, minlength=self.shape.prod()).reshape(self.shape)

    def touching(self, center: Floats, radius: float) -> tuple[tuple[slice, ...], Ints]:
        """Return a box of cells that holds the ball, and which of its cells touch the ball."""
        limit = (radius + TOLERANCE * (self.edges * self.shape).max()) ** 2
        box, squares = [], np.zeros(())
        for x, size, edge in zip(center[self.columns] - self.low, self.shape, self.edges):
            ends = edge * np.arange(size + 1)
            gaps = np.square(x - np.clip(x, ends[:-1], ends[1:]))
            near = np.flatnonzero(gaps <= limit)
            box.append(slice(near[0], near[-1] + 1))
            squares = np.add.outer(squares, gaps[box[-1]])
        return tuple(box), squares <= limit


def make_grid(data: Dataset, depth: int) -> CellGrid:
    """Return the grid after `depth` halvings. `grid_of` also keeps it for other clusterings."""
    low, ranges = _extent(data)
    if not ranges.any():
        raise Undefined("all points coincide")
    shape = np.ones(len(ranges), np.int64)
    for _ in range(depth):
        edges = ranges / shape
        shape[np.argmax(edges >= edges.max() * (1 - TOLERANCE))] *= 2
    split = np.flatnonzero(shape > 1)
    axes = split, shape[split], low[split], (ranges / shape)[split]
    cells = np.empty(len(data), np.int64)
    number_cells(data.points.values, *axes, TOLERANCE, cells)
    return CellGrid(*axes, cells)


grid_of = cached_on_data(make_grid)


def occupied_cells(data: Dataset, most: int) -> Ints:
    """Number the occupied cells of a fine grid that has at most `most`, and give each row's.

    With no more rows than that, the grid is so fine that only identical rows share a cell.
    """
    if len(data) <= most:
        return np.unique(data.points.values, axis=0, return_inverse=True)[1].ravel()
    depth = int(math.log2(most))
    while True:
        cells, names = encode_labels(make_grid(data, depth).cells)
        spare = min(int(math.log2(most / len(names))), FINEST - depth)  # each at most doubles them
        if spare < 2:
            return cells
        depth += spare


def one_cell_per_row(data: Dataset) -> int:
    """Return the least depth that gives as many cells as rows."""
    return math.ceil(math.log2(len(data)))


@cached_on_data
def _extent(data: Dataset) -> tuple[Floats, Floats]:
    low, high = column_ranges(data.points.values, None)
    return low, high - low
