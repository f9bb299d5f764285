"""The bookkeeping of one round of Boruvka's method. `kernels.nearest` does its searching.

Each row has a *partner*, the nearest row known to lie in another group, or -1 if none is.
"""

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel
from clustval.kernels.nearest import Tags


@kernel
def renew_partners(
    neighbors: Ints, distances: Floats, tags: Tags, partners: Ints, reaches: Floats, limits: Floats
) -> None:
    """Replace each partner that has joined its row's group by the best neighbour that has not.

    Also lower `limits[group]` to the least reach from the group to a partner.
    """
    groups, cores, ranks = tags
    for row in range(len(groups)):
        group = groups[row]
        if partners[row] >= 0 and groups[partners[row]] == group:
            best, least = -1, np.inf
            for place in range(neighbors.shape[1]):
                other = neighbors[row, place]
                if distances[row, place] > least:
                    break
                if groups[other] != group:
                    reach = max(distances[row, place], cores[row], cores[other])
                    if best < 0 or reach < least or (reach == least and ranks[other] < ranks[best]):
                        best, least = other, reach
            partners[row], reaches[row] = best, least
        limits[group] = min(limits[group], reaches[row])


@kernel
def shortest_exits(
    tags: Tags, partners: Ints, reaches: Floats, limits: Floats, exits: Ints
) -> None:
    """Set `exits[group]`, at first -1, to the row whose edge to its partner is the group's least.

    Equal edges are ordered by their lower rank, then their higher. One order for all groups is
    what keeps cycles out of the tree.
    """
    groups, _, ranks = tags
    for row in range(len(groups)):
        group = groups[row]
        if partners[row] >= 0 and reaches[row] == limits[group]:
            held = exits[group]
            if held < 0 or _key(row, partners, ranks) < _key(held, partners, ranks):
                exits[group] = row


@kernel
def join_groups(sources: Ints, targets: Ints, merged: Ints, needed: Ints) -> int:
    """Join each source group to its target, and return how many groups are left.

    `merged` starts as 0, 1, 2... and ends as each group's new number. `needed` marks the edges
    that joined two groups, since an edge can be chosen from both ends.
    """
    for edge in range(len(sources)):
        first, second = _root(merged, sources[edge]), _root(merged, targets[edge])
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
def _key(row: int, partners: Ints, ranks: Ints) -> int:
    first, second = ranks[row], ranks[partners[row]]
    return min(first, second) * len(ranks) + max(first, second)


@kernel
def _root(parents: Ints, group: int) -> int:
    while parents[group] != group:
        parents[group] = parents[parents[group]]
        group = parents[group]
    return group
