"""GPVI: Wang, Zhang and Yue (2025)."""

from typing import NamedTuple

import numpy as np

import clustval as cv
from clustval.datasets import generate
from clustval.statistics.noise import resolve
from replication.harness import Table, beside

ALGORITHMS = ("kmeans", "dbscan", "density_peaks")
INDICES = ("gpvi", "dual_center", "davies_bouldin", cv.index("gap", reference="box", n_refs=20))
# For each index, the paper's k with each algorithm.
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
READINGS = (
    "gpvi",
    cv.index("gpvi", radius="diameter"),
    cv.index("gpvi", radius="rms"),
    cv.index("gpvi", fill="random"),
    cv.index("gpvi", depth="paper"),
    "dual_center",
    "davies_bouldin",
    "cip",
    "silhouette",
    "grid_valley",
)
STAND_INS = ("round", "uneven", "touching", "scene", "rings", "spirals")


class Choice(NamedTuple):
    agreement: float
    k: int
    is_true_k: bool


def tables(folder):
    yield Table(
        "The UCI table",
        ["Data (true k)", "gpvi", "dual_center", "davies_bouldin", "gap"],
        uci_rows(folder),
        "Each cell has the k chosen with k-means, DBSCAN and density peaks, from 2 to 15. One "
        "number is agreement, a/b is paper/ours, and - is no answer.",
    )
    generated = (stand_in(kind, seed) for kind in STAND_INS for seed in range(100, 105))
    yield pooled_table("Generated stand-ins for the paper's synthetic sets", generated)
    yield pooled_table("The public plane sets", plane_sets(folder))


def uci_rows(folder):
    agreeing = np.zeros(len(INDICES), int)
    for name, printed in PAPER.items():
        points, labels = folder.load(f"papers/uci-{name}")
        ours = np.array([chosen_ks(points, algorithm) for algorithm in ALGORITHMS]).T
        agreeing += (ours == printed).sum(axis=1)
        cells = [", ".join(map(beside, *pair)) for pair in zip(printed, ours)]
        yield [f"{name} ({len(set(labels))})", *cells]
    yield ["Answers that agree", *(f"{count} of {3 * len(PAPER)}" for count in agreeing)]


def chosen_ks(points, algorithm):
    choices = cv.sweep(points, algorithm, range(2, 16), INDICES, scale=False).choices
    return [each and each.k for each in choices.values()]


def stand_in(kind, seed):
    data = generate(kind, random_state=seed)
    return data.points, data.labels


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

    best = max(map(judge, result.candidates))
    return {name: judge(each) for name, each in result.choices.items()} | {"best candidate": best}


def pooled_table(title, sets):
    choices = [pooled_choices(points, labels, READINGS) for points, labels in sets]
    rows = []
    for name in choices[0]:
        agreements, ks, are_true = np.array([each[name] for each in choices]).T
        rows.append([name, agreements.mean(), int(are_true.sum()), int((ks == 2).sum())])
    return Table(
        f"{title}: {len(choices)} sets",
        ["Index", "Mean adjusted Rand index", "True k", "Answers 2"],
        rows,
        "Each index chooses one candidate among k-means, DBSCAN and density peaks at all k.",
    )
