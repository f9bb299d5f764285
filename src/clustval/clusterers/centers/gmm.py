"""A Gaussian mixture, fitted by expectation-maximisation from a k-means partition."""

import math
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.kmeans import kmeans
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Clustering, Dataset, Takes
from clustval.data.memberships import LazyMemberships
from clustval.data.partition import Partition
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError, require_choice
from clustval.runtime.ranges import require_positive, require_whole
from clustval.runtime.threads import blocks
from clustval.statistics.centers.scatter import Scatter

MAX_COLUMNS = 2000
BLOCK_CELLS = 2**17


class Mixture(NamedTuple):
    sizes: Floats
    means: Floats
    covariances: Floats


class Posteriors(LazyMemberships):
    """Each row's probability of coming from each Gaussian of a mixture."""

    def __init__(self, columns: Floats, mixture: Mixture) -> None:
        self.columns, self.mixture = columns, mixture
        try:
            self.whiteners = np.linalg.inv(np.linalg.cholesky(mixture.covariances))
        except np.linalg.LinAlgError:
            raise NoPartitionError("A covariance of gmm is singular. Raise reg_covar.") from None
        scales = np.einsum("kii->ki", self.whiteners) / math.sqrt(2 * math.pi)
        self.log_peaks = np.log(mixture.sizes / mixture.sizes.sum()) + np.log(scales).sum(axis=1)
        self.block_size = max(128, BLOCK_CELLS // mixture.means.size)

    @property
    def shape(self) -> tuple[int, int]:
        return self.columns.shape[1], len(self.log_peaks)

    def __getitem__(self, rows: Ints | slice) -> Floats:
        columns = self.columns[:, rows]
        shares = np.empty((columns.shape[1], self.shape[1]))
        for part in blocks(len(shares), self.block_size):
            shares[part] = self.weigh(columns[:, part])[0].T
        return shares

    def weigh(self, columns: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the rows' probabilities and offsets, Gaussian by Gaussian, and log-densities."""
        offsets = columns - self.mixture.means[:, :, None]
        whitened = self.whiteners @ offsets
        logs = self.log_peaks[:, None] - np.einsum("kdn,kdn->kn", whitened, whitened) / 2
        greatest = logs.max(axis=0)
        # The floor keeps sizes positive, and products clear of slow subnormal numbers.
        shares = np.exp(np.maximum(logs - greatest, -100.0))
        totals = shares.sum(axis=0)
        return shares / totals, offsets, greatest + np.log(totals)


@clusterer(source="Dempster, Laird and Rubin (1977)", cost="n k d²", takes=Takes.WEIGHTS)
def gmm(
    data: Dataset,
    *,
    covariance_type: str = "full",
    n_init: int = 3,
    max_iter: int = 100,
    tol: float = 1e-4,
    reg_covar: float = 1e-6,
) -> Cut:
    """Fit k Gaussians. The memberships are posteriors, and `info` has the log-likelihood and BIC.

    `covariance_type` is "full", "tied", "diag" or "spherical". The start is the best of `n_init`
    runs of k-means, and the fit ends when the mean log-likelihood gains less than `tol`. The share
    `reg_covar` of each column's variance is added to every covariance, whatever the units.
    """
    require_choice("covariance_type", covariance_type, ("full", "tied", "diag", "spherical"))
    require_whole("max_iter", max_iter, least=1)
    require_positive("reg_covar", reg_covar)
    d, total = data.points.n_columns, float(data.weights.sum())
    if d > MAX_COLUMNS:
        raise NoPartitionError(
            f"gmm inverts a {d:,} x {d:,} matrix for each cluster, and the limit is "
            f"{MAX_COLUMNS:,} columns. Use 'kmeans', or reduce the columns first."
        )
    columns = np.array(data.points.values.T, order="C")
    variances = Scatter.of(data.as_one_cluster()).squares[0] / total
    ridge = np.diag(reg_covar * np.maximum(variances, 1e-100 * variances.max()))
    start_at = kmeans(data, n_init=n_init)

    def cut(k: int) -> Partition:
        mixture, mean_log = _of_labels(Clustering.of(data, start_at(k))), -math.inf
        for _ in range(max_iter):
            covariances = _constrained(mixture, covariance_type) + ridge
            fit = Posteriors(columns, mixture._replace(covariances=covariances))
            previous, (mixture, mean_log) = mean_log, _step(data, fit)
            if abs(mean_log - previous) < tol:
                break
        log_likelihood = total * (mean_log - d * math.log(data.points.unit))
        bic = _n_parameters(covariance_type, k, d) * math.log(total) - 2 * log_likelihood
        return _partition(data, fit, {"log_likelihood": log_likelihood, "bic": bic})

    return cut


def _of_labels(clustering: Clustering) -> Mixture:
    means, weights = Scatter.of(clustering).centers, clustering.data.weights
    sizes, scatters = clustering.sizes + 1e-300, []
    for mean, rows in zip(means, clustering.members()):
        offsets = clustering.values[rows] - mean
        scatters.append((offsets.T * weights[rows]) @ offsets)
    return Mixture(sizes, means, np.array(scatters) / sizes[:, None, None])


def _partition(data: Dataset, fit: Posteriors, info: dict[str, float]) -> Partition:
    labels = np.concatenate(
        [fit[rows].argmax(axis=1) for rows in blocks(len(data), fit.block_size)]
    )
    assert data.points.coordinates is not None  # Euclidean points always have them
    centers = data.points.coordinates.to_given(fit.mixture.means)
    partition = Partition(labels, memberships=fit, centers=centers, info=info)
    if len(partition.names) < partition.k:
        raise NoPartitionError(f"One of gmm's {partition.k} Gaussians is no row's likeliest.")
    return partition


def _step(data: Dataset, fit: Posteriors) -> tuple[Mixture, float]:
    """Return the next mixture, and the mean log-likelihood of this one."""

    def sums_of(rows: slice) -> tuple[Floats, ...]:
        shares, offsets, log_densities = fit.weigh(fit.columns[:, rows])
        shares *= data.weights[rows]
        weighted = offsets * shares[:, None]
        log_sum = data.weights[rows] @ log_densities
        return shares.sum(axis=1), weighted.sum(axis=2), weighted @ offsets.mT, log_sum

    sums: list[Floats] = [np.zeros(())] * 4
    for part in data.settings.map(sums_of, blocks(len(data), fit.block_size)):
        sums = [so_far + more for so_far, more in zip(sums, part)]
    sizes, shifts, squares, log_sum = sums
    shifts = shifts / sizes[:, None]
    covariances = squares / sizes[:, None, None] - shifts[:, :, None] * shifts[:, None]
    return Mixture(sizes, fit.mixture.means + shifts, covariances), float(log_sum / sizes.sum())


def _constrained(mixture: Mixture, covariance_type: str) -> Floats:
    covariances = mixture.covariances
    identity = np.eye(covariances.shape[1])
    if covariance_type == "tied":
        pooled = np.average(covariances, axis=0, weights=mixture.sizes)
        return np.broadcast_to(pooled, covariances.shape)
    if covariance_type == "spherical":
        return np.einsum("kii->k", covariances)[:, None, None] / len(identity) * identity
    return covariances * identity if covariance_type == "diag" else covariances


def _n_parameters(covariance_type: str, k: int, d: int) -> int:
    triangle = d * (d + 1) // 2
    spreads = {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}
    return spreads[covariance_type] + k * d + k - 1
