"""Distances from sparse rows, each matrix given as SciPy stores it: (starts, places, values)."""

import math
from typing import TypeAlias

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, kernel
from clustval.runtime.simd import LANES, filled, load, store

Packed: TypeAlias = tuple[Ints, Ints, Floats]

# A difference below this share of its terms has under ten correct digits, and is summed anew.
CANCELLATION = 1e-5


@kernel
def pair_distances(
    first: Packed, second: Packed, by_column: Packed, sizes: Floats, is_squared: bool, out: Floats
) -> None:
    """Fill the distances between two sets of rows: Euclidean if `is_squared`, else Manhattan.

    `by_column` is `second` transposed, `sizes` the same sums from its rows to zero, and `out` all
    zeros.
    """
    (starts, places, values), (column_starts, column_rows, column_values) = first, by_column
    for i in range(len(out)):
        size = 0.0
        for entry in range(starts[i], starts[i + 1]):
            a, column = values[entry], places[entry]
            size += a * a if is_squared else abs(a)
            # Unsigned indices skip the test for wrapping.
            top, bottom = np.uint64(column_starts[column]), np.uint64(column_starts[column + 1])
            for other in range(top, bottom):
                b = column_values[other]
                overlap = a * b if is_squared else min(abs(a), abs(b)) * ((a > 0) == (b > 0))
                out[i, np.uint64(column_rows[other])] += overlap
        for j in range(len(sizes)):
            out[i, j] = size + sizes[j] - 2 * out[i, j]
        for j in range(len(sizes)):
            if out[i, j] < CANCELLATION * (size + sizes[j]):
                out[i, j] = merged_sum(first, i, second, j, is_squared)
        for j in range(len(sizes) if is_squared else 0):
            out[i, j] = math.sqrt(out[i, j])


@inner_step
def merged_sum(first: Packed, i: int, second: Packed, j: int, is_squared: bool) -> float:
    a, a_stop, b, b_stop = first[0][i], first[0][i + 1], second[0][j], second[0][j + 1]
    total = 0.0
    while a < a_stop or b < b_stop:
        in_first = b == b_stop or (a < a_stop and first[1][a] <= second[1][b])
        in_second = a == a_stop or (b < b_stop and second[1][b] <= first[1][a])
        offset = (first[2][a] if in_first else 0.0) - (second[2][b] if in_second else 0.0)
        total += offset * offset if is_squared else abs(offset)
        a, b = a + in_first, b + in_second
    return total


@kernel
def center_squares(rows: Packed, columns: Floats, sizes: Floats, out: Floats) -> None:
    """Fill the squared distances to dense centres, whose squared norms are `sizes`.

    `columns` holds the centres flat by column, and then `LANES` spare numbers.
    """
    (starts, places, values), k = rows, len(sizes)
    products = np.empty(k + LANES)
    for i in range(len(out)):
        entries, size = range(np.uint64(starts[i]), np.uint64(starts[i + 1])), 0.0
        for first in range(0, k, LANES):
            sums, size = filled(0.0), 0.0
            for stored in entries:
                sums += values[stored] * load(columns, places[stored] * k + first)
                size += values[stored] ** 2
            store(products, first, sums)
        for center in range(k):
            out[i, center] = size + sizes[center] - 2 * products[center]
            if out[i, center] < CANCELLATION * (size + sizes[center]):
                entry, total = starts[i], 0.0
                for column in range((len(columns) - LANES) // k):
                    is_stored = entry < starts[i + 1] and places[entry] == column
                    own = values[entry] if is_stored else 0.0
                    total += (own - columns[column * k + center]) ** 2
                    entry += is_stored
                out[i, center] = total
