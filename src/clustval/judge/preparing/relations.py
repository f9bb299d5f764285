"""Exact relations between columns, which a Gaussian cloud cannot imitate but are no groups."""

from typing import NamedTuple

import numpy as np

from clustval.judge.preparing.columns import Columns
from clustval.runtime.arrays import Floats, Ints

EXACT = 3e-4  # of a column's variance that the earlier ones leave, as rounding does
ROWS_PER_COLUMN = 3  # with fewer, chance alone comes near an exact fit
SHARE_ROUNDS = 6
SLACK = 0.05  # around the coefficients, -1 and 0, of shares that add up to one total


class Relations(NamedTuple):
    """The products or ratios of earlier columns, the sets of shares of one total, and the rates."""

    products: list[int]
    shares: list[Ints]
    rates: list[tuple[int, int, float]]

    @classmethod
    def among(cls, columns: Columns, used: Ints) -> "Relations":
        used = used[~columns.is_flag[used]]
        used = used[np.argsort(~columns.is_coarse[used], kind="stable")]  # never the derived ones
        values = columns.values[:, used]
        rates = [each for each in columns.rates if np.isin(each[:2], used).all()]
        if columns.gaps is not None:
            values = values[~columns.gaps[:, used].any(axis=1)]
        if not 3 <= len(used) <= len(values) / ROWS_PER_COLUMN:
            return cls([], [], rates)
        is_positive = values.min(axis=0) > 0
        products = used[is_positive][_determined(np.log(values[:, is_positive]))].tolist()
        centered, shares = values - values.mean(axis=0), []
        for last in _determined(values):
            slopes = np.linalg.lstsq(centered[:, :last], centered[:, last])[0]
            is_part = np.abs(slopes + 1) < SLACK
            if is_part.sum() > 1 and (np.abs(slopes[~is_part]) < SLACK).all():
                shares.append(used[np.append(np.flatnonzero(is_part), last)])
        shares = [each for each in shares if columns.ordered[each, 0].min() >= 0]
        return cls(products, shares, rates)

    def imposed(self, twin: Floats, values: Floats) -> Floats:
        """Make a twin's shares add up as the table's do, and its rates come from whole counts."""
        for parts in self.shares:
            shares, margins = twin[:, parts], np.sort(twin[:, parts], axis=0)
            for _ in range(SHARE_ROUNDS):  # in turn the margins and the totals
                np.put_along_axis(shares, shares.argsort(axis=0), margins.clip(min=0), axis=0)
                totals = shares.sum(axis=1, keepdims=True)
                shares *= values[:, parts].sum(axis=1).mean() / np.where(totals > 0, totals, 1)
            twin[:, parts] = shares
        for rate, trials, whole in self.rates:
            steps = whole / twin[:, trials].round().clip(min=1)
            twin[:, rate] = (twin[:, rate] / steps).round() * steps
        return twin


def _determined(values: Floats) -> Ints:
    """Return the columns that are linear functions of the earlier ones."""
    centered = values - values.mean(axis=0)
    centered /= np.linalg.norm(centered, axis=0).clip(min=1e-300)
    correlations = centered.T @ centered + 1e-9 * np.eye(values.shape[1])
    return np.flatnonzero(
        (np.linalg.cholesky(correlations).diagonal() ** 2 < EXACT) & centered.any(axis=0)
    )
