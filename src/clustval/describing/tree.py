"""A small decision tree by Gini's impurity, grown best leaf first.

scikit-learn grows the same one, but takes longer to import than a small table takes to judge.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints

NO_GAIN = 1e-9  # of a node's weight, which is rounding


class Split(NamedTuple):
    """Rows up to `rank` in the feature at `place` go to the first child."""

    gain: float
    place: int
    rank: int
    children: tuple["Node", "Node"]


@dataclass(frozen=True, eq=False)
class Node:
    """Some of the rows: their `ranks` in each feature (a row of it), clusters and weights."""

    ranks: Ints
    codes: Ints
    weights: Floats
    depth: int = 0

    def grown(self, n_leaves: int, max_depth: int) -> dict["Node", Split]:
        """Return the splits of a tree from this node. Trees of other sizes reuse the search."""
        splits, leaves = dict[Node, Split](), [self]
        while len(leaves) < n_leaves:
            found = {e: e.best_split for e in leaves if e.depth < max_depth and e.best_split}
            if not found:
                break
            node, split = max(found.items(), key=lambda pair: pair[1].gain)
            splits[node] = split
            leaves = [each for each in leaves if each is not node] + list(split.children)
        return splits

    @cached_property
    def best_split(self) -> Split | None:
        clusters, codes = np.unique(self.codes, return_inverse=True)
        if len(clusters) < 2:
            return None
        cuts = [_best_cut(ranks, codes, self.weights) for ranks in self.ranks]
        place = int(np.argmax([gain for gain, _ in cuts]))
        gain, rank = cuts[place]
        if gain <= NO_GAIN * self.weights.sum():
            return None
        is_low = self.ranks[place] <= rank
        return Split(gain, place, rank, (self._child(is_low), self._child(~is_low)))

    def _child(self, rows: Bools) -> "Node":
        return Node(self.ranks[:, rows], self.codes[rows], self.weights[rows], self.depth + 1)


def _best_cut(ranks: Ints, codes: Ints, weights: Floats) -> tuple[float, int]:
    """Return by how much one feature can lower the weighted impurity, and at which rank."""
    (levels, places), k = np.unique(ranks, return_inverse=True), codes.max() + 1
    if len(levels) < 2:
        return 0.0, 0
    cells = np.bincount(places * k + codes, weights, len(levels) * k).reshape(-1, k)
    low, high = cells.cumsum(axis=0), cells[::-1].cumsum(axis=0)[::-1]
    gains = _purity(low[:-1]) + _purity(high[1:]) - _purity(high[:1])
    best = gains.argmax()
    return float(gains[best]), int(levels[best] + levels[best + 1]) // 2


def _purity(sides: Floats) -> Floats:
    return np.einsum("ij,ij->i", sides, sides) / sides.sum(axis=1).clip(min=1e-300)
