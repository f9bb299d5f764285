"""The Python packages that compute what an index or a clusterer does, with like settings."""

from collections.abc import Callable
from typing import NamedTuple

import fast_hdbscan
import fastcluster
import genieclust
import hdbscan
import igraph
import kmedoids
import numpy as np
import skfuzzy
from genieclust import cluster_validity as validity
from genieclust import compare_partitions as partitions
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn import cluster, metrics, mixture, neighbors

FUZZY_ROUNDS = 20
ONE_FIT = {"tol": 1e-4, "random_state": 0}
NO_COLUMNS = ("wide", "float32", "sparse")
FEW_CLUSTERS = ("sparse", "many clusters")


def agreement(case, labels):
    return metrics.adjusted_rand_score(case.labels, labels)


def explained(X, labels):
    """The share of the scatter that lies between the clusters, which k-means maximises."""
    X, sizes = sparse.csr_array(X, dtype=float), np.bincount(labels)
    members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    of_mean = np.square(X.sum(axis=0)).sum() / len(labels)
    of_centers = ((members @ X).power(2).sum(axis=1) / sizes.clip(1)).sum()
    return (of_centers - of_mean) / (X.power(2).sum() - of_mean)


def medoid_gain(X, labels):
    """By what share the best medoids of these clusters lie nearer to the rows than a single one."""
    distances = metrics.pairwise_distances(X)
    blocks = (distances[np.ix_(labels == each, labels == each)] for each in np.unique(labels))
    return 1 - sum(each.sum(axis=0).min() for each in blocks) / distances.sum(axis=0).min()


class Race(NamedTuple):
    """`peers` maps a package to its function. `options` go to ours. `merit` rates the labels."""

    rows: int
    peers: dict
    options: dict = {}  # noqa: RUF012
    skips: tuple = ("sparse",)
    merit: Callable = agreement


def dunn(between, within, factor=1):
    """`factor` turns genieclust's width into the published one."""
    return {
        "genieclust": lambda X, y: factor * validity.generalised_dunn_index(X, y, between, within)
    }


def external(in_sklearn=None, in_genieclust=None):
    peers = {"scikit-learn": in_sklearn, "genieclust": in_genieclust}
    return Race(1_000_000, {name: peer for name, peer in peers.items() if peer}, skips=NO_COLUMNS)


def fitted(make, **options):
    return lambda X, k: make(k, **options).fit_predict(X)


def cut(build, method):
    return lambda X, k: hierarchy.fcluster(build(X, method), k, "maxclust")


def linkage(method, **others):
    peers = {"fastcluster": cut(fastcluster.linkage, method), **others}
    return Race(3000, peers)


def dbscan(X, k):
    return cluster.DBSCAN(radius(X)).fit_predict(X)


def radius(X):
    """One at which the blobs, whose columns have deviation 1, are mostly core points."""
    return 0.3 if X.shape[1] == 2 else 1.3 * X.shape[1] ** 0.5


def linked(X):
    """Return the graph of `leiden` and `modularity`, with a link for each direction."""
    nearest = neighbors.NearestNeighbors(n_neighbors=15).fit(X).kneighbors(return_distance=False)
    n = len(nearest)
    graph = igraph.Graph(n, np.column_stack([np.arange(n).repeat(15), nearest.ravel()]))
    return graph, np.tile(np.arange(1, 16) ** -0.5, n).tolist()


def leiden(X, k):
    graph, weights = linked(X)
    return graph.community_leiden("modularity", weights, n_iterations=2).membership


def modularity(X, y):
    graph, weights = linked(X)
    return graph.modularity(list(y), weights)


def hdbscans(size):
    """Only in scikit-learn does `min_samples` count the row itself, as ours does."""
    options = {"min_cluster_size": size, "min_samples": size - 1}
    return {
        "scikit-learn": lambda X, k: cluster.HDBSCAN(size, copy=True).fit_predict(X),
        "hdbscan": lambda X, k: hdbscan.HDBSCAN(**options, core_dist_n_jobs=1).fit_predict(X),
        "fast_hdbscan": lambda X, k: fast_hdbscan.HDBSCAN(**options).fit_predict(X),
    }


def faster_pam(X, k):
    return kmedoids.fasterpam(metrics.pairwise_distances(X), k, random_state=0, n_cpu=1).labels


