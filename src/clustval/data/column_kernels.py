"""The first look at a user's numbers and labels, each in one pass."""

import numpy as np

from clustval.runtime import simd
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, larger, load, smaller, store

BANKS = 4  # neighbouring rows add to different copies of a sum, so that none waits for the last
MAX_BANKED = 1024
LOW, HIGH = range(2)


@kernel
def column_ranges(flat: Floats, d: int, period: int, largest: float, ranges: Floats) -> bool:
    """Fill each column's extremes. Return False if a value is NaN or its size exceeds `largest`.

    Rows are taken side by side, `period` values at a time, which fill whole rows and whole lanes.
    """
    ends, zero_or_nan, whole = np.empty((2, period)), simd.filled(0), len(flat) // period * period
    for i in range(period):
        ends[LOW, i] = ends[HIGH, i] = flat[i % d]
    for start in range(0, whole, period):
        for i in range(0, period, LANES):
            some = load(flat, start + i)
            zero_or_nan += some - some
            store(ends, (LOW, i), simd.minimum(load(ends, (LOW, i)), some))
            store(ends, (HIGH, i), simd.maximum(load(ends, (HIGH, i)), some))
    is_usable = simd.total(zero_or_nan) == 0
    for i in range(period if is_usable else 0):
        last = flat[whole + i if whole + i < len(flat) else i % d]
        low, high = smaller(ends[LOW, i], last), larger(ends[HIGH, i], last)
        is_usable = is_usable and last == last and -largest <= low and high <= largest
        ranges[LOW, i % d] = low if i < d else smaller(ranges[LOW, i % d], low)
        ranges[HIGH, i % d] = high if i < d else larger(ranges[HIGH, i % d], high)
    return is_usable


@kernel
def exact_origins(low: Floats, high: Floats, origins: Floats) -> tuple[float, bool]:
    """Fill the large offsets. Return the widest half span, and whether all vary and have none."""
    widest, is_plain = 0.0, True
    for axis in range(len(low)):
        half_span = high[axis] / 2 - low[axis] / 2
        # Numbers within a factor of two of each other subtract exactly.
        origins[axis] = low[axis] if abs(low[axis]) / 1024 > half_span else 0.0
        widest = larger(widest, half_span)
        is_plain = is_plain and half_span > 0 and not origins[axis]
    return widest, is_plain


@kernel
def count_labels(labels: Ints, limit: int) -> Ints:
    """Return how often -1, 0, 1, ... occur, or nothing if a label is not from -1 to `limit`."""
    top = np.uint64(0)
    for i in range(len(labels)):
        top = max(top, np.uint64(labels[i] + 1))
    size = np.int64(top) + 1 if top <= np.uint64(limit) else 0
    mask = BANKS - 1 if size <= MAX_BANKED else 0
    counts = np.zeros(size * (mask + 1), np.int64)
    for i in range(len(labels) if size else 0):
        counts[np.uint64((i & mask) * size + labels[i] + 1)] += 1
    for place in range(size, len(counts)):
        counts[place % size] += counts[place]
    return counts[:size]


@kernel
def label_sums(labels: Ints, values: Floats, n_labels: int) -> Floats:
    """Return the sum of the values that have each of the labels 0, 1, ..."""
    mask = BANKS - 1 if n_labels <= MAX_BANKED else 0
    sums = np.zeros(n_labels * (mask + 1))
    for i in range(len(labels)):
        sums[np.uint64((i & mask) * n_labels + labels[i])] += values[i]
    for place in range(n_labels, len(sums)):
        sums[place % n_labels] += sums[place]
    return sums[:n_labels]
