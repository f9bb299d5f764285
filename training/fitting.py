"""Fitting the judge's models to the examples."""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from clustval.judge.ranking.merits import merits, with_standing
from training.boosting import fit_trees
from training.examples import Outcome
from training.rankers import fit_linear, fit_neural

COMMON = {"early_stopping": False, "random_state": 0, "max_bins": 63}
LEADERS = 3
# What a real table, and a real set of vectors, weighs beside a generated set. Only they show how
# far true classes lie from the clusters that can be found, and only tables may have no groups.
WEIGHTS_IN_STRUCTURE, WEIGHTS_IN_AGREEMENT = (30.0, 4.0), (10.0, 10.0)
# Most generated tables have no groups, or none that were found. Fewer of users' tables are so.
PRIOR = {0: 1.0, 1: 1.6}
RISING = (
    *("deepest dip", "share with modes", "quality", "quality by rows", "mean quality"),
    *("least quality", "mean support", "mean support in all", "broad support", "meeting"),
    *("accord", "accord of leaders", "lead"),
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
    rows = [Leaders.of(each, judge, is_real=False) for each in generated]
    rows += [Leaders.of(each, judge, is_real=True) for each in observed]
    small = {"max_iter": 250, "learning_rate": 0.05, "max_depth": 4, "l2_regularization": 20}
    small |= COMMON | {"max_features": 0.1, "monotonic_cst": list(map(_must_raise, rows[0].names))}
    structure = _fit_on_leaders(
        HistGradientBoostingClassifier(min_samples_leaf=50, class_weight=PRIOR, **small),
        [each for each in rows if _is_telling(each.outcome, each.places[0])],
        lambda each, places: [each.has_clusters] * len(places),
        WEIGHTS_IN_STRUCTURE,
    )
    agreement = _fit_on_leaders(
        HistGradientBoostingRegressor("absolute_error", min_samples_leaf=200, **small),
        [each for each in rows if each.outcome.has_clusters],
        lambda each, places: each.fits[places].max(axis=1),
        WEIGHTS_IN_AGREEMENT,
    )
    return judge._replace(structure=structure, agreement=agreement)


class Leaders(NamedTuple):
    """A set's best finalists, with the features that `Ranking.predict` gives them."""

    outcome: Outcome
    is_real: bool
    places: np.ndarray
    names: list[str]
    table: np.ndarray

    @classmethod
    def of(cls, outcome, judge, is_real):
        features, agreement = (outcome.names, outcome.table), outcome.agreement.astype(float)
        found = merits(judge, features, agreement)
        places = np.argsort(-found, kind="stable")[:LEADERS]
        names, table = with_standing(features, found, agreement)
        table = np.hstack([table[places], outcome.twins[places]])
        return cls(outcome, is_real, places, [*names, *outcome.twin_names], table)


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


def _fit_on_leaders(booster, rows, target, real_weights):
    weights = [real_weights[each.outcome.are_vectors] if each.is_real else 1.0 for each in rows]
    return fit_trees(
        booster,
        rows[0].names,
        np.concatenate([each.table for each in rows]),
        np.concatenate([target(each.outcome, each.places) for each in rows]),
        np.repeat(weights, [len(each.places) for each in rows]),
    )


def _is_found(outcome, places):
    bar = FINDABLE_VECTORS if outcome.are_vectors else FINDABLE
    return outcome.has_clusters and outcome.fits[places].max() > bar
