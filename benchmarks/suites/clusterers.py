"""The standard clusterers."""

import math
import warnings
from contextlib import suppress
from functools import cache, partial

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster, mixture
from stepmix.stepmix import StepMix

import clustval as cv
from benchmarks.harness import blobs, data_folder, memory_row, race, ratio_row, run_r, timed
from benchmarks.peers import ONE_FIT, fitted, hdbscans
from benchmarks.shapes import survey
from clustval.api.options import open_data
from clustval.clusterers.registry import CLUSTERERS
from replication.harness import Folder


def rows():
    yield from diana()
    yield dbscan_sweep()
    yield from hierarchies()
    yield from sweeps()
    yield from densities()
    yield from mixtures()
    for method in ("single", "ward"):
        yield memory_row(
            f"{method}, 50,000 x 2",
            "import clustval as cv; from benchmarks.harness import blobs\n"
            f"X, _ = blobs(50_000, 2, 10); cv.cluster(X[:999], '{method}', 2)",
            f"cv.cluster(X, '{method}', 10, n_jobs=1)",
            limit_mb=50,
        )
    if data_folder():
        yield propagation_sweep(Folder(data_folder()).load("suite/sipu-r15")[0])


def partitions(X, name, ks, **options):
    """The clustering of a sweep without its scoring. A k that cannot be reached gives None."""
    partition_at = CLUSTERERS[name].start(open_data(X, {"n_jobs": 1})[0], options)
    found = dict.fromkeys(ks)
    for k in ks:
        with suppress(cv.InputError):
            found[k] = partition_at(k)
    return found


def diana():
    X, _ = blobs(2000, 2, 10)
    cells = ",\n".join(map(str, X.ravel()))
    peer = run_r(
        f"x <- matrix(c({cells}), ncol = 2, byrow = TRUE)\n"
        "took <- system.time(tree <- cluster::diana(x))[['user.self']]\n"
        "cat(sprintf('[%f, [%s]]', took, paste(cutree(tree, 10), collapse = ',')))"
    )
    if peer:
        assert cv.agreement(peer[1], cv.cluster(X, "diana", 10)) == 1
        ours, _ = timed(lambda: cv.cluster(X, "diana", len(X), n_jobs=1))
        yield ratio_row("DIANA, all splits of 2,000 x 2", ours, "R cluster", peer[0], target=10)


def dbscan_sweep():
    X, _ = blobs(50_000, 2, 10)
    radii = np.geomspace(0.03, 0.3, 100)

    def ours():
        result = cv.sweep(X, "dbscan", None, "cip", grid={"eps": radii}, noise="drop", n_jobs=1)
        return [(each.k, each.coverage) for each in result.candidates]

    def peer():
        runs = (cluster.DBSCAN(eps).fit_predict(X) for eps in radii)
        return [(labels.max() + 1, np.mean(labels >= 0)) for labels in runs]

    return race("DBSCAN at 100 radii, 50,000 x 2; ours scores too", ours, "scikit-learn", peer, 10)


def hierarchies():
    X, _ = blobs(10_000, 10, 10)

    def sizes(build, method):
        return np.sort(np.bincount(fcluster(build(X, method), 20, "maxclust"))[1:])

    for method in ("single", "ward"):
        for peer_name, build in (("SciPy", linkage), ("fastcluster", fastcluster.linkage_vector)):
            yield race(
                f"{method}, 10,000 x 10",
                lambda method=method: np.sort(cv.cluster(X, method, 20, n_jobs=1).sizes),
                peer_name,
                partial(sizes, build, method),
            )


def sweeps():
    """Each side fits one mixture from one run of k-means, or makes three runs on eigenvectors."""
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    (X, truth), ks = blobs(2000, 2, 10), range(2, 21)
    fit = partial(mixture.GaussianMixture, **ONE_FIT)
    yield race(
        "gmm, k = 2..20, 2,000 x 2",
        lambda: [p.info["log_likelihood"] for p in partitions(X, "gmm", ks, n_init=1).values()],
        "scikit-learn",
        lambda: [len(X) * fit(k).fit(X).lower_bound_ for k in ks],
        merit=lambda likelihoods: np.mean(likelihoods) / len(X),
    )
    spectral = fitted(
        cluster.SpectralClustering, affinity="nearest_neighbors", n_init=3, random_state=0
    )
    yield race(
        "spectral, k = 2..20, 2,000 x 2",
        lambda: [each.codes for each in partitions(X, "spectral", ks).values()],
        "scikit-learn",
        lambda: [spectral(X, k) for k in ks],
        merit=lambda labelings: np.mean([cv.agreement(truth, labels) for labels in labelings]),
    )


def densities():
    for n, d in [(20_000, 2), (20_000, 10)]:
        X, truth = blobs(n, d, 10)
        for peer_name, peer in hdbscans(20).items():
            peer(X[:500], None)  # fast_hdbscan compiles
            yield race(
                f"hdbscan, {n:,} x {d}",
                lambda X=X: cv.cluster(X, "hdbscan", min_cluster_size=20, n_jobs=1).codes,
                peer_name,
                partial(peer, X, None),
                merit=partial(cv.agreement, truth),
            )


def mixtures():
    for shape, (X, truth) in {"apart": blobs(1000, 128, 10), "overlapping": near_blobs()}.items():
        k = int(truth.max()) + 1
        yield race(
            f"gmm, one start, 1,000 x 128, {k} clusters {shape}",
            lambda X=X, k=k: cv.cluster(X, "gmm", k, n_init=1, n_jobs=1).codes,
            "scikit-learn",
            partial(fitted(mixture.GaussianMixture, **ONE_FIT), X, k),
            target=2,
            merit=partial(cv.agreement, truth),
        )
    answers, truth = survey(20_000, levels=(2, 3, 4, 5, 6))
    codes = np.column_stack([column.cat.codes for _, column in answers.items()])
    options = {"n_init": 10, "max_iter": 500, "abs_tol": 1e-6, "random_state": 0, "progress_bar": 0}
    yield race(
        "latent_classes, ten starts, 20,000 x 20 categories",
        lambda: cv.cluster(answers, "latent_classes", 5, n_jobs=1).codes,
        "StepMix",
        lambda: StepMix(5, measurement="categorical", **options).fit(codes).predict(codes),
        target=2,
        merit=partial(cv.agreement, truth),
    )


def near_blobs():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=1000)
    return rng.normal(0, 0.3, (3, 128))[labels] + rng.normal(size=(1000, 128)), labels


def propagation_sweep(X):
    ks = range(2, math.isqrt(len(X)) + 1)
    squares = squareform(pdist(X, "sqeuclidean"))

    def peer():
        @cache
        def count(cost):
            options = {"damping": 0.9, "max_iter": 1000, "convergence_iter": 100, "random_state": 0}
            return len(cluster.affinity_propagation(-squares, preference=-cost, **options)[0])

        def reaches(k):
            low, high = squares[squares > 0].min(), squares.sum(axis=0).min()
            for _ in range(20):
                if (found := count(cost := math.sqrt(low * high))) == k:
                    return True
                low, high = (low, cost) if found < k else (cost, high)
            return False

        return [reaches(k) for k in ks]

    def ours():
        return [each is not None for each in partitions(X, "affinity_propagation", ks).values()]

    return race("affinity propagation, k = 2..24, R15", ours, "scikit-learn", peer, target=4)
