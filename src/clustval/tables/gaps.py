"""Filling gaps so that a row stays in its cluster.

A column's mean or median lies between the clusters, and the rows given it form a false one. So a
gap takes the median, or the commonest category, of the few rows most like its own.
"""

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints

# Each gap is compared with a random sample of the rows, as large as this many pairs allow.
_PAIRS = 100_000_000
_FEWEST_DONORS, _MOST_DONORS = 256, 5000
_BLOCK_PAIRS = 200_000


def fill_gaps(values: Floats, gaps: Bools, sources: Ints, is_category: Bools) -> Ints:
    """Fill `values` in place, and return the number of gaps that each feature had."""
    starts = np.flatnonzero(np.diff(sources, prepend=-1))
    feature_gaps = np.ascontiguousarray(gaps[:, starts].T)
    counts: Ints = np.count_nonzero(feature_gaps, axis=1)
    is_blank = np.asarray(feature_gaps.all(axis=0))
    size = int(np.clip(_PAIRS // counts.sum(), _FEWEST_DONORS, _MOST_DONORS))
    rng = np.random.default_rng(0)
    standard = _standardised(values, is_category, rng)

    for start, stop, is_gap in zip(starts, [*starts[1:], len(sources)], feature_gaps):
        rows = np.flatnonzero(is_gap)
        if not len(rows):
            continue
        donors = np.flatnonzero(~is_gap)
        neighbors = 1 if len(donors) < 15 else 3 if len(donors) < 100 else 5
        if len(donors) > size:
            donors = rng.choice(donors, size, replace=False)
            # In a thin sample a cluster may have just one donor, which others would outvote.
            neighbors = 1 if size < 1000 else 3
        nearest = _nearest(standard, gaps, rows, donors, neighbors)
        # With nothing to go by, a median for each column would mix the clusters. Copy one row.
        nearest[is_blank[rows]] = 0
        offered = values[donors, start:stop]
        if is_category[start]:
            votes = offered.argmax(axis=1)[nearest]
            support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
            values[rows, start:stop] = offered[
                nearest[np.arange(len(rows)), support.argmax(axis=1)]
            ]
        else:
            values[rows, start] = np.sort(offered[nearest, 0], axis=1)[:, nearest.shape[1] // 2]
    return counts


def _standardised(values: Floats, is_category: Bools, rng: np.random.Generator) -> Floats:
    """Return the values about their means, numbers in standard deviations, and gaps as zero."""
    sample = values[rng.choice(len(values), min(len(values), 20_000), replace=False)]
    sample = np.ma.masked_invalid(sample)
    # Dividing by the largest value first keeps the squares of 1e160 and 1e-170 in range.
    largest = np.abs(sample).max(axis=0).filled(0)
    largest[largest == 0] = 1
    sample = sample.filled(np.nan) / largest
    sample[:, np.isnan(sample).all(axis=0)] = 0
    centre, spread = np.nanmean(sample, axis=0) * largest, np.nanstd(sample, axis=0) * largest
    spread[is_category | (spread == 0)] = 1
    standard = np.empty(values.shape, np.float32)
    step = max(1, _BLOCK_PAIRS // 4 // values.shape[1])
    for start in range(0, len(values), step):
        block = ((values[start : start + step] - centre) / spread).clip(-1e3, 1e3)
        block[np.isnan(block)] = 0
        standard[start : start + step] = block
    return standard


def _nearest(standard: Floats, gaps: Bools, rows: Ints, donors: Ints, neighbors: int) -> Ints:
    """Return the donors nearest to each row over the columns that the row has, nearest first."""
    # |x - y|² is |y|² - 2xy plus a constant. A donor's own gap costs the variance of its column.
    offered = standard[donors]
    squares = np.where(gaps[donors], offered.var(axis=0), offered**2)
    weights = np.vstack([squares.T, -2 * offered.T])
    nearest = np.empty((len(rows), neighbors), np.intp)
    step = max(1, _BLOCK_PAIRS // len(donors))
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        distances = np.hstack([~gaps[block], standard[block]]) @ weights
        for rank in range(neighbors):
            best = nearest[start : start + step, rank] = distances.argmin(axis=1)
            distances[np.arange(len(block)), best] = np.inf
    return nearest
