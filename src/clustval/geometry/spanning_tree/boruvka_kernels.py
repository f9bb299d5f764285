"""The bookkeeping before and after the search in each round of Boruvka's method."""

from typing import NamedTuple

import numpy as np

from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


class Leads(NamedTuple):
    """What is known of each row's way out of its group.

    Its *partner* is the nearest row known to lie in another group, or -1 if none is. No row that
    the partner might have overlooked is nearer than its *floor*.
    """

    partners: Ints
    reaches: Floats
    floors: Floats


@kernel
def renew_partners(
    neighbors: Ints, distances: Floats, tags: Tags, leads: Leads, limits: Floats
) -> None:
    """Replace each partner that has joined its row's group by the best neighbour that has not.

    Also lower `limits[group]` to the least reach from the group to a partner.
    """
    groups, cores, ranks = tags
    partners, reaches, _ = leads
    for row in range(len(groups)):
        if partners[row] < 0:
            continue
        group = groups[row]
        if groups[partners[row]] == group:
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
def list_doubtful(order: Ints, groups: Ints, floors: Floats, limits: Floats, listed: Ints) -> int:
    """List in `order` the rows that may have a way out within their group's limit. Count them."""
    count = 0
    for position in range(len(order)):
        row = np.uint64(order[position])
        listed[np.uint64(count)] = row
        count += floors[row] <= limits[np.uint64(groups[row])]
    return count


@kernel
def adopt_answers(
    picks: Ints, rows: Ints, reaches: Floats, groups: Ints, leads: Leads, limits: Floats
) -> None:
    """Take in what a search has found for the rows `picks`, or has ruled out."""
    for row in picks:
        leads.floors[row] = max(leads.floors[row], reaches[row, 0])
        if rows[row, 0] >= 0:
            leads.partners[row], leads.reaches[row] = rows[row, 0], reaches[row, 0]
            limits[groups[row]] = min(limits[groups[row]], reaches[row, 0])


@kernel
def shortest_exits(tags: Tags, leads: Leads, limits: Floats, exits: Ints) -> None:
    """Set `exits[group]`, at first -1, to the row whose edge to its partner is the group's least.

    Equal edges are ordered by their lower rank, then their higher. One order for all groups is
    what keeps cycles out of the tree.
    """
    groups, _, ranks = tags
    partners, reaches, _ = leads
    for row in range(len(groups)):
        group = groups[row]
        if (partners[row] >= 0) & (reaches[row] == limits[np.uint64(group)]):
            held = exits[group]
            if held < 0 or _key(row, partners, ranks) < _key(held, partners, ranks):
                exits[group] = row


@kernel
def _key(row: int, partners: Ints, ranks: Ints) -> int:
    first, second = ranks[row], ranks[partners[row]]
    return min(first, second) * len(ranks) + max(first, second)
