"""The neighbour graph and the spanning tree against sorting all pairs, ties included."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from clustval.clusterers.density import radius as radii
from clustval.clusterers.density.radius import linked_within, pairs_within, scan_within
from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.neighbors import search
from clustval.geometry.neighbors.graph import nearest_rows, neighbor_graph
from clustval.geometry.spanning_tree import tree as trees
from clustval.geometry.spanning_tree.lattice import short_edges
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings


def blobs(rng, n, d, spread=1.0):
    return rng.normal(size=(n, d)) * spread + 8 * rng.normal(size=(4, d))[rng.integers(4, size=n)]


SHAPES = {
    "blobs": lambda rng: blobs(rng, 300, 2),
    "lattice": lambda rng: rng.integers(12, size=(300, 2)),
    "decimals": lambda rng: rng.integers(9, size=(300, 3)) / 10,
    "few values": lambda rng: rng.integers(2, size=(300, 2)),
    "identical": lambda rng: np.ones((150, 3)),
    "collinear": lambda rng: rng.normal(size=(200, 1)) * [1, 2, -3],
    "doubling": lambda rng: rng.permutation(2.0 ** np.arange(-100, 100))[:, None],
    "wide": lambda rng: blobs(rng, 300, 40),
    "wide and binary": lambda rng: rng.integers(2, size=(300, 12)),
    "wide and tight": lambda rng: blobs(rng, 300, 20, spread=1e-6),
    "wide with a wild row": lambda rng: np.vstack([blobs(rng, 200, 20), np.full(20, 1e25)]),
    "two rows": lambda rng: rng.normal(size=(2, 5)),
}


@pytest.fixture(params=SHAPES)
def X(request):
    return SHAPES[request.param](np.random.default_rng(0)).astype(float)


@pytest.fixture(params=["tree", "products", "blocks"])
def dataset(request, monkeypatch):
    """Makes data sets that one form of the search answers, in several tiles."""
    monkeypatch.setattr(search, "TILE", (64, 100))
    monkeypatch.setattr(trees, "PRIM_ROWS", 0)
    if request.param == "blocks":
        return lambda X: Dataset(Points.parse(X, metric="manhattan"))
    monkeypatch.setattr(search.NeighborSearch, "_tree_prunes", lambda *_: request.param == "tree")
    return lambda X: Dataset(Points.parse(X))


def all_distances(data, queries=None):
    values = data.points.values
    name = {"manhattan": "cityblock"}.get(data.points.metric.name, "euclidean")
    return cdist(values if queries is None else queries.values, values, name)


def naive_ranks(X):
    return np.argsort(sorted(range(len(X)), key=lambda row: tuple(X[row])))


def kruskal(reach, ranks):
    first, second = np.nonzero(ranks[:, None] < ranks)
    order = np.lexsort((ranks[second], ranks[first], reach[first, second]))
    components, edges = list(range(len(ranks))), []
    for one, other in zip(first[order].tolist(), second[order].tolist()):
        kept, lost = components[one], components[other]
        if kept != lost:
            components = [kept if each == lost else each for each in components]
            edges.append((one, other, reach[one, other]))
    return edges


def test_neighbors_are_ordered_by_distance_coordinates_and_row(X, dataset):
    data = dataset(X)
    distances = all_distances(data)
    np.fill_diagonal(distances, np.inf)
    ranks = np.broadcast_to(naive_ranks(X), distances.shape)
    expected = np.lexsort((ranks, distances))[:, : min(7, len(X) - 1)]
    graph = neighbor_graph(data, 7)
    np.testing.assert_array_equal(graph.rows, expected)
    np.testing.assert_allclose(graph.distances, np.take_along_axis(distances, expected, 1), 1e-14)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("size", [40, 1000])
def test_long_lists_are_sorted_into_the_same_order(X, metric, size, monkeypatch):
    monkeypatch.setattr(search, "SORTING_STEPS", -np.inf)
    data = Dataset(Points.parse(X, metric))
    distances = all_distances(data)
    ranks = np.broadcast_to(naive_ranks(X), distances.shape)
    found = nearest_rows(data, data.points, size)
    np.testing.assert_array_equal(found.rows, np.lexsort((ranks, distances))[:, :size])
    np.fill_diagonal(distances, np.inf)
    expected = np.lexsort((ranks, distances))[:, : min(size, len(X) - 1)]
    graph = neighbor_graph(data, size)
    np.testing.assert_array_equal(graph.rows, expected)
    np.testing.assert_allclose(graph.distances, np.take_along_axis(distances, expected, 1), 1e-14)


TREES = [(1, "coordinates"), (1, "rows"), (6, "rows")]


@pytest.mark.parametrize(("min_samples", "ties"), TREES)
def test_boruvkas_tree_is_kruskals(X, dataset, min_samples, ties):
    assert_kruskals(X, dataset(X), min_samples, ties)


@pytest.mark.parametrize(("min_samples", "ties"), TREES)
def test_prims_tree_is_kruskals(X, min_samples, ties, monkeypatch):
    monkeypatch.setattr(trees, "_suits_prim", lambda *_: True)
    monkeypatch.setattr(trees, "BLOCK_WORK", 10_000)
    assert_kruskals(X, Dataset(Points.parse(X)), min_samples, ties)


LATTICES = {
    "crowded": lambda rng: rng.integers(3, size=(300, 5)),
    "sparse": lambda rng: rng.integers(4, size=(300, 6)),
    "binary": lambda rng: rng.integers(2, size=(200, 9)),
    "unequal steps": lambda rng: rng.integers(3, size=(300, 6)) * [1, 1.1, 0.7, 1.3, 0.9, 1],
    "unequal levels": lambda rng: rng.choice([0, 0.3, 0.7, 1.6], size=(300, 5)),
    "apart": lambda rng: rng.integers(3, size=(300, 5)) + [9, 0, 0, 0, 0] * rng.choice(3, (300, 1)),
}


@pytest.mark.parametrize("ties", ["coordinates", "rows"])
@pytest.mark.parametrize("unlisted_share", [0, 1])
@pytest.mark.parametrize("kind", LATTICES)
def test_the_tree_of_a_lattice_is_kruskals(kind, unlisted_share, ties, monkeypatch):
    monkeypatch.setattr(trees, "PRIM_ROWS", 0)
    monkeypatch.setattr(trees, "UNLISTED_SHARE", unlisted_share)
    X = LATTICES[kind](np.random.default_rng(0)).astype(float)
    assert np.count_nonzero(short_edges(X, naive_ranks(X), 2**20).lengths) > 50
    assert_kruskals(X, Dataset(Points.parse(X)), 1, ties)


def assert_kruskals(X, data, min_samples, ties):
    distances = all_distances(data)
    cores = np.sort(distances)[:, min(min_samples, len(X)) - 1]
    reach = np.maximum(distances, np.maximum.outer(cores, cores))
    ranks = naive_ranks(X) if ties == "coordinates" else np.arange(len(X))
    first, second, lengths = zip(*kruskal(reach, ranks))
    tree = spanning_tree(data, min_samples, ties)
    assert (tuple(tree.first), tuple(tree.second)) == (first, second)
    np.testing.assert_allclose(tree.lengths, lengths, 1e-14)


@pytest.mark.parametrize("share", [0.002, 0.02, 0.2])
def test_rows_within_a_radius_are_linked(X, dataset, share):
    data = dataset(X)
    distances = all_distances(data)
    radius = np.quantile(distances, share + 1 / len(X), method="lower")
    _, expected = connected_components(distances <= radius)
    np.testing.assert_array_equal(linked_within(data, np.arange(len(X)), radius), expected)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("share", [0.005, 0.05, 0.45])
def test_one_scan_lists_sparse_rows_and_connects_dense_ones(X, metric, share, monkeypatch):
    monkeypatch.setattr(radii, "TILE", 70)
    data = Dataset(Points.parse(X, metric))
    distances = all_distances(data)
    radius = np.quantile(distances, share + 1 / len(X), method="lower")
    assert pairs_within(data, radius * (1 + 1e-12)) == np.sum(distances <= radius * (1 + 1e-12))

    (rows, lengths), partners = scan_within(data, radius, 4)
    np.fill_diagonal(distances, np.inf)
    distances[distances > radius] = np.inf
    is_near = np.isfinite(distances)
    is_dense = is_near.sum(axis=1) >= 4
    np.testing.assert_array_equal(rows[:, -1] >= 0, is_dense)
    ranks = naive_ranks(X)
    for row in np.flatnonzero(~is_dense):
        expected = np.lexsort((ranks, distances[row]))[: is_near[row].sum()]
        np.testing.assert_array_equal(rows[row, np.isfinite(lengths[row])], expected)
    is_kept = np.zeros_like(is_near)
    is_kept[np.flatnonzero(is_dense)[:, None], np.c_[rows, partners][is_dense]] = True
    ours, expected = (connected_components(m[is_dense][:, is_dense])[1] for m in (is_kept, is_near))
    np.testing.assert_array_equal(ours, expected)


def test_long_lists_keep_their_order_among_ties():
    X = SHAPES["lattice"](np.random.default_rng(0)).astype(float)
    distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    expected = np.lexsort((np.broadcast_to(naive_ranks(X), distances.shape), distances))
    np.testing.assert_array_equal(
        neighbor_graph(Dataset(Points.parse(X)), 70).rows, expected[:, :70]
    )


def test_nearest_rows_to_other_points(X, dataset):
    data = dataset(X)
    queries = data.points.like(np.vstack([X[::2], X[::3] * 1.5 + 0.5]))
    distances = all_distances(data, queries)
    expected = np.lexsort((np.broadcast_to(naive_ranks(X), distances.shape), distances))
    np.testing.assert_array_equal(nearest_rows(data, queries, 3).rows, expected[:, :3])


@pytest.mark.parametrize("metric", ["cosine", "correlation", "sqeuclidean", "chebyshev"])
def test_a_metric_agrees_with_its_matrix_and_its_function(metric):
    X = blobs(np.random.default_rng(1), 50, 6)
    matrix = cdist(X, X, metric).clip(0)
    named, *others = (
        Dataset(Points.parse(X, metric)),
        Dataset(Points.parse(matrix, "precomputed")),
        Dataset(Points.parse(np.arange(50.0)[:, None], lambda a, b: matrix[int(a[0]), int(b[0])])),
    )
    for data in others:
        np.testing.assert_array_equal(neighbor_graph(data, 5).rows, neighbor_graph(named, 5).rows)
        np.testing.assert_allclose(
            neighbor_graph(data, 5).distances, neighbor_graph(named, 5).distances
        )
        np.testing.assert_allclose(spanning_tree(data, 3).lengths, spanning_tree(named, 3).lengths)


def test_threads_do_not_change_the_tree():
    points = Points.parse(np.random.default_rng(2).integers(400, size=(20_000, 2)))
    one, many = (spanning_tree(Dataset(points, Settings(n_jobs=jobs))) for jobs in (1, 4))
    np.testing.assert_array_equal(one, many)


def test_many_duplicates_take_no_quadratic_time():
    X = np.random.default_rng(3).integers(2, size=(200_000, 2))
    assert spanning_tree(Dataset(Points.parse(X))).lengths[-4:].tolist() == [0, 1, 1, 1]


def test_a_narrower_graph_is_cut_from_a_wider_one():
    data = Dataset(Points.parse(blobs(np.random.default_rng(4), 40, 2)))
    assert np.shares_memory(neighbor_graph(data, 9).rows, neighbor_graph(data, 3).rows)


def test_one_row_has_no_neighbors_and_no_edges():
    data = Dataset(Points.parse([[1.0, 2.0]]))
    assert neighbor_graph(data, 3).rows.shape == (1, 0)
    assert len(spanning_tree(data).lengths) == 0


@pytest.mark.parametrize("n_neighbors", [0, -1, 2.5])
def test_bad_neighbor_counts_are_named(n_neighbors):
    with pytest.raises(InputError, match="n_neighbors"):
        neighbor_graph(Dataset(Points.parse(np.eye(4))), n_neighbors)


def test_a_graph_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="Ask for fewer"):
        neighbor_graph(Dataset(Points.parse(np.arange(100_000))), 50_000)
