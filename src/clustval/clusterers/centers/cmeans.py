"""One run of fuzzy c-means: its start, its rounds, and the memberships that follow from centres."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.cmeans_kernels import move_centers
from clustval.clusterers.centers.lloyd import plus_plus_seeds
from clustval.data.dataset import Dataset
from clustval.data.memberships import LazyMemberships
from clustval.geometry.distances import nearest_center_kernels as search
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import per_row
from clustval.runtime.settings import Settings
from clustval.statistics.centers.scatter import Moments
from clustval.statistics.fuzzy import kernels
from clustval.statistics.fuzzy.pull import block_size, spread, total_pull

_ONE_THREAD = Settings(n_jobs=1)


class FuzzyMeans(NamedTuple):
    """A fit, in working coordinates."""

    centers: Floats
    cost: float
    n_iter: int
    converged: bool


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
        pull = total_pull(data, centers, fuzzifier)
        if n_iter == max_iter or (converged and tol > 0):
            return FuzzyMeans(centers, pull.cost, n_iter, converged)
        converged = move_centers(centers, pull.masses, pull.offsets) <= still
        n_iter += 1
