"""An index as a scikit-learn scorer."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

from clustval.api.options import POINT_KEYWORDS, SETTING_KEYWORDS
from clustval.api.scoring import agreement, score
from clustval.data.partition import Partition
from clustval.indices.registry import Request
from clustval.runtime.errors import InputError, UndefinedIndexError
from clustval.selection.rules import MIN_COVERAGE, RULES


@dataclass(frozen=True)
class Scorer:
    """Scores a fitted clusterer, so that greater is better. `scorer` makes one."""

    index: str
    params: dict[str, Any]
    min_coverage: float
    transformed: bool

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        index = Request.parse(self.index).index
        seen, clusterer = _last_step(getattr(estimator, "best_estimator_", estimator), X)
        partition = _partition(clusterer, seen, index.kind == "fuzzy")
        params = self.params | ({} if sample_weight is None else {"sample_weight": sample_weight})
        try:
            if index.kind == "external":
                value = agreement(_reference(y, self.index), partition, self.index, **params)
            elif partition.coverage < self.min_coverage and index.noise is None:
                raise UndefinedIndexError(
                    f"It assigns {partition.coverage:.0%} of the rows, which is below min_coverage."
                )
            else:
                value = score(seen if self.transformed else X, partition, self.index, **params)
        except UndefinedIndexError as reason:
            warnings.warn(f"{clusterer!r} scores NaN. {reason}", stacklevel=2)
            return math.nan
        return value if index.best == "max" else -value


def scorer(
    index: str | Request = "silhouette",
    *,
    min_coverage: float = MIN_COVERAGE,
    transformed: bool = True,
    **params: Any,
) -> Scorer:
    """Return an index as `scoring=` for `GridSearchCV` and its kin, negated if it is minimised.

    A clusterer without `predict` is fitted anew on the rows that are scored. Where the index has no
    value, the score is NaN, which a search ranks last, and a warning gives the reason.

    Parameters
    ----------
    index
        An internal index, or an external one, which compares with `y`.
    min_coverage
        A clustering that assigns less than this share of the rows scores NaN.
    transformed
        Whether a pipeline is judged on the points that its last step sees, or on its input.
    **params
        The index's parameters, and the shared keywords such as `metric`.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> X = [[0], [1], [10], [11]]
    >>> round(scorer("davies_bouldin")(KMeans(2, random_state=0).fit(X), X), 3)
    -0.1
    """
    shared = {
        name: params.pop(name) for name in POINT_KEYWORDS + SETTING_KEYWORDS if name in params
    }
    request = Request.parse(index, **params)
    entry = request.index
    if entry.best not in ("max", "min") or entry.kind == "series":
        raise InputError(
            f"{entry.name} cannot score one clustering alone: it reads a series over k, and "
            f"selects {RULES[entry.best]}. Use cv.sweep."
        )
    return Scorer(entry.name, {**request.params, **shared}, min_coverage, transformed)


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """Return the points as the clusterer at the end of any pipeline sees them, and itself."""
    while hasattr(estimator, "steps"):
        X = estimator[:-1].transform(X) if len(estimator) > 1 else X
        estimator = estimator[-1]
    return X, estimator


def _partition(clusterer: Any, X: Any, is_fuzzy: bool) -> Partition:
    from sklearn.base import clone

    if is_fuzzy and hasattr(clusterer, "predict_proba"):
        return Partition(memberships=clusterer.predict_proba(X))
    if hasattr(clusterer, "predict"):
        return Partition(clusterer.predict(X))
    # Its labels_ describe the rows that it was trained on, which these need not be.
    return Partition(clone(clusterer, safe=False).fit_predict(X))


def _reference(y: Any, index: str) -> Any:
    if y is None:
        raise InputError(f"{index} compares with reference labels. Pass them as y.")
    return y
