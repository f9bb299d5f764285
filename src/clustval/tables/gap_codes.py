"""Numbers that stand for a missing value, such as -999. Left in, they make a false cluster."""

import re
from itertools import product

import numpy as np

from clustval.runtime.arrays import Floats, Ints

# Runs of nines with their usual neighbours (refused, not asked), and the ends of integer types.
_CODE = re.compile(
    r"-?(9+[6-9](\.9+)?|7{2,}|8{2,}|3276[78]|65535|214748364[78]|1e\+[23]\d|9\.9\d*e\+3\d)|-[1789]"
)
MAX_CODES = 3  # at either end of a column
FEWEST_OTHER_ROWS = 15  # fewer show too little of the column's range
# How many times the range of the other values a code must lie beyond them. A value that looks
# like no code must lie further, and be rare: a common one may be a real group's fixed price.
CODE_DISTANCE, ANY_DISTANCE = 2, 3
MAX_CODE_SHARE, MAX_ANY_SHARE = 0.5, 0.1
FEWEST_REPEATS, FEWEST_OTHER_VALUES = 3, 4
SAMPLE = 4096


def gap_codes(values: Floats, is_wide: bool) -> tuple[float, ...]:
    """Return the values that are repeated far outside the rest of a column, which has no gaps.

    Among the many columns of a wide table some have such a value by chance, so there it must
    also be a long code.
    """
    ends = values.min(), values.max()
    if not any(is_long_code(end) if is_wide else _may_be_code(end, values) for end in ends):
        return ()
    if len(values) > 2 * SAMPLE and not _has_far_end(values, *map(float, ends)):
        return ()
    levels, counts = np.unique(values, return_counts=True)
    cuts = sorted(product(range(MAX_CODES + 1), repeat=2), key=sum, reverse=True)
    for below, above in cuts[:-1]:
        if len(levels) - below - above < 2:
            continue
        inner = slice(below, len(levels) - above)
        outer = [*range(below), *range(inner.stop, len(levels))]
        if all(_is_code(levels[at], counts[at], levels[inner], counts[inner]) for at in outer):
            return tuple(levels[outer].tolist())
    return ()


def _may_be_code(extreme: float, values: Floats) -> bool:
    """A quick test of a column's least or greatest value, which most columns fail."""
    if not np.isfinite(extreme):
        return False
    return _looks_like_code(extreme) or int(np.count_nonzero(values == extreme)) >= FEWEST_REPEATS


def _has_far_end(values: Floats, least: float, greatest: float) -> bool:
    """Spare a long column its sort: without its ends, it spans at least what a sample does."""
    levels = np.unique(values[:: len(values) // SAMPLE])
    if len(levels) <= 2 * MAX_CODES:
        return True
    low, high = float(levels[MAX_CODES]), float(levels[-1 - MAX_CODES])
    reach = CODE_DISTANCE / 2 * (high - low)
    is_low = low - least > reach or (least <= -99 and low > least / 10)
    is_high = greatest - high > reach
    return (is_low and _may_be_code(least, values)) or (is_high and _may_be_code(greatest, values))


def is_long_code(value: float) -> bool:
    return abs(value) >= 99 and _looks_like_code(value)


def _looks_like_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.10g}"))


def _is_code(value: float, count: int, others: Floats, other_counts: Ints) -> bool:
    low, high, n_others = others[0], others[-1], other_counts.sum()
    is_code = _looks_like_code(value)
    # Nothing that is measured from about zero upward comes to -999, however wide its range.
    if is_code and value <= -99 and low > value / 10:
        return bool(value <= -999 or count > 1 or n_others >= FEWEST_OTHER_ROWS)
    if n_others < FEWEST_OTHER_ROWS:
        return False
    distance, share = max(low - value, value - high), count / (count + n_others)
    if is_code and (count > 1 or abs(value) >= 999):
        # Beside many values that are all positive, the sign is half of the evidence.
        is_odd_sign = value < 0 < low and len(others) >= FEWEST_OTHER_VALUES
        ranges = CODE_DISTANCE / 2 if is_odd_sign else CODE_DISTANCE
        return bool(distance > ranges * (high - low) and share < MAX_CODE_SHARE)
    is_rare = count >= FEWEST_REPEATS and share <= MAX_ANY_SHARE
    is_far = distance > ANY_DISTANCE * (high - low)
    return bool(is_rare and is_far and len(others) >= FEWEST_OTHER_VALUES)
