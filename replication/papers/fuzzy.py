"""HY and fuzzy c-means: Wang, Wang and Zhu (2021).

The paper states no preprocessing. Here each column is scaled to [0, 1], k runs from 2 to 14, and
collapsed fits are kept, as they are in the paper. Its synthetic sets are unpublished, so the four
generators follow its descriptions and sizes.
"""

import time

import numpy as np

import clustval as cv
from replication import fuzzy_figures as paper
from replication.harness import one_gaussian

NAMES = ["mpc", "bensaid", "xie_beni", "chen_linkens", "kwon", "pcaes", "zhu", "hy", "ecs"]
INDICES = {label: cv.index(name) for label, name in zip(paper.LABELS, NAMES)}
INDICES["HF"] = cv.index("hf")
PRINTED = {each: cv.index(INDICES[each], form="printed") for each in ("SC", "PCAES", "Z", "HF")}
TIMED = ("apart", "cubes", "iris", "segment")
REAL = {"iris": 3, "seeds": 3, "heart": 2, "wpbc": 2, "phoneme": 2, "segment": 7}
KS, SEEDS = range(2, 15), range(10)


def apart(rng):
    """Three clearly divided Gaussians of 100 points."""
    return _gaussians(rng, [(0, 0), (10, 0), (5, 9)])


def noisy(rng):
    """The same, with 100 points spread evenly over their box."""
    points = apart(rng)
    return np.vstack([points, rng.uniform(points.min(axis=0), points.max(axis=0), (100, 2))])


def overlap(rng):
    """Three Gaussians, two of them only 3.5 standard deviations apart."""
    return _gaussians(rng, [(0, 0), (3.5, 0), (8, 8)])


def merged(rng):
    """The control: the same, with those two on one centre."""
    return _gaussians(rng, [(0, 0), (0, 0), (8, 8)])


def cubes(rng):
    """Six uniform cubes of 100 points, at the corners of an octahedron."""
    corners = 3 * np.vstack([np.eye(3), -np.eye(3)])
    return np.repeat(corners, 100, axis=0) + rng.uniform(-1, 1, (600, 3))


def _gaussians(rng, centers):
    return rng.normal(np.repeat(centers, 100, axis=0))


SYNTHETIC = {apart: 3, noisy: 3, overlap: 3, cubes: 6}
CLASSES = {kind.__name__: k for kind, k in SYNTHETIC.items()} | REAL


def run(X, fuzzifiers=paper.FUZZIFIERS):
    """Return each index's choice at each fuzzifier, and whether every fit there collapsed."""
    indices = [*INDICES.values(), *PRINTED.values()]
    found = cv.robustness(
        X, KS, indices, fuzzifiers=fuzzifiers, scale="minmax", keep_collapsed=True
    )
    return [
        {name: ks[m] for name, ks in found.choices.items()}
        | {"collapsed": len(found.collapsed[m]) == len(KS)}
        for m in fuzzifiers
    ]


def data_sets(folder):
    data = {kind.__name__: kind(np.random.default_rng(0)) for kind in SYNTHETIC}
    return data | {name: folder.load(f"papers/uci-{name}")[0] for name in REAL}


def choices(folder):
    return {name: run(X) for name, X in data_sets(folder).items()}


def draws(folder):
    return {
        kind.__name__: [run(kind(np.random.default_rng(seed)), [2])[0] for seed in SEEDS]
        for kind in (*SYNTHETIC, merged)
    }


def one_cloud(folder):
    """The control for the real sets: one Gaussian with each one's covariance."""
    data = data_sets(folder)
    return {name: run(one_gaussian(data[name]), [2])[0] for name in REAL}


def timings(folder):
    """Table 2: processor seconds to fit every k and score it with one index, at best of five."""

    def seconds(X, index):
        start = time.process_time()
        cv.sweep(X, "fcm", KS, [index], scale="minmax", n_init=1, n_jobs=1)
        return round(time.process_time() - start, 4)

    data = data_sets(folder)
    return {
        name: {
            each: min(seconds(data[name], INDICES[each]) for _ in range(5)) for each in paper.LABELS
        }
        for name in TIMED
    }


EXPERIMENTS = (choices, draws, one_cloud, timings)
