"""How the rows pull on fuzzy centres, summed over blocks on any device."""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset, cached_on_data
from clustval.runtime.arrays import Floats
from clustval.runtime.chunks import fold
from clustval.runtime.threads import blocks
from clustval.statistics.fuzzy import kernels

BLOCK_WORK = 2**23
DEVICE_BLOCK_CELLS = 2**25  # rows times centres, each a number on the GPU


class Pull(NamedTuple):
    """What a block of rows does to each centre in one round. Blocks merge.

    `masses` sums u^m, `offsets` sums u^m (x - centre), and `cost` is the objective J.
    """

    masses: Floats
    offsets: Floats
    cost: float

    @classmethod
    def of_block(cls, values: Floats, weights: Floats, centers: Floats, fuzzifier: float) -> "Pull":
        masses, offsets = np.zeros(len(centers)), np.zeros(centers.shape)
        cost = kernels.pull(values, weights, centers, fuzzifier, masses, offsets)
        return cls(masses, offsets, cost)

    def merge(self, other: "Pull") -> "Pull":
        return Pull(
            self.masses + other.masses, self.offsets + other.offsets, self.cost + other.cost
        )


class Spread(NamedTuple):
    """The mean of the rows, and their root mean square distance from it."""

    mean: Floats
    radius: float


def block_size(centers: Floats) -> int:
    """The rows in a block of about equal work, whatever the number of centres and columns."""
    return max(kernels.TILE, BLOCK_WORK // (centers.size + 8 * len(centers)))


@cached_on_data
def spread(data: Dataset) -> Spread:
    # With one centre every membership is 1, so a round sums the offsets and squares about it.
    first = data.points.storage.dense(np.arange(1))
    pull = total_pull(data, first, 2.0)
    mean = first + pull.offsets / pull.masses
    return Spread(mean[0], float(np.sqrt(total_pull(data, mean, 2.0).cost / pull.masses[0])))


def _pull_on_device(data: Dataset, centers: Floats, fuzzifier: float) -> Pull:
    from clustval.geometry.gpu.launches import device_rows

    device = device_rows(data)
    parts = blocks(len(data), DEVICE_BLOCK_CELLS // len(centers))
    return reduce(Pull.merge, (Pull(*device.pull(rows, centers, fuzzifier)) for rows in parts))


def total_pull(data: Dataset, centers: Floats, fuzzifier: float) -> Pull:
    if data.settings.device == "cuda":
        return _pull_on_device(data, centers, fuzzifier)
    of_block = partial(Pull.of_block, centers=centers, fuzzifier=fuzzifier)
    arrays = data.points.storage.blockwise, data.weights
    return fold(data.settings, of_block, Pull.merge, arrays, block_size(centers))
