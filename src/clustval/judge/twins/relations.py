"""Exact relations between columns, which a Gaussian cloud cannot imitate but are no groups."""

from typing import NamedTuple

import numpy as np

from clustval.judge.preparing.columns import Columns
from clustval.runtime.arrays import Floats, Ints

EXACT = 3e-4  # of a column's variance that the earlier ones leave, as rounding does
ROWS_PER_COLUMN = 3  # with fewer, chance alone comes near an exact fit
SLACK = 0.05  # around the coefficients, -1 and 0, of shares that add up to one total


class Relations(NamedTuple):
    """The columns that are products or ratios of earlier ones, and sets of shares of one total."""

    products: list[int]
    shares: list[Ints]

    @classmethod
    def among(cls, columns: Columns, used: Ints) -> "Relations":
        used = used[~columns.is_flag[used]]
        values = columns.values[:, used]
        if columns.gaps is not None:
            values = values[~columns.gaps[:, used].any(axis=1)]
        if not 3 <= len(used) <= len(values) / ROWS_PER_COLUMN:
            return cls([], [])
        is_positive = values.min(axis=0) > 0
        products = used[is_positive][_determined(np.log(values[:, is_positive]))].tolist()
        centered, shares = values - values.mean(axis=0), []
        for last in _determined(values):
            slopes = np.linalg.lstsq(centered[:, :last], centered[:, last])[0]
            is_part = np.abs(slopes + 1) < SLACK
            if is_part.sum() > 1 and (np.abs(slopes[~is_part]) < SLACK).all():
                shares.append(used[np.append(np.flatnonzero(is_part), last)])
        return cls(products, [each for each in shares if columns.ordered[each, 0].min() >= 0])

    def imposed(self, twin: Floats, values: Floats) -> Floats:
        """Make a twin's shares add up as the table's do."""
        for parts in self.shares:
            totals = twin[:, parts].clip(min=0).sum(axis=1, keepdims=True)
            twin[:, parts] *= values[:, parts].sum(axis=1).mean() / np.where(totals > 0, totals, 1)
        return twin


def _determined(values: Floats) -> Ints:
    """Return the columns that are linear functions of the earlier ones."""
    centered = values - values.mean(axis=0)
    centered /= np.linalg.norm(centered, axis=0).clip(min=1e-300)
    correlations = centered.T @ centered + 1e-9 * np.eye(values.shape[1])
    return np.flatnonzero(
        (np.linalg.cholesky(correlations).diagonal() ** 2 < EXACT) & centered.any(axis=0)
    )
