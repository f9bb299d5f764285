"""Fitting the judge's models to the examples."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from clustval.judge.ranking.merits import merits
from training.boosting import fit_trees
from training.rankers import fit_linear, fit_neural

COMMON = {"early_stopping": False, "random_state": 0, "max_bins": 63}
LEADERS = 3
# Only real sets show how far true classes lie from the clusters that can be found.
REAL_WEIGHT_IN_STRUCTURE, REAL_WEIGHT_IN_AGREEMENT = 4.0, 10.0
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


def fit_on_real(judge, generated, observed):
    """Give the judge the models that see real sets: two linear rankers, structure and agreement."""
    # So few real tables would teach their own quirks, such as that most have two classes.
    tables = [each for each in generated if each.source == "recorded"]
    found = [each for each in observed + tables if _is_found(each, slice(None))]
    judge = judge._replace(
        table_merit=fit_linear(found),
        vector_merit=fit_linear([each for each in found if each.are_vectors]),
    )
    outcomes = generated + observed
    is_real = [False] * len(generated) + [True] * len(observed)
    rows = [(each, _leaders(each, judge), real) for each, real in zip(outcomes, is_real)]
    names = outcomes[0].names + outcomes[0].twin_names
    small = {"max_iter": 250, "learning_rate": 0.05, "max_depth": 4, "l2_regularization": 20}
    small |= COMMON | {"max_features": 0.1, "monotonic_cst": list(map(_must_raise, names))}
    structure = _fit_on_leaders(
        HistGradientBoostingClassifier(min_samples_leaf=50, **small),
        [(each, top, real) for each, top, real in rows if _is_telling(each, top[0])],
        lambda each, top: [each.has_clusters] * len(top),
        REAL_WEIGHT_IN_STRUCTURE,
    )
    agreement = _fit_on_leaders(
        HistGradientBoostingRegressor("absolute_error", min_samples_leaf=200, **small),
        [row for row in rows if row[0].has_clusters],
        lambda each, top: each.fits[top].max(axis=1),
        REAL_WEIGHT_IN_AGREEMENT,
    )
    return judge._replace(structure=structure, agreement=agreement)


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


def _leaders(outcome, judge):
    found = merits(judge, (outcome.names, outcome.table), outcome.agreement.astype(float))
    return np.argsort(-found, kind="stable")[:LEADERS]


def _fit_on_leaders(booster, rows, target, real_weight):
    first = rows[0][0]
    return fit_trees(
        booster,
        first.names + first.twin_names,
        np.concatenate([np.hstack([e.table[top], e.twins[top]]) for e, top, _ in rows]),
        np.concatenate([target(each, top) for each, top, _ in rows]),
        np.concatenate([[real_weight if real else 1.0] * len(top) for _, top, real in rows]),
    )


def _is_found(outcome, places):
    bar = FINDABLE_VECTORS if outcome.are_vectors else FINDABLE
    return outcome.has_clusters and outcome.fits[places].max() > bar
