"""Squared distances from rows to given centres."""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, summing_kernel
from clustval.runtime.simd import LANES

TILE = 128


@summing_kernel
def own_center_squares(values: Floats, labels: Ints, centers: Floats, out: Floats) -> None:
    """Fill the squared distance from each row i to centre labels[i]."""
    n, d = values.shape
    for start in range(0, n if d < LANES else 0, TILE):
        # A loop over so few columns would take longer to set up than to run.
        rows, own, squares = values[start:], labels[start:], out[start : start + TILE]
        for axis in range(d):
            for i in range(len(squares)):
                offset = rows[i, axis] - centers[np.uint64(own[i]), axis]
                squares[i] = offset * offset + (squares[i] if axis else 0.0)
    for i in range(0 if d < LANES else n):
        out[i] = square_to_center(values, i, centers, labels[i])


@summing_kernel
def center_squares(values: Floats, centers: Floats, out: Floats) -> None:
    """Fill the squared distance from each row to each centre."""
    for i in range(len(values)):
        for cluster in range(len(centers)):
            out[i, cluster] = square_to_center(values, i, centers, cluster)


@inner_step
def square_to_center(values: Floats, row: int, centers: Floats, cluster: int) -> float:
    square = 0.0
    for axis in range(values.shape[1]):  # unsigned indices skip the test for wrapping
        square += (values[np.uint64(row), axis] - centers[np.uint64(cluster), axis]) ** 2
    return square
