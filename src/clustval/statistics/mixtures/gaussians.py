"""Mixtures of Gaussians, in five families of covariances.

Squares are expanded about the mean of all rows, which makes a round two matrix products. That
costs as many digits as the ridge lies below a column's variance, so a tiny one is `_Recentered`.
"""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.errors import require_choice
from clustval.runtime.threads import blocks
from clustval.statistics.mixtures import factors, kernels
from clustval.statistics.mixtures.kernels import LEAST_SIZE, LOG_TWO_PI
from clustval.statistics.mixtures.model import BLOCK_CELLS, KEPT_CELLS, Components, Model

COVARIANCES = ("spherical", "diag", "tied", "full", "factor")
MAX_MATRIX_COLUMNS = 2000  # for callers to check, where a model `inverts_matrices`
# The products of all pairs of columns pay up to here: if they are kept, and if made in each round.
MAX_KEPT_COLUMNS, MAX_REMADE_COLUMNS = 16, 8
LEAST_EXPANDED_RIDGE = 1e-11  # of a column's variance
PANEL = 32  # lines of a triangular matrix that are taken as full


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
    is_kept = len(values) * (d + 3) ** 2 / 2 <= KEPT_CELLS
    is_wide = d > (MAX_KEPT_COLUMNS if is_kept else MAX_REMADE_COLUMNS)
    if loses_digits:
        return _Recentered(rows, covariance, shrinkage)
    if covariance == "full" and is_wide:
        return _OneByOne(rows, covariance, shrinkage)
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
    inverts_matrices = False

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
    inverts_matrices = True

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


class _OneByOne(Gaussians):
    """Any covariances, by two matrix products for each component. It costs k d² a row."""

    inverts_matrices = True

    def blocks(self, k: int) -> list[slice]:
        return self.parts(self.n_rows, k)

    def parts(self, n_rows: int, k: int) -> list[slice]:
        return blocks(n_rows, max(1024, BLOCK_CELLS // (3 * self.d + k)))

    def sums(self, block: Floats, shares: Floats, last: Components | None) -> Floats:
        sums = np.empty((len(shares), 1 + self.d, 1 + self.d))
        for share, out in zip(shares, sums):
            lines = block
            if 2 * np.count_nonzero(share) <= len(share):  # far rows have no share at all
                rows = np.flatnonzero(share)
                lines, share = block.take(rows, axis=1), share[rows]
            lines = lines * np.sqrt(share)
            np.matmul(lines, lines.T, out=out)  # BLAS computes half of a symmetric product
        return sums

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        return self._components(sums, self.center)

    def _components(self, sums: Floats, origins: Floats) -> Components:
        sizes, shifts = self._sizes_and_means(sums[:, 0])
        moments = sums[:, 1:, 1:] / sizes[:, None, None] - shifts[:, :, None] * shifts[:, None]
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
        whiteners = np.broadcast_to(_lower_inverse(np.linalg.cholesky(matrices)), moments.shape)
        offsets = whiteners @ (self.center - origins - shifts)[:, :, None]
        coefficients = np.concatenate([offsets, whiteners], axis=2)
        return Components(sizes, origins + shifts, covariances, coefficients)

    def log_joint(self, block: Floats, components: Components, *, exact: bool) -> Floats:
        squares = np.empty((len(components.sizes), block.shape[1]))
        whitened = np.empty((self.d, block.shape[1]))
        for coefficients, out in zip(components.coefficients, squares):
            for lines in blocks(self.d, PANEL):  # which skips most zeros of the triangle
                filled = slice(1 + lines.stop)
                np.matmul(coefficients[lines, filled], block[filled], out=whitened[lines])
            np.einsum("dn,dn->n", whitened, whitened, out=out)
        whiteners = components.coefficients[:, :, 1:]
        log_dets = -2 * np.log(np.einsum("kii->ki", whiteners)).sum(axis=1)
        return self._log_heights(components.sizes, log_dets)[:, None] - squares / 2


def _lower_inverse(lower: Floats) -> Floats:
    """Invert lower triangular matrices by halves, in a fraction of a general inverse's time."""
    half = lower.shape[-1] // 2
    if half < PANEL // 2:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    top = inverse[..., :half, :half] = _lower_inverse(lower[..., :half, :half])
    bottom = inverse[..., half:, half:] = _lower_inverse(lower[..., half:, half:])
    inverse[..., half:, :half] = -bottom @ (lower[..., half:, :half] @ top)
    return inverse


class _Recentered(_OneByOne):
    """Takes each component's squares about its last mean. The first pass finds only the means."""

    sums_about_means = True

    def sums(self, block: Floats, shares: Floats, last: Components | None) -> Floats:
        if last is None:
            return shares @ block.T
        origins, about = np.insert(last.means - self.center, 0, 0.0, axis=1), super().sums
        pairs = zip(origins[:, :, None], shares[:, None])
        return np.concatenate([about(block - origin, share, last) for origin, share in pairs])

    def maximise(self, sums: Floats, mass: Floats | None, last: Components | None) -> Components:
        if last is not None:
            return self._components(sums, last.means)
        sizes, means = self._sizes_and_means(sums)
        return Components(sizes, means + self.center, np.empty(0), np.empty(0))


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

    @abstractmethod
    def _squares(self, columns: Floats, components: Components) -> Floats:
        """Return the rows' squared Mahalanobis distances from the center."""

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
    inverts_matrices = True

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
