"""Whether new rows are like those that the clusters came from.

Each check compares the share of rows that meet a condition, then and now. A change counts if
chance cannot explain it, given how many checks there are, and if it is large enough to matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustval.judge.assigning.corners import Corners
from clustval.runtime.arrays import Bools, Floats, Ints

QUANTILES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
# The chance of a false alarm that each of the four kinds of check is allowed.
SHARES_LEVEL, UNFAMILIAR_LEVEL, COLUMNS_LEVEL, CORNERS_LEVEL = 0.005, 0.01, 0.01, 0.015
TAILS, MAX_PAIRED_COLUMNS = np.array([0.05, 0.01]), 100
LEAST_CHANGE, LEAST_EFFECT = 0.03, 0.15  # of a share; and Cohen's h, which is stricter near a half
OTHER_UNIT = 1.5  # a ratio of typical sizes from which all quartiles are asked if they share it
EVEN_RATIOS = 2.0
NEARLY_POWER = 0.15  # so that 950 times reads as 1,000


class Shift(NamedTuple):
    """A column that has changed, and how."""

    column: str
    words: str


def has_moved(then: Ints, n_then: Ints | int, now: Ints, n_now: Ints | int, level: float) -> Bools:
    """Mark the counts that differ by the G-test, at this level in all, and by enough."""
    from scipy.special import chdtrc, xlogy

    then, n_then, now, n_now = np.broadcast_arrays(then, n_then, now, n_now)
    old, new = then / np.maximum(n_then, 1), now / np.maximum(n_now, 1)
    effects = 2 * np.abs(np.arcsin(np.sqrt(new)) - np.arcsin(np.sqrt(old)))
    moved = (np.abs(new - old) >= LEAST_CHANGE) & (effects >= LEAST_EFFECT) & (n_then * n_now > 0)
    n_checks = max(1, int(np.count_nonzero(n_then)))
    table = np.array([[then, n_then - then], [now, n_now - now]], float)
    total = np.maximum(n_then + n_now, 1)
    expected = table.sum(axis=0) * table.sum(axis=1, keepdims=True) / total
    table += np.clip(expected - table, -0.5, 0.5)  # Yates' correction, for the few rows of a tail
    g = 2 * xlogy(table, table / expected.clip(min=1e-300)).sum(axis=(0, 1))
    return moved & (chdtrc(1, g.clip(min=0)) < level / n_checks)


@dataclass(frozen=True, eq=False)
class Margins:
    """How each column of the matrix was spread.

    Attributes
    ----------
    sources, categories
        The user's column behind each, and the category that it marks, or "".
    edges, below
        A line for each of `QUANTILES`: a value, NaN if it repeats one, and the rows below it.
    filled
        The rows, of `n_rows`, that had a value.
    sizes
        The quartiles of the absolute values other than 0, which a change of unit multiplies.
    corners
        The same for pairs of numeric columns, unless there is no pair or too many.
    """

    sources: tuple[str, ...]
    categories: tuple[str, ...]
    edges: Floats
    below: Ints
    filled: Ints
    sizes: Floats
    n_rows: int
    corners: Corners | None = None

    @classmethod
    def of(cls, cells: Floats, sources: Sequence[str], categories: Sequence[str]) -> "Margins":
        """`cells` has NaN for gaps."""
        columns = [np.sort(column[~np.isnan(column)]) for column in cells.T]
        edges = np.column_stack([_edges(column) for column in columns])
        edges[:, [bool(each) for each in categories]] = [[0.5]] + [[np.nan]] * (len(edges) - 1)
        sizes = np.column_stack([_sizes(column) for column in columns])
        paired = [at for at, each in enumerate(columns) if len(each) and not categories[at]]
        corners = None
        if 2 <= len(paired) <= MAX_PAIRED_COLUMNS:
            upper = np.column_stack([_cuts(columns[at], 1 - TAILS, True) for at in paired])
            lower = np.column_stack([_cuts(columns[at], TAILS, False) for at in paired])
            corners = Corners.of(cells, np.array(paired), np.hstack([upper, lower]))
        counts = _counts(cells, edges)
        return cls(tuple(sources), tuple(categories), edges, *counts, sizes, len(cells), corners)

    def shifts(self, cells: Floats) -> list[Shift]:
        """Return the user's columns that have changed, each by its largest change."""
        below, filled = _counts(cells, self.edges)
        # The gaps are a last line of checks.
        then, now = np.vstack([self.below, self.filled]), np.vstack([below, filled])
        n_then = np.vstack([self.filled * ~np.isnan(self.edges), 0 * filled + self.n_rows])
        n_now = np.vstack([filled * ~np.isnan(self.edges), 0 * filled + len(cells)])
        moved = has_moved(then, n_then, now, n_now, COLUMNS_LEVEL)
        old, new = then / n_then.clip(min=1), now / n_now.clip(min=1)
        changes, found = np.abs(new - old) * moved, dict[str, str]()
        for column in np.argsort(-changes.max(axis=0), kind="stable")[: moved.any(axis=0).sum()]:
            line = int(changes[:, column].argmax())
            shares = old[line, column], new[line, column]
            words = self._words(cells[:, column], int(column), line, *shares)
            found.setdefault(self.sources[column], words)
        return [Shift(*each) for each in found.items()] or self._joint_shifts(cells)

    def _joint_shifts(self, cells: Floats) -> list[Shift]:
        if self.corners is None:
            return []
        corner = self.corners.crowded(cells, self.n_rows, LEAST_CHANGE, CORNERS_LEVEL)
        if corner is None:
            return []
        first, second = (self.sources[column] for column in corner.columns)
        own, other = (f"is {side} {_rounded(cut)}" for side, cut in zip(corner.sides, corner.cuts))
        shares = f"{corner.new:.0%} of the rows, against {corner.old:.0%} before"
        return [Shift(first, f"{own} while {second} {other} in {shares}")]

    def _words(self, values: Floats, column: int, line: int, old: float, new: float) -> str:
        def above(what: str) -> str:
            return f"{what} in {1 - new:.0%} of the rows, against {1 - old:.0%} before"

        if line == len(QUANTILES):
            return above("is empty")
        if category := self.categories[column]:
            return above(f"is {category}")
        ratios = _sizes(values[~np.isnan(values)]) / self.sizes[:, column]
        factor = ratios[1] if ratios[1] > 1 else 1 / ratios[1]
        if factor >= OTHER_UNIT and ratios.max() < min(EVEN_RATIOS, factor**0.5) * ratios.min():
            power, way = 10 ** round(np.log10(factor)), "larger" if ratios[1] > 1 else "smaller"
            times = power if abs(factor / power - 1) < NEARLY_POWER else float(f"{factor:.2g}")
            return f"is about {times:,.10g} times {way} than before, as if its unit had changed"
        return above(f"is above {_rounded(self.edges[line, column])}")


