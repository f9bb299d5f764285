"""Fitting the judge's models to the examples."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from clustval.judge.ranking.merits import merits
from training.boosting import fit_trees
from training.rankers import fit_linear, fit_neural

COMMON = {"early_stopping": False, "random_state": 0, "max_bins": 63}
LEADERS = 3
REAL_WEIGHT = 4.0
RISING = (
    *("deepest dip", "share with modes", "quality", "quality by rows", "mean quality"),
    *("least quality", "mean support", "mean support in all", "broad support", "meeting"),
)
DEPARTURE, PLAIN_DEPARTURE = "twins' greatest unexplained in deviations", 6
# Below this agreement the groups are as good as unfindable, and the set teaches nothing.
FINDABLE, FINDABLE_VECTORS = 0.3, 0.1


def fit_cluster(examples):
    names, *parts = zip(*examples)
    booster = HistGradientBoostingRegressor(
        max_iter=400,
        learning_rate=0.08,
        max_leaf_nodes=63,
        max_depth=9,
        min_samples_leaf=150,
        max_features=0.25,
        **COMMON | {"max_bins": 127},
    )
    return fit_trees(booster, names[0], *map(np.concatenate, parts))


def fit_generated_merit(outcomes):
    return fit_neural([each for each in outcomes if _is_found(each, slice(None))])


def fit_on_real(network, generated, observed):
    """Return the three models that see real sets: the linear ranker, structure and agreement."""
    ranker = fit_linear([each for each in observed if _is_found(each, slice(None))])
    outcomes = generated + observed
    tops = [_leaders(each, network, ranker) for each in outcomes]
    weights = [1.0] * len(generated) + [REAL_WEIGHT] * len(observed)
    rows, names = list(zip(outcomes, tops, weights)), outcomes[0].names + outcomes[0].twin_names
    small = {"max_iter": 250, "learning_rate": 0.05, "max_depth": 4, "l2_regularization": 20}
    small |= COMMON | {"max_features": 0.1, "monotonic_cst": list(map(_must_raise, names))}
    structure = _fit_on_leaders(
        HistGradientBoostingClassifier(min_samples_leaf=50, **small),
        [(each, top, weight) for each, top, weight in rows if _is_telling(each, top[0])],
        lambda each, top: [each.has_clusters] * len(top),
    )
    agreement = _fit_on_leaders(
        HistGradientBoostingRegressor("absolute_error", min_samples_leaf=200, **small),
        [row for row in rows if row[0].has_clusters],
        lambda each, top: each.fits[top].max(axis=1),
    )
    return ranker, structure, agreement


def _must_raise(name):
    """Whether more of this feature can only speak for clusters, whatever odd sets suggest."""
    is_departure = name.startswith("twins'") and "kurtosis" not in name and "spread" not in name
    return int(is_departure or name in RISING)


def _is_telling(outcome, winner):
    """Leave out groups that were not found, and a real class that plainly has groups of its own."""
    if outcome.has_clusters:
        return _is_found(outcome, [winner])
    departure = outcome.twins[winner, outcome.twin_names.index(DEPARTURE)]
    return not outcome.source.startswith("table-") or departure < PLAIN_DEPARTURE


def _leaders(outcome, *rankers):
    found = merits(*rankers, (outcome.names, outcome.table), outcome.agreement.astype(float))
    return np.argsort(-found, kind="stable")[:LEADERS]


def _fit_on_leaders(booster, rows, target):
    first = rows[0][0]
    return fit_trees(
        booster,
        first.names + first.twin_names,
        np.concatenate([np.hstack([e.table[top], e.twins[top]]) for e, top, _ in rows]),
        np.concatenate([target(each, top) for each, top, _ in rows]),
        np.concatenate([[weight] * len(top) for _, top, weight in rows]),
    )


def _is_found(outcome, places):
    are_vectors = outcome.source.startswith(("text-", "image-", "cell-"))
    bar = FINDABLE_VECTORS if are_vectors else FINDABLE
    return outcome.has_clusters and outcome.fits[places].max() > bar
