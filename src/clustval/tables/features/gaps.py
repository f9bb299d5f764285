"""Filling gaps so that a row stays in its cluster.

A column's mean or median lies between the clusters, and the rows given it form a false one. So a
gap takes the median, or the commonest category, of the few rows most like its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustval.data.provenance import ColumnKind
from clustval.data.variables import GAP, Variables
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import blocks

# Each gap is compared with a sample of the rows, as large as this many pairs allow.
_PAIRS = 100_000_000
_FEWEST_DONORS, _MAX_DONORS = 256, 5000
_SPARE_DONOR_CELLS = 200_000  # kept from a table without gaps, for the gaps of new rows
_FEWEST_FOR_A_VOTE = 15
_BLOCK_PAIRS = 200_000


@dataclass(frozen=True, eq=False)
class Donors:
    """Rows that lend their values, with NaN for their own gaps."""

    values: Floats
    is_sample: bool

    @classmethod
    def draw(cls, variables: Variables, starts: Ints) -> "Donors":
        """`starts` has the first column of each group that has its gaps in common."""
        size, gaps = _SPARE_DONOR_CELLS // variables.n_columns, variables.gaps
        if gaps is not None:
            gaps = gaps[:, variables.starts.searchsorted(starts)]
            size = _PAIRS // max(int(np.count_nonzero(gaps)), 1)
        size = min(max(size, _FEWEST_DONORS), _MAX_DONORS, len(variables))
        rows = _evenly(size, len(variables))
        if gaps is not None:
            order = _order_by_content(variables)
            rows = order[rows]
            # A sample may miss the few rows that have a mostly empty column.
            for place in np.flatnonzero((~gaps[rows]).sum(axis=0) < _FEWEST_FOR_A_VOTE):
                filled = order[~gaps[order, place]]
                filled = filled[_evenly(min(_FEWEST_DONORS, len(filled)), len(filled))]
                rows = np.append(rows, filled[~np.isin(filled, rows)])
        return cls(variables.take(rows).dense(), is_sample=size < len(variables))

    def fill(self, values: Floats, gaps: Bools, starts: Ints, kinds: Sequence[ColumnKind]) -> None:
        """Fill `values` in place. In `gaps`, a category may have one column for all of its own."""
        own_gaps, is_blank = np.isnan(self.values), gaps.all(axis=1)
        centre, spread = _centre_and_spread(self.values)
        spread[[kind is ColumnKind.INDICATOR for kind in kinds]] = 1
        standard, _ = _standardised(self.values, np.arange(len(own_gaps)), centre, spread)
        needy = np.flatnonzero(gaps.any(axis=1) & ~is_blank)
        known, needy_gaps = _standardised(values, needy, centre, spread)
        by_column, blank = np.ascontiguousarray(needy_gaps[:, starts].T), np.flatnonzero(is_blank)
        for start, stop, is_gap in zip(starts, [*starts[1:], len(kinds)], by_column):
            donors = np.flatnonzero(~own_gaps[:, start])
            offered = self.values[donors, start:stop]
            values[blank, start:stop] = offered[0]  # a stand-in: such a row weighs nothing
            if not len(rows := np.flatnonzero(is_gap)):
                continue
            voters = 1 if kinds[start] is ColumnKind.WRAPPED else self._voters(len(donors))
            nearest = _nearest(known, needy_gaps, rows, standard[donors], own_gaps[donors], voters)
            values[needy[rows], start:stop] = _agreed(offered, nearest, kinds[start])

    def _voters(self, n_donors: int) -> int:
        if self.is_sample:  # a cluster may have just one donor here, which others would outvote
            return 1 if n_donors < 1000 else 3
        return 1 if n_donors < _FEWEST_FOR_A_VOTE else 3 if n_donors < 100 else 5


def fill_gaps(values: Floats, gaps: Bools, sources: Ints, is_category: Bools) -> None:
    """Fill a matrix in place from its own rows. The columns of one category share a source."""
    starts = np.flatnonzero(np.diff(sources, prepend=-1))
    kinds = [ColumnKind.INDICATOR if each else ColumnKind.NUMBER for each in is_category]
    Donors.draw(Variables.of_numbers(values), starts).fill(values, gaps, starts, kinds)


def _evenly(size: int, total: int) -> Ints:
    return (2 * np.arange(size) + 1) * total // (2 * size)


def _order_by_content(variables: Variables) -> Ints:
    """Sort the rows along a random direction, so that their given order changes no filling."""
    direction = np.random.default_rng(0).uniform(1, 2, variables.n_columns)
    keys, terms = np.zeros((2, len(variables)))
    for column, weights in zip(variables.columns, np.split(direction, variables.starts[1:])):
        if column.dtype.kind == "f":
            largest = max(np.fmax.reduce(column), -np.fmin.reduce(column))
            np.multiply(column, weights[0] / (largest or 1), out=terms)
            terms[np.isnan(terms)] = np.pi
            keys += terms
        else:
            by_code = np.append(weights, 0.0)
            by_code[GAP] = np.pi * len(weights)
            keys += by_code[column]
    return np.argsort(keys)


def _agreed(offered: Floats, nearest: Ints, kind: ColumnKind) -> Floats:
    """Return the commonest category, or the median, of each row's nearest donors."""
    if nearest.shape[1] == 1:
        return offered[nearest[:, 0]]
    if kind is not ColumnKind.INDICATOR:
        return np.sort(offered[nearest], axis=1)[:, nearest.shape[1] // 2]
    votes = offered.argmax(axis=1)[nearest]
    support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
    return offered[nearest[np.arange(len(nearest)), support.argmax(axis=1)]]


def _centre_and_spread(values: Floats) -> tuple[Floats, Floats]:
    # Dividing by the largest value first keeps the squares of 1e160 and 1e-170 in range.
    largest = np.nanmax(np.abs(values), axis=0)
    largest[largest == 0] = 1
    shares = values / largest
    spread = np.nanstd(shares, axis=0) * largest
    return np.nanmean(shares, axis=0) * largest, np.where(spread == 0, 1.0, spread)


def _standardised(
    values: Floats, rows: Ints, centre: Floats, spread: Floats
) -> tuple[Floats, Bools]:
    """Return these rows in standard deviations about the means, with 0 for gaps; and the gaps."""
    shape = len(rows), values.shape[1]
    standard, gaps = np.empty(shape, np.float32), np.empty(shape, bool)
    for part in blocks(len(rows), _BLOCK_PAIRS // 8 // values.shape[1]):
        block = values.take(rows[part], axis=0)
        block -= centre
        block /= spread
        standard[part] = block.clip(-1e3, 1e3, out=block)
        np.putmask(standard[part], np.isnan(block, out=gaps[part]), 0)
    return standard, gaps


def _nearest(
    standard: Floats, gaps: Bools, rows: Ints, donors: Floats, donor_gaps: Bools, neighbors: int
) -> Ints:
    """Return the donors nearest to each row over the columns that the row has, nearest first."""
    # |x - y|² is |y|² - 2xy plus a constant. A donor's own gap costs the variance of its column.
    squares = np.where(donor_gaps, donors.var(axis=0), donors**2)
    weights = np.vstack([squares.T, -2 * donors.T])
    nearest = np.empty((len(rows), neighbors), np.intp)
    step = max(1, _BLOCK_PAIRS // len(donors))
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        distances = np.hstack([~gaps.take(block, 0), standard.take(block, 0)]) @ weights
        for rank in range(neighbors):
            if rank:
                distances[np.arange(len(block)), nearest[start : start + step, rank - 1]] = np.inf
            nearest[start : start + step, rank] = distances.argmin(axis=1)
    return nearest
