"""What the suites on `choose` share: held-out verdicts, and counts of false claims."""

from functools import cache

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import clustval as cv
from benchmarks import real
from benchmarks.harness import Row
from benchmarks.held_out import judge_without

FRESH_SEED = 3_000_000  # training uses other seeds
SEEDS = 4  # a close call falls either way, and one seed moves the mean of twenty sets by 0.03
SIZES = (500, 500, 200, 500, 2000)


def held_out_verdicts(folder, *fields):
    """Return each real set of these fields, with its verdicts and their agreements, by seed."""
    return [_judged(path) for path in real.paths(folder) if path.name.startswith(fields)]


@cache
def _judged(path):
    each = real.read(path)
    with judge_without(each.name):
        verdicts = [cv.choose(each.X, n_jobs=1, random_state=seed) for seed in range(SEEDS)]
    return each, verdicts, [real.agreement(each.levels, v.labels) * (v.k > 1) for v in verdicts]


def mean_over_seeds(fits):
    """Word the mean of a table of agreements that has a row for each set, and the seeds' range."""
    by_seed = np.mean(fits, axis=0)
    return f"{by_seed.mean():.3f}", f"by seed, {by_seed.min():.2f} to {by_seed.max():.2f}"


def false_claims(what, kinds, per_kind=20):
    rng, sizes = np.random.default_rng(FRESH_SEED), np.resize(SIZES, per_kind)
    shares = {
        name: np.mean([cv.choose(draw(rng, int(n)), n_jobs=1).k > 1 for n in sizes])
        for name, draw in kinds.items()
    }
    share, is_met = np.mean(list(shares.values())), max(shares.values()) <= 0.15
    by_kind = "; ".join(f"{name} {each:.0%}" for name, each in shares.items() if each)
    work = f"clusters claimed in {per_kind * len(kinds)} {what} that have none"
    return Row(work, f"{share:.1%}", "", by_kind, "5%, no kind above 15%", is_met and share <= 0.05)


def with_noise_assigned(X, labels):
    """Give a peer's unassigned rows the cluster of the nearest assigned one."""
    if labels.max() < 0 or labels.min() >= 0:
        return labels
    nearest = KNeighborsClassifier(1).fit(X[labels >= 0], labels[labels >= 0])
    return np.where(labels < 0, nearest.predict(X), labels)
