"""Tables that look like real ones, with groups or without.

Hidden Gaussian columns share a few factors and may differ by group. Each is then recorded as a
person would: as an amount, a count, a rating, a flag or a category, with gaps and derived columns.
"""

import numpy as np
import pandas as pd
from scipy.stats import zscore

from clustval.datasets.draws import count, log_uniform, pick

RECORDINGS = ("plain", "rounded", "skewed", "count", "often zero", "rating", "flag", "category")
# For each style of table, how common it is and the weights of its RECORDINGS.
STYLES = {
    "measurements": (4, (3, 3, 1, 0, 0, 0, 0, 0)),
    "assays": (2.5, (1, 1, 5, 0, 0.3, 0, 0, 0)),
    "field notes": (2, (2, 3, 1, 0.3, 0, 0.3, 0.7, 0.7)),
    "patients": (2, (1, 2, 1, 0.5, 0.5, 1, 3, 1)),
    "customers": (2.5, (1, 0.5, 4, 2, 2, 0.5, 1, 1)),
    "spending": (0.7, (0, 0, 0.2, 0, 1, 0, 0, 0)),
    "counts": (1, (0, 0, 0, 1, 0, 0, 0, 0)),
    "survey": (2, (0, 0, 0, 0, 0, 1, 0, 0)),
    "checklist": (1.7, (0, 0, 0, 0, 0, 0, 1, 0)),
    "categories": (2, (0, 0, 0, 0, 0, 0.3, 1, 2)),
}


def table(rng, has_groups, is_small=False, style=None):
    """Return a frame, and each row's group."""
    n, d = (
        count(rng, pick(rng, [28, 50, 100]), pick(rng, [500, 1200, 3000])),
        count(rng, 2, pick(rng, [10, 20, 50])),
    )
    if is_small:
        n, d = count(rng, 60, 500), min(d, count(rng, 2, 12))
    k = count(rng, 2, pick(rng, [3, 7, 14]), max(2, n / 20)) if has_groups else 1
    labels = rng.choice(k, n, p=_shares(rng, k))
    commonness, weights = map(np.array, zip(*([STYLES[style]] if style else STYLES.values())))
    weights = weights[rng.choice(len(weights), p=commonness / commonness.sum())]
    # Items that one trait drives harder than this fall into camps, which are groups.
    hidden = _hidden(rng, labels, d, 1.7 if weights[-3:].sum() > weights.sum() / 2 else np.inf)
    if rng.random() < 0.15:
        hidden = np.hstack([hidden, rng.normal(size=(n, count(rng, 1, pick(rng, [4, 20, 300]))))])
    recordings = rng.choice(RECORDINGS, hidden.shape[1], p=weights / weights.sum())
    levels, mixes_units = pick(rng, [3, 4, 5, 5, 5, 7, 10]), rng.random() < 0.7
    columns = [_recorded(rng, *each, levels, mixes_units) for each in zip(hidden.T, recordings)]
    columns = _with_extras(rng, columns)
    frame = pd.DataFrame({f"x{place}": column for place, column in enumerate(columns)})
    if rng.random() < 0.2:
        is_gappy = rng.random(frame.shape[1]) < pick(rng, [0.3, 1])
        frame = frame.mask((rng.random(frame.shape) < log_uniform(rng, 0.02, 0.35)) & is_gappy)
    elif is_small and rng.random() < 0.12:  # so many that filling them shapes the table
        frame = frame.mask(rng.random(frame.shape) < rng.uniform(0.15, 0.4))
    if rng.random() < 0.06:
        rows = rng.integers(n, size=n) if rng.random() < 0.6 else np.arange(n).repeat(2)
        frame, labels = frame.iloc[rows].reset_index(drop=True), labels[rows]
    return frame, labels


def specimens(rng, has_groups):
    """Return a few measurements of a few specimens, which all grow with size, and their groups."""
    n, d = count(rng, 26, pick(rng, [120, 500])), count(rng, 3, 14)
    k = count(rng, 2, 5, n / 14) if has_groups else 1
    labels = rng.choice(k, n, p=_shares(rng, k))
    # Collectors often take a spread of sizes, so that is flat as often as it is a bell.
    size = zscore(rng.beta(*8 ** rng.random(2), n))[:, None]
    loadings = rng.uniform(0.5, 1.2, (1, d)) * log_uniform(rng, 1, 12)
    values = size * loadings + rng.standard_t(pick(rng, [5, 100]), (n, d))
    values += rng.normal(size=(n, 1)) * rng.normal(0, pick(rng, [0, 0.7]), d)
    if has_groups:
        whitener = np.linalg.inv(np.linalg.cholesky(loadings.T @ loadings + np.eye(d))).T
        apart = log_uniform(rng, 3.1, 12)
        values += _spaced(_offsets(rng, k, d, loadings), whitener, apart)[labels]
        if rng.random() < 0.4:  # in some species the sexes differ, though less than species do
            step = loadings + rng.normal(0, pick(rng, [0, 0.5]), d)
            step *= min(apart / 2, 4) / np.linalg.norm(step @ whitener)
            values += (rng.random(k)[labels] * (rng.integers(2, size=n) - 0.5))[:, None] * step
    lengths = np.exp(zscore(values) * rng.uniform(0.7, 1.3, d) * log_uniform(rng, 0.04, 0.35))
    return (10 * lengths * pick(rng, [4, 40]) ** rng.random(d)).round(1), labels


