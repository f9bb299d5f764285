"""Copies to and from the GPU, and the launches of `geometry.gpu.kernels`.

Importing this module loads numba's CUDA target, so callers do it only once they use the device.
"""

import math
import threading
import warnings
from functools import cached_property
from typing import Any

import numpy as np
from numba import cuda

from clustval.data.dataset import Dataset, cached_on_data
from clustval.data.points import Points
from clustval.geometry.gpu import kernels
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError
from clustval.runtime.threads import blocks, stop_if_abandoned

# These are fixed, not read from the card, so that every card rounds alike.
FULL_GRID = 1024  # blocks; an H100 holds about 500 of ours at once
MAX_QUERIES = 2**20  # of one launch: a grid's second dimension must stay under 65,536
LAUNCH_WORK = 2**41  # pairs times columns: under a second's arithmetic, so that Ctrl-C works
LEAST_PART = 1024  # rows; each part of a search must first fill its own answers

_launching = threading.Lock()


class DeviceRows:
    """The coordinates and weights of some points, on the GPU."""

    def __init__(self, points: Points) -> None:
        needed, total = points.values.nbytes, cuda.current_context().get_memory_info().total
        if needed > 0.8 * total:
            raise InputError(
                f"The rows take {needed / 2**30:.1f} GB, too much for a GPU of "
                f"{total / 2**30:.1f} GB. Pass {setting('device', 'cpu')}, or use fewer rows."
            )
        self.points, self.values = points, _upload(points.values)
        self.weights = _upload(np.ones(len(points)) if points.weights is None else points.weights)

    def reduce(self, block: slice, bounds: Ints, blank: Floats) -> Floats:
        """Return `blank` with the block's distances to each cell, bounds[c]:bounds[c + 1]."""
        near, width = _upload(blank), block.stop - block.start
        grid, factor = (len(bounds) - 1, _query_blocks(width)), self.points.metric.square_factor
        fixed = (self.values, self.weights, _upload(bounds), block.start)
        for span in self._spans(width):
            _launch(kernels.reduce_pairs, grid, *fixed, span.start, span.stop, factor or 0.0, near)
        return near.copy_to_host()

    def shortlists(
        self,
        tags: Tags,
        queries: Points,
        asking: Tags,
        picks: Ints,
        size: int,
        room: int,
    ) -> Ints:
        """Return for each pick some rows, or -1, among which are its `size` answers.

        `room` is how many rows the lists may hold in all.
        """
        n_blocks = _query_blocks(len(picks))
        # Few queries cannot fill the card, so the rows are then searched in parts.
        by_rows = len(self.points) // max(LEAST_PART, size)
        parts = max(1, min(FULL_GRID // n_blocks, by_rows, room // (size * len(picks))))
        shape = (parts, size, len(picks))
        rows, reaches = _upload(np.full(shape, -1)), _upload(np.full(shape, np.inf))
        if queries is self.points:
            lines, asked, norms = picks, self.values, self._norms[picks]
        else:
            some = queries.values[picks]
            lines, asked, norms = np.arange(len(picks)), _upload(some), kernels.least_norms(some)
        searched = (self.values, _upload(self._norms), tuple(map(_upload, tags)))
        own_tags = tuple(map(_upload, (asking.groups[picks], asking.cores[picks], norms)))
        fixed = (*searched, asked, own_tags, _upload(lines))
        grid = (parts, n_blocks)
        for span in self._spans(len(picks)):
            _launch(kernels.search_rows, grid, *fixed, span.start, span.stop, rows, reaches)
        return np.ascontiguousarray(rows.copy_to_host().reshape(-1, len(picks)).T)

    def pull(self, rows: slice, centers: Floats, fuzzifier: float) -> tuple[Floats, Floats, float]:
        """Return the masses, offsets and cost of `cmeans.Pull` for these rows."""
        width, n_blocks = rows.stop - rows.start, math.ceil(centers.size / kernels.THREADS)
        parts = max(1, min(FULL_GRID // n_blocks, width // kernels.ROWS))
        pulls = cuda.device_array((len(centers), width))
        sums = cuda.device_array((3, parts, *centers.shape))
        shared_by_both = (rows.start, _upload(centers))
        weighing = (self.values, self.weights, *shared_by_both, float(fuzzifier), pulls)
        _launch(kernels.weigh_rows, (_query_blocks(width),), *weighing)
        _launch(kernels.sum_pulls, (n_blocks, parts), self.values, *shared_by_both, pulls, sums)
        masses, offsets, costs = sums.copy_to_host().sum(axis=1)
        return masses[:, 0].copy(), offsets, float(costs.sum())

    @cached_property
    def _norms(self) -> Floats:
        return kernels.least_norms(self.points.values)

    def _spans(self, n_queries: int) -> list[slice]:
        """Cut the rows into whole tiles for one launch each."""
        n, d = self.points.values.shape
        # Fewer queries leave part of the card idle, and are no quicker.
        busy = max(n_queries, FULL_GRID * kernels.QUERIES // 8)
        tiles = LAUNCH_WORK // (busy * (d + kernels.AXES) * kernels.ROWS)
        return blocks(n, max(1, tiles) * kernels.ROWS)


@cached_on_data
def device_rows(data: Dataset) -> DeviceRows:
    """Return the data's rows on the GPU, where they stay as long as the data set lives."""
    return DeviceRows(data.points)


def _query_blocks(n_queries: int) -> int:
    return math.ceil(n_queries / kernels.QUERIES)


def _upload(array: Floats) -> Any:
    return cuda.to_device(np.ascontiguousarray(array))


def _launch(kernel: Any, grid: tuple[int, ...], *arguments: Any) -> None:
    """Run a kernel to its end. Our threads take turns, since one launch can fill the card."""
    stop_if_abandoned()
    with _launching, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Grid size")  # numba's remark on small data
        kernel[grid, kernels.THREADS](*arguments)
        cuda.synchronize()
