"""Euclidean distances from one row to many. Sums run in column order, as SciPy's do.

The many come in *panels*: panels[p, axis, i] is a coordinate of row p * WIDTH + i.
"""

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, Lanes, filled, load, sqrt, store

WIDTH = 4 * LANES


def in_panels(values: Floats) -> Floats:
    """Rearrange rows into panels. Rows at infinity fill the last one."""
    n, d = values.shape
    rows = np.concatenate([values, np.full((-n % WIDTH, d), np.inf)])
    return rows.reshape(-1, WIDTH, d).transpose(0, 2, 1).copy()


@kernel
def panel_squares(panels: Floats, panel: int, row: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return the squared distances from a row to those of a panel."""
    home, place = np.uint64(row // WIDTH), np.uint64(row % WIDTH)
    a = b = c = d = filled(0.0)
    for axis in range(panels.shape[1]):
        own = panels[home, axis, place]
        p = load(panels, (panel, axis, 0)) - own
        q = load(panels, (panel, axis, LANES)) - own
        r = load(panels, (panel, axis, 2 * LANES)) - own
        s = load(panels, (panel, axis, 3 * LANES)) - own
        a, b, c, d = a + p * p, b + q * q, c + r * r, d + s * s
    return a, b, c, d


@kernel
def measure_rows(panels: Floats, row: int, panel: int, factor: float, out: Floats) -> None:
    """Fill `out` from this row and this panel on.

    It gets `factor` times the squared distances, or with a factor of 0 the distances themselves.
    """
    for j in range(out.shape[1] // WIDTH):
        for i in range(len(out)):
            for part, squares in enumerate(panel_squares(panels, panel + j, row + i)):
                distances = squares * factor if factor else sqrt(squares)
                store(out, (i, j * WIDTH + part * LANES), distances)


@kernel
def fill_matrix(panels: Floats, start: int, stop: int, factor: float, matrix: Floats) -> None:
    """Measure the panels from `start` to `stop` against earlier ones, on both sides of `matrix`."""
    tile = np.empty((WIDTH, WIDTH))
    for panel in range(start, stop):
        top = panel * WIDTH
        height = min(WIDTH, len(matrix) - top)
        for left in range(0, top + 1, WIDTH):
            width = min(WIDTH, len(matrix) - left)
            measure_rows(panels, left, panel, factor, tile)
            for j in range(width):
                for i in range(height):
                    matrix[left + j, np.uint64(top + i)] = tile[j, i]
            for i in range(height):
                for j in range(width):
                    matrix[top + i, np.uint64(left + j)] = tile[j, i]


@kernel
def square_between(first: Floats, i: int, second: Floats, j: int) -> float:
    square = 0.0
    for axis in range(first.shape[1]):
        square += (first[np.uint64(i), axis] - second[np.uint64(j), axis]) ** 2
    return square
