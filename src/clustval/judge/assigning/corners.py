"""New rows that are extreme in two columns at once, as those of a new group are.

A skewed column has a few extreme rows of its own, among which a small group hides. Far fewer rows
are extreme in the same two columns.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats, Ints


class Corner(NamedTuple):
    """Two columns, the side and cut of each, and the share of rows beyond both, then and now."""

    columns: Ints
    sides: list[str]
    cuts: Floats
    old: float
    new: float


@dataclass(frozen=True, eq=False)
class Corners:
    """How many rows lay in each pair of tails.

    Attributes
    ----------
    columns
        The places of the columns that are paired.
    cuts, counts
        A line for each depth of tail: the columns' upper cuts and then their lower ones, and the
        rows beyond each pair of those.
    """

    columns: Ints
    cuts: Floats
    counts: Ints

    @classmethod
    def of(cls, cells: Floats, columns: Ints, cuts: Floats) -> "Corners":
        return cls(columns, cuts, _counts(cells[:, columns], cuts))

    def crowded(self, cells: Floats, n_then: int, least: float, level: float) -> Corner | None:
        """Return the corner that most surely gained a share of `least`, if chance cannot do so."""
        then, now, n_now = self.counts, _counts(cells[:, self.columns], self.cuts), len(cells)
        totals, old, new = then + now, then / n_then, now / max(1, n_now)
        if not (has_grown := new - old >= least).any():
            return None
        from scipy.stats import hypergeom

        chances = hypergeom.sf(now[has_grown] - 1, n_then + n_now, totals[has_grown], n_now)
        # Tarone's correction: corners with too few rows to reach this chance cost nothing.
        sizes, repeats = np.unique(totals[totals >= least * n_now], return_counts=True)
        floors = hypergeom.pmf(sizes.clip(max=n_now), n_then + n_now, sizes, n_now)
        if chances.min() * max(1, repeats[floors <= chances.min() * (1 + 1e-9)].sum()) >= level:
            return None
        line, pair = np.argwhere(has_grown)[chances.argmin()]
        tails = np.array(np.triu_indices(self.cuts.shape[1], 1))[:, pair]
        sides, places = np.divmod(tails, len(self.columns))
        words = [("above", "below")[side] for side in sides]
        shares = old[line, pair], new[line, pair]
        return Corner(self.columns[places], words, self.cuts[line, tails], *shares)


def _counts(cells: Floats, cuts: Floats) -> Ints:
    counts = []
    for upper, lower in cuts.reshape(len(cuts), 2, -1):
        is_beyond = np.hstack([cells > upper, cells < lower]).astype(np.float32)
        counts.append((is_beyond.T @ is_beyond)[np.triu_indices(cuts.shape[1], 1)])
    return np.array(counts, np.int64)
