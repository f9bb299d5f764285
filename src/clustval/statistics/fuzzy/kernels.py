"""Memberships, and the sums over them that fuzzy c-means and the fuzzy indices need.

Rows are taken a tile at a time and laid out column by column, so that every inner loop runs along
the rows in vector registers.
"""

import math

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.compile import summing_kernel
from clustval.runtime.simd import larger, smaller

TILE = 128
STRIDE = TILE + 8  # not a power of two, which would crowd the cache's sets

# The C library's log and pow take one number at a time, which would make them most of the work.
# These series are good to about 1e-16 on their ranges, and the compiler vectorises them.
_LOG_SERIES = np.array([2 / (2 * n + 1) for n in reversed(range(10))])
_EXP_SERIES = np.array([math.log(2) ** n / math.factorial(n) for n in reversed(range(14))])
_LN2 = math.log(2)
_ONE_BITS, _ROOT_HALF_BITS = (int(bits) for bits in np.array([1, 0.5**0.5]).view(np.int64))


@summing_kernel
def log(x: float) -> float:
    """The natural logarithm of x >= 0. It is finite at 0, so that x * log(x) is 0 there."""
    bits = np.float64(x).view(np.int64)
    exponent = ((bits + (_ONE_BITS - _ROOT_HALF_BITS)) >> 52) - 1023
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    squared, series = s * s, 0.0
    for term in range(len(_LOG_SERIES)):
        series = series * squared + _LOG_SERIES[term]
    return float(np.int32(exponent) * _LN2 + s * series)


@summing_kernel
def power(x: float, exponent: float) -> float:
    """x ** exponent for x in [0, 1] and a positive exponent. Below 1e-300 it is 0."""
    twos = max(log(x) * (exponent / _LN2), -1000.0)
    whole = np.rint(twos)
    rest, series = twos - whole, 0.0
    for term in range(len(_EXP_SERIES)):
        series = series * rest + _EXP_SERIES[term]
    scale = np.int64((np.int32(whole) + 1023) << 52).view(np.float64)
    return float(series * scale) if (x > 0) & (twos > -1000) else 0.0


@summing_kernel
def _transpose(rows: Floats, columns: Floats) -> None:
    for i in range(len(rows)):
        for axis in range(rows.shape[1]):
            columns[axis, i] = rows[i, axis]


