"""The d x d matrices of sums of squares and products."""

from functools import cached_property
from typing import Any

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
from clustval.geometry.distances.between import between
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import fold
from clustval.statistics.centers.scatter import BLOCK_CELLS, Scatter

MAX_COLUMNS = 5_000
# An eigenvalue of a correlation matrix below this is rounding, or has under four correct digits.
SINGULAR = 1e-12


class ScatterMatrices(Statistic):
    """W and B, the scatter matrices within and between clusters."""

    cost = Cost.COVARIANCES
    takes = Takes.WEIGHTS | Takes.SPARSE | Takes.DASK

    def __init__(self, clustering: Clustering) -> None:
        super().__init__(clustering)
        self.scatter = Scatter.of(clustering)
        self.n_columns = self.scatter.n_columns

    @cached_property
    def within(self) -> Floats:
        return self._products(slice(None))

    @property
    def log_det_within(self) -> float:
        return self._within_factors[0]

    @property
    def inverse_within(self) -> Floats:
        return self._within_factors[1] @ self._within_factors[1].T

    @cached_property
    def discriminants(self) -> Floats:
        """The eigenvalues of inverse(W) B, less some that are zero."""
        offsets = self.scatter.centers - self.scatter.mean
        whitened = np.sqrt(self.sizes)[:, None] * offsets @ self._within_factors[1]
        return np.linalg.svd(whitened, compute_uv=False) ** 2

    @cached_property
    def log_dets_by_cluster(self) -> Floats:
        """The log-determinant of each cluster's own scatter matrix."""
        log_dets = np.empty(self.n_clusters)
        for cluster, rows in enumerate(self.clustering.members()):
            factors = _factor(self._products(rows)) if len(rows) > self.n_columns else None
            if factors is None:
                name = self.clustering.name(cluster)
                raise Undefined(f"the scatter matrix of {name} is singular: {self._flatness}")
            log_dets[cluster] = factors[0]
        return log_dets

    @cached_property
    def _within_factors(self) -> tuple[float, Floats]:
        has_rows = len(self.clustering.data) - self.n_clusters >= self.n_columns
        if not has_rows or (factors := _factor(self.within)) is None:
            raise Undefined(f"the scatter matrix within clusters is singular: {self._flatness}")
        return factors

    @property
    def _flatness(self) -> str:
        return f"there are too few rows, or they do not vary in all {self.n_columns} directions"

    def _products(self, rows: Ints | slice) -> Floats:
        """Sum the outer products of the rows' offsets from their own centres."""
        data, d = self.clustering.data, self.n_columns
        if d > MAX_COLUMNS:
            raise Undefined(
                f"it factors {d:,} x {d:,} matrices, and the limit is {MAX_COLUMNS:,} columns; "
                "calinski_harabasz has none"
            )

        centers, is_weighted = self.scatter.centers, data.points.weights is not None

        def of_block(labels: Ints, values: Any, weights: Floats) -> Floats:
            offsets = np.asarray(values - centers[labels])
            if is_weighted:
                offsets *= np.sqrt(weights)[:, None]
            return offsets.T @ offsets

        arrays = [
            each[rows]
            for each in (self.clustering.labels, data.points.storage.blockwise, data.weights)
        ]
        return fold(data.settings, of_block, np.add, arrays, max(d, BLOCK_CELLS // d))


@cached_on_data
def principal_spreads(data: Dataset) -> Floats:
    """Return the root of the sum of squares along each principal axis, largest first."""
    if len(data) <= min(data.points.n_columns, MAX_COLUMNS):
        # The products of the centred rows have the same eigenvalues, in a smaller matrix.
        data = data.take(slice(None))
        squares, shares = between(data.points, data.points) ** 2, data.weights / data.weights.sum()
        means, roots = squares @ shares, np.sqrt(data.weights)
        matrix = (
            (np.add.outer(means, means) - squares - shares @ means) * np.outer(roots, roots) / 2
        )
    else:
        matrix = ScatterMatrices.of(data.as_one_cluster()).within
    return np.sqrt(np.linalg.eigvalsh(matrix)[::-1].clip(0))


def _factor(matrix: Floats) -> tuple[float, Floats] | None:
    """Return the log-determinant and an A with A A' = inverse(matrix), or None if singular."""
    spreads = np.sqrt(matrix.diagonal())
    if not spreads.all():
        return None
    # As correlations, so that columns in very different units do not look collinear.
    eigenvalues, axes = np.linalg.eigh(matrix / spreads / spreads[:, None])
    if eigenvalues[0] < SINGULAR:
        return None
    log_det = float(np.log(eigenvalues).sum() + 2 * np.log(spreads).sum())
    return log_det, axes / spreads[:, None] / np.sqrt(eigenvalues)
