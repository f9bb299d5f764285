"""One run of fuzzy c-means: its start, its rounds, and the memberships that follow from centres."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.chunks import fold, gathered, per_row
from clustval.data.memberships import LazyMemberships
from clustval.data.settings import Settings
from clustval.data.threads import blocks
from clustval.kernels import fuzzy as kernels
from clustval.kernels import nearest_centers as search
from clustval.statistics.base import Dataset, shared
from clustval.statistics.lloyd import plus_plus_seeds
from clustval.statistics.scatter import Moments

BLOCK_WORK = 2**23
DEVICE_BLOCK_CELLS = 2**25  # rows times centres, each a number on the GPU
_ONE_THREAD = Settings(n_jobs=1)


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


class FuzzyMeans(NamedTuple):
    """A fit, in working coordinates."""

    centers: Floats
    cost: float
    n_iter: int
    converged: bool


class Spread(NamedTuple):
    """The mean of the rows, and their root mean square distance from it."""

    mean: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class CenterMemberships(LazyMemberships):
    """The memberships that centres give to rows: u_i is proportional to d_i^(-1 / (m - 1))."""

    values: Floats
    centers: Floats
    fuzzifier: float

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.centers)

    def __getitem__(self, rows: Ints | slice) -> Floats:
        centers, fuzzifier = self.centers, self.fuzzifier

        def fill(values: Floats, out: Floats) -> None:
            kernels.memberships(values, centers, fuzzifier, out)

        size, shape = block_size(centers), (len(centers),)
        return per_row(_ONE_THREAD, fill, [self.values[rows]], size, shape=shape)


def block_size(centers: Floats) -> int:
    """The rows in a block of about equal work, whatever the number of centres and columns."""
    return max(kernels.TILE, BLOCK_WORK // (centers.size + 8 * len(centers)))


def nearest_centers(values: Floats, centers: Floats, settings: Settings) -> Ints:
    """Return each row's nearest centre, which is where its membership is largest."""

    def fill(rows: Floats, out: Ints) -> None:
        search.nearest_centers(rows, centers, out)

    return per_row(settings, fill, [values], block_size(centers), np.int64)


def starting_centers(data: Dataset, k: int, rng: np.random.Generator) -> Floats:
    """Return the means of the rows nearest to each of k k-means++ seeds."""
    values = data.points.values
    labels = nearest_centers(values, plus_plus_seeds(data, k, rng), data.settings)
    return Moments.of_block(values, labels, data.weights, n_clusters=k).centers


def cmeans(
    data: Dataset, centers: Floats, fuzzifier: float, max_iter: int, tol: float
) -> FuzzyMeans:
    """Improve the centres until none moves more than `tol` times the radius of the data."""
    centers, still = centers.copy(), (tol * spread(data).radius) ** 2
    n_iter, converged = 0, False
    while True:
        pull = _pull(data, centers, fuzzifier)
        if n_iter == max_iter or (converged and tol > 0):
            return FuzzyMeans(centers, pull.cost, n_iter, converged)
        converged = kernels.move_centers(centers, pull.masses, pull.offsets) <= still
        n_iter += 1


@shared
def spread(data: Dataset) -> Spread:
    # With one centre every membership is 1, so a round sums the offsets and squares about it.
    first = gathered(data.points.values, slice(1)).copy()
    pull = _pull(data, first, 2.0)
    mean = first + pull.offsets / pull.masses
    return Spread(mean[0], float(np.sqrt(_pull(data, mean, 2.0).cost / pull.masses[0])))


def _pull_on_device(data: Dataset, centers: Floats, fuzzifier: float) -> Pull:
    from clustval.statistics.device import device_rows

    device = device_rows(data)
    parts = blocks(len(data), DEVICE_BLOCK_CELLS // len(centers))
    return reduce(Pull.merge, (Pull(*device.pull(rows, centers, fuzzifier)) for rows in parts))


def _pull(data: Dataset, centers: Floats, fuzzifier: float) -> Pull:
    if data.settings.device == "cuda":
        return _pull_on_device(data, centers, fuzzifier)
    of_block = partial(Pull.of_block, centers=centers, fuzzifier=fuzzifier)
    arrays = data.points.values, data.weights
    return fold(data.settings, of_block, Pull.merge, arrays, block_size(centers))