@summing_kernel
def _measure(rows: Floats, centers: Floats, columns: Floats, squared: Floats, least: Floats) -> int:
    """Fill a tile's columns, its squared distances to each centre, and the least of those."""
    width, d = rows.shape
    _transpose(rows, columns)
    for i in range(width):
        least[i] = np.inf
    for cluster in range(len(centers)):
        for i in range(width):
            squared[cluster, i] = 0.0
        for fourth in range(d // 4):
            axis = 4 * fourth
            a, b = centers[cluster, axis], centers[cluster, axis + 1]
            c, e = centers[cluster, axis + 2], centers[cluster, axis + 3]
            for i in range(width):
                p, q = columns[axis, i] - a, columns[axis + 1, i] - b
                r, s = columns[axis + 2, i] - c, columns[axis + 3, i] - e
                squared[cluster, i] += p * p + q * q + r * r + s * s
        for axis in range(d - d % 4, d):
            a = centers[cluster, axis]
            for i in range(width):
                p = columns[axis, i] - a
                squared[cluster, i] += p * p
        for i in range(width):
            least[i] = smaller(least[i], squared[cluster, i])
    return int(width)


@summing_kernel
def _weigh(
    width: int, fuzzifier: float, least: Floats, squared: Floats, shares: Floats, scales: Floats
) -> None:
    """Fill shares and scales so that u = shares * scales. `squared` becomes least / squared.

    The ratio is at most 1, so no power of it overflows, and it is 1 for a centre on the point.
    """
    exponent = 1 / (fuzzifier - 1)
    for i in range(width):
        scales[i] = 0.0
    for cluster in range(len(squared)):
        for i in range(width):
            ratio = least[i] / squared[cluster, i] if squared[cluster, i] > 0 else 1.0
            squared[cluster, i] = shares[cluster, i] = ratio
        if fuzzifier != 2:
            for i in range(width):
                shares[cluster, i] = power(shares[cluster, i], exponent)
        for i in range(width):
            scales[i] += shares[cluster, i]
    for i in range(width):
        scales[i] = 1 / scales[i]


@summing_kernel
def memberships(values: Floats, centers: Floats, fuzzifier: float, out: Floats) -> None:
    """Fill each row's membership in each cluster."""
    k, d = centers.shape
    columns, squared, shares = np.empty((d, STRIDE)), np.empty((k, TILE)), np.empty((k, TILE))
    least, scales = np.empty(TILE), np.empty(TILE)
    for start in range(0, len(values), TILE):
        width = _measure(values[start : start + TILE], centers, columns, squared, least)
        _weigh(width, fuzzifier, least, squared, shares, scales)
        tile = out[start : start + TILE]
        for i in range(width):
            for cluster in range(k):
                tile[i, cluster] = shares[cluster, i] * scales[i]


@summing_kernel
def pull(
    values: Floats, weights: Floats, centers: Floats, m: float, masses: Floats, offsets: Floats
) -> float:
    """Add each cluster's sums of u^m and of u^m (x - centre). Return the sum of u^m d."""
    k, d = centers.shape
    columns, ratios, shares = np.empty((d, STRIDE)), np.empty((k, TILE)), np.empty((k, TILE))
    least, scales, pulls = np.empty(TILE), np.empty(TILE), np.empty(TILE)
    cost = 0.0
    for start in range(0, len(values), TILE):
        width = _measure(values[start : start + TILE], centers, columns, ratios, least)
        _weigh(width, m, least, ratios, shares, scales)
        # share^(m - 1) is the ratio, so u^m = share * ratio * scale^m: one more power for a row.
        counts = weights[start : start + TILE]
        for i in range(width):
            pulls[i] = scales[i]
        if m != 2:
            for i in range(width):
                pulls[i] = power(pulls[i], m - 1)
        for i in range(width):
            cost += counts[i] * pulls[i] * least[i]
            scales[i] *= counts[i] * pulls[i]
        for cluster in range(k):
            mass = 0.0
            for i in range(width):
                pulls[i] = shares[cluster, i] * ratios[cluster, i] * scales[i]
                mass += pulls[i]
            masses[cluster] += mass
            for half in range((d + 1) // 2):
                axis, other = 2 * half, min(2 * half + 1, d - 1)
                a, b, p, q = centers[cluster, axis], centers[cluster, other], 0.0, 0.0
                for i in range(width):
                    p += pulls[i] * (columns[axis, i] - a)
                    q += pulls[i] * (columns[other, i] - b)
                offsets[cluster, axis] += p
                offsets[cluster, other] += q if other > axis else 0.0
    return cost


@summing_kernel
def membership_sums(
    values: Floats, shares: Floats, weights: Floats, centers: Floats, m: float, sums: Floats
) -> tuple[float, float, float, float, float]:
    """Add the fields of `FuzzySums` that are by cluster to `sums`, and return the others."""
    k, d = centers.shape
    columns, squared, u = np.empty((d, STRIDE)), np.empty((k, TILE)), np.empty((k, TILE))
    least, largest = np.empty(TILE), np.empty(TILE)
    raised, rest = np.empty(TILE), np.empty(TILE)
    entropy = log_certainty = overlap = peaks = doubt = 0.0
    for start in range(0, len(values), TILE):
        width = _measure(values[start : start + TILE], centers, columns, squared, least)
        _transpose(shares[start : start + TILE], u)
        counts = weights[start : start + TILE]
        for i in range(width):
            largest[i] = 0.0
        for cluster in range(k):
            _raise(width, u[cluster], m, raised, rest)
            sizes = squares = masses = size_costs = square_costs = costs = 0.0
            for i in range(width):
                share, distance = counts[i] * u[cluster, i], squared[cluster, i]
                square, mass = share * u[cluster, i], counts[i] * raised[i]
                sizes, squares, masses = sizes + share, squares + square, masses + mass
                size_costs += share * distance
                square_costs += square * distance
                costs += mass * distance
            for row, total in enumerate((sizes, squares, masses, size_costs, square_costs, costs)):
                sums[row, cluster] += total
            for i in range(width):
                entropy -= counts[i] * u[cluster, i] * log(u[cluster, i])
                log_certainty += counts[i] * log(raised[i] + rest[i])
                largest[i] = larger(largest[i], u[cluster, i])
            for other in range(cluster):
                for i in range(width):
                    overlap += counts[i] * min(u[cluster, i], u[other, i])
        for i in range(width):
            peaks += counts[i] * largest[i]
            doubt += counts[i] * (1 - largest[i]) / math.sqrt(least[i]) if least[i] > 0 else 0.0
    return entropy, log_certainty, overlap, peaks, doubt


@summing_kernel
def _raise(width: int, u: Floats, m: float, raised: Floats, rest: Floats) -> None:
    """Fill u^m and (1 - u)^m."""
    if m == 2:
        for i in range(width):
            raised[i], rest[i] = u[i] * u[i], (1 - u[i]) * (1 - u[i])
    else:
        for i in range(width):
            raised[i], rest[i] = power(u[i], m), power(1 - u[i], m)
