"""GPVI: Wang, Zhang and Yue (2025)."""

from typing import NamedTuple

import numpy as np

import clustval as cv
from clustval.statistics.noise import resolve
from replication.harness import chosen_ks

ALGORITHMS = ("kmeans", "dbscan", "density_peaks")
PRINTED, GAP = cv.index("gpvi", form="printed"), cv.index("gap", reference="box", n_refs=20)
INDICES = ("gpvi", "dual_center", "davies_bouldin", GAP)
# Table 4: for each of those indices, the paper's k with each algorithm.
PAPER = {
    "banknote": [(2, 3, 2), (2, 4, 2), (2, 3, 2), (2, 6, 4)],
    "breast": [(2, 2, 2), (2, 3, 2), (2, 2, 2), (2, 4, 2)],
    "iris": [(3, 3, 3), (2, 2, 3), (2, 2, 3), (2, 2, 3)],
    "ecoli": [(5, 6, 5), (6, 4, 8), (5, 6, 5), (4, 4, 5)],
    "satimage": [(6, 6, 6), (5, 4, 3), (4, 4, 5), (8, 7, 6)],
    "seeds": [(3, 3, 3), (5, 5, 3), (2, 2, 2), (2, 2, 3)],
    "wine": [(3, 3, 3), (2, 2, 3), (3, 2, 2), (3, 5, 3)],
    "wholesale": [(2, 2, 2), (2, 4, 2), (2, 3, 3), (3, 3, 2)],
}
# Table 1: on how many of its four synthetic sets an index finds the true k with each algorithm.
PAPER_HITS = {"gpvi": (3, 4, 4), "dual_center": (2, 1, 2), "davies_bouldin": (0, 0, 3)}
RIVALS = ("gpvi", PRINTED, "dual_center", "davies_bouldin", "grid_valley")
SEEDS = range(5)


class Choice(NamedTuple):
    agreement: float
    k: int
    is_true_k: bool


def uci(folder):
    def run(points, labels):
        return {"classes": len(set(labels))} | {
            each: chosen_ks(cv.sweep(points, each, range(2, 16), [*INDICES, PRINTED], scale=False))
            for each in ALGORITHMS
        }

    return {name: run(*folder.load(f"papers/uci-{name}")) for name in PAPER}


def densities(rng):
    """Set 1: three round clusters of different densities."""
    return [rng.normal(*each, (200, 2)) for each in (((0, 0), 0.4), ((5, 0), 0.8), ((3, 8), 1.3))]


def line_among_blobs(rng):
    """Set 2: five round clusters about a line."""
    angles = 2 * np.pi * np.arange(5) / 5
    blobs = [rng.normal((8 * np.cos(a), 8 * np.sin(a)), 0.7, (100, 2)) for a in angles]
    return [*blobs, rng.uniform((-3, -0.2), (3, 0.2), (100, 2))]


def shapes(rng):
    """Set 3: a ring, two arcs, a line and two round clusters."""

    def arc(center, start, stop):
        angles = np.pi * rng.uniform(start, stop, 150)
        return rng.normal(center + 2.5 * np.column_stack([np.cos(angles), np.sin(angles)]), 0.15)

    arcs = arc((0, 0), 0, 2), arc((8, 0), 0, 1), arc((10.5, 0.8), 1, 2)
    blobs = (rng.normal(center, 0.5, (100, 2)) for center in ((0, 7), (13, 7)))
    return [*arcs, *blobs, rng.uniform((4, 6.8), (9, 7.2), (100, 2))]


def overlapping(rng):
    """Set 4: twelve round clusters, four standard deviations apart."""
    return [rng.normal((4 * x, 4 * y), 1, (70, 2)) for x in range(4) for y in range(3)]


KINDS = (densities, line_among_blobs, shapes, overlapping)


def synthetic(folder):
    """Stand-ins for the paper's unpublished sets: each without noise, and with its 10%."""

    def run(kind, seed, noise):
        clusters = kind(rng := np.random.default_rng(seed))
        X = np.vstack(clusters)
        X = np.vstack([X, rng.uniform(X.min(axis=0), X.max(axis=0), (round(noise * len(X)), 2))])
        sweeps = (cv.sweep(X, each, range(2, 21), RIVALS, scale=False) for each in ALGORITHMS)
        return {"classes": len(clusters)} | dict(zip(ALGORITHMS, map(chosen_ks, sweeps)))

    return {
        name: [run(kind, seed, noise) for kind in KINDS for seed in SEEDS]
        for name, noise in (("clean", 0), ("noisy", 0.1))
    }


def plane(folder):
    sets = [
        pooled_choices(points, labels, [*RIVALS, "silhouette"])
        for points, labels in plane_sets(folder)
    ]
    return {"sets": len(sets)} | {
        name: {
            "agreement": round(np.mean([each[name].agreement for each in sets]), 3),
            "true_k": sum(each[name].is_true_k for each in sets),
        }
        for name in sets[0]
    }


def plane_sets(folder):
    """The suite's sets of two columns and at most 5,000 rows."""
    sets = map(folder.load, folder.names("suite/*"))
    return ((X, labels) for X, labels in sets if X.shape[1] == 2 and len(X) <= 5000)


def pooled_choices(points, labels, indices):
    """Let each index choose among all three algorithms, and judge it on the labelled rows."""
    known = labels >= 0
    true_k = len(set(labels[known]))
    ks = range(2, (true_k + 9 if true_k > 15 else 20) + 1)
    result = cv.sweep(points, list(ALGORITHMS), ks, indices, n_init=5, scale=False)

    def judge(candidate):
        assigned = resolve(result.data, candidate.partition, "nearest").labels
        agreement = cv.agreement(labels[known], assigned[known])
        return Choice(agreement, candidate.k, candidate.k == true_k)

    judged = list(map(judge, result.candidates))
    bounds = {"at random": Choice(*np.mean(judged, axis=0)), "in hindsight": max(judged)}
    return {name: judge(each) for name, each in result.choices.items()} | bounds


EXPERIMENTS = (uci, synthetic, plane)
