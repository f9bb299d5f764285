"""ANCV: Duan, Ma, Zhou, Huang and Wang (2023).

As in the authors' code, each column is scaled to [0, 1] and k runs from 2 to ceil(sqrt(n)).
"""

import math
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import minmax_scale

import clustval as cv
from replication import ancv_figures as paper
from replication.harness import Table, beside

SETS = list(paper.TUNED)
GROUPS = {"synthetic": SETS[:12], "real": SETS[12:]}
ALGORITHMS = ["kernel_kmeans", "ctcehc", "nthc", "smknn", "ddc"]
# The forms that come closest to the paper's results.
INDICES = {
    "Dunn": cv.index("dunn"),
    "DB": cv.index("davies_bouldin"),
    "CH": cv.index("calinski_harabasz"),
    "SIL": cv.index("silhouette"),
    "CVNN": cv.index("cvnn"),
    "DCVI": cv.index("dcvi"),
    "SSDD": cv.index("ssdd"),
    "COP": cv.index("cop", separation="cluster"),
    "IMI": cv.index("imi"),
    "OS": cv.index("os"),
    "PCAES": cv.index("pcaes"),
    "SV": cv.index("sv"),
    "Sym": cv.index("sym"),
    "ANCV": cv.index("ancv"),
}
FUZZY = [INDICES["IMI"], INDICES["PCAES"]]
EPSILONS = [cv.index("ancv", epsilon=epsilon) for epsilon in range(1, 12)]
SUITE_INDICES = ["ancv", "dcvi", "lccv", "dbcv", "dunn", "silhouette", "calinski_harabasz"]
SUITE_ROWS = 2000


def parameters(algorithm, key):
    """Return the paper's options for a data set, which it tuned against the true labels."""
    sigma, n_neighbors, core_ratio = paper.TUNED[key]
    return {
        "kernel_kmeans": {"sigma": sigma},
        "ddc": {"n_neighbors": n_neighbors, "core_ratio": core_ratio},
    }.get(algorithm, {})


def sweep(X, algorithm, indices, **params):
    ks = range(2, math.ceil(math.sqrt(len(X))) + 1)
    return cv.sweep(X, algorithm, ks, indices, scale="minmax", **params)


def softened(X, labels):
    """Return the memberships that fuzzy c-means would give to these clusters' centroids.

    The paper does not say how it scores hard clusters with fuzzy indices. This gives most of its
    results, and memberships of 0 and 1 do not.
    """
    centers = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
    nearness = 1 / np.maximum(cdist(X, centers, "sqeuclidean"), 1e-100)
    memberships = nearness / nearness.sum(axis=1, keepdims=True)
    return cv.Partition(memberships=memberships, centers=centers, fuzzifier=2.0)


class Runs:
    """The sweeps on the paper's data, each made once."""

    def __init__(self, folder):
        self.data = {key: folder.load(f"papers/ancv-{key}") for key in SETS}
        self.classes = {key: len(set(labels)) for key, (_, labels) in self.data.items()}
        self.sweep, self.soft_sweep = cache(self._sweep), cache(self._soft_sweep)

    def _sweep(self, key, algorithm):
        indices = [*INDICES.values()] if algorithm == "ctcehc" else ["ancv"]
        return sweep(self.data[key][0], algorithm, indices + EPSILONS, **parameters(algorithm, key))

    def _soft_sweep(self, key, algorithm):
        X, hard = minmax_scale(self.data[key][0]), self.sweep(key, algorithm).candidates
        return cv.compare(X, {each.name: softened(X, each.labels) for each in hard}, FUZZY)

    def pick(self, key, algorithm, index=INDICES["ANCV"]):
        run = self.soft_sweep if index in FUZZY else self.sweep
        chosen = run(key, algorithm).choices[str(index)]
        return chosen and chosen.k

    def quality(self, key, labels, measure="f_measure"):
        return cv.agreement(self.data[key][1], labels, measure)


