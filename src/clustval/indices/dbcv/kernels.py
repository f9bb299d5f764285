"""All-points core distances.

Coordinates come as `columns`, with a line for each axis, so that loops run along the rows.
"""

import math

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.compile import kernel, summing_kernel

_TILE = 1024
_NEGLIGIBLE = 1e-40  # beside a term of 1; smaller powers would be slow subnormal numbers


@kernel
def measure_squares(columns: Floats, first: int, squares: Floats) -> None:
    """Fill line i of `squares` with the squared distances from row first + i to every row."""
    for i in range(len(squares)):
        _measure(columns, first + i, columns.shape[1], squares[i])


@summing_kernel
def power_means(block: Floats, halves: int, means: Floats) -> None:
    """Fill in (sum of x**-p / (n - 1)) ** (-1 / p) over the positive x of each line.

    The power p is halves / 2. A line with no positive entry gives 0.
    """
    n = block.shape[1]
    ratios, powers = np.empty(_TILE), np.empty(_TILE)
    cutoff = _NEGLIGIBLE ** (2 / halves)
    for i in range(len(block)):
        # Factoring out the least entry keeps the powers within range in any dimension.
        least, total = _least_positive(block[i]), 0.0
        for start in range(0, n, _TILE):
            size = min(_TILE, n - start)
            for j in range(size):
                ratio = least / block[i, np.uint64(start + j)]
                ratios[j] = ratio if (ratio > cutoff) & (ratio <= 1) else 0.0
            _raise(ratios, size, halves, powers)
            for j in range(size):
                total += powers[j]
        means[i] = least * (total / (n - 1)) ** (-2 / halves) if total else 0.0


@kernel
def _measure(columns: Floats, row: int, count: int, squares: Floats) -> None:
    for start in range(0, count, _TILE):
        size = min(_TILE, count - start)
        for j in range(size):
            squares[np.uint64(start + j)] = 0.0
        for axis in range(len(columns)):
            x = columns[axis, row]
            for j in range(size):
                place = np.uint64(start + j)
                squares[place] += (x - columns[axis, place]) ** 2


@kernel
def _least_positive(values: Floats) -> float:
    # Floats of 0 or more are in the order of their bits, and a minimum of integers vectorises.
    bits, one, least = values.view(np.uint64), np.uint64(1), np.uint64(0x7FF0000000000000 - 1)
    for j in range(len(bits)):
        least = min(least, bits[j] - one)
    return float(np.uint64(least + one).view(np.float64))


@kernel
def _raise(bases: Floats, size: int, halves: int, powers: Floats) -> None:
    """Fill in bases ** (halves / 2) by repeated squaring, which overwrites the bases."""
    if halves % 2:
        for j in range(size):
            powers[j] = math.sqrt(bases[j])
    else:
        for j in range(size):
            powers[j] = 1.0
    exponent = halves // 2
    while exponent:
        if exponent % 2:
            for j in range(size):
                powers[j] *= bases[j]
        exponent //= 2
        if exponent:
            for j in range(size):
                bases[j] *= bases[j]
