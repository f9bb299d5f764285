"""Density peaks."""

import math

import numpy as np

from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.partition import Partition
from clustval.geometry.distances.all_pairs import map_earlier_rows, require_matrices
from clustval.geometry.spanning_tree.merges import Merges
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import require_choice
from clustval.runtime.ranges import require_positive

PAIRS_PER_CLOSE_PAIR = 50


@clusterer(source="Rodriguez and Laio (2014)", cost="n² d", takes=Takes.DISTANCES)
def density_peaks(data: Dataset, *, dc: float | None = None, kernel: str = "cutoff") -> Cut:
    """Take as centres the k rows that are dense and far from any denser row.

    Every other row follows its nearest denser row. The "cutoff" kernel counts the rows within
    `dc`, and the "gaussian" one weighs them smoothly. By default 2% of the pairs lie within `dc`,
    which `info` has.
    """
    require_choice("kernel", kernel, ("cutoff", "gaussian"))
    if dc is not None:
        require_positive("dc", dc)
    require_matrices(data, "density_peaks", 2 / PAIRS_PER_CLOSE_PAIR, instead="'hdbscan'")
    unit = data.points.distance_unit
    radius = _default_radius(data) if dc is None else dc / unit
    densities = _densities(data, radius, kernel)
    ranked = np.argsort(-densities, kind="stable")
    parents, gaps = _nearest_earlier(data.take(ranked))
    # A repeat of another row is never a centre, not even ahead of a row of density 0.
    prominence = np.where(gaps[1:] > 0, densities[ranked[1:]] * gaps[1:], -1.0)
    joining = 1 + np.argsort(-prominence, kind="stable")[::-1]
    merges = Merges(ranked[joining], ranked[parents[joining]], gaps[joining])
    return lambda k: Partition(merges.cut(k), info={"dc": radius * unit})


def _default_radius(data: Dataset) -> float:
    """Return the distance that 2% of the pairs reach, or the least positive one if that is 0."""
    n = len(data)
    rank, limit, n_zeros = math.ceil(n * (n - 1) / 2 / PAIRS_PER_CLOSE_PAIR), math.inf, 0

    def below_limit(rows: slice, block: Floats) -> Floats:
        return _earlier_only(rows, block)[block < limit]

    held, n_held = [np.empty(0)], 0
    for found in map_earlier_rows(data, below_limit):
        held.append(found[found > 0])
        n_zeros, n_held = n_zeros + len(found) - len(held[-1]), n_held + len(held[-1])
        if n_held > 2 * rank:
            held, n_held = [_least(held, rank)], rank
            limit = held[0][-1]
    return float(_least(held, max(1, rank - n_zeros))[-1]) if n_held else 1.0


def _least(parts: list[Floats], count: int) -> Floats:
    """Return the `count` least values, the greatest of them last."""
    values = np.concatenate(parts)
    values.partition(count - 1)
    return values[:count].copy()


def _densities(data: Dataset, radius: float, kernel: str) -> Floats:
    def sums_of(rows: slice, block: Floats) -> Floats:
        block = _earlier_only(rows, block)
        if kernel == "cutoff":
            terms = block <= radius * (1 + 1e-9)
        else:
            terms = np.exp(-np.square(np.minimum(block, 30 * radius) / radius))
        sums = terms.sum(axis=0)
        sums[rows] += terms.sum(axis=1)
        return sums

    densities = np.zeros(len(data))
    for sums in map_earlier_rows(data, sums_of):
        densities[: len(sums)] += sums
    return densities


def _nearest_earlier(data: Dataset) -> tuple[Ints, Floats]:
    def nearest_of(rows: slice, block: Floats) -> tuple[Ints, Floats]:
        nearest = _earlier_only(rows, block).argmin(axis=1)
        return nearest, block[np.arange(len(block)), nearest]

    parents, gaps = zip(*map_earlier_rows(data, nearest_of))
    return np.concatenate(parents), np.concatenate(gaps)


def _earlier_only(rows: slice, block: Floats) -> Floats:
    """Put each row's own and later rows out of reach, in place."""
    block[:, rows][~np.tri(len(block), k=-1, dtype=np.bool_)] = np.inf
    return block
