"""How widely the distances of all pairs spread."""

import math

import numpy as np

from clustval.data.dataset import (
    Clustering,
    Cost,
    Dataset,
    Statistic,
    Takes,
    Undefined,
    cached_on_data,
)
from clustval.geometry.distances.all_pairs import map_earlier_rows
from clustval.runtime.arrays import Floats
from clustval.statistics.centers.scatter import Scatter, has_centers
from clustval.statistics.pairs.sums import PairSums

# A variance below this share of the mean square is what rounding leaves of zero.
ROUNDING = 1e-13


class PairSpread(Statistic):
    """The number of all pairs, and the mean and standard deviation of their distances."""

    cost = Cost.PAIRS
    takes = Takes.EVERYTHING

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        pairs, data = PairSums.of(clustering), clustering.data
        self.n_pairs = pairs.n_within + pairs.n_between
        self.mean = float((pairs.own + pairs.others) @ data.weights) / 2 / self.n_pairs
        if data.points.metric.name == "euclidean" and has_centers(clustering):
            squares = self.n_points * Scatter.of(clustering).total
        else:
            squares = _sum_of_squared_distances(data)
        variance = squares / self.n_pairs - self.mean**2
        if variance <= ROUNDING * self.mean**2:
            raise Undefined("all distances are equal")
        self.deviation = math.sqrt(variance)


@cached_on_data
def _sum_of_squared_distances(data: Dataset) -> float:
    def of_block(rows: slice, block: Floats) -> float:
        block[:, rows] = np.tril(block[:, rows], -1)
        return float(data.weights[rows] @ np.square(block, out=block) @ data.weights[: rows.stop])

    return math.fsum(map_earlier_rows(data, of_block))
