"""One pass over all pairs of rows, reduced to a value for each row and cell.

This is the only part of the pair statistics that touches distances.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.points import Points
from clustval.data.settings import Settings
from clustval.data.threads import blocks
from clustval.kernels import pairs as kernels
from clustval.kernels.distances import sum_square
from clustval.kernels.pairs import GREATEST, LEAST, SUM, WIDEST_STRIP
from clustval.statistics.distances import between, middle

STRIP = 256
MATRIX_STRIP = 8192
TILE_CELLS = 2**16
MAX_DIRECT_COLUMNS = 12
# Visiting a pair once needs strips that lie within one cell, which only pays if cells are large.
MIN_MIRRORED_CELL = 48
BANDS = 128  # about as many tasks as a cluster gets from one mirrored pass


class Strips:
    """Points in `strip_order`, in the form that the fastest kernel for their metric reads."""

    def __init__(self, points: Points, cells: Ints, layers: int) -> None:
        self.points, self.cells, self.layers = points, cells, layers
        self.n_cells = int(cells.max()) + 1
        self.weights = np.ones(len(points)) if points.weights is None else points.weights
        self.is_euclidean = points.metric.name == "euclidean" and not points.is_sparse
        self.values, self.centered = points.values, None
        if self.is_euclidean and points.n_columns > MAX_DIRECT_COLUMNS:
            self.centered = _centered(points.values)
        elif self.is_euclidean and points.n_columns % 2:
            # An even number of columns halves the kernels to compile.
            self.values = np.column_stack([points.values, np.zeros(len(points))])

    def reduce(self, strip: slice, start: int = 0) -> tuple[Floats, Floats]:
        """Return `near` and `far` (see `kernels.pairs`) for the strip against rows from `start`."""
        near = blank(self.layers, self.n_cells, strip.stop - strip.start)
        far = np.empty((self.layers, len(self.points)))
        if not self.is_euclidean:
            self._reduce_any_metric(strip, start, near, far)
            return near, far
        rest = (strip.start, start, self.cells, self.weights, near, far)
        if self.centered is None:
            kernels.reduce_strip_directly(self.values, (0,) * self.values.shape[1], *rest)
        else:
            centered, norms = self.centered
            kernels.reduce_strip_by_products(self.values, centered, norms, *rest)
        if self.layers > 1:
            for squared in (near[LEAST:], far[LEAST:, start:]):
                np.sqrt(squared, out=squared)
        return near, far

    def _reduce_any_metric(self, strip: slice, start: int, near: Floats, far: Floats) -> None:
        own, weights, matrix = self.points.take(strip), self.weights, self.points.metric.matrix
        if matrix is not None and self.layers == 1 and _is_whole_square(self.points, matrix):
            sum_square(matrix, strip.start, self.cells, weights, near[SUM])
            return
        height = TILE_CELLS // len(own) * (16 if own.is_sparse else 1)  # it is transposed each time
        for rows in blocks(len(self.points), height, start):
            tile = between(self.points.take(rows), own)
            # A row is at distance 0 from itself, whatever rounding or a user's function says.
            both = np.arange(max(rows.start, strip.start), min(rows.stop, strip.stop))
            tile[both - rows.start, both - strip.start] = 0.0
            kernels.reduce_tile(tile, rows.start, self.cells, weights, weights[strip], near, far)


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
    width = max(4, min(usual, by_memory, by_time))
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
        nears = settings.spread(lambda rows: strips.reduce(rows)[0], plain, "Measuring distances")
        yield from zip(plain, map(finish, plain, nears))
    else:
        results = settings.map(
            lambda rows: finish(rows, strips.reduce(rows)[0]), plain, "Measuring distances"
        )
        yield from zip(plain, results)


def blank(layers: int, n_cells: int, width: int) -> Floats:
    """Return sums, and with three layers extremes too, over no distances at all."""
    reduced = np.zeros((layers, n_cells, width))
    if layers > 1:
        reduced[LEAST] = np.inf
    return reduced


def _scan_mirrored(strips: Strips, settings: Settings, width: int) -> Floats:
    whole = blank(strips.layers, strips.n_cells, len(strips.points))
    bounds = np.searchsorted(strips.cells, np.arange(strips.n_cells + 1)).tolist()
    # Each task returns a value for every later row, which on a cluster has to travel.
    height = width * (max(1, whole.shape[2] // (width * BANDS)) if settings.has_cluster else 1)
    bands = [rows for start, stop in pairwise(bounds) for rows in blocks(stop, height, start)]
    results = settings.spread(partial(_reduce_band, strips, width), bands, "Measuring distances")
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
    from clustval.statistics.device import MAX_QUERIES, DeviceRows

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
