"""Fuzzy c-means as a scikit-learn estimator."""

import sys
import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from clustval.api.estimators import validated_rows
from clustval.api.options import open_data
from clustval.clusterers.centers.cmeans import CenterMemberships, nearest_centers
from clustval.clusterers.centers.fcm import FuzzySearch
from clustval.data.matrix import as_matrix, column_ranges
from clustval.data.memberships import parse_fuzzifier
from clustval.data.points import parse_weights
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.ranges import require_whole
from clustval.runtime.settings import Settings

MAX_SORTED_ROWS = 10_000


class FuzzyCMeans(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Fuzzy c-means: each row has a membership in every cluster.

    A fit that does not converge, or whose centres coincide, gives a `ConvergenceWarning`.

    Parameters
    ----------
    n_clusters
        The number of centres.
    fuzzifier
        Above 1. The larger it is, the softer the memberships.
    n_init
        The number of starts. The one with the least objective is kept.
    max_iter, tol
        A start ends after `max_iter` rounds, or when no centre moves more than `tol` times the
        radius of the data.
    random_state, n_jobs
        The seed, and the number of threads.

    Attributes
    ----------
    cluster_centers_, labels_
        The centres, and the cluster in which each row's membership is largest.
    objective_
        The sum of membership ** fuzzifier times squared distance.
    n_iter_, converged_
        The rounds of the start that was kept, and whether it settled.
    flaw_
        None, unless centres coincide.
    columns_, notes_
        For a frame, which is read as a table: the names of the centres' columns, and what was done.

    Examples
    --------
    >>> model = FuzzyCMeans(2).fit([[0], [1], [10], [11]])
    >>> model.predict_proba([[3]]).round(2)
    array([[0.9, 0.1]])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        fuzzifier: float = 2.0,
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 1e-5,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzzifier = fuzzifier
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. A row of weight w counts as w rows."""
        require_whole("n_clusters", self.n_clusters, least=1)
        search = FuzzySearch(parse_fuzzifier(self.fuzzifier), self.n_init, self.max_iter, self.tol)
        X = validated_rows(self, X, ensure_min_samples=self.n_clusters)
        X, weights, empty = self._read(X, sample_weight)
        rows, weights = _distinct_rows(X, weights)
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = int(seed.randint(2**31 - 1))
        options = {"sample_weight": weights, "random_state": seed, "n_jobs": self.n_jobs}
        data, _ = open_data(rows, options, is_kept=False)
        partition = search.partition(data, search.best_fit(data, self.n_clusters))
        assert partition.centers is not None
        self.cluster_centers_, self.flaw_ = partition.centers, partition.flaw
        self.objective_, self.n_iter_ = partition.info["objective"], partition.info["n_iter"]
        self.converged_, self._unit = partition.info["converged"], data.points.unit
        self.labels_ = partition.labels if rows is X else self._nearest(X)
        if empty is not None:
            self.labels_[empty] = -1
        for note in partition.notes:
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> Ints:
        """Return the cluster in which each row's membership is largest."""
        rows, empty = self._new_rows(X)
        return self._nearest(rows) if empty is None else np.where(empty, -1, self._nearest(rows))

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's membership in each cluster."""
        rows, empty = self._new_rows(X)
        shares = CenterMemberships(*self._in_safe_units(rows), float(self.fuzzifier))[:]
        return shares if empty is None else np.where(empty[:, None], 1 / shares.shape[1], shares)

    def _read(self, X: Any, sample_weight: Any) -> tuple[Floats, Floats | None, Bools | None]:
        """Return the rows as numbers, their weights, and which of them are empty."""
        self._encoding = None
        if not hasattr(X, "columns"):
            return X, parse_weights(sample_weight, len(X)), None
        keywords = {"sample_weight": sample_weight, "memory": sys.maxsize}  # always dense
        points = open_data(X, keywords, is_kept=False, for_model=True)[0].points
        self.columns_, self.notes_ = points.names, list(points.notes)
        self._encoding = points.provenance and points.provenance.encoding
        return as_matrix(points.given)[0], points.weights, points.empty

    def _new_rows(self, X: Any) -> tuple[Floats, Bools | None]:
        check_is_fitted(self)
        X = validated_rows(self, X, reset=False)
        if self._encoding:
            values, provenance, _ = self._encoding.apply(X)
            return values, provenance.empty
        values, names = as_matrix(X)
        column_ranges(values, names)  # raises for a gap
        return values, None

    def _nearest(self, X: Floats) -> Ints:
        return nearest_centers(*self._in_safe_units(X), Settings(n_jobs=self.n_jobs))

    def _in_safe_units(self, X: Floats) -> tuple[Floats, Floats]:
        return X if self._unit == 1 else X / self._unit, self.cluster_centers_ / self._unit


def _distinct_rows(X: Floats, weights: Floats | None) -> tuple[Floats, Floats | None]:
    """Sort and merge few rows, so that the random starts treat a weight exactly as repeats."""
    if len(X) > MAX_SORTED_ROWS:
        return X, weights
    rows, positions = np.unique(X, axis=0, return_inverse=True)
    totals = np.bincount(positions.ravel(), weights)
    return rows[totals > 0], totals[totals > 0]
