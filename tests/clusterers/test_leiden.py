"""Leiden and modularity, against their definitions and networkx."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import clustval as cv
from clustval.clusterers.graph.communities import WeightedGraph, communities


def naive_graph(X, n_neighbors=15, metric="euclidean"):
    links = np.zeros((len(X), len(X)))
    for row, distances in enumerate(cdist(X, X, metric)):
        others = [other for other in distances.argsort() if other != row]
        for rank, other in enumerate(others[:n_neighbors], 1):
            links[row, other] = rank**-0.5
    return nx.from_numpy_array(links + links.T)


def groups(labels):
    return [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]


def found_in(graph, resolution, seed=0, n_iter=2):
    weighted = WeightedGraph.of(nx.to_scipy_sparse_array(graph, sorted(graph), float))
    return communities(weighted, resolution, np.random.default_rng(seed), n_iter)


def cloud(n=300, d=4):
    return np.random.default_rng(0).normal(size=(n, d))


def test_the_karate_club_reaches_its_known_optimum():
    club = nx.Graph(nx.karate_club_graph().edges)
    best = max(nx.community.modularity(club, groups(found_in(club, 1, seed))) for seed in range(5))
    assert best == pytest.approx(0.4198, abs=1e-4)


GRAPHS = {
    "neighbours": lambda: naive_graph(cloud()),
    "hubs": lambda: nx.barabasi_albert_graph(400, 2, seed=0),
    "islands and lone nodes": lambda: nx.gnm_random_graph(300, 280, seed=0),
    "ties": lambda: nx.convert_node_labels_to_integers(nx.grid_2d_graph(15, 15)),
}


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("resolution", [0.2, 1, 5])
def test_communities_are_connected_and_as_good_as_louvains(name, resolution):
    graph = GRAPHS[name]()
    ours, theirs = [], []
    for seed in range(3):
        found = groups(found_in(graph, resolution, seed))
        assert all(nx.is_connected(graph.subgraph(each)) for each in found)
        peer = nx.community.louvain_communities(graph, resolution=resolution, seed=seed)
        ours.append(nx.community.modularity(graph, found, resolution=resolution))
        theirs.append(nx.community.modularity(graph, peer, resolution=resolution))
    assert np.mean(ours) > np.mean(theirs) - 0.005


def test_after_many_iterations_no_move_or_merger_gains():
    graph = naive_graph(cloud(60), 5)
    labels = found_in(graph, 1, n_iter=20)
    reached, k = nx.community.modularity(graph, groups(labels)), labels.max() + 1
    moved = [np.where(np.arange(60) == row, to, labels) for row, to in np.ndindex(60, k + 1)]
    merged = [np.where(labels == a, b, labels) for a, b in combinations(range(k), 2)]
    assert max(nx.community.modularity(graph, groups(x)) for x in moved + merged) < reached + 1e-12


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
def test_the_clusterer_reports_the_modularity_of_its_graph(metric):
    X = cloud()
    found = cv.cluster(X, "leiden", metric=metric, n_neighbors=7)
    expected = nx.community.modularity(naive_graph(X, 7, metric), groups(found.labels))
    assert found.info == pytest.approx({"resolution": 1, "modularity": expected}, rel=1e-12)


@pytest.mark.parametrize(
    "options", [{}, {"resolution": 0.3, "n_neighbors": 4}, {"n_neighbors": 99}]
)
@pytest.mark.parametrize("k", [1, 4])
def test_the_index_is_the_modularity_of_that_graph(options, k):
    X = cloud(90)
    labels = X[:, :k].argmax(axis=1)
    graph, resolution = naive_graph(X, options.get("n_neighbors", 15)), options.get("resolution", 1)
    links = nx.to_numpy_array(graph)
    surplus = links - resolution * np.outer(links.sum(0), links.sum(0)) / links.sum()
    value = cv.score(X, labels, "modularity", **options)
    assert value == pytest.approx(surplus[labels[:, None] == labels].sum() / links.sum())
    peer = nx.community.modularity(graph, groups(labels), resolution=resolution)
    assert value == pytest.approx(peer, abs=1e-12)


def test_a_grid_of_resolutions_gives_ever_more_clusters():
    result = cv.sweep(cloud(), "leiden", None, "cip", grid={"resolution": [0.5, 1, 2, 4]})
    counts = [each.k for each in result.candidates]
    assert counts == sorted(set(counts))
    assert len(counts) == 4


def test_every_k_is_reached_connected_and_alike_in_a_sweep():
    X = cloud(80, 2)
    graph = naive_graph(X)
    result = cv.sweep(X, "leiden", range(2, 81), "cip")
    assert [each.k for each in result.candidates] == list(range(2, 81))
    for each in result.candidates[::6]:
        assert np.array_equal(each.labels, cv.cluster(X, "leiden", each.k).labels)
        assert all(nx.is_connected(graph.subgraph(group)) for group in groups(each.labels))


def test_the_nearest_islands_are_joined():
    places = np.repeat([0, 30, 200], 40)
    found = cv.cluster(cloud(120) + places[:, None], "leiden", 2)
    assert cv.agreement(places > 100, found) == 1


def test_copies_of_a_row_stay_together_at_any_resolution():
    found = cv.cluster(np.tile(cloud(50), (3, 1)), "leiden", resolution=1000)
    assert found.labels.tolist() == list(range(50)) * 3


@pytest.mark.parametrize("option", [{"resolution": 0}, {"n_neighbors": 0}, {"n_iter": 0.5}])
def test_bad_options_are_named(option):
    with pytest.raises(cv.InputError, match=f"{next(iter(option))} must be"):
        cv.cluster(cloud(), "leiden", **option)
