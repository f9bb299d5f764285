"""Factor analysis of a covariance that is known only by its products and its diagonal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats

MAX_DENSE_COLUMNS = 256
LEAST_NOISE = 0.005  # of a column's variance: a factor may not become a copy of one column
SPARE_DIRECTIONS, POWER_STEPS, FIRST_STEPS = 6, 4, 12


class Covariance(NamedTuple):
    times: Callable[[Floats], Floats]
    variances: Floats
    ridge: Floats

    def noise_beside(self, explained: Floats) -> Floats:
        return np.maximum(self.variances - explained, LEAST_NOISE * self.variances) + self.ridge


class Factors(NamedTuple):
    """The covariance loadings @ loadings.T + diag(noise)."""

    loadings: Floats
    noise: Floats

    def reducer_and_log_det(self) -> tuple[Floats, float]:
        """Return R such that the inverse is diag(1 / noise) - R @ R.T, by Woodbury's identity."""
        scaled = self.loadings / self.noise[:, None]
        gains, axes = np.linalg.eigh(self.loadings.T @ scaled)
        log_det = np.log(self.noise).sum() + np.log1p(gains).sum()
        return scaled @ (axes / np.sqrt(1 + gains)), float(log_det)


def analyse(covariance: Covariance, n_factors: int) -> Factors:
    """Start from the main axes of the correlations, and take a fixed number of steps."""
    d, scales = len(covariance.variances), np.sqrt(covariance.variances + covariance.ridge)[:, None]

    def correlations_times(matrix: Floats) -> Floats:
        return covariance.times(matrix / scales) / scales

    basis = np.eye(d) if d <= 64 else _main_subspace(correlations_times, d, n_factors)
    strengths, axes = np.linalg.eigh(basis.T @ correlations_times(basis))
    strengths, axes = strengths[::-1][:n_factors], axes[:, ::-1][:, :n_factors]
    rest = (d - strengths.sum()) / (d - n_factors)
    loadings = scales * (basis @ axes) * np.sqrt(np.maximum(strengths - rest, 0.01))
    factors = Factors(loadings, covariance.noise_beside((loadings * loadings).sum(axis=1)))
    for _ in range(FIRST_STEPS):
        factors = improve(covariance, factors)
    return factors


def improve(covariance: Covariance, factors: Factors) -> Factors:
    """Take a step of expectation-maximisation in which the factors' own covariance is free too.

    That is the parameter expansion of Liu, Rubin and Wu (1998), which needs far fewer steps.
    """
    scaled = factors.loadings / factors.noise[:, None]
    doubt = np.linalg.inv(np.eye(scaled.shape[1]) + factors.loadings.T @ scaled)
    regression = scaled @ doubt
    cross = covariance.times(regression)
    loadings = cross @ np.linalg.inv(np.linalg.cholesky(doubt + regression.T @ cross)).T
    return Factors(loadings, covariance.noise_beside((loadings * loadings).sum(axis=1)))


def _main_subspace(times: Callable[[Floats], Floats], d: int, n_factors: int) -> Floats:
    basis = np.random.default_rng(0).normal(size=(d, min(d, n_factors + SPARE_DIRECTIONS)))
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(times(basis))[0]
    return basis
