"""HY and fuzzy c-means: Wang, Wang and Zhu (2021).

The paper states no preprocessing. Here each column is scaled to [0, 1], k runs from 2 to 14, and
collapsed fits are kept, as they are in the paper. Its synthetic sets are unpublished, so the four
generators follow its descriptions and sizes.
"""

import numpy as np

import clustval as cv
from replication import fuzzy_figures as paper
from replication.harness import Table, beside

NAMES = ["mpc", "bensaid", "xie_beni", "chen_linkens", "kwon", "pcaes", "zhu", "hy", "ecs"]
INDICES = {label: cv.index(name) for label, name in zip(paper.LABELS, NAMES)}
INDICES["PCAES"] = cv.index("pcaes", normaliser="min")  # as the paper prints it
OTHERS = ["pcaes", "fukuyama_sugeno", "hf", "imi", "partition_coefficient", "partition_entropy"]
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


def cubes(rng):
    """Six uniform cubes of 100 points, at the corners of an octahedron."""
    corners = 3 * np.vstack([np.eye(3), -np.eye(3)])
    return np.repeat(corners, 100, axis=0) + rng.uniform(-1, 1, (600, 3))


def _gaussians(rng, centers):
    return rng.normal(np.repeat(centers, 100, axis=0))


SYNTHETIC = {apart: 3, noisy: 3, overlap: 3, cubes: 6}
CLASSES = {kind.__name__: k for kind, k in SYNTHETIC.items()} | REAL


def run(X, fuzzifiers=paper.FUZZIFIERS):
    indices = [*INDICES.values(), *OTHERS]
    return cv.robustness(X, KS, indices, fuzzifiers=fuzzifiers, scale="minmax", keep_collapsed=True)


def choices(result, fuzzifier):
    return [result.choices[str(each)][fuzzifier] for each in INDICES.values()]


def tables(folder):
    data = {kind.__name__: kind(np.random.default_rng(0)) for kind in SYNTHETIC}
    data |= {name: folder.load(f"papers/uci-{name}")[0] for name in REAL}
    results = {name: run(X) for name, X in data.items()}
    yield Table(
        "The choice at fuzzifier 2 (Table 3)",
        ["Data", "Classes", *INDICES],
        (
            [name, CLASSES[name], *map(beside, paper.CHOICES[name], choices(result, 2))]
            for name, result in results.items()
        ),
        "A cell with two numbers is the paper's / ours.",
    )
    yield Table(
        "Indices that the paper does not run, at fuzzifier 2",
        ["Data", "Classes", *OTHERS],
        ([n, CLASSES[n], *(r.choices[each][2] for each in OTHERS)] for n, r in results.items()),
    )
    yield Table(
        f"Right answers on {len(SEEDS)} draws of each synthetic kind",
        ["Kind", *INDICES],
        map(_right_answers, SYNTHETIC),
    )
    yield Table(
        "HY at each fuzzifier (Tables 4 and 5)",
        ["Data", "Classes", *(f"{each:g}" for each in paper.FUZZIFIERS)],
        ([name, CLASSES[name], *_hy_cells(name, result)] for name, result in results.items()),
        "A star means that every fit collapsed, so that by default nothing is chosen.",
    )
    yield Table(
        "All indices at each fuzzifier, on the six real sets (Table 5)",
        ["Cells of 30", *paper.LABELS[:-1]],
        _cell_counts(results),
    )


def _right_answers(kind):
    found = [choices(run(kind(np.random.default_rng(seed)), [2]), 2) for seed in SEEDS]
    return [kind.__name__, *(column.count(SYNTHETIC[kind]) for column in zip(*found))]


def _hy_cells(name, result):
    for fuzzifier, row in zip(paper.FUZZIFIERS, paper.BY_FUZZIFIER[name]):
        star = "*" if len(result.collapsed[fuzzifier]) == len(KS) else ""
        yield beside(row[paper.LABELS.index("HY")], result.choices["hy"][fuzzifier]) + star


def _cell_counts(results):
    theirs = np.array([row for name in REAL for row in paper.BY_FUZZIFIER[name]])
    ours = np.array([choices(results[name], m)[:-1] for name in REAL for m in paper.FUZZIFIERS])
    classes = np.repeat(list(REAL.values()), len(paper.FUZZIFIERS))[:, None]
    yield ["Ours equals the paper's", *(ours == theirs).sum(axis=0)]
    yield ["The paper's is the class count", *(theirs == classes).sum(axis=0)]
    yield ["Ours is the class count", *(ours == classes).sum(axis=0)]
