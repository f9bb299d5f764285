"""Rows on a grid."""

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def number_cells(
    values: Floats,
    columns: Ints,
    shape: Ints,
    low: Floats,
    edges: Floats,
    tolerance: float,
    cells: Ints,
) -> None:
    """Fill each row's cell. A row within `tolerance` of an edge's end is in the cell after it."""
    for i in range(len(values)):
        cell = 0
        for axis in range(len(columns)):
            interval = int((values[i, columns[axis]] - low[axis]) / edges[axis] + tolerance)
            cell = cell * shape[axis] + min(interval, shape[axis] - 1)
        cells[i] = cell
