"""Disjoint sets, as an array in which each entry names its parent."""

import numpy as np

from clustval.runtime.arrays import Ints
from clustval.runtime.compile import kernel


def components(n: int, first: Ints, second: Ints) -> Ints:
    """Label the connected parts of a graph on n rows, numbered by first row."""
    labels = np.arange(n)
    join_groups(first, second, labels, np.empty(len(first), np.bool_))
    return labels


@kernel
def join_groups(sources: Ints, targets: Ints, merged: Ints, needed: Ints) -> int:
    """Join each source group to its target, and return how many groups are left.

    `merged` starts as 0, 1, 2... and ends as each group's new number. `needed` marks the edges
    that joined two groups, since an edge can be chosen from both ends.
    """
    for edge in range(len(sources)):
        first, second = root(merged, sources[edge]), root(merged, targets[edge])
        needed[edge] = first != second
        merged[max(first, second)] = min(first, second)
    count = 0
    for group in range(len(merged)):  # a parent is lower than its child, so is renumbered first
        if merged[group] == group:
            merged[group] = count
            count += 1
        else:
            merged[group] = merged[merged[group]]
    return count


@kernel
def root(parents: Ints, group: int) -> int:
    """Return the top of a group's tree, and halve the path to it. A top is its own parent."""
    while parents[group] != group:
        parents[group] = parents[parents[group]]
        group = parents[group]
    return group
