"""One pass over all pairs of rows, reduced to a value for each row and cell.

This is the only part of the pair statistics that touches distances.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from clustval.data.points import Points
from clustval.geometry.distances.between import distances_to, middle
from clustval.geometry.distances.metric_kernels import sum_square
from clustval.geometry.distances.product_kernels import in_groups
from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime.alignment import aligned_zeros
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings
from clustval.runtime.simd import LANES
from clustval.runtime.threads import blocks
from clustval.statistics.pairs import block_kernels as kernels
from clustval.statistics.pairs.block_kernels import Tally

STRIP = 256
WIDEST_STRIP = 512
MATRIX_STRIP = 8192
TILE_CELLS = 2**16
MAX_DIRECT_COLUMNS = 6
MAX_OWN_PRODUCT_COLUMNS = 48  # beyond, the square roots matter little and BLAS is quickest
# Visiting a pair once needs strips that lie within one cell, which only pays if cells are large.
MIN_MIRRORED_CELL = 48
BANDS = 128  # about as many tasks as a cluster gets from one mirrored pass


class Strips:
    """Points in `strip_order`, in the form that the fastest kernel for their metric reads."""

    def __init__(self, points: Points, cells: Ints, layers: int) -> None:
        self.points, self.cells, self.layers = points, cells, layers
        self.n_cells = int(cells.max()) + 1
        self.weights = np.ones(len(points)) if points.weights is None else points.weights
        self.dense_metric = None if points.is_sparse else points.metric.name
        self.centered = None
        if self.dense_metric == "euclidean" and points.n_columns > MAX_OWN_PRODUCT_COLUMNS:
            self.centered = _centered(points.values)

    def reduce(self, strip: slice, start: int = 0) -> tuple[Floats, Floats]:
        """Return `near` and `far` (see `block_kernels`) for a strip against rows from `start`."""
        values, width = self.points.values, strip.stop - strip.start
        is_manhattan = self.dense_metric == "manhattan"
        is_direct = is_manhattan or values.shape[1] <= MAX_DIRECT_COLUMNS
        own = np.arange(strip.start, strip.stop + -width % (kernels.STEP if is_direct else LANES))
        own[width:] = strip.stop - 1
        weights = self.weights[own]
        weights[width:] = 0.0
        near = blank(self.layers, self.n_cells, len(own))
        far = np.empty((self.layers, len(self.points)))
        tally = Tally(self.cells, self.weights, weights, near, far)
        if self.dense_metric != "euclidean" and not is_manhattan:
            self._reduce_any_metric(own, start, tally)
        elif self.centered is not None:
            self._reduce_by_blas(own, start, tally, *self.centered)
        elif is_direct:
            columns = aligned_zeros(values.shape[1], len(own) + LANES)  # or they share cache sets
            columns[:, :-LANES] = values.take(own, axis=0).T
            kernels.reduce_directly(values, columns, start, tally, is_manhattan)
        else:
            kernels.reduce_by_products(values, values.take(own, axis=0), start, tally)
        return np.ascontiguousarray(near[:, :, :width]), far

    def _reduce_by_blas(
        self, own: Ints, start: int, tally: Tally, centered: Floats, norms: Floats
    ) -> None:
        values, columns, own_norms = self.points.values, -2 * centered[own].T, norms[own]
        exact, buffer = in_groups(values[own]), np.empty((WIDEST_STRIP, len(own)))
        for rows in blocks(len(values), len(buffer), start):
            tile = np.matmul(centered[rows], columns, out=buffer[: rows.stop - rows.start])
            kernels.reduce_products(tile, norms[rows], own_norms, values, exact, rows.start, tally)

    def _reduce_any_metric(self, own: Ints, start: int, tally: Tally) -> None:
        matrix = self.points.metric.matrix
        if matrix is not None and self.layers == 1 and _is_whole_square(self.points, matrix):
            sum_square(matrix, own[0], own[-1] + 1, self.cells, self.weights, tally.near[SUM])
            return
        is_costly = self.points.metric.function is not None  # so repeated rows are not measured
        measure = distances_to(self.points, self.points.take(np.unique(own) if is_costly else own))
        for rows in blocks(len(self.points), TILE_CELLS // len(own), start):
            tile = measure(rows).take(own - own[0], axis=1) if is_costly else measure(rows)
            # A row is at distance 0 from itself, whatever rounding or a user's function says.
            both = np.flatnonzero((rows.start <= own) & (own < rows.stop))
            tile[own[both] - rows.start, both] = 0.0
            kernels.reduce_tile(tile, rows.start, tally)


def strip_order(points: Points, cells: Ints) -> Ints:
    """Return the rows sorted by cell or, for a matrix, which is quickest read so, as they are."""
    if points.metric.matrix is not None:
        return np.arange(len(cells))
    # NumPy sorts 16-bit numbers by radix, in linear time.
    return (cells.astype(np.uint16) if len(cells) <= 2**16 else cells).argsort(kind="stable")


def scan(
    strips: Strips, settings: Settings, finish: Callable[[slice, Floats], list[Floats]]
) -> Iterator[tuple[slice, list[Floats]]]:
    """Yield each strip with finish(strip, near), where `near` covers all rows."""
    n = len(strips.points)
    if settings.device == "cuda" and strips.points.euclidean_values is not None:
        yield from _scan_on_device(strips, settings, finish)
        return
    column_bytes = 8 * strips.layers * strips.n_cells
    # The width must not depend on the number of threads, or the rounding would.
    by_memory = settings.budget // (16 * column_bytes)
    by_time = max(32, 10**10 // max(n, strips.points.values.size))
    is_sorted = strips.points.metric.matrix is None
    usual = n if n <= WIDEST_STRIP else STRIP if is_sorted else MATRIX_STRIP
    by_cells = 32 + 8 * n // strips.n_cells  # with tiny cells, fresh memory costs more than pairs
    width = max(4, min(usual, by_memory, by_time, n if n <= STRIP or not is_sorted else by_cells))
    width -= width % kernels.STEP if kernels.STEP < width < n else 0
    plain = blocks(n, width)
    is_mirrored = (
        is_sorted
        and n > max(WIDEST_STRIP, MIN_MIRRORED_CELL * strips.n_cells)
        and column_bytes * n <= settings.budget // 2
    )
    if is_mirrored:
        whole = _scan_mirrored(strips, settings, width)
        for rows in blocks(n, 16 * width):
            yield rows, finish(rows, np.ascontiguousarray(whole[:, :, rows]))
    elif settings.has_cluster:  # `finish` writes to arrays here, so it cannot go along
        nears = settings.map_distributed(
            lambda rows: strips.reduce(rows)[0], plain, "Measuring distances"
        )
        yield from zip(plain, map(finish, plain, nears))
    else:
        results = settings.map(
            lambda rows: finish(rows, strips.reduce(rows)[0]), plain, "Measuring distances"
        )
        yield from zip(plain, results)


def blank(layers: int, n_cells: int, width: int) -> Floats:
    """Return sums, and with three layers extremes too, over no distances at all."""
    reduced = aligned_zeros(layers, n_cells, width)
    if layers > 1:
        reduced[LEAST] = np.inf
    return reduced


def _scan_mirrored(strips: Strips, settings: Settings, width: int) -> Floats:
    whole = blank(strips.layers, strips.n_cells, len(strips.points))
    bounds = np.searchsorted(strips.cells, np.arange(strips.n_cells + 1)).tolist()
    # Each task returns a value for every later row, which on a cluster has to travel.
    height = width * (max(1, whole.shape[2] // (width * BANDS)) if settings.has_cluster else 1)
    bands = [rows for start, stop in pairwise(bounds) for rows in blocks(stop, height, start)]
    results = settings.map_distributed(
        partial(_reduce_band, strips, width), bands, "Measuring distances"
    )
    for rows, (near, far) in zip(bands, results):
        _combine(whole[:, :, rows], near)
        _combine(whole[:, strips.cells[rows.start], rows.stop :], far)
    return whole


def _reduce_band(strips: Strips, width: int, band: slice) -> tuple[Floats, Floats]:
    """Like `Strips.reduce` from the band's start, for strips of one cell. `far` starts after it."""
    first, *others = blocks(band.stop, width, band.start)
    near, far = strips.reduce(first, first.start)
    nears = [near]
    for rows in others:
        near, beyond = strips.reduce(rows, rows.start)
        _combine(near[:, strips.cells[rows.start]], far[:, rows])
        _combine(far[:, rows.stop :], beyond[:, rows.stop :])
        nears.append(near)
    return np.concatenate(nears, axis=2), far[:, band.stop :]