def replicates(rng):
    """Return a few repeated measurements of each of many things, and which thing each is of."""
    k, d = count(rng, 4, 60), count(rng, 4, 80)
    sizes = log_uniform(rng, 7, 20) * pick(rng, [1, 2]) ** rng.random(k)
    labels = np.arange(k).repeat(sizes.astype(int))
    centers = rng.normal(size=(k, d)) * rng.lognormal(0, pick(rng, [0, 0.5]), d)
    centers = _spaced(centers, np.eye(d), log_uniform(rng, 1, 2.5) * (4 + d**0.5))
    errors = rng.standard_t(pick(rng, [6, 100, 100]), (len(labels), d))
    errors *= rng.lognormal(0, pick(rng, [0, 0.2]), (k, 1))[labels]
    return (centers[labels] + errors) * pick(rng, [1, 30]) ** rng.random(d), labels


def _shares(rng, k):
    shares = log_uniform(rng, 1, 12) ** rng.random(k)
    return shares / shares.sum()


def _hidden(rng, labels, d, greatest_loading):
    """Return standardised columns: factors, an error of their own, and the groups' offsets."""
    n, k = len(labels), labels.max() + 1
    n_factors = pick(rng, [0, 1, 1, 1, 2, count(rng, 1, 6), count(rng, 1, max(1, d // 3))])
    loadings = rng.normal(size=(n_factors, d)) * log_uniform(rng, 0.3, 2.5)
    loadings *= (rng.random(loadings.shape) < pick(rng, [0.4, 1])) / np.arange(1, n_factors + 1)[
        :, None
    ] ** 0.5
    if n_factors and rng.random() < 0.5:  # one cause behind all, such as size or ability
        loadings[0] = rng.uniform(0.5, 1.2, d) * log_uniform(rng, 0.6, 5)
    if rng.random() < 0.25:  # columns that measure nearly the same
        loadings *= log_uniform(rng, 1.5, 5)
    loadings /= np.maximum(1, np.linalg.norm(loadings, axis=0) / greatest_loading)
    factors = _factors(rng, n, n_factors)
    errors = rng.standard_t(pick(rng, [4, 8, 100, 100]), (n, d))
    if k > 1:
        widths = rng.lognormal(0, rng.uniform(0, 0.35), (k, d)) * rng.lognormal(0, 0.2, (k, 1))
        errors *= widths[labels]
        if rng.random() < 0.3:  # each group has correlations of its own
            turns = np.eye(n_factors) + rng.normal(0, 0.4, (k, n_factors, n_factors))
            factors = np.einsum("nf,nfg->ng", factors, turns[labels])
            errors += rng.normal(size=(n, 1)) * rng.normal(0, 0.5, (k, d))[labels]
    values = factors @ loadings + errors
    if k > 1 and rng.random() < 0.3:  # the ill vary more than the healthy
        values *= rng.lognormal(0, 0.35, (k, 1))[labels]
    if n_factors and rng.random() < 0.2:  # a continuum that bends
        bend = np.tanh(factors[:, :1] / 2) ** 2 * np.abs(loadings[0])
        values += bend * rng.normal(0, 0.8, d)
    if rng.random() < 0.25:  # some rows vary more, or agree with everything
        values *= rng.lognormal(0, rng.uniform(0.1, 0.5), (n, 1))
    whitener = np.linalg.inv(np.linalg.cholesky(loadings.T @ loadings + np.eye(d))).T
    if k > 1:
        offsets = _offsets(rng, k, d, loadings)
        values += _spaced(offsets, whitener, log_uniform(rng, 3.1, 10) * (1 + d / 80))[labels]
    if rng.random() < (0.45 if k > 1 else 0.2):  # batches or sexes, too close to be groups
        parts = rng.integers(count(rng, 2, 5), size=n) + 5 * labels * pick(rng, [0, 1])
        offsets = rng.normal(size=(parts.max() + 2, d))
        values += _spaced(offsets, whitener, rng.uniform(0.5, 2.8 if k > 1 else 1.2))[parts]
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    if rng.random() < 0.2:  # slips of the pen
        values += (rng.random((n, d)) < 0.01 / d**0.5) * rng.normal(0, 5, (n, d))
    return values


def _factors(rng, n, n_factors):
    shape = (n, n_factors)
    skewed = (rng.gamma(3, size=shape) - 3) / 3**0.5
    return pick(rng, [*[rng.normal(size=shape)] * 4, skewed, rng.uniform(-1.7, 1.7, shape)])


def _offsets(rng, k, d, loadings):
    """Return the groups' means: in some columns or all, on few axes or many, some in families."""
    rank = pick(rng, [k, k, 2, count(rng, 1, k)])
    offsets = rng.normal(size=(k, rank)) @ rng.normal(size=(rank, d)) / rank**0.5
    if k > 2 and rng.random() < 0.45:
        families = rng.permutation(k) % count(rng, 2, max(2, k // 2))
        offsets += rng.normal(0, rng.uniform(1, 3), (k, d))[families]
    if len(loadings) and rng.random() < 0.5:
        offsets += rng.normal(0, 1, (k, 1)) * loadings[0]
    is_shown = rng.permutation(d) < max(3, d * pick(rng, [0.3, 0.7, 1, 1]))
    return offsets * is_shown * rng.lognormal(0, 0.5, d)


def _spaced(offsets, whitener, distance):
    """Scale the offsets so that the nearest other one usually lies this many deviations away."""
    places = offsets @ whitener
    apart = np.linalg.norm(places - places[:, None], axis=2) + np.diag(np.full(len(places), np.inf))
    return offsets * distance / np.median(apart.min(axis=1))


def _recorded(rng, column, recording, levels, mixes_units):
    n, unit = len(column), 10 ** rng.uniform(-1.5, 3) if mixes_units else rng.uniform(0.7, 1.4)
    match recording:
        case "plain":
            return (column + 6) * unit
        case "rounded":
            step = log_uniform(rng, 0.02, 0.5)
            heaps = np.where(rng.random(n) < pick(rng, [0, 0, 0.4]), min(5, 0.5 // step), 1) * step
            return (np.round(column / heaps) * heaps + 6).round(9) * unit
        case "skewed":
            return np.exp(column * log_uniform(rng, 0.25, 1.6)).round(pick(rng, [2, 6])) * unit
        case "count":
            return rng.poisson(
                log_uniform(rng, 0.5, 40) * np.exp(column.clip(-4, 4) * rng.uniform(0.1, 0.9))
            )
        case "often zero":
            keenness = column + rng.normal(0, pick(rng, [0, 0.5, 100]), n)
            is_active = keenness > np.quantile(keenness, rng.uniform(0.15, 0.8))
            return is_active * np.exp(column * rng.uniform(0.3, 1.2)) * unit
        case "rating":
            cuts = np.linspace(-1, 1, levels - 1) * rng.uniform(0.7, 1.8) + rng.normal(0, 0.5)
            return 1 + np.searchsorted(cuts, column)
        case "flag":
            return (column > np.quantile(column, rng.beta(2.5, 2.5))).astype(int)
    n_levels = count(rng, 3, 7)
    liking = column[:, None] * rng.normal(0, pick(rng, [2, 8]), n_levels)
    liking += rng.gumbel(size=(n, n_levels)) - pick(rng, [0, 3]) * np.square(
        column[:, None] - rng.normal(size=n_levels)
    )
    return np.array(list("abcdefg"))[liking.argmax(axis=1)]


def _with_extras(rng, columns):
    """Add what analysts add: totals, ratios, shares, bands and codes."""
    n = len(columns[0])
    numbers = [each for each in columns if each.dtype.kind != "U" and len(np.unique(each)) > 7]
    if len(numbers) == len(columns) > 2 and rng.random() < 0.12:
        parts = np.abs(np.array(numbers) / np.mean(numbers, axis=1, keepdims=True))
        parts **= rng.uniform(1, 3)
        return list(parts / (parts.sum(axis=0) + 1e-9))
    if len(numbers) == len(columns) > 2 and rng.random() < 0.03:  # of rare and uneven purchases
        parts = rng.gamma(log_uniform(rng, 0.15, 2) * np.exp(np.tanh(zscore(numbers, axis=1) / 2)))
        return list(parts / (parts.sum(axis=0) + 1e-300))
    is_small = len(columns) < 4
    for _ in range(pick(rng, [0, 0, 0, 1, 1, 3 - 2 * is_small]) * bool(numbers)):
        one, other = pick(rng, numbers), pick(rng, numbers)
        trials = 1 + (np.abs(one) / np.abs(one).mean() * log_uniform(rng, 2, 20)).astype(int)
        rate = rng.binomial(trials, rng.uniform(0.05, 0.6)) / trials
        bands = np.searchsorted(np.quantile(one, np.sort(rng.random(count(rng, 1, 4)))), one)
        ratio = one / (np.abs(other) + 0.1 * other.std())
        derived = [[one + other], [one * other], [ratio], [trials, rate], [bands]]
        extras = pick(rng, [*derived, [trials, rate], [trials, trials * one]])
        columns = (
            extras if is_small and len(extras) > 1 and rng.random() < 0.5 else columns + extras
        )
    if rng.random() < 0.2:
        codes = rng.choice(pick(rng, [10, 100]), count(rng, 2, 6), replace=False)
        drawn = rng.choice(codes, n, p=rng.dirichlet(np.full(len(codes), 3)))
        columns = columns + pick(rng, [[drawn], [drawn.astype(str), drawn > codes.mean()]])
    return columns
