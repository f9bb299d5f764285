"""From one generated set to rows of measures with their targets."""

from typing import NamedTuple

import numpy as np

from clustval.data.labels import by_first_appearance
from clustval.judge.measuring.cluster_features import cluster_evidence, landscape_evidence
from clustval.judge.preparing.preprocessing import reasonable_views
from clustval.judge.proposing.pool import cluster_table
from clustval.judge.proposing.proposals import propose
from clustval.judge.ranking.finalists import Finalist
from clustval.judge.search import Trial, landscape_of
from clustval.runtime.settings import Settings

SETTINGS = Settings(n_jobs=1)
CLUSTERS_PER_PROPOSAL = 7


class Examples(NamedTuple):
    names: list[str]
    table: np.ndarray
    target: np.ndarray
    weights: np.ndarray


def sampled_proposals(lesson, rng):
    """Return one view, and a few of its proposals: the best, good ones, and any."""
    views = reasonable_views(lesson.columns)
    view = views[rng.integers(len(views))]
    labelings = map(by_first_appearance, (p.labels for p in propose(_landscape(lesson, view))))
    pool = list({labels.tobytes(): labels for labels in labelings if labels.any()}.values())
    fits = np.array([lesson.overlaps(each) @ np.bincount(each) / len(each) for each in pool])
    by_fit = np.argsort(-4 * fits - rng.gumbel(size=len(pool)))
    chosen = {*np.argsort(-fits)[:4], *by_fit[:14], *rng.integers(len(pool), size=6)}
    return view, [pool[place].astype(np.int16) for place in sorted(chosen)]


def cluster_examples(lesson, view, proposals, rng):
    """The target is the square of a cluster's overlap with the nearest true one."""
    landscape = _landscape(lesson, view)
    proposals = [labels.astype(np.int64) for labels in proposals]
    evidence = [cluster_evidence(landscape, labels) for labels in proposals]
    names, table = cluster_table(evidence, landscape_evidence(landscape))
    target = np.concatenate([lesson.overlaps(labels) for labels in proposals]) ** 2
    shares = [np.sqrt(np.bincount(labels)) for labels in proposals]
    weights = np.concatenate([share / share.sum() for share in shares])
    chances = np.minimum(1, CLUSTERS_PER_PROPOSAL * weights)
    kept = rng.random(len(table)) < chances
    return Examples(names, table[kept], target[kept], (weights / chances)[kept])


class Outcome(NamedTuple):
    """One set's finalists: their measures, agreement with the truth, and whether k is right."""

    kind: str
    has_clusters: bool
    names: list[str]
    table: np.ndarray
    agreements: np.ndarray
    is_right_k: np.ndarray


def outcome(lesson, judge, rng):
    trial = Trial.hold(lesson.columns, reasonable_views(lesson.columns), SETTINGS, judge)
    # Users bring poor clusterings too, and the judge must rank those.
    if rng.random() < 0.4:
        also_rans = trial.hearings[0].ranked
        drawn = rng.integers(len(also_rans), size=10)
        extra = [Finalist(also_rans[place], 0) for place in drawn]
        trial.finalists = list(dict.fromkeys(trial.finalists + extra))
    entries = [each.entry for each in trial.finalists]
    names, table = trial.evidence
    return Outcome(
        lesson.kind,
        max(lesson.ks) > 1,
        names,
        table.astype(np.float32),
        np.array([lesson.agreement(entry.labels) for entry in entries]),
        np.array([entry.k in lesson.ks for entry in entries]),
    )


def _landscape(lesson, view):
    return landscape_of(lesson.columns, view, SETTINGS)
