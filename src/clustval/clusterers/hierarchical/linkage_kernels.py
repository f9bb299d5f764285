"""Two ways to find the merges of a linkage, both described by Müllner (2011).

Each takes the clusters either as a table or as centres, with None for the other, which is then not
compiled. Each goes on after `done` merges for up to `steps` searches, and returns the new `done`.
A cluster is named by one of its rows.
"""

from typing import NamedTuple

import numpy as np

from clustval.clusterers.hierarchical.center_kernels import Centers, merge_centers, nearest_center
from clustval.clusterers.hierarchical.table_kernels import (
    LinkageTable,
    lowest,
    merge_in_table,
    nearest_in_table,
)
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step


class Progress(NamedTuple):
    """The merges so far, and what is known of the clusters that are left."""

    first: Ints
    second: Ints
    heights: Floats
    bounds: Floats  # at most the distance to any cluster that is no younger; infinite once gone
    partners: Ints  # the cluster that was found at that distance
    searched: Ints  # after how many merges it was found, or -1
    changed: Ints  # after how many merges each cluster last took part in one
    chain: Ints  # each is the nearest to the one before, and the last entry is the length


@inner_step
def follow_chain(
    table: LinkageTable | None, centers: Centers | None, progress: Progress, done: int, steps: int
) -> int:
    """Merge clusters that are each other's nearest, which is not in the order of the heights.

    On a table, ties fall as they do in SciPy.
    """
    chain = progress.chain
    length = chain[-1]
    while steps and done < len(progress.heights):
        if length == 0:
            chain[0], length = _least_bound(progress), 1
        tip = chain[length - 1]
        nearest, height = _nearest(table, centers, done, tip, chain[max(length - 2, 0)])
        # Rounding can lead further back than one step, which is as good as a tie.
        position = length - 2
        while position >= 0 and chain[position] != nearest:
            position -= 1
        if position < 0:
            chain[length], length = nearest, length + 1
        else:
            _merge(table, centers, progress, done, tip, nearest, height)
            done, length = done + 1, position
        steps -= 1
    chain[-1] = length
    return done


@inner_step
def merge_closest(
    table: LinkageTable | None, centers: Centers | None, progress: Progress, done: int, steps: int
) -> int:
    """Merge the closest two clusters each time. It also serves where a merge brings some closer."""
    _, _, heights, bounds, partners, searched, changed, _ = progress
    while steps and done < len(heights):
        one = _least_bound(progress)
        other = partners[one]
        if searched[one] < max(changed[one], changed[other]):
            partners[one], bounds[one] = _nearest(table, centers, done, one, one)
            searched[one] = done
        else:
            _merge(table, centers, progress, done, one, other, bounds[one])
            done = changed[one] = changed[other] = done + 1
        steps -= 1
    return done


@inner_step
def _least_bound(progress: Progress) -> int:
    return lowest(progress.bounds, progress.bounds, 0)


@inner_step
def _nearest(
    table: LinkageTable | None, centers: Centers | None, done: int, cluster: int, preferred: int
) -> tuple[int, float]:
    """Return the nearest other cluster and its distance. `preferred` wins a tie."""
    if table is not None:
        found = nearest_in_table(table, done, cluster, preferred)
    if centers is not None:
        found = nearest_center(centers, done, cluster, preferred)
    return found


@inner_step
def _merge(
    table: LinkageTable | None,
    centers: Centers | None,
    progress: Progress,
    done: int,
    one: int,
    other: int,
    height: float,
) -> None:
    if table is not None:
        kept = merge_in_table(table, done, one, other)
    if centers is not None:
        kept = merge_centers(centers, done, one, other)
    progress.first[done], progress.second[done], progress.heights[done] = one, other, height
    progress.bounds[one + other - kept], progress.bounds[kept] = np.inf, 0.0