def cmeans(X, k):
    return skfuzzy.cmeans(X.T, k, 2, 0, FUZZY_ROUNDS, seed=0)[1].argmax(axis=0)


INDEX_RACES = {
    "modularity": Race(4000, {"scikit-learn and igraph": modularity}, skips=()),
    "silhouette": Race(
        4000,
        {"scikit-learn": metrics.silhouette_score, "genieclust": validity.silhouette_index},
        skips=(),
    ),
    "calinski_harabasz": Race(
        100_000,
        {
            "scikit-learn": metrics.calinski_harabasz_score,
            "genieclust": validity.calinski_harabasz_index,
        },
    ),
    "davies_bouldin": Race(
        100_000,
        {
            "scikit-learn": metrics.davies_bouldin_score,
            "genieclust": lambda X, y: -validity.negated_davies_bouldin_index(X, y),
        },
    ),
    "dunn": Race(3000, dunn(1, 1)),
    "gdi32": Race(3000, dunn(3, 2, factor=0.5)),
    "gdi43": Race(3000, dunn(4, 3)),
    "wcnn": Race(4000, {"genieclust": validity.wcnn_index}),
    "dunn_owa": Race(4000, {"genieclust": validity.dunnowa_index}),
    "dbcv": Race(3000, {"hdbscan": hdbscan.validity_index}, skips=(*FEW_CLUSTERS, "float32")),
    "adjusted_rand": external(metrics.adjusted_rand_score, partitions.adjusted_rand_score),
    "adjusted_mutual_info": external(
        metrics.adjusted_mutual_info_score, partitions.adjusted_mi_score
    ),
    "normalized_clustering_accuracy": external(
        in_genieclust=partitions.normalized_clustering_accuracy
    ),
}

CLUSTERER_RACES = {
    "kmeans": Race(
        8000,
        {"scikit-learn": fitted(cluster.KMeans, n_init=10, random_state=0)},
        skips=(),
        merit=lambda case, labels: explained(case.X, labels),
    ),
    "kmedoids": Race(
        3000, {"kmedoids": faster_pam}, merit=lambda case, labels: medoid_gain(case.X, labels)
    ),
    # Our n_init counts runs of k-means, before one fit. scikit-learn's counts whole fits.
    "gmm": Race(
        4000,
        {"scikit-learn": fitted(mixture.GaussianMixture, **ONE_FIT)},
        {"n_init": 1},
        skips=FEW_CLUSTERS,
    ),
    "latent_classes": Race(
        4000,
        {"scikit-learn": fitted(mixture.GaussianMixture, covariance_type="diag", **ONE_FIT)},
        {"n_init": 1, "max_iter": 100, "tol": 1e-4},
        skips=FEW_CLUSTERS,
    ),
    "leiden": Race(
        4000,
        {"scikit-learn and igraph": leiden},
        {"resolution": 1},
        skips=(),
        merit=lambda case, labels: modularity(case.X, labels),
    ),
    "fcm": Race(
        8000,
        {"scikit-fuzzy": cmeans},
        {"n_init": 1, "max_iter": FUZZY_ROUNDS, "tol": 0, "keep_collapsed": True},
    ),
    "spectral": Race(
        2000,
        {
            "scikit-learn": fitted(
                cluster.SpectralClustering, affinity="nearest_neighbors", n_init=3, random_state=0
            )
        },
        skips=FEW_CLUSTERS,
    ),
    "affinity_propagation": Race(
        500,
        {
            "scikit-learn": lambda X, k: cluster.AffinityPropagation(
                damping=0.9, max_iter=1000, convergence_iter=100, random_state=0
            ).fit_predict(X)
        },
    ),
    "dbscan": Race(8000, {"scikit-learn": dbscan}),
    "hdbscan": Race(4000, hdbscans(5)),
    "single": linkage(
        "single",
        fastcluster=cut(fastcluster.linkage_vector, "single"),
        genieclust=fitted(genieclust.Genie, gini_threshold=1),
    ),
    "ward": linkage(
        "ward", **{"fastcluster's vector form": cut(fastcluster.linkage_vector, "ward")}
    ),
    "average": linkage("average"),
    "complete": linkage("complete"),
    "median": linkage("median"),
}
