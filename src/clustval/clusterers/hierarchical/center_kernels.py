"""The clusters of Ward's or median linkage as their centres, which takes linear memory."""

from typing import NamedTuple

import numpy as np

from clustval.geometry.distances.euclidean_kernels import WIDTH, panel_squares
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, any_less, load, store


class Centers(NamedTuple):
    """The clusters that are left, packed into the first slots. The other slots are at infinity.

    A merge costs the squared distance of the centres, over the sum of the inverse sizes.
    """

    is_weighted: bool  # or else every cluster keeps the size of a row, which is median linkage
    panels: Floats
    inverse_sizes: Floats
    clusters: Ints  # in each slot
    slots: Ints  # of each cluster
    scratch: Floats


@kernel
def nearest_center(centers: Centers, done: int, cluster: int, preferred: int) -> tuple[int, float]:
    """Return the cluster that is cheapest to merge with, and the cost."""
    is_weighted, panels, inverse_sizes, clusters, slots, scratch = centers
    tip = slots[cluster]
    nearest, least, own = slots[preferred], np.inf, inverse_sizes[tip]
    if preferred != cluster:
        square = 0.0
        for axis in range(panels.shape[1]):
            square += (panels[_cell(nearest, axis)] - panels[_cell(tip, axis)]) ** 2
        least = square / (own + inverse_sizes[nearest])
    # Median linkage starts by searching from every row, so each can leave the later ones to theirs.
    for start in range(0, len(slots) - done if done or is_weighted else tip + 1, WIDTH):
        for part, squares in enumerate(panel_squares(panels, start // WIDTH, tip)):
            first = start + part * LANES
            if any_less(squares, least * (own + load(inverse_sizes, first))):
                store(scratch, 0, squares)
                for lane in range(LANES):
                    spread = own + inverse_sizes[first + lane]
                    if scratch[lane] < least * spread and first + lane != tip:
                        nearest, least = first + lane, scratch[lane] / spread
    return clusters[nearest], least


@kernel
def merge_centers(centers: Centers, done: int, one: int, other: int) -> int:
    """Merge two clusters, and return the one whose name the union takes."""
    is_weighted, panels, inverse_sizes, clusters, slots, _ = centers
    kept, freed = min(slots[one], slots[other]), max(slots[one], slots[other])
    last = len(slots) - done - 1
    share = inverse_sizes[kept] / (inverse_sizes[kept] + inverse_sizes[freed])
    for axis in range(panels.shape[1]):
        offset = panels[_cell(freed, axis)] - panels[_cell(kept, axis)]
        panels[_cell(kept, axis)] += share * offset
        panels[_cell(freed, axis)] = panels[_cell(last, axis)]
        panels[_cell(last, axis)] = np.inf
    if is_weighted:
        inverse_sizes[kept] = share * inverse_sizes[freed]
    inverse_sizes[freed], clusters[freed] = inverse_sizes[last], clusters[last]
    slots[clusters[freed]] = freed
    return clusters[kept]


@kernel
def _cell(slot: int, axis: int) -> tuple[int, int, int]:
    return slot // WIDTH, axis, slot % WIDTH
