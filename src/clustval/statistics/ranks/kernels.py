"""Listing, binning and counting the distances of all pairs.

All in strict floating point: a pair gets the same bits wherever it is met, so ties stay ties.
"""

import math

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel

COUNT, TOTAL, LEAST, GREATEST = range(4)
TILE = 512


@kernel
def list_euclidean(columns: Floats, first: int, stops: Ints, out: Floats) -> None:
    """Fill `out`, which starts at zero, with the distances from each row i to rows i + 1..stop.

    `columns` has a row for each coordinate. `stops` rises, and has an entry per row from `first`.
    """
    filled = 0
    for left in range(first + 1, stops[-1], TILE):
        for i in range(first, first + len(stops)):
            start, stop = max(left, i + 1), min(left + TILE, stops[i - first])
            if start >= stop:
                continue
            run = out[filled : filled + stop - start]
            for axis in range(len(columns)):
                own, others = columns[axis, i], columns[axis, start:stop]
                for j in range(len(run)):
                    offset = others[j] - own
                    run[j] += offset * offset
            for j in range(len(run)):
                run[j] = math.sqrt(run[j])
            filled += len(run)


@kernel
def keep_between(values: Floats, low: float, high: float) -> int:
    """Move the values from low to high, both included, to the front. Return how many they are."""
    kept = 0
    for value in values:
        values[kept] = value
        kept += (low <= value) & (value <= high)
    return kept


@kernel
def add_to_bins(values: Floats, low: float, span: float, bins: Floats) -> None:
    """Add values of at least `low` to equally wide bins. The last takes all beyond low + span."""
    last = len(bins) - 1.0
    for value in values:
        number = int(min((value - low) / span * last, last))
        bins[number, COUNT] += 1
        bins[number, TOTAL] += value
        bins[number, LEAST] = min(bins[number, LEAST], value)
        bins[number, GREATEST] = max(bins[number, GREATEST], value)


@kernel
def count_orders(within: Floats, every: Floats) -> tuple[int, int]:
    """Count the ways for one of `within` to be smaller, and larger, than one of the rest.

    Both are sorted, and `every` holds the values of `within` together with the rest.
    """
    smaller = larger = start = position = 0
    while start < len(within):
        value, stop = within[start], start + 1
        while stop < len(within) and within[stop] == value:
            stop += 1
        while position < len(every) and every[position] < value:
            position += 1
        larger += (stop - start) * (position - start)
        while position < len(every) and every[position] == value:
            position += 1
        smaller += (stop - start) * (len(every) - position - (len(within) - stop))
        start = stop
    return smaller, larger
