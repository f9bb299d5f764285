"""From one training set to rows of features with their targets."""

from typing import NamedTuple

import numpy as np

from clustval import agreement
from clustval.data.labels import by_first_appearance
from clustval.judge.measuring.cluster_features import cluster_features, cluster_table
from clustval.judge.model import Judge
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.ranking.finalist_features import Finalist
from clustval.judge.search import rank_candidates
from clustval.runtime.settings import Settings

SETTINGS = Settings(n_jobs=1)
CLUSTERS_PER_PROPOSAL = 7


class ClusterExamples(NamedTuple):
    names: list[str]
    table: np.ndarray
    target: np.ndarray
    weights: np.ndarray


def cluster_examples(drawn, rng):
    """Measure the clusters of a few proposals: the best, good ones, and any.

    The target is the square of a cluster's overlap with the nearest true one.
    """
    preprocessing = drawn.preprocessings[rng.integers(len(drawn.preprocessings))]
    pool = CandidatePool(drawn.columns, preprocessing, SETTINGS, model=None)
    proposer = pool.proposer
    found = list(proposer.communities())
    found += list(proposer.between(range(2, max(12, 2 * max(drawn.ks) + 4)), found))
    made = (by_first_appearance(pool.tidied(each.labels)) for each in found)
    if not (made := list({labels.tobytes(): labels for labels in made if labels.any()}.values())):
        return None
    fits = np.array([drawn.overlaps(each) @ np.bincount(each) / len(each) for each in made])
    by_fit = np.argsort(-4 * fits - rng.gumbel(size=len(made)))
    chosen = {*np.argsort(-fits)[:3], *by_fit[:8], *rng.integers(len(made), size=4)}
    made = [made[place] for place in sorted(chosen)]
    names, table = cluster_table(
        [cluster_features(pool.graph, each) for each in made], pool.context
    )
    target = np.concatenate([drawn.overlaps(labels) for labels in made]) ** 2
    shares = [np.sqrt(np.bincount(labels)) for labels in made]
    weights = np.concatenate([share / share.sum() for share in shares])
    chances = np.minimum(1, CLUSTERS_PER_PROPOSAL * weights)
    kept = rng.random(len(table)) < chances
    return ClusterExamples(names, table[kept], target[kept], (weights / chances)[kept])


class Outcome(NamedTuple):
    """One set's finalists: their features, and how they agree with the truth and each other.

    `fits` has a column for each true level, and `twins` the features of each finalist's twins.
    """

    source: str
    true_ks: list[int]
    ks: np.ndarray
    fits: np.ndarray
    agreement: np.ndarray
    names: list[str]
    table: np.ndarray
    twin_names: list[str]
    twins: np.ndarray

    @property
    def are_vectors(self):
        return self.source.startswith(("text-", "image-", "cell-"))

    @property
    def has_clusters(self):
        return max(self.true_ks) > 1


def outcome(drawn, cluster, rng):
    judge = Judge(cluster, None, None, None, None, None)
    ranking = rank_candidates(drawn.columns, drawn.preprocessings, SETTINGS, judge)
    # Users bring poor clusterings too, and the judge must rank those.
    if rng.random() < 0.4:
        also_rans = ranking.pools[0].ranked
        extra = [Finalist(also_rans[place], 0) for place in rng.integers(len(also_rans), size=10)]
        ranking.finalists = list(dict.fromkeys(ranking.finalists + extra))
    candidates = [each.candidate for each in ranking.finalists]
    twins = [ranking.against_twins(place) for place in range(len(candidates))]
    names, table = ranking.features
    return Outcome(
        drawn.source,
        drawn.ks,
        np.array([each.k for each in candidates]),
        np.array([[_fit(level, each.labels) for level in drawn.levels] for each in candidates]),
        ranking.agreement.astype(np.float16),
        names,
        table.astype(np.float32),
        list(twins[0]),
        np.array([list(each.values()) for each in twins], np.float32),
    )


def _fit(level, labels):
    return agreement(level[level >= 0], labels[level >= 0])
