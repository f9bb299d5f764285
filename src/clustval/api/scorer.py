"""An index as a scikit-learn scorer."""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

from clustval.api.keywords import IndexName, ScoreOptions
from clustval.api.options import POINT_KEYWORDS, SETTING_KEYWORDS
from clustval.api.public import public
from clustval.api.scoring import agreement, score
from clustval.clusterers.estimator import takes_weights, weighted_fit_predict
from clustval.data.partition import Partition
from clustval.indices.registry import Request
from clustval.runtime.errors import InputError, UndefinedIndexError
from clustval.selection.rules import MIN_COVERAGE, RULES


@dataclass(eq=False)
class Scorer:
    """Scores a fitted clusterer, so that greater is better. `scorer` makes one."""

    index: str
    params: dict[str, Any]
    min_coverage: float
    transformed: bool
    weight_request: bool | str | None = field(default=None, repr=False)

    def __call__(self, estimator: Any, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        index = Request.parse(self.index).index
        seen, clusterer = _last_step(getattr(estimator, "best_estimator_", estimator), X)
        partition = _partition(clusterer, seen, index.kind == "fuzzy", sample_weight)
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

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing passes the weights on, or under which name they come."""
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "set_score_request needs sklearn.set_config(enable_metadata_routing=True)."
            )
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """As with scikit-learn's scorers, weights are an error until they are wanted or not."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, a search with several scorers asks each of them this."""
        return True


@public
def scorer(
    index: IndexName = "silhouette",
    *,
    min_coverage: float = MIN_COVERAGE,
    transformed: bool = True,
    **params: Unpack[ScoreOptions],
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
        The index's parameters.

    Returns
    -------
    Scorer
        A function of a fitted estimator and X, whose value is the greater the better.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> X = [[0], [1], [10], [11]]
    >>> round(scorer("davies_bouldin")(KMeans(2, random_state=0).fit(X), X), 3)
    -0.1
    """
    own: dict[str, Any] = dict(params)
    shared = {name: own.pop(name) for name in POINT_KEYWORDS + SETTING_KEYWORDS if name in own}
    request = Request.parse(index, **own)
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


def _partition(clusterer: Any, X: Any, is_fuzzy: bool, weights: Any) -> Partition:
    from sklearn.base import clone

    if is_fuzzy and hasattr(clusterer, "predict_proba"):
        return Partition(memberships=clusterer.predict_proba(X))
    if hasattr(clusterer, "predict"):
        return Partition(clusterer.predict(X))
    # Its labels_ describe the rows that it was trained on, which these need not be.
    weights = weights if takes_weights(clusterer) else None
    return Partition(weighted_fit_predict(clone(clusterer, safe=False), X, weights))


def _reference(y: Any, index: str) -> Any:
    if y is None:
        raise InputError(f"{index} compares with reference labels. Pass them as y.")
    return y
