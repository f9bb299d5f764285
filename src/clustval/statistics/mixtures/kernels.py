"""The compiled steps of expectation-maximisation. Arrays have a line for each component."""

import math

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, summing_kernel
from clustval.runtime.simd import larger

NEGLIGIBLE = -37.0  # the log of a term that is lost in rounding when added to 1
LEAST_SIZE = 1e-100  # keeps the parameters of a component without rows finite
LOG_TWO_PI = math.log(2 * math.pi)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(14, -1, -1))


@inner_step
def _exp(x: float) -> float:
    """exp(x) to 14 digits for NEGLIGIBLE < x <= 0, and 0 below. Unlike `math.exp` it vectorises."""
    small, power = larger(x, NEGLIGIBLE) / 64, 0.0
    for coefficient in _TAYLOR:
        power = power * small + coefficient
    for _ in range(6):
        power *= power
    return power if x > NEGLIGIBLE else 0.0


@summing_kernel
def normalise(
    logs: Floats, background: float, weights: Floats, labels: Ints
) -> tuple[float, float]:
    """Turn log joint densities into shares, in place. Return the log-likelihood and entropy."""
    k, n = logs.shape
    scratch = np.empty((3, n))
    top, totals, surprise = scratch[0], scratch[1], scratch[2]
    for i in range(n):
        top[i], labels[i] = logs[0, i], 0
    for c in range(1, k):
        for i in range(n):
            labels[i] += (c - labels[i]) * (logs[c, i] > top[i])
            top[i] = larger(top[i], logs[c, i])
    for i in range(n):
        top[i] = larger(top[i], background)
        gap = larger(background - top[i], NEGLIGIBLE)
        totals[i] = term = _exp(gap)
        surprise[i] = -term * gap
    for c in range(k):
        for i in range(n):
            gap = logs[c, i] - top[i]
            logs[c, i] = term = _exp(gap)
            totals[i] += term
            surprise[i] -= term * gap
    # One logarithm serves many rows of weight 1.
    log_totals, product = 0.0, 1.0
    for i in range(n):
        if weights[i] != 1:
            log_totals += weights[i] * math.log(totals[i])
        elif product > 1e250:
            log_totals, product = log_totals + math.log(product), totals[i]
        else:
            product *= totals[i]
    likelihood = entropy = log_totals + math.log(product)
    for i in range(n):
        totals[i] = 1 / totals[i]
        likelihood += weights[i] * top[i]
        entropy += weights[i] * surprise[i] * totals[i]
    for c in range(k):
        for i in range(n):
            logs[c, i] *= totals[i]
    return likelihood, entropy


@inner_step
def _invert_root(covariance: Floats, root: Floats, out: Floats) -> float:
    """Fill the inverse of the lower Cholesky factor, and return half the log determinant."""
    half_log_det = 0.0
    for a in range(len(covariance)):
        for b in range(a + 1):
            rest = covariance[a, b]
            for m in range(b):
                rest -= root[a, m] * root[b, m]
            root[a, b] = math.sqrt(rest) if a == b else rest / root[b, b]
        half_log_det += math.log(root[a, a])
        for b in range(a + 1):
            rest = 1.0 if a == b else 0.0
            for m in range(b, a):
                rest -= root[a, m] * out[m, b]
            out[a, b] = rest / root[a, a]
    return half_log_det


@summing_kernel
def full_gaussians(
    sums: Floats,
    total: float,
    ridge: Floats,
    shrinkage: float,
    means: Floats,
    covariances: Floats,
    coefficients: Floats,
) -> None:
    """Fill each Gaussian, and its log joint density as coefficients of the features summed.

    The features are 1, the columns, and the products of columns a and b <= a.
    """
    k, d = means.shape
    scratch = np.empty((2, d, d))
    root, inverse = scratch[0], scratch[1]
    for c in range(k):
        size, trace, place = sums[c, 0] + LEAST_SIZE, 0.0, 1 + d
        for a in range(d):
            means[c, a] = sums[c, 1 + a] / size
            for b in range(a + 1):
                moment = sums[c, place] / size - means[c, a] * means[c, b]
                covariances[c, a, b] = covariances[c, b, a] = moment
                place += 1
            trace += covariances[c, a, a]
        for a in range(d):
            covariances[c, a, a] += ridge[a] + trace / d * shrinkage / larger(size, shrinkage)
            coefficients[c, 1 + a] = 0.0
        height = math.log(size / total) - _invert_root(covariances[c], root, inverse)
        place = 1 + d
        for a in range(d):
            whitened = 0.0
            for b in range(a + 1):
                whitened += inverse[a, b] * means[c, b]
            height -= (whitened * whitened + LOG_TWO_PI) / 2
            for b in range(a + 1):
                coefficients[c, 1 + b] += inverse[a, b] * whitened
                precision = 0.0
                for m in range(a, d):
                    precision += inverse[m, a] * inverse[m, b]
                coefficients[c, place] = -precision / 2 if a == b else -precision
                place += 1
        coefficients[c, 0] = height
