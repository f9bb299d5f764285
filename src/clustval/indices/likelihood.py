"""Indices of how likely the rows are under the mixture that a partition implies.

Each cluster is a component, with the share, means and covariance of its rows, weighed by their
memberships if the partition is soft. The mixture has p parameters. Nothing is fitted again.

Numbers are Gaussian, with a `covariance` of "spherical", "diag", "tied", "full" or "factor" (one
for all clusters: `n_factors` loadings plus a diagonal). "auto" gives the best value among the last
four, which makes a choice the same in any unit of any column. The variance of rounding, at least a
millionth of the column's, is added to each variance.

A table's categories, and numbers that take at most `max_levels` values, have a chance for each
level in each cluster, independent of the other columns. These are smoothed by one row that has the
overall shares. A gap in a category is left out, and one in a number counts as it was filled.
Ratings that go together then count as several clusters; `max_levels=2` makes them Gaussian.
"""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from clustval.data.dataset import Clustering, Takes, Undefined, cached_on_data
from clustval.indices.registry import Score, index
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import counted, require_choice
from clustval.runtime.ranges import require_whole
from clustval.runtime.threads import one_blas_thread
from clustval.statistics.mixtures.columns import MAX_LEVELS, mixture_columns
from clustval.statistics.mixtures.em import score_partition
from clustval.statistics.mixtures.gaussians import COVARIANCES, MAX_MATRIX_COLUMNS, gaussians

AUTOMATIC = ("factor", "diag", "tied", "full")
MAX_WORK = 10**13
_SHARED: dict[str, Any] = {
    "best": "min",
    "takes": Takes.WEIGHTS,
    "cost": "n k d²",
    "degree": None,
    "one_cluster": True,
}


@index(
    source="Schwarz (1978)",
    peers="scikit-learn's is that of a fitted mixture. mclust's has the opposite sign.",
    **_SHARED,
)
def bic(
    clustering: Clustering,
    *,
    covariance: str = "auto",
    n_factors: int = 2,
    max_levels: int = MAX_LEVELS,
) -> Score:
    """Bayesian information criterion: p log n - 2 log L, where L is the mixture's likelihood.

    It counts components, so it finds groups that overlap, and gives a skewed group several.
    """
    return _criterion(clustering, "log_likelihood", covariance, n_factors, max_levels)


@index(source="Biernacki, Celeux and Govaert (2000)", **_SHARED)
def icl(
    clustering: Clustering,
    *,
    covariance: str = "auto",
    n_factors: int = 2,
    max_levels: int = MAX_LEVELS,
) -> Score:
    """Integrated completed likelihood: `bic` with each row drawn from its own cluster alone.

    A soft row's log-likelihood is the mean by its memberships. For a fitted mixture that is `bic`
    plus twice the entropy of the memberships, so it prefers groups that stand apart.
    """
    return _criterion(clustering, "classification_likelihood", covariance, n_factors, max_levels)


def _criterion(
    clustering: Clustering, likelihood: str, covariance: str, n_factors: int, max_levels: int
) -> Score:
    require_choice("covariance", covariance, ("auto", *COVARIANCES))
    require_whole("n_factors", n_factors, least=0)
    require_whole("max_levels", max_levels, least=0)
    d = len(mixture_columns(clustering.data, max_levels).floors)
    families = [covariance]
    if covariance == "auto":
        families = [each for each in AUTOMATIC if not _obstacle(clustering, each, d)] or ["factor"]
    scores = []
    for family in families if d else ["factor"]:
        found = _likelihoods(clustering, family, n_factors, max_levels)
        parts = {likelihood: getattr(found, likelihood), "n_parameters": found.n_parameters}
        value = found.n_parameters * math.log(clustering.n_points) - 2 * parts[likelihood]
        scores.append(Score(value, parts=parts))
    return min(scores, key=lambda score: score.value)


def _obstacle(clustering: Clustering, covariance: str, d: int) -> str | None:
    """Say why these covariances cannot be estimated, if they cannot."""
    k, smallest = clustering.n_clusters, int(clustering.sizes.argmin())
    needed = {"full": d + 1, "diag": 2, "spherical": 2}.get(covariance, 0)
    if clustering.sizes[smallest] < needed:
        name = clustering.name(smallest)
        return f"{name} has fewer than the {needed} points that a {covariance} covariance needs"
    if covariance == "tied" and clustering.n_points - k < d:
        return f"there are too few points for a covariance of {counted(d, 'column')}"
    if covariance in ("tied", "full") and d > MAX_MATRIX_COLUMNS:
        return f"a {covariance} covariance takes {MAX_MATRIX_COLUMNS:,} columns; use 'factor'"
    if len(clustering.data) * k * (d + 32) * (d if covariance == "full" else 1) > MAX_WORK:
        return f"{covariance} covariances of {k:,} clusters would take too long; score a sample"
    return None


class _Likelihoods(NamedTuple):
    log_likelihood: float
    classification_likelihood: float
    n_parameters: int
    is_bulky: bool = False


@cached_on_data
def _likelihoods(
    clustering: Clustering, covariance: str, n_factors: int, max_levels: int
) -> _Likelihoods:
    data = clustering.data
    columns = mixture_columns(data, max_levels)
    numbers, floors, has_levels = columns.numbers, columns.floors, len(columns.sources) > 0
    if not (len(floors) or has_levels):
        raise Undefined("all points coincide")
    if reason := _obstacle(clustering, covariance, len(floors)):
        raise Undefined(reason)
    models: list[Any] = [columns.categories()] if has_levels else []
    if len(floors):
        models.append(
            gaussians(numbers, covariance, weights=data.weights, ridge=floors, n_factors=n_factors)
        )
    start: Any = clustering.labels if clustering.partition.soft is None else _Shares(clustering)
    with one_blas_thread(), suppress(np.linalg.LinAlgError):
        found = score_partition(models.pop(), start, beside=models, map_blocks=data.settings.map)
        return _Likelihoods(*found[:3])
    raise Undefined("a covariance is singular")


class _Shares:
    """The memberships with a line for each cluster, read a block of rows at a time."""

    def __init__(self, clustering: Clustering) -> None:
        self.soft: Any = clustering.partition.soft
        self.rows, self.shape = clustering.rows, (clustering.partition.k, len(clustering.data))

    def __getitem__(self, place: tuple[slice, slice]) -> Floats:
        shares = self.soft[place[1] if self.rows is None else self.rows[place[1]]]
        return np.ascontiguousarray(shares.T)
