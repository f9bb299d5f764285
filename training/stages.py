"""The two stages: first the quality of a cluster, then, on other sets, the choice of a finalist."""

import numpy as np
from joblib import Memory, Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from clustval.judge.search import Judge
from training.boosting import fit_forest
from training.examples import cluster_examples, outcome, sampled_proposals
from training.lessons import lesson

BATCH = 50
# Each use of generated data has its own seeds: the study's evidence and the benchmark take others.
CLUSTER_SEEDS, FINALIST_SEEDS = 1_000_000, 2_000_000
COMMON = {"early_stopping": False, "random_state": 0, "max_features": 0.25, "max_bins": 127}
RIGHT_K_BONUS, SUCCESS = 0.12, 0.9


def train(n_cluster_sets, n_finalist_sets, jobs, cache):
    memory, parallel = Memory(cache, verbose=0), Parallel(jobs, verbose=5)

    def gather(function, first_seed, count, *arguments):
        starts = range(first_seed, first_seed + count, BATCH)
        batches = parallel(delayed(memory.cache(function))(start, *arguments) for start in starts)
        return [each for batch in batches for each in batch]

    cluster = memory.cache(fit_cluster)(gather(cluster_batch, CLUSTER_SEEDS, n_cluster_sets))
    outcomes = gather(finalist_batch, FINALIST_SEEDS, n_finalist_sets, cluster)
    merit = fit_merit(outcomes)
    return Judge(cluster, merit, *fit_chances(outcomes, merit))


def cluster_batch(start):
    def examples(seed):
        drawn, rng = lesson(seed), np.random.default_rng(seed)
        return cluster_examples(drawn, *sampled_proposals(drawn, rng), rng)

    return [examples(seed) for seed in range(start, start + BATCH)]


def finalist_batch(start, cluster):
    judge, seeds = Judge(cluster, None, None, None), range(start, start + BATCH)
    return [outcome(lesson(seed), judge, np.random.default_rng(seed)) for seed in seeds]


def fit_cluster(examples):
    names, *parts = zip(*examples)
    booster = HistGradientBoostingRegressor(
        max_iter=500,
        learning_rate=0.07,
        max_leaf_nodes=63,
        max_depth=9,
        min_samples_leaf=150,
        **COMMON,
    )
    return fit_forest(booster, names[0], *map(np.concatenate, parts))


def fit_merit(outcomes):
    """The target is how far a finalist falls short of the best of its set."""
    outcomes = [each for each in outcomes if each.has_clusters]
    worths = [each.agreements.clip(0) ** 1.5 + RIGHT_K_BONUS * each.is_right_k for each in outcomes]
    booster = HistGradientBoostingRegressor(
        max_iter=350,
        learning_rate=0.05,
        max_leaf_nodes=31,
        max_depth=8,
        min_samples_leaf=100,
        **COMMON,
    )
    return fit_forest(
        booster,
        outcomes[0].names,
        np.concatenate([each.table for each in outcomes]),
        np.concatenate([worth - worth.max() for worth in worths]),
        np.concatenate([np.full(len(worth), 30 / len(worth)) for worth in worths]),
    )


def fit_chances(outcomes, merit, leaders=4):
    """Learn from each set's best finalists whether it has clusters, and whether they are these."""
    tops = [np.argsort(-merit.predict(each.names, each.table))[:leaders] for each in outcomes]
    table = np.concatenate([each.table[top] for each, top in zip(outcomes, tops)])
    has_clusters = np.concatenate([[e.has_clusters] * len(top) for e, top in zip(outcomes, tops)])
    is_success = np.concatenate([e.agreements[top] >= SUCCESS for e, top in zip(outcomes, tops)])
    settings = {"max_iter": 200, "learning_rate": 0.03, "max_depth": 4, "min_samples_leaf": 60}
    settings |= COMMON | {"l2_regularization": 20, "max_features": 0.15}
    return [
        fit_forest(HistGradientBoostingClassifier(**settings), outcomes[0].names, table, target)
        for target in (has_clusters, is_success)
    ]
