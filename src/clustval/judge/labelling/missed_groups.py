"""Tight, distinct groups among the rows that lie far from every anchor.

They had too few rows in the sample to show. A group starts as the rows nearest to a random remote
one, and stands if the shell between it and the nearest anchor is empty.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.runtime.arrays import Bools, Floats, Ints

PROBES, MAX_ROUNDS = 200, 40
# Beyond the group's own squared radius, as shares of the squared distance to the nearest anchor:
# where its rows end, and where the empty shell around them does.
INSIDE, SHELL = 0.2, 0.6
STRAGGLERS = 0.04  # in the shell, per row of the group


class Group(NamedTuple):
    """`rows` are places among the searched points, and `seeds` those that it was found by."""

    rows: Ints
    seeds: Ints


def missed_groups(anchors: Dataset, points: Points, is_remote: Bools) -> Iterator[Group]:
    """Yield groups of the remote points. The other points can only fill a shell."""
    reaches = nearest_rows(anchors, points).distances[:, 0] ** 2
    is_free, is_untried, rng = is_remote.copy(), is_remote.copy(), anchors.settings.rng()
    for _ in range(MAX_ROUNDS):
        free, untried = np.flatnonzero(is_free), np.flatnonzero(is_untried & is_free)
        if len(free) < SMALLEST_CLUSTER or not len(untried):
            return
        farthest = untried[np.argsort(-reaches[untried], kind="stable")[: PROBES // 4]]
        probes = np.union1d(farthest, rng.permutation(untried)[:PROBES])
        among = Dataset(points.take(free), anchors.settings)
        seeds = free[nearest_rows(among, points.take(probes), SMALLEST_CLUSTER).rows]
        is_untried[probes] = False
        watched, n_free = np.flatnonzero(is_free | ~is_remote), len(free)
        centers = centers_of(points, seeds)
        gaps = nearest_rows(anchors, centers).distances[:, 0] ** 2
        for some, gap, squares in zip(seeds, gaps, _squares(centers, points.take(watched))):
            if is_free[some].all():
                inside = _enclosed(squares, watched.searchsorted(some), reaches[watched], gap)
                if len(inside):
                    is_free[watched[inside]] = False
                    yield Group(watched[inside], some)
        if np.count_nonzero(is_free) == n_free:
            return


def centers_of(points: Points, groups: Ints | list[Ints]) -> Points:
    """Return the mean of each group of rows or, where there are only distances, its first row."""
    if (values := points.euclidean_values) is None:
        return points.take(np.array([rows[0] for rows in groups]))
    return Points.of_array(np.array([values[rows].mean(axis=0) for rows in groups]))


def _squares(centers: Points, points: Points) -> Floats:
    if (values := points.euclidean_values) is None:
        return between(centers, points) ** 2
    squares = (-2 * centers.values) @ values.T
    squares += np.einsum("ij,ij->i", values, values)
    squares += np.einsum("ij,ij->i", centers.values, centers.values)[:, None]
    return squares


def _enclosed(squares: Floats, seeds: Ints, reaches: Floats, gap: float) -> Ints:
    """Return the rows of the group around a centre, or none if it does not stand apart."""
    # Each seed pulled the centre towards itself.
    radius = np.sort(squares[seeds])[-2] * (len(seeds) / (len(seeds) - 1)) ** 2
    near = np.flatnonzero(squares < radius + SHELL * gap)
    inside = near[squares[near] < radius + INSIDE * gap]
    is_alone = len(near) - len(inside) <= STRAGGLERS * len(inside)
    if len(inside) < SMALLEST_CLUSTER or not is_alone:
        return inside[:0]
    is_tighter = np.quantile(reaches[inside] - squares[inside], 0.1) > SHELL * gap
    has_copies = len(np.unique(squares[inside].astype(np.float32))) < SMALLEST_CLUSTER
    return inside if is_tighter and not has_copies else inside[:0]
