"""Clusters seen as Gaussians: how well each fits, and how it stands apart."""

import math

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import summing_kernel

BINS = 40
SHRINKING = 0.15  # rows' worth of a sphere in a covariance, per axis to the power 1.5
FARTHEST_SQUARE, FARTHEST_SCORE = 8.0, 4.0  # per axis, so that one row cannot decide a moment
BINNED_SCORE = 3  # deviations to each side, in the histogram along an axis
# A histogram is smoothed over so many bins per deviation, less for more rows, within limits.
AXIS_SMOOTHING, PAIR_SMOOTHING, LEAST_SMOOTHING, MAX_SMOOTHING = 12, 45, 1.5, 8.0
FIRST_BETWEEN, LAST_BETWEEN = 11, 29  # the bins between two means
SHAPE = (
    *("log width", "hollowness", "kurtosis", "mean radius"),
    *("skew 1", "kurtosis 1", "dip 1", "skew 2", "kurtosis 2", "dip 2"),
)
LOG_WIDTH, HOLLOWNESS, KURTOSIS, MEAN_RADIUS, AXIS_SKEW, AXIS_KURTOSIS, AXIS_DIP = range(7)
PER_AXIS = 3
SEPARATION = (
    *("distance", "valley", "valley significance", "valley under own peak", "gap", "overlap"),
    *("width ratio", "likelihood gain", "gain over BIC penalty", "unlikeness", "size ratio"),
)
DISTANCE, VALLEY, VALLEY_SIGNIFICANCE, UNDER_OWN_PEAK, GAP, OVERLAP = range(6)
WIDTH_RATIO, LIKELIHOOD_GAIN, GAIN_OVER_PENALTY, UNLIKENESS, SIZE_RATIO = range(6, 11)


@summing_kernel
def whitener(covariance: Floats, out: Floats) -> float:
    """Fill the inverse of the lower Cholesky factor, and return half the log determinant."""
    g, half_log_det = len(covariance), 0.0
    factor = np.zeros((g, g))
    for i in range(g):
        for j in range(i + 1):
            rest = covariance[i, j]
            for m in range(j):
                rest -= factor[i, m] * factor[j, m]
            factor[i, j] = math.sqrt(max(rest, 1e-18)) if i == j else rest / factor[j, j]
        half_log_det += math.log(factor[i, i])
        for j in range(g):
            rest = 1.0 if i == j else 0.0
            for m in range(j, i):
                rest -= factor[i, m] * out[m, j]
            out[i, j] = rest / factor[i, i]
    return half_log_det


@summing_kernel
def shrink(covariance: Floats, size: float) -> None:
    """Move a covariance towards a sphere, the more the fewer rows it rests on."""
    g, variance = len(covariance), 0.0
    for i in range(g):
        variance += covariance[i, i] / g
    for i in range(g):
        covariance[i, i] += variance * min(1.0, SHRINKING * (g - 1) ** 1.5 / size) + 1e-9


@summing_kernel
def smoothed(counts: Floats, width: float) -> Floats:
    """Return the histogram blurred by a triangle that reaches `width` bins to each side."""
    out, reach = np.zeros(BINS), int(width)
    for i in range(BINS):
        for j in range(max(0, i - reach), min(BINS, i + reach + 1)):
            out[i] += counts[j] * (1 - abs(i - j) / width)
    return out


@summing_kernel
def deepest_dip(counts: Floats) -> float:
    """Return how many standard errors the histogram falls below the peaks on both sides."""
    left, right, deepest = np.empty(BINS), 0.0, 0.0
    for i in range(BINS):
        left[i] = max(counts[i], left[i - 1] if i else 0.0)
    for i in range(BINS - 1, -1, -1):
        right = max(right, counts[i])
        peak = min(left[i], right)
        deepest = max(deepest, (peak - counts[i]) / math.sqrt(peak + counts[i] + 1))
    return deepest


