"""One pass over all pairs of rows, reduced to a value for each row and cell.

This is the only part of the pair statistics that touches distances.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from clustval.data.points import Points
from clustval.data.storage.precomputed import PrecomputedRows
from clustval.geometry.distances.between import distances_to, middle
from clustval.geometry.distances.product_kernels import in_groups
from clustval.geometry.distances.reductions import GREATEST, LEAST, SUM
from clustval.runtime.alignment import aligned_zeros
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings
from clustval.runtime.simd import LANES
from clustval.runtime.threads import blocks
from clustval.statistics.pairs import block_kernels as kernels
from clustval.statistics.pairs.block_kernels import Reduction

BLOCK_ROWS = 256
MAX_BLOCK_ROWS = 512
MATRIX_BLOCK_ROWS = 8192
TILE_CELLS = 2**16
MAX_DIRECT_COLUMNS = 6
MAX_OWN_PRODUCT_COLUMNS = 48  # beyond, the square roots matter little and BLAS is quickest
# Visiting a pair once needs blocks that lie within one cell, which only pays if cells are large.
MIN_MIRRORED_CELL = 48
CLUSTER_TASKS = 128  # about as many tasks as a cluster gets from one mirrored pass


class PairBlocks:
    """Points in `block_order`, in the form that the fastest kernel for their metric reads.

    Products lose the fewest digits about an `origin` near the blocks, by default the middle of all.
    """

    def __init__(
        self, points: Points, cells: Ints, layers: int, origin: Floats | None = None
    ) -> None:
        self.points, self.cells, self.layers = points, cells, layers
        self.n_cells = int(cells.max()) + 1
        self.weights = np.ones(len(points)) if points.weights is None else points.weights
        self.dense_metric = None if points.storage.array is None else points.metric.name
        self.centered = None
        if self.dense_metric == "euclidean" and points.n_columns > MAX_OWN_PRODUCT_COLUMNS:
            centered = points.values - (middle(points.values) if origin is None else origin)
            self.centered = centered, np.vecdot(centered, centered)

    def reduce(self, block: slice, start: int | None = None) -> tuple[Floats, Floats]:
        """Return `near` and `far` (see `block_kernels`) for a block against all rows.

        A block within one cell may be given a `start`, and then meets only the rows from there.
        """
        width = block.stop - block.start
        n_own, start = width if start == block.start else 0, start or 0
        is_manhattan = self.dense_metric == "manhattan"
        is_direct = is_manhattan or self.points.n_columns <= MAX_DIRECT_COLUMNS
        own = np.arange(block.start, block.stop + -width % (kernels.STEP if is_direct else LANES))
        own[width:] = block.stop - 1
        weights = self.weights[own]
        weights[width:] = 0.0
        near = blank(self.layers, self.n_cells, len(own))
        far = np.empty((self.layers, len(self.points)))
        reduction = Reduction(self.cells, self.weights, weights, near, far)
        if self.dense_metric != "euclidean" and not is_manhattan:
            self._reduce_any_metric(own, start, reduction)
        elif self.centered is not None:
            self._reduce_by_blas(own, start, reduction, *self.centered)
        elif is_direct:
            values = self.points.values
            columns = aligned_zeros(values.shape[1], len(own) + LANES)  # or they share cache sets
            columns[:, :-LANES] = values.take(own, axis=0).T
            kernels.reduce_directly(values, columns, start, n_own, reduction, is_manhattan)
            if n_own:
                combine(near[:, self.cells[start], :n_own], far[:, block])
        else:
            values = self.points.values
            kernels.reduce_by_products(values, values.take(own, axis=0), start, reduction)
        return np.ascontiguousarray(near[:, :, :width]), far

    def _reduce_by_blas(
        self, own: Ints, start: int, reduction: Reduction, centered: Floats, norms: Floats
    ) -> None:
        values, columns, own_norms = self.points.values, -2 * centered[own].T, norms[own]
        exact, buffer = in_groups(values[own]), np.empty((MAX_BLOCK_ROWS, len(own)))
        for rows in blocks(len(values), len(buffer), start):
            tile = np.matmul(centered[rows], columns, out=buffer[: rows.stop - rows.start])
            kernels.reduce_products(
                tile, norms[rows], own_norms, values, exact, rows.start, reduction
            )

    def _reduce_any_metric(self, own: Ints, start: int, reduction: Reduction) -> None:
        storage = self.points.storage
        matrix = storage.whole_square if isinstance(storage, PrecomputedRows) else None
        if matrix is not None and self.layers == 1:
            kernels.sum_square(
                matrix, own[0], own[-1] + 1, self.cells, self.weights, reduction.near[SUM]
            )
            return
        is_costly = self.points.metric.function is not None  # so repeated rows are not measured
        measure = distances_to(self.points, self.points.take(np.unique(own) if is_costly else own))
        for rows in blocks(len(self.points), TILE_CELLS // len(own), start):
            tile = measure(rows).take(own - own[0], axis=1) if is_costly else measure(rows)
            # A row is at distance 0 from itself, whatever rounding or a user's function says.
            both = np.flatnonzero((rows.start <= own) & (own < rows.stop))
            tile[own[both] - rows.start, both] = 0.0
            kernels.reduce_tile(tile, rows.start, reduction)


def block_order(points: Points, cells: Ints) -> Ints:
    """Return the rows sorted by cell or, for a matrix, which is quickest read so, as they are."""
    if points.storage.is_read_in_order:
        return np.arange(len(cells))
    # NumPy sorts 16-bit numbers by radix, in linear time.
    return (cells.astype(np.uint16) if len(cells) <= 2**16 else cells).argsort(kind="stable")


def scan(
    pairs: PairBlocks, settings: Settings, finish: Callable[[slice, Floats], list[Floats]]
) -> Iterator[tuple[slice, list[Floats]]]:
    """Yield each block with finish(block, near), where `near` covers all rows."""
    n = len(pairs.points)
    if settings.device == "cuda" and pairs.points.euclidean_values is not None:
        yield from _scan_on_device(pairs, settings, finish)
        return
    column_bytes = 8 * pairs.layers * pairs.n_cells
    # The width must not depend on the number of threads, or the rounding would.
    by_memory = settings.budget // (16 * column_bytes)
    by_time = max(32, 10**10 // max(n, pairs.points.storage.size))
    is_sorted = not pairs.points.storage.is_read_in_order
    usual = n if n <= MAX_BLOCK_ROWS else BLOCK_ROWS if is_sorted else MATRIX_BLOCK_ROWS
    by_cells = 32 + 8 * n // pairs.n_cells  # with tiny cells, fresh memory costs more than pairs
    width = max(
        4, min(usual, by_memory, by_time, n if n <= BLOCK_ROWS or not is_sorted else by_cells)
    )
    width -= width % kernels.STEP if kernels.STEP < width < n else 0
    plain = blocks(n, width)
    is_mirrored = (
        is_sorted
        and n > max(MAX_BLOCK_ROWS, MIN_MIRRORED_CELL * pairs.n_cells)
        and column_bytes * n <= settings.budget // 2
    )
    if is_mirrored:
        whole = _scan_mirrored(pairs, settings, width)
        for rows in blocks(n, 16 * width):
            yield rows, finish(rows, np.ascontiguousarray(whole[:, :, rows]))
    elif settings.has_cluster:  # `finish` writes to arrays here, so it cannot go along
        nears = settings.map_distributed(
            lambda rows: pairs.reduce(rows)[0], plain, "Measuring distances"
        )
        yield from zip(plain, map(finish, plain, nears))
    else:
        results = settings.map(
            lambda rows: finish(rows, pairs.reduce(rows)[0]), plain, "Measuring distances"
        )
        yield from zip(plain, results)


def blank(layers: int, n_cells: int, width: int) -> Floats:
    """Return sums, and with three layers extremes too, over no distances at all."""
    reduced = aligned_zeros(layers, n_cells, width)
    if layers > 1:
        reduced[LEAST] = np.inf
    return reduced


def _scan_mirrored(pairs: PairBlocks, settings: Settings, width: int) -> Floats:
    whole = blank(pairs.layers, pairs.n_cells, len(pairs.points))
    bounds = np.searchsorted(pairs.cells, np.arange(pairs.n_cells + 1)).tolist()
    # Each task returns a value for every later row, which on a cluster has to travel.
    height = width * (
        max(1, whole.shape[2] // (width * CLUSTER_TASKS)) if settings.has_cluster else 1
    )
    runs = [rows for start, stop in pairwise(bounds) for rows in blocks(stop, height, start)]
    results = settings.map_distributed(
        partial(reduce_run, pairs, width), runs, "Measuring distances"
    )
    for rows, (near, far) in zip(runs, results):
        combine(whole[:, :, rows], near)
        combine(whole[:, pairs.cells[rows.start], rows.stop :], far)
    return whole


def reduce_run(
    pairs: PairBlocks, width: int, run: slice, meets_itself: bool = True
) -> tuple[Floats, Floats]:
    """Like `PairBlocks.reduce` for a run of blocks of one cell. `far` starts after the run."""
    first, *others = blocks(run.stop, width, run.start)
    near, far = pairs.reduce(first, first.start if meets_itself else run.stop)
    nears = [near]
    for rows in others:
        near, beyond = pairs.reduce(rows, rows.start if meets_itself else run.stop)
        if meets_itself:
            combine(near[:, pairs.cells[rows.start]], far[:, rows])
        later = rows.stop if meets_itself else run.stop
        combine(far[:, later:], beyond[:, later:])
        nears.append(near)
    return np.concatenate(nears, axis=2) if others else near, far[:, run.stop :]


def _scan_on_device(
    pairs: PairBlocks, settings: Settings, finish: Callable[[slice, Floats], list[Floats]]
) -> Iterator[tuple[slice, list[Floats]]]:
    """Reduce blocks as wide as memory allows on the GPU, and finish them in narrow pieces."""
    from clustval.geometry.gpu.launches import MAX_QUERIES, DeviceRows

    device, shape = DeviceRows(pairs.points), (pairs.layers, pairs.n_cells)
    bounds = np.searchsorted(pairs.cells, np.arange(pairs.n_cells + 1))
    width = min(MAX_QUERIES, settings.budget // (32 * pairs.layers * pairs.n_cells))

    def finish_piece(near: Floats, first: int, rows: slice) -> list[Floats]:
        return finish(rows, near[:, :, rows.start - first : rows.stop - first].copy())

    wide = blocks(len(pairs.points), width)
    for block in settings.track(wide, "Measuring distances", len(wide)):
        near = device.reduce(block, bounds, blank(*shape, block.stop - block.start))
        pieces = blocks(block.stop, min(MATRIX_BLOCK_ROWS, width // 16), block.start)
        yield from zip(pieces, settings.map(partial(finish_piece, near, block.start), pieces))


def combine(into: Floats, part: Floats) -> None:
    into[SUM] += part[SUM]
    if len(into) > 1:
        np.minimum(into[LEAST], part[LEAST], out=into[LEAST])
        np.maximum(into[GREATEST], part[GREATEST], out=into[GREATEST])