def _scan_on_device(
    strips: Strips, settings: Settings, finish: Callable[[slice, Floats], list[Floats]]
) -> Iterator[tuple[slice, list[Floats]]]:
    """Reduce strips as wide as memory allows on the GPU, and finish them in narrow pieces."""
    from clustval.geometry.gpu.launches import MAX_QUERIES, DeviceRows

    device, shape = DeviceRows(strips.points), (strips.layers, strips.n_cells)
    bounds = np.searchsorted(strips.cells, np.arange(strips.n_cells + 1))
    width = min(MAX_QUERIES, settings.budget // (32 * strips.layers * strips.n_cells))

    def finish_piece(near: Floats, first: int, rows: slice) -> list[Floats]:
        return finish(rows, near[:, :, rows.start - first : rows.stop - first].copy())

    wide = blocks(len(strips.points), width)
    for strip in settings.track(wide, "Measuring distances", len(wide)):
        near = device.reduce(strip, bounds, blank(*shape, strip.stop - strip.start))
        pieces = blocks(strip.stop, min(MATRIX_STRIP, width // 16), strip.start)
        yield from zip(pieces, settings.map(partial(finish_piece, near, strip.start), pieces))


def _is_whole_square(points: Points, matrix: Floats) -> bool:
    return matrix.ndim == 2 and np.array_equal(points.row_numbers, np.arange(len(matrix)))


def _combine(into: Floats, part: Floats) -> None:
    into[SUM] += part[SUM]
    if len(into) > 1:
        np.minimum(into[LEAST], part[LEAST], out=into[LEAST])
        np.maximum(into[GREATEST], part[GREATEST], out=into[GREATEST])


def _centered(values: Floats) -> tuple[Floats, Floats]:
    """Return the rows about their middle, and their squared norms there."""
    centered = values - middle(values)
    return centered, np.vecdot(centered, centered)
