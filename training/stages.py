"""The two stages: first the quality of a cluster, then, on other sets, the choice of a finalist."""

import numpy as np
from joblib import Memory, Parallel, delayed

from benchmarks import real
from clustval.judge.model import Judge
from clustval.runtime.errors import InputError
from training.examples import cluster_examples, outcome
from training.fitting import fit_cluster, fit_generated_merit, fit_on_real
from training.sets import ANSWER_SEEDS, SHAPE_SEEDS, SMALL_SEEDS, generated_set, real_variant

BATCH = 50
# Each use of generated data has its own seeds: the study's evidence and the benchmark take others.
CLUSTER_SEEDS, FINALIST_SEEDS = 1_000_000, 2_000_000
CLUSTER_SHARES = {0: 0.45, SHAPE_SEEDS: 0.38, SMALL_SEEDS: 0.17}
FINALIST_SHARES = CLUSTER_SHARES | {ANSWER_SEEDS: 0.1}  # on top, for the test of structure alone
FOLDS = 5


def train(folder, n_cluster_sets, n_finalist_sets, n_variants, jobs, cache):
    """Return the judge, and for each fold its sources with a judge that has not seen them."""
    memory, parallel = Memory(cache, verbose=0), Parallel(jobs, verbose=5)

    def gather(function, calls):
        batches = parallel(delayed(memory.cache(function))(*call) for call in calls)
        return [each for batch in batches for each in batch]

    starts = batch_starts(CLUSTER_SEEDS, CLUSTER_SHARES, n_cluster_sets)
    cluster = memory.cache(fit_cluster)(gather(cluster_batch, zip(starts)))
    starts = batch_starts(FINALIST_SEEDS, FINALIST_SHARES, n_finalist_sets)
    generated = gather(finalist_batch, ((start, cluster) for start in starts))
    variants = ((path, n, cluster) for path in real.paths(folder) for n in range(n_variants))
    return fit_judges(cluster, generated, gather(real_batch, variants))


def batch_starts(first_seed, shares, n_sets):
    return [
        first_seed + start
        for offset, share in shares.items()
        for start in range(offset, offset + round(share * n_sets), BATCH)
    ]


def fit_judges(cluster, generated, observed):
    judge = Judge(cluster, fit_generated_merit(generated), None, None, None, None)

    def judge_without(sources):
        seen = [each for each in observed if real.source_of(each.source) not in sources]
        return fit_on_real(judge, generated, seen)

    sources = sorted({real.source_of(each.source) for each in observed})
    folds = [sources[first::FOLDS] for first in range(FOLDS)]
    return judge_without([]), [(fold, judge_without(fold)) for fold in folds]


def cluster_batch(start):
    return list(filter(None, (cluster_examples(*each) for each in _generated(start))))


def finalist_batch(start, cluster):
    return [outcome(drawn, cluster, rng) for drawn, rng in _generated(start)]


def real_batch(path, number, cluster):
    return [outcome(real_variant(path, number), cluster, np.random.default_rng(number))]


def _generated(start):
    for seed in range(start, start + BATCH):
        try:
            yield generated_set(seed), np.random.default_rng(seed)
        except InputError:  # no column of a tiny table could be used
            continue