@summing_kernel
def cluster_moments(
    values: Floats, labels: Ints, weights: Floats, means: Floats, covs: Floats, rests: Floats
) -> None:
    """Fill the means, the covariances of the first columns and the variance left in the others."""
    (n, d), (k, g, _) = values.shape, covs.shape
    sizes = np.zeros(k)
    for i in range(n):
        sizes[labels[i]] += weights[i]
        for a in range(d):
            means[labels[i], a] += weights[i] * values[i, a]
    for c in range(k):
        for a in range(d):
            means[c, a] /= sizes[c]
    for i in range(n):
        c = labels[i]
        share = weights[i] / sizes[c]
        for a in range(g):
            offset = share * (values[i, a] - means[c, a])
            for b in range(g):
                covs[c, a, b] += offset * (values[i, b] - means[c, b])
        for a in range(g, d):
            rests[c] += share * (values[i, a] - means[c, a]) ** 2
    for c in range(k):
        shrink(covs[c], sizes[c])


@summing_kernel
def shape_of(
    values: Floats,
    rows: Ints,
    weights: Floats,
    mean: Floats,
    cov: Floats,
    axes: Floats,
    out: Floats,
) -> None:
    """Describe how unlike one Gaussian the rows are. `axes` are the two main ones over their sd.

    `out` starts at zero. Its columns are SHAPE.
    """
    g = len(cov)
    inverse, counts, size = np.empty((g, g)), np.zeros((2, BINS)), 0.0
    out[LOG_WIDTH], out[HOLLOWNESS] = whitener(cov, inverse) / g, np.inf
    for row in rows:
        weight, squared = weights[row], 0.0
        for a in range(g):
            whitened = 0.0
            for b in range(a + 1):
                whitened += inverse[a, b] * (values[row, b] - mean[b])
            squared += whitened * whitened
        size += weight
        out[HOLLOWNESS] = min(out[HOLLOWNESS], squared)
        out[KURTOSIS] += weight * min(squared, FARTHEST_SQUARE * g) ** 2
        out[MEAN_RADIUS] += weight * math.sqrt(squared / g)
        for axis in range(2):
            t = 0.0
            for a in range(g):
                t += axes[axis, a] * (values[row, a] - mean[a])
            t = min(max(t, -FARTHEST_SCORE), FARTHEST_SCORE)
            out[AXIS_SKEW + PER_AXIS * axis] += weight * t * t * t
            out[AXIS_KURTOSIS + PER_AXIS * axis] += weight * t * t * t * t
            if abs(t) < BINNED_SCORE:
                counts[axis, int((t + BINNED_SCORE) / (2 * BINNED_SCORE) * BINS)] += 1
    out[HOLLOWNESS] *= size ** (2 / g) / g
    out[KURTOSIS] /= size * g * (g + 2)
    out[MEAN_RADIUS] /= size
    for axis in range(2):
        out[AXIS_SKEW + PER_AXIS * axis] = abs(out[AXIS_SKEW + PER_AXIS * axis]) / size
        out[AXIS_KURTOSIS + PER_AXIS * axis] /= size
        out[AXIS_DIP + PER_AXIS * axis] = deepest_dip(
            smoothed(counts[axis], max(2.0, AXIS_SMOOTHING / size**0.25))
        )


