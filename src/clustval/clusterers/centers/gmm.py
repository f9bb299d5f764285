"""A Gaussian mixture, fitted by expectation-maximisation from a k-means partition."""

import math
from contextlib import suppress

import numpy as np

from clustval.clusterers.centers.kmeans import kmeans
from clustval.clusterers.centers.posteriors import soft_partition
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.partition import Partition
from clustval.runtime.errors import NoPartitionError, require_choice
from clustval.runtime.ranges import require_positive, require_whole
from clustval.runtime.threads import one_blas_thread
from clustval.statistics.centers.scatter import Scatter
from clustval.statistics.mixtures.em import Fit, fit_mixture
from clustval.statistics.mixtures.gaussians import COVARIANCES, MAX_MATRIX_COLUMNS, gaussians


@clusterer(source="Dempster, Laird and Rubin (1977)", cost="n k d²", takes=Takes.WEIGHTS)
def gmm(
    data: Dataset,
    *,
    covariance_type: str = "full",
    n_factors: int = 2,
    n_init: int = 3,
    max_iter: int = 100,
    tol: float = 1e-4,
    reg_covar: float = 1e-6,
) -> Cut:
    """Fit k Gaussians. The memberships are posteriors, and `info` has the log-likelihood and BIC.

    `covariance_type` is "full", "tied", "diag", "spherical" or "factor": one covariance for all, of
    `n_factors` loadings plus a diagonal. The start is the best of `n_init` runs of k-means, and the
    fit ends when the mean log-likelihood gains less than `tol`. The share `reg_covar` of each
    column's variance is added to every covariance, whatever the units.
    """
    require_choice("covariance_type", covariance_type, COVARIANCES)
    require_whole("n_factors", n_factors, least=0)
    require_whole("max_iter", max_iter, least=1)
    require_positive("reg_covar", reg_covar)
    points, d = data.points, data.points.n_columns
    variances = Scatter.of(data.as_one_cluster()).squares[0] / data.weights.sum()
    ridge = reg_covar * np.maximum(variances, 1e-100 * variances.max())
    model = gaussians(
        points.values, covariance_type, weights=points.weights, ridge=ridge, n_factors=n_factors
    )
    if d > MAX_MATRIX_COLUMNS and model.inverts_matrices:
        raise NoPartitionError(
            f"gmm inverts a {d:,} x {d:,} matrix here, and the limit is {MAX_MATRIX_COLUMNS:,} "
            "columns. Use 'factor' as covariance_type, or 'kmeans', or reduce the columns first."
        )
    start_at = kmeans(data, n_init=n_init)

    def fitted(k: int) -> Fit:
        start, spread = start_at(k).codes, data.settings.map
        with one_blas_thread(), suppress(np.linalg.LinAlgError):
            fit = fit_mixture(model, start, rounds=max_iter - 1, tol=tol, map_blocks=spread)
            if math.isfinite(fit.log_likelihood):
                return fit
        raise NoPartitionError("A covariance of gmm is singular. Raise reg_covar.")

    def cut(k: int) -> Partition:
        fit = fitted(k)
        assert points.coordinates is not None  # Euclidean points always have them
        partition = soft_partition(data, fit, d, points.coordinates.to_given(fit.components.means))
        if len(partition.names) < k:
            raise NoPartitionError(f"One of gmm's {k} Gaussians is no row's likeliest.")
        return partition

    return cut
