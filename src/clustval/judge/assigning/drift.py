"""Whether new rows are like those that the clusters came from.

Each check compares the share of rows that meet a condition, then and now. A change counts if
chance cannot explain it, given how many checks there are, and if it is large enough to matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints

QUANTILES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
# The chance of a false alarm that each of the three kinds of check is allowed.
SHARES_LEVEL, UNFAMILIAR_LEVEL, COLUMNS_LEVEL = 0.005, 0.01, 0.025
LEAST_CHANGE, LEAST_EFFECT = 0.03, 0.15  # of a share; and Cohen's h, which is stricter near a half
OTHER_UNIT = 1.5  # a ratio of typical sizes from which all quartiles are asked if they share it
EVEN_RATIOS = 2.0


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
    """

    sources: tuple[str, ...]
    categories: tuple[str, ...]
    edges: Floats
    below: Ints
    filled: Ints
    sizes: Floats
    n_rows: int

    @classmethod
    def of(cls, cells: Floats, sources: Sequence[str], categories: Sequence[str]) -> "Margins":
        """`cells` has NaN for gaps."""
        columns = [np.sort(column[~np.isnan(column)]) for column in cells.T]
        edges = np.column_stack([_edges(column) for column in columns])
        edges[:, [bool(each) for each in categories]] = [[0.5]] + [[np.nan]] * (len(edges) - 1)
        sizes = np.column_stack([_sizes(column) for column in columns])
        return cls(
            tuple(sources), tuple(categories), edges, *_counts(cells, edges), sizes, len(cells)
        )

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
        return [Shift(*each) for each in found.items()]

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
            times, way = float(f"{factor:.2g}"), "larger" if ratios[1] > 1 else "smaller"
            return f"is about {times:,.10g} times {way} than before, as if its unit had changed"
        return above(f"is above {float(f'{self.edges[line, column]:.4g}'):,.10g}")


def _edges(ordered: Floats) -> Floats:
    """Cut between values and not at one, where the last digit of a tie would move all its rows."""
    edges = np.full(len(QUANTILES), np.nan)
    if len(ordered):
        levels = np.unique(ordered)
        gaps = np.diff(levels) if len(levels) > 1 else np.array([abs(levels[0]) or 1.0]) / 100
        cuts = np.append(
            levels[0] - gaps[0] / 2, levels + np.append(gaps, gaps[-1])[: len(levels)] / 2
        )
        places = levels.searchsorted(np.quantile(ordered, QUANTILES, method="nearest"))
        found = np.unique(cuts[places + (np.array(QUANTILES) > QUANTILES[0])])
        edges[: len(found)] = found
    return edges


def _sizes(values: Floats) -> Floats:
    sizes = np.abs(values[values != 0])
    return np.quantile(sizes, [0.25, 0.5, 0.75]) if len(sizes) else np.full(3, np.nan)


def _counts(cells: Floats, edges: Floats) -> tuple[Ints, Ints]:
    below = np.array([np.count_nonzero(cells < line, axis=0) for line in edges])
    return below, np.count_nonzero(~np.isnan(cells), axis=0)
