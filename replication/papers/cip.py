"""CIP: Zhou and Liu (2020)."""

import math

import numpy as np

import clustval as cv
from clustval.datasets import generate
from replication.harness import Table, beside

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
STAND_INS = {
    "round": "affinity_propagation",
    "touching": "average",
    "uneven": "median",
    "stretched": "diana",
    "lines": "single",
    "rings": "single",
}


def tables(folder):
    yield Table(
        "The public sets",
        ["Algorithm", "Data", *INDICES, "Smallest cluster of cip's choice"],
        public_rows(folder),
        "The k chosen from 2 to sqrt(n). One number is agreement, and a/b is paper/ours.",
    )
    yield Table(
        "Generated stand-ins for the paper's synthetic sets",
        ["Kind", "Algorithm", *INDICES],
        stand_in_rows(),
        "Of ten sets of 400 rows, those on which the index chooses a true k.",
    )


def load(folder, name):
    prefix = "suite/sipu" if name == "r15" else "papers/sipu" if "dim" in name else "papers/uci"
    points, _ = folder.load(f"{prefix}-{name}")
    # The paper lists six columns for seeds, and only these six give its answers.
    return points[:, 1:] if name == "seeds" else points


def choices(points, algorithm, indices=INDICES):
    """The paper's procedure, CONCD: what each index chooses over k = 2..sqrt(n)."""
    ks = range(2, math.isqrt(len(points)) + 1)
    return cv.sweep(points, algorithm, ks, indices, scale=False).choices


def public_rows(folder):
    matches = []
    for algorithm, sets in PAPER.items():
        for name, printed in sets.items():
            chosen = choices(load(folder, name), algorithm)
            ours = [each and each.k for each in chosen.values()]
            matches.append(np.equal(printed, ours))
            yield [
                algorithm,
                name,
                *map(beside, printed, ours),
                chosen["cip"].partition.sizes.min(),
            ]
    yield ["Agree", f"of {len(matches)}", *np.sum(matches, axis=0), ""]


def stand_in_rows():
    for kind, algorithm in STAND_INS.items():
        hits = []
        for seed in range(10):
            data = generate(kind, n_rows=400, random_state=seed)
            chosen = choices(data.points, algorithm).values()
            hits.append([each is not None and each.k in data.ks for each in chosen])
        yield [kind, algorithm, *np.sum(hits, axis=0)]
