"""ANCV: Duan, Ma, Zhou, Huang and Wang (2023).

As in the authors' code, each column is scaled to [0, 1] and k runs from 2 to ceil(sqrt(n)).
"""

import math
from collections import Counter

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import minmax_scale

import clustval as cv
from replication import ancv_figures as paper
from replication.harness import chosen_ks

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
PRINTED = {
    "SIL": cv.index("silhouette_cluster_mean"),
    "CVNN": cv.index("cvnn", form="printed"),
    "SSDD": cv.index("ssdd", form="printed"),
    "COP": cv.index("cop"),
    "PCAES": cv.index("pcaes", form="printed"),
    "ANCV": cv.index("ancv", form="printed"),
}
FUZZY = [INDICES["IMI"], INDICES["PCAES"], PRINTED["PCAES"]]
EPSILONS = [cv.index("ancv", epsilon=epsilon) for epsilon in range(1, 12)]
SUITE_INDICES = ["ancv", PRINTED["ANCV"], "dcvi", "lccv", "dbcv", "dunn", "silhouette"]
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


def own_sets(folder):
    return {key: own_set(key, *folder.load(f"papers/ancv-{key}")) for key in SETS}


def own_set(key, X, labels):
    found = {"classes": len(set(labels))}
    for algorithm in ALGORITHMS:
        indices = ["ancv", PRINTED["ANCV"], *EPSILONS]
        if algorithm == "ctcehc":
            indices += [*INDICES.values(), *PRINTED.values()]
        result = sweep(X, algorithm, indices, **parameters(algorithm, key))
        found[algorithm] = chosen_ks(result)
        if algorithm == "ctcehc":
            scaled = minmax_scale(X)
            soft = {each.name: softened(scaled, each.labels) for each in result.candidates}
            found[algorithm] |= chosen_ks(cv.compare(scaled, soft, FUZZY))
            found["agreement"] = round(cv.agreement(labels, result.best("ancv").labels), 4)
    return found


def other_sets(folder):
    """The control: the main experiment on synthetic sets that the paper did not choose."""
    loaded = (folder.load(name) for name in folder.names("suite/*") if not is_real(name))
    sets = [(X, labels) for X, labels in loaded if len(X) <= SUITE_ROWS and labels.min() >= 0]

    def hits(algorithm):
        found = Counter(sets=len(sets))
        for X, labels in sets:
            try:
                result, k = sweep(X, algorithm, SUITE_INDICES + EPSILONS), len(set(labels))
            except cv.InputError as error:
                if "No candidate" not in str(error):
                    raise
                continue  # a miss for every index
            found.update({name: int(each == k) for name, each in chosen_ks(result).items()})
            at_k = (each.labels for each in result.candidates if each.k == k)
            found["recoverable"] += any(cv.agreement(labels, each) > 0.9 for each in at_k)
        return found

    return {algorithm: hits(algorithm) for algorithm in ALGORITHMS[1:]}


def is_real(name):
    return "uci-" in name or "iris" in name


EXPERIMENTS = (own_sets, other_sets)
