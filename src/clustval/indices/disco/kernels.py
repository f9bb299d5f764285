"""Distances in a hierarchy. Nodes below n are rows, and node n + e is made by merge e."""

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def merged_nodes(first: Ints, second: Ints, children: Ints) -> None:
    """Find the two nodes that each edge of a sorted spanning tree joins."""
    n = len(first) + 1
    above = np.arange(2 * n - 1)
    for edge in range(n - 1):
        for side in range(2):
            node = second[edge] if side else first[edge]
            while above[node] != node:
                above[node] = above[above[node]]
                node = above[node]
            children[edge, side], above[node] = node, n + edge


@kernel
def reach_cluster(
    children: Ints, heights: Floats, is_member: Bools, sums: Floats, least: Floats
) -> None:
    """Give each row the sum and the least of the heights at which it meets the members."""
    n = len(is_member)
    counts = np.zeros(2 * n - 1)
    for row in range(n):
        counts[row] = is_member[row]
    for edge in range(n - 1):
        counts[n + edge] = counts[children[edge, 0]] + counts[children[edge, 1]]
    sums[-1], least[-1] = 0.0, np.inf
    for edge in range(n - 2, -1, -1):
        for side in range(2):
            node, met = children[edge, side], counts[children[edge, 1 - side]]
            sums[node] = sums[n + edge] + met * heights[edge]
            least[node] = heights[edge] if met else least[n + edge]