@summing_kernel
def separation(
    values: Floats,
    own_rows: Ints,
    rival_rows: Ints,
    means: Floats,
    covs: Floats,
    rests: Floats,
    half_log_dets: Floats,
    own: int,
    rival: int,
    out: Floats,
) -> None:
    """Describe how two clusters stand apart along Fisher's direction, and as Gaussians.

    The columns of `out` are SEPARATION.
    """
    d, g = values.shape[1], covs.shape[1]
    n_own, n_rival = len(own_rows), len(rival_rows)
    share = n_own / (n_own + n_rival)
    step, direction = np.zeros(d), np.zeros(d)
    for a in range(d):
        step[a] = means[rival, a] - means[own, a]
    pooled, merged, inverse = np.empty((g, g)), np.empty((g, g)), np.empty((g, g))
    for a in range(g):
        for b in range(g):
            pooled[a, b] = share * covs[own, a, b] + (1 - share) * covs[rival, a, b]
            merged[a, b] = pooled[a, b] + share * (1 - share) * step[a] * step[b]
    apart = share * half_log_dets[own] + (1 - share) * half_log_dets[rival]
    mixing = -share * math.log(share) - (1 - share) * math.log(1 - share)
    gain = whitener(merged, inverse) - apart - mixing
    unlikeness = whitener(pooled, inverse) - apart
    for a in range(g):
        whitened = 0.0
        for b in range(a + 1):
            whitened += inverse[a, b] * step[b]
        for b in range(a + 1):
            direction[b] += inverse[a, b] * whitened
    for a in range(g, d):
        direction[a] = step[a] * (d - g) / (rests[own] + rests[rival] + 1e-9)
    length = 1e-300
    for a in range(d):
        length += direction[a] * step[a]
    # Along the direction, our mean is at 0 and bin 10, and the rival's at 1 and bin 30.
    counts, variances, ends = np.zeros((2, BINS)), np.zeros(2), np.zeros(2)
    for side in range(2):
        rows, ends[side] = rival_rows if side else own_rows, -np.inf
        for row in rows:
            t = 0.0
            for a in range(d):
                t += direction[a] * (values[row, a] - means[own, a])
            t /= length
            variances[side] += (t - side) ** 2 / len(rows)
            ends[side] = max(ends[side], 1 - t if side else t)
            if -0.5 <= t < 1.499:
                counts[side, int((t + 0.5) / 2 * BINS)] += 1
    own_sd, rival_sd = math.sqrt(variances[0]) + 1e-6, math.sqrt(variances[1]) + 1e-6
    width = PAIR_SMOOTHING * (own_sd + rival_sd) / 2 / min(n_own, n_rival) ** 0.25
    width = min(MAX_SMOOTHING, max(LEAST_SMOOTHING, width))
    ours, theirs = smoothed(counts[0], width), smoothed(counts[1], width)
    valley, own_peak, rival_peak, overlap = np.inf, 0.0, 0.0, 0.0
    for place in range(BINS):
        both, overlap = ours[place] + theirs[place], overlap + min(ours[place], theirs[place])
        if FIRST_BETWEEN <= place < LAST_BETWEEN and both < valley:
            valley, own_peak, rival_peak = both, max(own_peak, rival_peak), 0.0
        rival_peak = max(rival_peak, both)
    peak = min(own_peak, rival_peak)
    out[DISTANCE] = 1 / (own_sd + rival_sd)
    out[VALLEY] = (valley + 0.5) / (peak + 0.5)
    out[VALLEY_SIGNIFICANCE] = (peak - valley) / math.sqrt(peak + valley + 1)
    out[UNDER_OWN_PEAK] = (valley + 0.5) / (own_peak + 0.5)
    out[GAP] = (1 - ends[0] - ends[1]) / (own_sd + rival_sd)
    out[OVERLAP] = overlap / (width * min(n_own, n_rival))
    out[WIDTH_RATIO] = math.log(own_sd / rival_sd)
    out[LIKELIHOOD_GAIN] = gain / mixing
    out[GAIN_OVER_PENALTY] = (
        gain * (n_own + n_rival) / ((g * (g + 3) / 4 + 0.5) * math.log(n_own + n_rival))
    )
    out[UNLIKENESS] = unlikeness / mixing / g
    out[SIZE_RATIO] = math.log(n_own / n_rival)


@summing_kernel
def describe_clusters(
    values: Floats,
    order: Ints,
    bounds: Ints,
    weights: Floats,
    means: Floats,
    covs: Floats,
    rests: Floats,
    axes: Floats,
    rivals: Ints,
    shapes: Floats,
    separations: Floats,
) -> None:
    """Fill each cluster's shape and its separation from each of its rivals."""
    half_log_dets = np.zeros(len(means))
    for c in range(len(means)):
        rows = order[bounds[c] : bounds[c + 1]]
        shape_of(values, rows, weights, means[c], covs[c], axes[c], shapes[c])
        half_log_dets[c] = shapes[c, LOG_WIDTH] * covs.shape[1]
    for c in range(len(means)):
        rows = order[bounds[c] : bounds[c + 1]]
        for place in range(rivals.shape[1]):
            rival = rivals[c, place]
            if place and rival == rivals[c, 0]:
                for column in range(separations.shape[2]):
                    separations[c, place, column] = separations[c, 0, column]
            else:
                others = order[bounds[rival] : bounds[rival + 1]]
                out = separations[c, place]
                separation(values, rows, others, means, covs, rests, half_log_dets, c, rival, out)
