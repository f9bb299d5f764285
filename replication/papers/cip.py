"""CIP: Zhou and Liu (2020)."""

import math

import clustval as cv
from clustval.datasets import generate
from replication.harness import one_gaussian

INDICES = ("davies_bouldin", "silhouette", "krzanowski_lai", "wint", "igp", "cip")
# The k that each of those indices chose in the paper.
PAPER = {
    "affinity_propagation": {
        "banknote": (20, 2, 35, 8, 34, 2),
        "breast": (2, 2, 3, 8, 2, 2),
        "column_2c": (3, 3, 4, 8, 2, 2),
        "heart": (7, 2, 2, 5, 3, 2),
        "pima": (3, 2, 5, 3, 2, 2),
        "seeds": (3, 3, 11, 3, 2, 3),
        "sonar": (12, 2, 3, 4, 14, 2),
        "wdbc": (2, 2, 2, 3, 2, 2),
        "r15": (15, 15, 13, 11, 8, 15),
        "dim032": (32, 16, 16, 16, 12, 16),
        "dim064": (32, 16, 16, 16, 2, 16),
        "dim128": (32, 16, 16, 16, 3, 16),
    },
    "single": {
        "breast": (26, 2, 24, 2, 2, 2),
        "heart": (4, 2, 5, 2, 2, 2),
        "pima": (3, 2, 9, 4, 3, 2),
        "pop_fail": (6, 2, 2, 2, 2, 2),
        "sonar": (2, 3, 3, 3, 3, 2),
        "transfusion": (2, 2, 10, 3, 2, 2),
        "wdbc": (21, 2, 2, 2, 2, 2),
    },
    "average": {
        "breast": (4, 2, 23, 3, 2, 2),
        "heart": (3, 2, 10, 3, 2, 2),
        "pima": (2, 2, 6, 5, 2, 2),
        "pop_fail": (3, 2, 17, 4, 21, 2),
        "seeds": (7, 3, 3, 6, 2, 3),
        "sonar": (10, 2, 7, 5, 3, 2),
        "wdbc": (3, 2, 4, 3, 2, 2),
    },
    "median": {
        "heart": (2, 2, 10, 2, 4, 2),
        "pima": (2, 2, 26, 6, 2, 2),
        "pop_fail": (11, 2, 21, 2, 2, 2),
        "seeds": (14, 3, 4, 5, 4, 3),
        "sonar": (14, 2, 4, 3, 2, 2),
        "transfusion": (2, 2, 18, 4, 2, 2),
        "wdbc": (5, 2, 4, 6, 2, 2),
    },
    "diana": {
        "banknote": (2, 2, 35, 20, 2, 2),
        "breast": (2, 2, 2, 3, 2, 2),
        "column_2c": (2, 2, 7, 2, 8, 2),
        "heart": (4, 2, 12, 3, 2, 2),
        "pima": (2, 2, 7, 3, 2, 2),
        "seeds": (3, 2, 12, 3, 3, 3),
        "sonar": (12, 2, 3, 4, 2, 2),
        "wdbc": (2, 2, 22, 8, 2, 2),
    },
}
LARGE = {"d31": (31, 31, 7, 6, 6, 31), "s2": (15, 15, 36, 7, 2, 15)}
STAND_INS = {
    "round": "affinity_propagation",
    "touching": "average",
    "uneven": "median",
    "stretched": "diana",
    "lines": "single",
    "rings": "single",
}


def load(folder, name):
    in_suite = name in ("r15", *LARGE)
    prefix = "suite/sipu" if in_suite else "papers/sipu" if "dim" in name else "papers/uci"
    points, _ = folder.load(f"{prefix}-{name}")
    # The paper lists six columns for seeds, and only these six give its answers.
    return points[:, 1:] if name == "seeds" else points


def choices(points, algorithm, indices=INDICES):
    """The paper's procedure, CONCD: what each index chooses over k = 2..sqrt(n)."""
    ks = range(2, math.isqrt(len(points)) + 1)
    return cv.sweep(points, algorithm, ks, indices, scale=False).choices


def cell(points, algorithm):
    chosen = choices(points, algorithm)
    ks = {name: each and each.k for name, each in chosen.items()}
    return ks | {"smallest": chosen["cip"].partition.sizes.min()}


def public(folder):
    return {
        algorithm: {name: cell(load(folder, name), algorithm) for name in sets}
        for algorithm, sets in PAPER.items()
    }


def large(folder):
    """Apart from the others, since affinity propagation takes minutes on each."""
    return {name: cell(load(folder, name), "affinity_propagation") for name in LARGE}


def one_cloud(folder):
    """The control: the hierarchies again, on one Gaussian with each set's covariance."""
    return {
        algorithm: {
            name: choices(one_gaussian(load(folder, name)), algorithm, "cip")["cip"].k
            for name in sets
        }
        for algorithm, sets in PAPER.items()
        if algorithm != "affinity_propagation"
    }


def stand_ins(folder):
    def hits(kind, algorithm):
        found = dict.fromkeys(INDICES, 0)
        for seed in range(10):
            data = generate(kind, n_rows=400, random_state=seed)
            for name, each in choices(data.points, algorithm).items():
                found[name] += each is not None and each.k in data.ks
        return found

    return {kind: hits(kind, algorithm) for kind, algorithm in STAND_INS.items()}


EXPERIMENTS = (public, one_cloud, stand_ins, large)
