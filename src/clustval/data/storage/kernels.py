"""Blocks of distances in the metrics where SciPy is slow or has nothing.

Sums run in column order, so a pair has one distance wherever it falls in a block.
"""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def manhattan(rows: Floats, columns: Floats, out: Floats) -> None:
    """Fill the distances from `rows` to other rows, which come transposed as `columns`."""
    d, width = columns.shape
    whole = d - d % 4
    for i in range(len(rows)):
        for j in range(width):
            out[i, j] = 0.0
        for axis in range(0, whole, 4):  # four at a time, to load and store each sum less often
            a, b, c, e = rows[i, axis], rows[i, axis + 1], rows[i, axis + 2], rows[i, axis + 3]
            for j in range(width):
                total = out[i, j] + abs(a - columns[axis, j]) + abs(b - columns[axis + 1, j])
                out[i, j] = total + abs(c - columns[axis + 2, j]) + abs(e - columns[axis + 3, j])
        for axis in range(whole, d):
            a = rows[i, axis]
            for j in range(width):
                out[i, j] += abs(a - columns[axis, j])


@kernel
def gower(rows: Floats, columns: Floats, out: Floats) -> None:
    """Like `manhattan`, for the codes of `gower.py`. Rows that share no column are 1 apart."""
    d, width = columns.shape
    shared = np.empty(width)
    for i in range(len(rows)):
        for j in range(width):
            out[i, j] = shared[j] = 0.0
        for axis in range(d):
            own = rows[i, axis]
            for j in range(width if own >= 0 else 0):
                present = 1.0 if columns[axis, j] >= 0 else 0.0
                out[i, j] += present * min(abs(own - columns[axis, j]), 1.0)
                shared[j] += present
        for j in range(width):
            out[i, j] = out[i, j] / shared[j] if shared[j] > 0 else 1.0


@kernel
def read_square(matrix: Floats, rows: Ints, columns: Ints, out: Floats) -> None:
    """Fill matrix[rows, columns], with 0 for what rounding left below it."""
    for i in range(len(rows)):
        line = matrix[rows[i]]
        for j in range(len(columns)):
            out[i, j] = line[columns[j]] if line[columns[j]] > 0 else 0.0


@kernel
def read_condensed(distances: Floats, rows: Ints, columns: Ints, out: Floats) -> None:
    """Like `read_square`, from the upper triangle laid out row by row."""
    n = int(np.sqrt(2.0 * len(distances))) + 1
    for i in range(len(rows)):
        for j in range(len(columns)):
            low, high = min(rows[i], columns[j]), max(rows[i], columns[j])
            place = low * (2 * n - low - 3) // 2 + high - 1
            out[i, j] = distances[place] if low < high and distances[place] > 0 else 0.0
