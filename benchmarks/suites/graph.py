"""Neighbours, spanning trees, ANCV and DBCV."""

import quitefastmst
from hdbscan.validity import validity_index
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

import clustval as cv
from benchmarks.harness import CLOCK, blobs, memory_row, race, ratio_row
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.indices.ancv.augmented_pairs import AugmentedTree
from clustval.indices.ancv.formulas import ancv
from clustval.runtime.settings import Settings


def rows():
    for n, d, target in [(100_000, 2, 1 / 1.5), (20_000, 10, 1 / 1.5), (10_000, 64, 3)]:
        yield tree(n, d, target)
    for n, d in [(100_000, 2), (20_000, 10), (10_000, 64), (5_000, 768)]:
        yield neighbors(n, d)
    for d in (2, 10, 64, 384):
        yield neighbors(10_000, d, 2000, target=2)
    yield from ancv_of_a_million()
    yield memory("ancv", 1_000_000, 2, 10, limit_mb=1000)
    for k in (3, 10):
        yield dbcv(k)
    yield memory("dbcv", 100_000, 5, 3, limit_mb=500)


def dataset(X):
    return cv.Dataset(Points.parse(X), Settings(n_jobs=1))


def tree(n, d, target):
    X, _ = blobs(n, d, 10)
    return race(
        f"spanning tree, {n:,} x {d}",
        lambda: spanning_tree(dataset(X)).lengths,
        "quitefastmst",
        lambda: quitefastmst.mst_euclid(X)[0],
        target,
    )


def neighbors(n, d, size=10, target=None):
    X, _ = blobs(n, d, 10)
    return race(
        f"{size:,} nearest neighbours, {n:,} x {d}",
        lambda: neighbor_graph(dataset(X), size).distances,
        "scikit-learn",
        lambda: NearestNeighbors(n_neighbors=size).fit(X).kneighbors()[0],
        target,
    )


def ancv_of_a_million():
    """The first partition pays for the graph and the tree, and the others share them."""
    X, y = blobs(1_000_000, 2, 10)
    cv.score(X[:999], y[:999], "ancv")
    peer = once(lambda: cKDTree(X).query(X, 11))
    first = once(lambda: cv.score(X, y, "ancv", n_jobs=1))
    yield ratio_row("ancv, 1,000,000 x 2", first, "cKDTree's 10 neighbours", peer, target=1 / 3)

    data = dataset(X)
    runs = [KMeans(k, n_init=1, random_state=0).fit(X[:20_000]).predict(X) for k in range(2, 21, 3)]

    def score(labels):
        return ancv(AugmentedTree.of(cv.Clustering.of(data, labels)))

    score(y)
    further = once(lambda: list(map(score, runs))) / len(runs)
    yield ratio_row("ancv, each further k-means partition", further, "the first", first, target=10)


def once(function):
    start = CLOCK()
    function()
    return CLOCK() - start


def dbcv(k):
    X, y = blobs(10_000, 10, k)
    return race(
        f"dbcv, 10,000 x 10, {k} clusters",
        lambda: cv.score(X, y, "dbcv", n_jobs=1),
        "hdbscan",
        lambda: validity_index(X, y),
        target=10,
        rtol=None,  # hdbscan takes another of the equally short trees, which changes the value
    )


def memory(name, n, d, k, limit_mb):
    return memory_row(
        f"{name}, {n:,} x {d}",
        "import clustval as cv; from benchmarks.harness import blobs\n"
        f"X, y = blobs({n}, {d}, {k}); cv.score(X[:999], y[:999], {name!r})",
        f"cv.score(X, y, {name!r})",
        limit_mb,
    )