def tables(folder):
    runs = Runs(folder)
    for group, keys in GROUPS.items():
        yield picks_table(
            f"k by each index with CTCEHC, on the {group} sets",
            runs,
            INDICES,
            {key: paper.INDEX_PICKS[key] for key in keys},
            lambda key, name: runs.pick(key, "ctcehc", INDICES[name]),
        )
    for group, keys in GROUPS.items():
        printed = {key: paper.ALGORITHM_PICKS[key] for key in keys}
        title = f"k by ANCV with each algorithm, on the {group} sets"
        yield picks_table(title, runs, ALGORITHMS, printed, runs.pick)
    yield quality_table(runs)
    yield epsilon_table(runs)
    yield suite_table(folder)


def picks_table(title, runs, columns, printed, pick):
    ours = {key: [pick(key, column) for column in columns] for key in printed}
    rows = [[key.upper(), runs.classes[key], *map(beside, printed[key], ours[key])] for key in ours]
    classes = np.array([[runs.classes[key]] for key in ours])
    theirs, found = np.array([*printed.values()]), np.array([*ours.values()])
    hits = map(beside, (theirs == classes).sum(axis=0), (found == classes).sum(axis=0))
    rows += [["Hits", "", *hits], ["Same as paper", "", *(theirs == found).sum(axis=0)]]
    return Table(title, ["Set", "Classes", *columns], rows)


def quality_table(runs):
    def row(key):
        best = runs.sweep(key, "ctcehc").best("ancv").labels
        ours = [runs.quality(key, best), runs.quality(key, best, "adjusted_mutual_info")]
        for algorithm in ("kernel_kmeans", "ddc"):
            made = {each.k: each.labels for each in runs.sweep(key, algorithm).candidates}
            k = runs.classes[key]
            ours.append(runs.quality(key, made[k]) if k in made else None)
        printed = paper.PICK_QUALITY[key] + paper.TUNED_QUALITY[key]
        cells = (beside(round(a, 2), b and round(b, 2)) for a, b in zip(printed, ours))
        return [key.upper(), *cells, runs.quality(key, best, "adjusted_rand")]

    return Table(
        "Agreement with the classes",
        ["Set", "CTCEHC F", "CTCEHC AMI", "kernel_kmeans F", "ddc F", "CTCEHC ARI (ours)"],
        map(row, SETS),
        "CTCEHC is at the k that ANCV picks, and the other two at the number of classes.",
    )


def epsilon_table(runs):
    def hits(keys, algorithm, index):
        return sum(runs.pick(key, algorithm, index) == runs.classes[key] for key in keys)

    return Table(
        "Hits of ANCV by epsilon",
        ["Sets", "Algorithm", *map(str, range(1, len(EPSILONS) + 1))],
        (
            [f"{len(keys)} {group}", name, *(hits(keys, name, index) for index in EPSILONS)]
            for group, keys in GROUPS.items()
            for name in ALGORITHMS
        ),
    )


def suite_table(folder):
    """Repeat the main experiment on synthetic sets that the paper did not choose."""
    loaded = (folder.load(name) for name in folder.names("suite/*") if not is_real(name))
    sets = [(X, labels) for X, labels in loaded if len(X) <= SUITE_ROWS and labels.min() >= 0]

    def row(algorithm):
        hits, reachable = np.zeros(len(SUITE_INDICES), int), 0
        for X, labels in sets:
            try:
                found, k = sweep(X, algorithm, SUITE_INDICES), len(set(labels))
            except cv.InputError as error:
                if "No candidate" not in str(error):
                    raise
                continue  # a miss for every index
            hits += [bool(each) and each.k == k for each in found.choices.values()]
            at_k = (each.labels for each in found.candidates if each.k == k)
            reachable += any(cv.agreement(labels, each) > 0.9 for each in at_k)
        return [algorithm, *hits, reachable]

    return Table(
        f"Hits on {len(sets)} other synthetic sets",
        ["Algorithm", *SUITE_INDICES, "Classes recoverable"],
        map(row, ALGORITHMS[1:]),
        f"The sets of the suite with at most {SUITE_ROWS:,} rows and no noise label, with default "
        "options. Classes are recoverable if the partition at their number has ARI above 0.9.",
    )


def is_real(name):
    return "uci-" in name or "iris" in name
