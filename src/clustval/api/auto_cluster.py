"""`choose` as a scikit-learn estimator."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from clustval.api.choosing import decide
from clustval.api.estimators import validated_rows
from clustval.api.options import new_points
from clustval.data.scaling import Scale
from clustval.judge.search import FEWEST_ROWS
from clustval.runtime.arrays import Ints


class AutoCluster(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A clusterer with nothing to tune: it finds the number and the shape of the clusters.

    A frame is read as `choose` reads it, with its categories and gaps. An array must hold numbers
    without gaps, as for scikit-learn's clusterers.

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

    Examples
    --------
    >>> from clustval.datasets import example
    >>> AutoCluster().fit(example()).n_clusters_
    4
    """

    def __init__(
        self,
        *,
        metric: str | Callable[[Any, Any], float] = "euclidean",
        scale: Scale | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.scale = scale
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters. `y` is ignored."""
        X = validated_rows(self, X, [np.float64, np.float32], ensure_min_samples=FEWEST_ROWS)
        options = self.get_params()
        if not isinstance(self.random_state, int | np.integer):
            options["random_state"] = check_random_state(self.random_state).randint(2**31 - 1)
        self.verdict_, self._predictor = decide(X, options)
        self.labels_, self.n_clusters_ = self.verdict_.labels, self.verdict_.k
        return self

    def predict(self, X: Any) -> Ints:
        """Give each row the cluster of the nearest row that was judged."""
        check_is_fitted(self)
        rows = validated_rows(self, X, reset=False)
        return self._predictor(new_points(self.verdict_.data.points, rows))
