"""Mixtures of Gaussians, in five families of covariances.

Squares are expanded about the mean of all rows, which makes a round two matrix products. That
costs as many digits as the ridge lies below a column's variance, so a tiny ridge gets `_Direct`.
"""

from functools import cached_property

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.errors import require_choice
from clustval.runtime.threads import blocks
from clustval.statistics.mixtures import factors, kernels
from clustval.statistics.mixtures.kernels import LEAST_SIZE, LOG_TWO_PI
from clustval.statistics.mixtures.model import BLOCK_CELLS, Components, Model

COVARIANCES = ("spherical", "diag", "tied", "full", "factor")
MAX_EXPANDED_COLUMNS = 16  # beyond, the products of all pairs of columns outgrow the cache
LEAST_EXPANDED_RIDGE = 1e-11  # of a column's variance


def gaussians(
    values: Floats,
    covariance: str,
    *,
    weights: Floats | None = None,
    ridge: Floats | float = 1e-9,
    shrink: bool = False,
    n_factors: int = 2,
) -> "Gaussians":
    """Return the model of these rows. `ridge` is added to the variances, column by column.

    `shrink` moves full covariances towards a sphere, the more the fewer rows they rest on. "factor"
    is one covariance for all components: `n_factors` loadings, at most d - 1, plus a diagonal.
    """
    require_choice("covariance", covariance, COVARIANCES)
    rows = _Centered(values, weights, ridge)
    d = len(rows.center)
    shrinkage = 0.15 * (d - 1) ** 1.5 if shrink and covariance == "full" else 0.0
    if covariance == "factor":
        return _Factor(rows, covariance, n_factors=min(n_factors, d - 1))
    loses_digits = (rows.ridge < LEAST_EXPANDED_RIDGE * rows.variances).any()
    if loses_digits or (covariance == "full" and d > MAX_EXPANDED_COLUMNS):
        return _Direct(rows, covariance, shrinkage)
    if covariance == "full":
        return _Full(rows, covariance, shrinkage)
    return _Tied(rows, covariance) if covariance == "tied" else _Diagonal(rows, covariance)


class _Centered:
    """A line of ones, then the columns less their means."""

    def __init__(self, values: Floats, weights: Floats | None, ridge: Floats | float) -> None:
        n, d = values.shape
        self.weights = np.ones(n) if weights is None else weights
        self.lines = np.empty((1 + d, n))
        self.lines[0], self.lines[1:] = 1.0, values.T
        columns, shares = self.lines[1:], self.weights / self.weights.sum()
        self.center = np.einsum("dn,n->d", columns, shares)
        columns -= self.center[:, None]
        self.variances = np.einsum("dn,dn,n->d", columns, columns, shares)
        self.ridge = np.zeros(d) + ridge


