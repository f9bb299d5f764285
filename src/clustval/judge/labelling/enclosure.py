"""Groups of rows that have a clear gap around them.

A group starts as the rows nearest to a probe. It stands if, going out from their centre, the rows
end at a gap that is wide beside their own spread.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustval.data.points import Points
from clustval.geometry.distances.between import between
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import stop_if_abandoned

PROBES, MAX_ROUNDS = 160, 60
# In squared distances from the centre, the gap exceeds so many deviations of the group's rows, and
# this share of how much farther they lie from their anchors.
GAP_DEVIATIONS, GAP_SHARE = 3.5, 0.35
FEWEST_SINGLE_COLUMNS = 30  # with so many, distances differ so little that float32 tells them


class Group(NamedTuple):
    """`rows` are places among the searched points, the most central first.

    From their centre, `radius` is their root mean square distance, and `clearance` the next row's.
    """

    rows: Ints
    radius: float
    clearance: float


def enclosed_groups(
    points: Points, reaches: Floats, is_searched: Bools, rng: np.random.Generator
) -> Iterator[Group]:
    """Yield groups of the searched points, given each point's distance to its nearest anchor."""
    rows, is_untried, measure = np.arange(len(points)), is_searched.copy(), _Squares(points)
    for _ in range(MAX_ROUNDS):
        stop_if_abandoned()
        untried = np.flatnonzero(is_untried[rows])
        if not len(untried) or len(rows) <= SMALLEST_CLUSTER:
            return
        # Few of the farthest, since they tend to come from the same groups.
        farthest = untried[np.argsort(-reaches[rows[untried]], kind="stable")[: PROBES // 4]]
        probes = np.union1d(farthest, rng.permutation(untried)[: PROBES - len(farthest)])
        is_untried[rows[probes]] = False
        seeds = measure.nearest(probes, SMALLEST_CLUSTER)
        is_free = np.ones(len(rows), bool)
        for some, squares in zip(seeds, measure.from_centers(seeds)):
            if is_free[some].all() and (group := _enclosed(squares, reaches, rows)):
                if is_free[group.rows].all():
                    yield group._replace(rows=rows[group.rows])
                is_free[group.rows] = False
        if is_free.all():
            return
        rows = rows[is_free]
        measure.keep(np.flatnonzero(is_free))


class _Squares:
    """Squared distances to the points, by matrix products if they have coordinates."""

    def __init__(self, points: Points) -> None:
        self.points, self.values = points, points.euclidean_values
        if self.values is not None and points.n_columns >= FEWEST_SINGLE_COLUMNS:
            self.values = self.values.astype(np.float32)

    def keep(self, rows: Ints) -> None:
        if self.values is None:
            self.points = self.points.take(rows)
        else:
            self.values = self.values[rows]

    def nearest(self, probes: Ints, count: int) -> Ints:
        return self.from_centers(probes[:, None]).argpartition(count, axis=1)[:, :count]

    def from_centers(self, groups: Ints) -> Floats:
        """Measure from the mean of each line of rows or, without coordinates, from its first."""
        if (values := self.values) is None:
            return between(self.points.take(groups[:, 0]), self.points) ** 2
        centers, size = values[groups].mean(axis=1), groups.shape[1]
        squares = (-2 * centers) @ values.T
        squares += np.einsum("ij,ij->i", values, values)
        squares += np.einsum("ij,ij->i", centers, centers)[:, None]
        if size > 1:  # each row pulled the centre towards itself
            squares[np.arange(len(groups))[:, None], groups] *= (size / (size - 1)) ** 2
        return squares


def _enclosed(squares: Floats, reaches: Floats, rows: Ints) -> Group | None:
    """Return the rows before the first wide gap, if there is one."""
    most = min(len(squares) - 1, max(len(squares) // 8, 50 * SMALLEST_CLUSTER))
    near = squares.argpartition(most)[: most + 1]
    near = near[squares[near].argsort()]
    offsets, counts = (squares[near] - squares[near[0]]).astype(np.float64), np.arange(most + 1) + 1
    means = offsets.cumsum() / counts
    deviations = np.sqrt((np.square(offsets).cumsum() / counts - means**2).clip(min=0))
    gains = (reaches[rows[near]] ** 2 - squares[near]).cumsum() / counts
    is_end = np.diff(offsets) > np.maximum(GAP_DEVIATIONS * deviations, GAP_SHARE * gains)[:-1]
    n_distinct = np.cumsum(np.diff(offsets) > 0)  # copies of a few outliers are no group
    if not len(ends := np.flatnonzero(is_end & (n_distinct >= SMALLEST_CLUSTER))):
        return None
    inside, following = near[: ends[0] + 1], near[ends[0] + 1]
    return Group(inside, *np.sqrt(np.abs([squares[inside].mean(), squares[following]])))
