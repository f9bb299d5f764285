"""Fitting the judge's models to the examples."""

import numpy as np
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from clustval.judge.ranking.merits import LinearRanker, merits
from training.boosting import fit_trees

COMMON = {"early_stopping": False, "random_state": 0, "max_bins": 63}
RIGHT_K_BONUS, COARSER_LEVEL = 0.06, 0.95
RIDGE, SOFTNESS = (
    0.3,
    0.08,
)  # of the linear ranker: its penalty, and the shortfall that halves a vote
LEADERS = 3
REAL_WEIGHT = 3.0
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
    """Return the trees, and what they predict for each outcome."""
    taught = [each for each in outcomes if _is_found(each, slice(None))]
    shortfalls = list(map(_shortfalls, taught))
    booster = HistGradientBoostingRegressor(
        max_iter=450,
        learning_rate=0.05,
        max_leaf_nodes=40,
        max_depth=8,
        min_samples_leaf=100,
        max_features=0.15,
        **COMMON,
    )
    trees = fit_trees(
        booster,
        taught[0].names,
        np.concatenate([each.table for each in taught]),
        np.concatenate(shortfalls),
        np.concatenate([np.full(len(each), 30 / len(each)) for each in shortfalls]),
    )
    return trees, [trees.predict(each.names, each.table) for each in outcomes]


def fit_on_real(trees, generated, generated_merits, observed):
    """Return the three models that see real sets: the linear ranker, structure and agreement."""
    ranker = fit_real_merit([each for each in observed if _is_found(each, slice(None))])
    outcomes = generated + observed
    by_trees = generated_merits + [trees.predict(each.names, each.table) for each in observed]
    tops = [leaders(each, found, ranker) for each, found in zip(outcomes, by_trees)]
    weights = [1.0] * len(generated) + [REAL_WEIGHT] * len(observed)
    rows = list(zip(outcomes, tops, weights))
    small = {"learning_rate": 0.04, "max_depth": 4, "l2_regularization": 20, "max_features": 0.1}
    small |= COMMON | {"max_iter": 250, "min_samples_leaf": 60}
    structure = _fit_on_leaders(
        HistGradientBoostingClassifier(**small),
        [row for row in rows if not row[0].has_clusters or _is_found(row[0], row[1][:1])],
        lambda each, top: [each.has_clusters] * len(top),
    )
    agreement = _fit_on_leaders(
        HistGradientBoostingRegressor(**small),
        [row for row in rows if row[0].has_clusters],
        lambda each, top: each.fits[top].max(axis=1),
    )
    return ranker, structure, agreement


def leaders(outcome, by_trees, ranker):
    names, table = outcome.names, outcome.table
    n_axes, agreement = table[:, names.index("axes")].max(), outcome.agreement.astype(float)
    found = merits(by_trees, ranker.predict(names, table), n_axes, agreement)
    return np.argsort(-found, kind="stable")[:LEADERS]


def fit_real_merit(outcomes):
    """Fit a softmax over each set's finalists to a softmax of their true shortfalls."""
    lows, highs = np.quantile(np.concatenate([e.table for e in outcomes]), [0.02, 0.98], axis=0)
    clipped = [each.table.clip(lows, highs) for each in outcomes]
    table = np.concatenate([each - each.mean(axis=0) for each in clipped])
    spreads, counts = table.std(axis=0) + 1e-4, np.array(list(map(len, clipped)))
    table, starts = (table / spreads).astype(np.float32), counts.cumsum() - counts

    def softmax(scores):
        votes = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(counts))
        return votes / np.add.reduceat(votes, starts).repeat(counts)

    wanted = softmax(np.concatenate(list(map(_shortfalls, outcomes))) / SOFTNESS)

    def loss(weights):
        votes = softmax((table @ weights.astype(np.float32)).astype(float))
        slope = (votes - wanted).astype(np.float32) @ table / len(counts) + RIDGE * weights
        return RIDGE * weights @ weights / 2 - wanted @ np.log(votes + 1e-300) / len(counts), slope

    weights = minimize(loss, np.zeros(len(spreads)), jac=True, method="L-BFGS-B").x
    return LinearRanker(np.array(outcomes[0].names), lows, highs, weights * SOFTNESS / spreads)


def _fit_on_leaders(booster, rows, target):
    first = rows[0][0]
    return fit_trees(
        booster,
        first.names + first.twin_names,
        np.concatenate([np.hstack([e.table[top], e.twins[top]]) for e, top, _ in rows]),
        np.concatenate([target(each, top) for each, top, _ in rows]),
        np.concatenate([[weight] * len(top) for _, top, weight in rows]),
    )


def _shortfalls(outcome):
    """How far each finalist is behind the best. Of two true levels, the finer says more."""
    is_finest = np.array(outcome.true_ks) == max(outcome.true_ks)
    fits = (outcome.fits.clip(0) * np.where(is_finest, 1, COARSER_LEVEL)).max(axis=1)
    worths = fits * (1 + RIGHT_K_BONUS * np.isin(outcome.ks, outcome.true_ks))
    return worths - worths.max()


def _is_found(outcome, places):
    are_vectors = outcome.source.startswith(("text-", "image-", "cell-"))
    bar = FINDABLE_VECTORS if are_vectors else FINDABLE
    return outcome.has_clusters and outcome.fits[places].max() > bar
