"""`choose` as a scikit-learn estimator."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from clustval.api.choosing import decide
from clustval.api.estimators import validated_rows
from clustval.data.new_rows import in_chunks
from clustval.data.scaling import Scale
from clustval.judge.search import FEWEST_ROWS
from clustval.judge.segmenting.brief import Brief
from clustval.runtime.chunks import is_dask


class AutoCluster(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A clusterer with nothing to tune: it finds the number and the shape of the clusters.

    A frame is read as `choose` reads it, with its categories and gaps. An array must hold numbers
    without gaps, as for scikit-learn's clusterers.

    Parameters
    ----------
    k, min_size
        As for `choose`: the numbers of clusters that would do, and the least size of one.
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
        k: int | Iterable[int] | None = None,
        min_size: float | None = None,
        metric: str | Callable[[Any, Any], float] = "euclidean",
        scale: Scale | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.min_size = min_size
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
        brief = Brief.parse(options.pop("k"), options.pop("min_size"))
        self.verdict_ = decide(X, options, brief)
        self.labels_, self.n_clusters_ = self.verdict_.labels, self.verdict_.k
        return self

    def predict(self, X: Any) -> Any:
        """Give each row the cluster of the nearest row that was judged, or of the nearest centre.

        A frame may have its columns in another order, and more of them. A Dask collection gives
        lazy labels.
        """
        check_is_fitted(self)
        if is_dask(X):
            return self.verdict_.predict(X)
        points, predictor = self.verdict_.data.points, self.verdict_._predictor
        assert predictor is not None
        is_read_by_name = hasattr(self, "feature_names_in_") or not hasattr(self, "n_features_in_")
        has_encoding = points.provenance is not None and points.provenance.encoding is not None
        if not (is_read_by_name and has_encoding and hasattr(X, "columns")):
            X = validated_rows(self, X, [np.float64, np.float32], reset=False)
        return np.concatenate([predictor(rows.points) for rows in in_chunks(points, X)])
