"""Signs that a matrix or a function is not what the metric says. Each looks at a few rows."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError

ROUNDING = 1e-5  # of a long distance: what single precision may leave of a zero
FEWEST_ROWS = 5  # with fewer, any of these signs can be chance
COMPARED_ROWS, WHOLE_ROWS, MEASURED_ROWS = 64, 24, 6

# The distances between two arrays of row numbers, which broadcast.
Cells = Callable[[Ints, Ints], Floats]


def refuse_distance_matrix(values: Floats) -> None:
    """Refuse points that are plainly the distances between points."""
    n = len(values)
    if n != values.shape[1] or n < FEWEST_ROWS:
        return
    rows = _some_rows(n, WHOLE_ROWS)
    rounding = ROUNDING * values[rows].max()
    misses = values.diagonal(), values[rows] - values[:, rows].T, values[rows].clip(max=0)
    if rounding > 0 and all(np.abs(each).max() <= rounding for each in misses):
        raise InputError(
            "X is square and symmetric with a zero diagonal, like a matrix of distances. If it is "
            f"one, pass {setting('metric', 'precomputed')}. If its rows are points, pass "
            f"{setting('metric', 'l2')}."
        )


def sampled_block(cells: Cells, n: int) -> Floats:
    """Return the distances among a few of the rows, for the two functions below."""
    rows = _some_rows(n, COMPARED_ROWS)
    return cells(rows[:, None], rows)


def refuse_graph(block: Floats, cells: Cells, n: int) -> None:
    """Refuse zeros that stand for missing edges. Rows that are truly 0 apart are alike."""
    if n < FEWEST_ROWS or np.count_nonzero(block != 0) > 0.75 * block.size:
        return
    rows, everyone = _some_rows(n, WHOLE_ROWS), np.arange(n)
    lines = cells(rows[:, None], everyone)
    is_zero = (lines == 0) & (everyone != rows[:, None])
    draws = np.random.default_rng(0).random(n)
    twins, linked = (draws * is_zero).argmax(axis=1), (draws * (lines > 0)).argmax(axis=1)

    def unlikeness(partners: Ints) -> Floats:
        others = cells(partners[:, None], everyone)
        sizes = (lines + others).sum(axis=1)
        return abs(lines - others).sum(axis=1) / np.where(sizes > 0, sizes, 1)

    from_twins = unlikeness(twins) * is_zero.any(axis=1)
    differ = from_twins > 0.5
    # Rounding, or an index such as Yule's, also gives zeros, but to the rows that are most alike.
    marks_far = is_zero.mean() > 0.75 or from_twins.mean() > 0.95 * unlikeness(linked).mean()
    if differ.mean() > 0.5 and marks_far:
        raise InputError(
            f"About {is_zero.mean():.0%} of the matrix is 0, also between rows that differ, such "
            f"as {rows[differ][0]} and {twins[differ][0]}. It looks like a graph of neighbours or "
            "of similarities, where 0 means far apart. Pass every distance, or the points."
        )


def refuse_similarities(block: Floats) -> None:
    """Refuse a matrix in which large values, and not small ones, gather in groups.

    Once centred, distances have their outstanding eigenvalues below the rest, and similarities
    above. Euclidean, Manhattan, cosine and Jaccard distances have none above 0, so always pass.
    """
    if (m := len(block)) < FEWEST_ROWS or not (total := block.sum(dtype=np.float64)):
        return
    block = block / (total / (m * (m - 1)))  # so that the mean is 1
    block.flat[:: m + 1] = 1.0
    offsets = block.sum(axis=0) / m - 0.5
    block -= offsets
    block -= offsets[:, None]
    # The skew of the eigenvalues, against what random values would reach by chance.
    by_chance = max(0.1, min(16 / m**1.5, 0.5))
    if np.vdot(block @ block, block) <= by_chance * np.vdot(block, block) ** 1.5:
        return
    if np.linalg.eigvalsh(block)[-1] > 1 + ROUNDING * m:
        raise InputError(
            "The matrix looks like similarities with a zero diagonal: rows that resemble each "
            "other have large values. Pass distances, such as 1 - similarity."
        )


def check_function(function: Callable[[Any, Any], float], values: Floats) -> None:
    """Refuse a user's metric that depends on the order of two rows, or is a similarity."""
    from scipy.spatial.distance import cdist

    rows = _some_rows(len(values), MEASURED_ROWS)
    block = cdist(values[rows], values[rows], function)
    if not np.isfinite(block).all():
        return  # reported with any other distance that cannot be used
    if (differs := np.abs(block - block.T) > ROUNDING * np.abs(block).max()).any():
        i, j = np.argwhere(differs)[0]
        raise InputError(
            f"The metric is not symmetric: it gives {block[i, j]:g} from one row to another, and "
            f"{block[j, i]:g} back. Use the mean of the two directions."
        )
    if block.diagonal().mean() - block.mean() > ROUNDING * np.abs(block).max():
        raise InputError(
            "The metric is a similarity: it gives more from a row to itself than to others. "
            "Return a distance, such as 1 - similarity."
        )


@lru_cache(maxsize=16)
def _some_rows(n: int, count: int) -> Ints:
    return np.sort(np.random.default_rng(0).choice(n, min(n, count), replace=False))
