"""Signs that a matrix or a function is not what the metric says. Each looks at a few rows."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError

ROUNDING = 1e-5  # of a long distance: what single precision may leave of a zero
FEWEST_ROWS = 5  # with fewer, any of these signs can be chance
COMPARED_ROWS, WHOLE_ROWS, MEASURED_ROWS = 96, 24, 6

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
            "one, set metric to 'precomputed'. If its rows are points, set metric to 'l2'."
        )


def refuse_graph(cells: Cells, n: int) -> None:
    """Refuse zeros that stand for missing edges. Rows that are truly 0 apart are alike."""
    rows = _some_rows(n, COMPARED_ROWS)
    if n < FEWEST_ROWS or np.count_nonzero(cells(rows[:, None], rows)) > 0.75 * len(rows) ** 2:
        return
    rows, everyone = _some_rows(n, WHOLE_ROWS), np.arange(n)
    lines = cells(rows[:, None], everyone)
    is_zero = (lines == 0) & (everyone != rows[:, None])
    twins = (is_zero * np.random.default_rng(0).random(n)).argmax(axis=1)
    others = cells(twins[:, None], everyone)
    differ = is_zero.any(axis=1) & (2 * abs(lines - others).sum(axis=1) > (lines + others).sum(1))
    if differ.mean() > 0.5:
        raise InputError(
            f"About {is_zero.mean():.0%} of the matrix is 0, also between rows that differ, such "
            f"as {rows[differ][0]} and {twins[differ][0]}. It looks like a graph of neighbours or "
            "of similarities, where 0 means far apart. Pass every distance, or the points."
        )


def refuse_similarities(cells: Cells, n: int) -> None:
    """Refuse a matrix in which large values, and not small ones, gather in groups.

    Once centred, distances have their outstanding eigenvalues below the rest, and similarities
    above. Euclidean, Manhattan, cosine and Jaccard distances have none above 0, so always pass.
    """
    if n < FEWEST_ROWS:
        return
    rows = _some_rows(n, COMPARED_ROWS)
    block, m = cells(rows[:, None], rows).astype(np.float64), len(rows)
    block /= block.max() or 1.0
    level = block.sum() / (m * (m - 1))
    block.flat[:: m + 1] = level
    block -= block.mean(axis=0)
    block -= block.mean(axis=1)[:, None]
    # The skew of the eigenvalues, against what random values would reach by chance.
    by_chance = max(0.1, min(16 / m**1.5, 0.5))
    if np.vdot(block @ block, block) <= by_chance * np.vdot(block, block) ** 1.5:
        return
    if np.linalg.eigvalsh(block)[-1] > level * (1 + ROUNDING * m):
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
