"""`choose` as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from clustval.api.choosing import decide
from clustval.data.scaling import Scale
from clustval.judge.search import FEWEST_ROWS
from clustval.runtime.arrays import Ints
from clustval.runtime.chunks import refuse_dask


class AutoCluster(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A clusterer with nothing to tune: it finds the number and the shape of the clusters.

    It takes numbers without gaps, as scikit-learn's clusterers do. `choose` takes any table.

    Parameters
    ----------
    metric, scale, random_state, n_jobs
        As for `choose`. With `scale=None` it settles the scale itself.

    Attributes
    ----------
    labels_, n_clusters_
        Each row's cluster, and their number: 1 if there is no evidence of any.
    verdict_
        The whole `Verdict`.
    """

    def __init__(
        self,
        *,
        metric: Any = "euclidean",
        scale: Scale | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.scale = scale
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        refuse_dask(X)
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=FEWEST_ROWS)
        options = self.get_params()
        if not isinstance(self.random_state, int | np.integer):
            options["random_state"] = check_random_state(self.random_state).randint(2**31 - 1)
        self.verdict_, self._labeller = decide(X, options)
        self.labels_, self.n_clusters_ = self.verdict_.labels, self.verdict_.k
        return self

    def predict(self, X: Any) -> Ints:
        """Give each row the cluster of the nearest row that was judged."""
        check_is_fitted(self)
        refuse_dask(X)
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return self._labeller(self.verdict_.data.points.like(X))
