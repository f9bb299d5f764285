"""The search for each row's two nearest centres, which k-means and the centre indices share."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from clustval.geometry.distances.center_kernels import TILE, square_to_center
from clustval.geometry.distances.product_kernels import (
    CANCELLATION,
    TOGETHER,
    add_products,
    in_groups,
    shift,
)
from clustval.runtime import simd
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import inner_step, summing_kernel
from clustval.runtime.simd import LANES, Lanes, load, store

Ranking: TypeAlias = tuple[Lanes, Lanes, Lanes]  # the nearest, its squared distance, and the next

NEAREST, FIRST, SECOND = range(3)  # the lines of an array of rankings

BATCH = 2048  # rows whose answers stay in cache
GROUP = 2 * LANES
MAX_DIRECT_COLUMNS = 24


def nearest_center_distances(values: Floats, excluded: Ints, centers: Floats, out: Floats) -> None:
    """Fill the distance from each row i to the nearest centre other than number excluded[i]."""
    for rows, found in _batches(values, centers):
        _other_distances(found, excluded[rows], out[rows])


def nearest_centers(values: Floats, centers: Floats, out: Ints) -> None:
    """Fill the number of each row's nearest centre, the first of equals."""
    for rows, found in _batches(values, centers):
        out[rows] = found[NEAREST, : rows.stop - rows.start]


def _batches(values: Floats, centers: Floats) -> Iterator[tuple[slice, Floats]]:
    search = by_products if values.shape[1] > MAX_DIRECT_COLUMNS else by_subtracting
    size = min(8 * BATCH, len(values))
    picks, found = np.arange(size), np.empty((3, size + GROUP))
    for start in range(0, len(values), size):
        count = min(size, len(values) - start)
        search(values[start:], picks[:count], centers, found)
        yield slice(start, start + count), found


@summing_kernel
def _other_distances(found: Floats, excluded: Ints, out: Floats) -> None:
    for i in range(len(out)):
        nearest, first, second = found[NEAREST, i], found[FIRST, i], found[SECOND, i]
        out[i] = math.sqrt(second if nearest == excluded[i] else first)


@summing_kernel
def by_subtracting(values: Floats, picks: Ints, centers: Floats, found: Floats) -> None:
    """Fill the `Ranking` of each picked row, with lanes that run across the rows.

    `found` needs room for a whole last group.
    """
    columns = np.zeros((values.shape[1], TILE + LANES))  # a power of two would crowd cache sets
    for start in range(0, len(picks), TILE):
        tile = picks[start : start + TILE]
        for axis in range(values.shape[1]):
            for i in range(len(tile)):
                columns[axis, i] = values[np.uint64(tile[i]), axis]
        for i in range(0, len(tile), GROUP):
            left = right = _unranked()
            for cluster in range(len(centers)):
                a, b = group_squares(columns, i, centers, cluster)
                number = simd.filled(cluster)
                left, right = _rank(left, number, a), _rank(right, number, b)
            _keep(left, found, start + i)
            _keep(right, found, start + i + LANES)


@inner_step
def group_squares(columns: Floats, i: int, centers: Floats, cluster: int) -> tuple[Lanes, Lanes]:
    """Return the squared distances from a centre to the transposed rows i, ..., in two halves."""
    a = b = simd.filled(0.0)
    for axis in range(centers.shape[1]):
        x = load(columns, (axis, i)) - centers[np.uint64(cluster), axis]
        y = load(columns, (axis, i + LANES)) - centers[np.uint64(cluster), axis]
        a, b = a + x * x, b + y * y
    return a, b


@summing_kernel
def by_products(values: Floats, picks: Ints, centers: Floats, found: Floats) -> None:
    """The same for many columns, with lanes that run across the centres."""
    (k, d), origin = centers.shape, centers[0]
    width = -(-k // LANES) * LANES
    shifted, numbers, center_norms = np.empty((width, d)), np.empty(width), np.empty(width)
    for i in range(width):
        norm = shift(centers, min(i, k - 1), origin, -2.0, shifted, i)
        numbers[i], center_norms[i] = i, norm if i < k else np.inf
    columns, rows, norms = in_groups(shifted), np.empty((TOGETHER, d)), np.empty(TOGETHER)
    rankings = np.empty((3, TOGETHER * LANES))
    for top in range(0, len(picks), TOGETHER):
        for j in range(TOGETHER):
            norms[j] = shift(values, picks[min(top + j, len(picks) - 1)], origin, 1.0, rows, j)
            _keep(_unranked(), rankings, j * LANES)
        for group in range(len(columns)):
            own, names = load(center_norms, group * LANES), load(numbers, group * LANES)
            sums = add_products((own, own, own, own), rows, columns, group, 0, d)
            for j in range(TOGETHER):
                _keep(_rank(_kept(rankings, j * LANES), names, sums[j]), rankings, j * LANES)
        for j in range(min(TOGETHER, len(picks) - top)):
            ranking, i = _kept(rankings, j * LANES), top + j
            found[NEAREST, i], found[FIRST, i], found[SECOND, i] = _settle(
                ranking, norms[j], values, picks[i], centers
            )


@inner_step
def _settle(
    ranking: Ranking, norm: float, values: Floats, row: int, centers: Floats
) -> tuple[float, float, float]:
    """Fold a row's lanes, and measure again where products leave doubt or too few digits."""
    numbers, firsts, seconds = ranking
    least = simd.least(firsts)
    nearest = simd.least(simd.where_less(least, firsts, np.inf, numbers))
    others = simd.where_less(simd.absolute(numbers - nearest), 0.5, seconds, firsts)
    least, following = least + norm, simd.least(others) + norm
    if not following - least > CANCELLATION * (norm + least):  # also where they overflowed
        return _exactly(values, row, centers)
    if least < CANCELLATION * norm:
        least = square_to_center(values, row, centers, int(nearest))
    return nearest, least, following


@inner_step
def _exactly(values: Floats, row: int, centers: Floats) -> tuple[float, float, float]:
    nearest, least, following = 0.0, np.inf, np.inf
    for cluster in range(len(centers)):
        square = square_to_center(values, row, centers, cluster)
        nearest = cluster if square < least else nearest
        least, following = min(least, square), min(following, max(least, square))
    return nearest, least, following


@inner_step
def _unranked() -> Ranking:
    """Centre 0 stands in, so that a row whose squares overflow still gets one that exists."""
    return simd.filled(0.0), simd.filled(np.inf), simd.filled(np.inf)


@inner_step
def _rank(so_far: Ranking, numbers: Lanes, squares: Lanes) -> Ranking:
    nearest, first, second = so_far
    return (
        simd.where_less(squares, first, numbers, nearest),
        simd.minimum(first, squares),
        simd.minimum(second, simd.maximum(first, squares)),
    )


@inner_step
def _keep(ranking: Ranking, table: Floats, place: int) -> None:
    store(table, (NEAREST, place), ranking[0])
    store(table, (FIRST, place), ranking[1])
    store(table, (SECOND, place), ranking[2])


@inner_step
def _kept(table: Floats, place: int) -> Ranking:
    return load(table, (NEAREST, place)), load(table, (FIRST, place)), load(table, (SECOND, place))