class Gaussians(Model):
    def __init__(
        self, rows: _Centered, covariance: str, shrinkage: float = 0.0, n_factors: int = 0
    ) -> None:
        super().__init__(len(rows.weights), rows.weights)
        self.lines, self.center, self.variances = rows.lines, rows.center, rows.variances
        self.ridge, self.d = rows.ridge, len(rows.center)
        self.covariance, self.shrinkage, self.n_factors = covariance, shrinkage, n_factors
        self.n_features = len(self.features(slice(0)))

    def features(self, rows: slice) -> Floats:
        return self.lines[:, rows]

    def n_parameters(self, k: int) -> int:
        d, q = self.d, self.n_factors
        triangle = d * (d + 1) // 2
        spreads = {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}
        spreads["factor"] = min(triangle, d * q - q * (q - 1) // 2 + d)
        return spreads[self.covariance] + k * d + k - 1

    def _sizes_and_means(self, sums: Floats) -> tuple[Floats, Floats]:
        sizes = sums[:, 0] + LEAST_SIZE
        return sizes, sums[:, 1 : 1 + self.d] / sizes[:, None]

    def _log_heights(self, sizes: Floats, log_dets: Floats | float) -> Floats:
        return np.log(sizes / self.total) - (log_dets + self.d * LOG_TWO_PI) / 2


class _Diagonal(Gaussians):
    def features(self, rows: slice) -> Floats:
        lines = self.lines[:, rows]
        return np.concatenate([lines, np.square(lines[1:])])

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        sizes, means = self._sizes_and_means(sums)
        variances = sums[:, 1 + self.d :] / sizes[:, None] - means * means
        if self.covariance == "spherical":
            variances = variances.sum(axis=1, keepdims=True) / self.d
        variances = np.maximum(variances, 0) + self.ridge
        slopes = means / variances
        heights = self._log_heights(sizes, (np.log(variances) + slopes * means).sum(axis=1))
        coefficients = np.concatenate([heights[:, None], slopes, -0.5 / variances], axis=1)
        return Components(sizes, means + self.center, variances, coefficients)


class _Full(Gaussians):
    def features(self, rows: slice) -> Floats:
        lines, d = self.lines[:, rows], self.d
        out = np.empty(((d + 1) * (d + 2) // 2, lines.shape[1]))
        out[: 1 + d] = lines
        for a in range(1, 1 + d):
            first = 1 + d + a * (a - 1) // 2
            np.multiply(lines[a], lines[1 : 1 + a], out=out[first : first + a])
        return out

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        k, d = len(sums), self.d
        means, covariances, coefficients = np.empty((k, d)), np.empty((k, d, d)), sums.copy()
        shrinkage = self.shrinkage
        kernels.full_gaussians(
            sums, self.total, self.ridge, shrinkage, means, covariances, coefficients
        )
        return Components(sums[:, 0] + LEAST_SIZE, means + self.center, covariances, coefficients)


class _Direct(Gaussians):
    """Any covariances, from each row's offset to each mean. It costs k d² a row."""

    sums_about_means = True

    def blocks(self, k: int) -> list[slice]:
        return blocks(self.n_rows, max(128, BLOCK_CELLS // (k * self.d)))

    def sums(self, block: Floats, shares: Floats, last: Components | None) -> Floats:
        origins = np.zeros((len(shares), 1 + self.d, 1))
        if last is not None:
            origins[:, 1:, 0] = last.means - self.center
        offsets = block - origins
        offsets *= np.sqrt(shares)[:, None]
        return offsets @ offsets.mT

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        sizes, shifts = self._sizes_and_means(sums[:, 0])
        means = shifts + (self.center if last is None else last.means)
        moments = sums[:, 1:, 1:] / sizes[:, None, None] - shifts[:, :, None] * shifts[:, None]
        if last is None:  # only the means are wanted
            return Components(sizes, means, moments, moments)
        variances = np.einsum("kii->ki", moments)
        spheres, identity = variances.mean(axis=1, keepdims=True), np.eye(self.d)
        if self.covariance in ("spherical", "diag"):
            covariances = (variances if self.covariance == "diag" else spheres) + self.ridge
            matrices = covariances[:, None] * identity
        elif self.covariance == "tied":
            matrices = covariances = np.average(moments, 0, sizes) + np.diag(self.ridge)
        else:
            variances += self.ridge + spheres * np.minimum(1, self.shrinkage / sizes)[:, None]
            matrices = covariances = moments
        whiteners = np.linalg.inv(np.linalg.cholesky(matrices))
        return Components(sizes, means, covariances, whiteners)

    def log_joint(self, block: Floats, components: Components, *, exact: bool) -> Floats:
        whiteners = components.coefficients
        whitened = whiteners @ (block[1:] - (components.means - self.center)[:, :, None])
        log_dets = -2 * np.log(np.einsum("...ii->...i", whiteners)).sum(axis=-1)
        heights = self._log_heights(components.sizes, log_dets)
        return heights[:, None] - np.einsum("kdn,kdn->kn", whitened, whitened) / 2


class _Shared(Gaussians):
    """One covariance for all, so that the components differ by a linear function of the row.

    The last column of the coefficients is the mean of the quadratic term that they share.
    """

    needs_mass = True

    def log_joint(self, block: Floats, components: Components, *, exact: bool) -> Floats:
        logs = np.dot(components.coefficients[:, :-1], block)
        if exact:
            logs -= (self._squares(block[1:], components) - components.coefficients[0, -1]) / 2
        return logs

    def _squares(self, columns: Floats, components: Components) -> Floats:
        """Return the rows' squared Mahalanobis distances from the center."""
        raise NotImplementedError

    def _coefficients(
        self, sizes: Floats, means: Floats, slopes: Floats, log_det: float, mean_square: float
    ) -> Floats:
        out = np.empty((len(sizes), self.d + 2))
        out[:, 0] = self._log_heights(sizes, log_det + mean_square + (slopes * means).sum(axis=1))
        out[:, 1:-1], out[:, -1] = slopes, mean_square
        return out

    def _second_moments(self, mass: Floats) -> Floats:
        moments = np.zeros((self.d, self.d))
        for rows in self.blocks(0):
            scaled = self.lines[1:, rows] * np.sqrt(mass[rows])
            moments += scaled @ scaled.T
        return moments / mass.sum()

    @cached_property
    def _all_moments(self) -> Floats:
        return self._second_moments(self.weights)


class _Tied(_Shared):
    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        sizes, means = self._sizes_and_means(sums)
        moments = self._all_moments if mass is None else self._second_moments(mass)
        covariance = moments - np.dot(means.T * (sizes / sizes.sum()), means)
        covariance.flat[:: self.d + 1] += self.ridge
        log_det = 2 * np.log(np.linalg.cholesky(covariance).diagonal()).sum()
        precision = np.linalg.inv(covariance)
        mean_square = float(np.vdot(precision, moments))
        coefficients = self._coefficients(sizes, means, means @ precision, log_det, mean_square)
        return Components(sizes, means + self.center, covariance, coefficients)

    def _squares(self, columns: Floats, components: Components) -> Floats:
        return np.einsum("dn,dn->n", np.linalg.inv(components.covariances) @ columns, columns)


class _Factor(_Shared):
    """The covariance takes one step of factor analysis a round. No d x d matrix if d is large."""

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        sizes, means = self._sizes_and_means(sums)
        between = means.T * np.sqrt(sizes / sizes.sum())
        squares, columns = self.variances, self.lines[1:]
        if mass is not None:
            squares = np.einsum("dn,dn,n->d", columns, columns, mass) / mass.sum()
        variances = np.maximum(squares - (between * between).sum(axis=1), 0)

        def within_times(matrix: Floats) -> Floats:
            return self._moments_times(matrix, mass) - between @ (between.T @ matrix)

        within = factors.Covariance(within_times, variances, self.ridge)
        if last is None or last.loadings is None:
            fitted = factors.analyse(within, self.n_factors)
        else:
            fitted = factors.improve(within, factors.Factors(last.loadings, last.covariances))
        noise, (reducer, log_det) = fitted.noise, fitted.reducer_and_log_det()
        slopes = means / noise - (means @ reducer) @ reducer.T
        explained = np.vdot(reducer, self._moments_times(reducer, mass))
        mean_square = float((squares / noise).sum() - explained)
        coefficients = self._coefficients(sizes, means, slopes, log_det, mean_square)
        return Components(sizes, means + self.center, noise, coefficients, fitted.loadings)

    def _moments_times(self, matrix: Floats, mass: Floats | None) -> Floats:
        if mass is None and self.d <= min(self.n_rows, factors.MAX_DENSE_COLUMNS):
            return self._all_moments @ matrix
        mass, product = self.weights if mass is None else mass, np.zeros_like(matrix)
        for rows in self.blocks(0):
            columns = self.lines[1:, rows]
            product += columns @ ((matrix.T @ columns) * mass[rows]).T
        return product / mass.sum()

    def _squares(self, columns: Floats, components: Components) -> Floats:
        assert components.loadings is not None
        fitted = factors.Factors(components.loadings, components.covariances)
        reduced = fitted.reducer_and_log_det()[0].T @ columns
        return (1 / fitted.noise) @ np.square(columns) - np.einsum("qn,qn->n", reduced, reduced)
