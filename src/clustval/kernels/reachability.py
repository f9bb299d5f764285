"""All-points core distances, and Prim's method on the reach that they define.

Coordinates come as `columns`, with a line for each axis, so that loops run along the rows.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel, summing_kernel

_TILE = 1024
_NEGLIGIBLE = 1e-40  # beside a term of 1; smaller powers would be slow subnormal numbers


class Frontier(NamedTuple):
    """Prim's state. The rows still outside the tree come first, and the latest to join is next.

    A row's `reach` and `parent` describe its shortest edge into the tree.
    """

    rows: Ints
    cores: Floats
    reaches: Floats
    parents: Ints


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
        least, total = _least(block[i], n, 1), 0.0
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
def grow_by_coordinates(columns: Floats, frontier: Frontier, outside: int, steps: int) -> None:
    """Take `steps` steps from `outside` rows left, keeping `columns` in the frontier's order."""
    distances = np.empty(outside)
    for left in range(outside, outside - steps, -1):
        _measure(columns, left, left, distances)
        for j in range(left):
            distances[j] = math.sqrt(distances[j])
        place = grow(frontier, distances, left)
        for axis in range(len(columns)):
            _swap(columns[axis], place, left - 1)


@kernel
def grow(frontier: Frontier, distances: Floats, left: int) -> int:
    """Join the nearest of the `left` outside rows, given their distances to the latest to join.

    Of equally near rows the lowest joins, and only a strictly shorter edge replaces another.
    Return the place from which the row was moved.
    """
    rows, cores, reaches, parents = frontier
    latest, core = rows[left], cores[left]
    for j in range(left):
        reach, held, parent = max(distances[j], cores[j], core), reaches[j], parents[j]
        reaches[j], parents[j] = min(reach, held), parent + (latest - parent) * (reach < held)
    least, n = _least(reaches, left, 0), len(rows)
    lowest = n << 32
    for j in range(left):
        lowest = min(lowest, (rows[j] + n * (reaches[j] != least)) << 32 | j)
    place = lowest & 0xFFFFFFFF
    _swap(rows, place, left - 1)
    _swap(cores, place, left - 1)
    _swap(reaches, place, left - 1)
    _swap(parents, place, left - 1)
    return place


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
def _least(values: Floats, count: int, smallest_bits: int) -> float:
    """Return the least of the first `count` values, passing over zeros if `smallest_bits` is 1."""
    # Floats of 0 or more are in the order of their bits, and a minimum of integers vectorises.
    bits, least = values.view(np.uint64), np.uint64(0x7FF0000000000000 - smallest_bits)
    for j in range(count):
        least = min(least, bits[j] - np.uint64(smallest_bits))
    return float(np.uint64(least + np.uint64(smallest_bits)).view(np.float64))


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


@kernel
def _swap(values: Floats, i: int, j: int) -> None:
    values[i], values[j] = values[j], values[i]
