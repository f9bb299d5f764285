"""Latent classes of categories, ratings and numbers, with gaps."""

from dataclasses import replace

import numpy as np

from clustval.clusterers.centers.lloyd import lloyd, plus_plus_seeds
from clustval.clusterers.centers.posteriors import soft_partition
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.ranges import require_between, require_whole
from clustval.runtime.threads import one_blas_thread
from clustval.statistics.mixtures.columns import MAX_LEVELS, mixture_columns
from clustval.statistics.mixtures.em import Fit, fit_mixture
from clustval.statistics.mixtures.model import Components

SEEDING_ROUNDS, TRIAL_ROUNDS = 2, 20


@clusterer(source="Goodman (1974); Hunt and Jorgensen (1999)", cost="n k d", takes=Takes.WEIGHTS)
def latent_classes(
    data: Dataset,
    *,
    max_levels: int = MAX_LEVELS,
    n_init: int = 10,
    max_iter: int = 500,
    tol: float = 1e-6,
) -> Cut:
    """Fit k classes within which the columns are independent. Gaps are left out, not filled.

    Numbers are Gaussian, unless they take at most `max_levels` values: ratings are categories. Each
    of `n_init` starts gets a few rounds, and the likeliest goes on until the mean log-likelihood
    gains less than `tol`. The memberships are posteriors, and `info` has the likelihood and BIC.
    """
    require_whole("max_levels", max_levels, least=0)
    require_whole("n_init", n_init, least=1)
    require_whole("max_iter", max_iter, least=1)
    require_between("tol", tol, 0, np.inf)
    columns, points = mixture_columns(data, max_levels), data.points
    model, trial_rounds = columns.latent_classes(), min(TRIAL_ROUNDS, max_iter - 1)
    scaled = Points.parse(
        points.values,
        scale="standard",
        sample_weight=points.weights,
        provenance=points.working_provenance,
    )
    seeding = Dataset(scaled, data.settings)

    def trial(k: int, start: int) -> Fit:
        seeds = plus_plus_seeds(seeding, k, data.settings.rng(k, start))
        labels = lloyd(seeding, seeds, SEEDING_ROUNDS, 0.0).labels.astype(np.int64)
        return fit_mixture(model, labels, rounds=trial_rounds, tol=tol)

    def cut(k: int) -> Partition:
        rounds, spread = max_iter - 1 - trial_rounds, data.settings.map
        with one_blas_thread():
            trials = spread(lambda start: trial(k, start), range(n_init))
            ranked = [(each.log_likelihood, each.components) for each in trials]
            for _, start in sorted(ranked, key=lambda each: -each[0]):
                fit = fit_mixture(model, start, rounds=rounds, tol=tol, map_blocks=spread)
                if np.bincount(fit.labels, data.weights, k).all():
                    return soft_partition(data, _in_order(fit), len(columns.floors), None)
        raise NoPartitionError(f"One of {k} latent classes is no row's likeliest, from any start.")

    return cut


def _in_order(fit: Fit) -> Fit:
    """Number the classes by their first rows, so that the numbers do not depend on the start."""
    order = np.unique(fit.labels, return_index=True)[1].argsort()
    sizes, means, variances, coefficients, _ = fit.components
    components = Components(sizes[order], means[order], variances[order], coefficients[order])
    return replace(fit, components=components, labels=order.argsort()[fit.labels])