def _rounded(value: float) -> str:
    return f"{float(f'{value:.4g}'):,.10g}"


def _edges(ordered: Floats) -> Floats:
    edges, quantiles = np.full(len(QUANTILES), np.nan), np.array(QUANTILES)
    if len(ordered):
        found = np.unique(_cuts(ordered, quantiles, quantiles > quantiles[0]))
        edges[: len(found)] = found
    return edges


def _cuts(ordered: Floats, quantiles: Floats, is_above: Bools | bool) -> Floats:
    """Cut between values and not at one, where the last digit of a tie would move all its rows."""
    levels = np.unique(ordered)
    gaps = np.diff(levels) if len(levels) > 1 else np.array([abs(levels[0]) or 1.0]) / 100
    cuts = np.append(levels[0] - gaps[0] / 2, levels + np.append(gaps, gaps[-1])[: len(levels)] / 2)
    return cuts[levels.searchsorted(np.quantile(ordered, quantiles, method="nearest")) + is_above]


def _sizes(values: Floats) -> Floats:
    sizes = np.abs(values[values != 0])
    return np.quantile(sizes, [0.25, 0.5, 0.75]) if len(sizes) else np.full(3, np.nan)


def _counts(cells: Floats, edges: Floats) -> tuple[Ints, Ints]:
    below = np.array([np.count_nonzero(cells < line, axis=0) for line in edges])
    return below, np.count_nonzero(~np.isnan(cells), axis=0)
