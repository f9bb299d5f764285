"""ctcehc, nthc, smknn and ddc."""

import contextlib

import numpy as np
import pytest
from clusterers import naive_shapes as naive
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist

import clustval as cv
from clustval.clusterers.graph import neighborhoods
from clustval.clusterers.graph.mean_linkage import mean_linkage
from clustval.clusterers.registry import CLUSTERERS
from clustval.data.dataset import Clustering, Dataset
from clustval.data.points import Points
from clustval.runtime.errors import NoPartitionError
from replication.papers.ancv import SETS, parameters

NAMES = ["ctcehc", "nthc", "smknn", "ddc"]
every_method = pytest.mark.parametrize("name", NAMES)


def started(name, X, metric="euclidean", **params):
    """Return a function from k to the clusters as sets, or None."""
    cut = CLUSTERERS[name].start(Dataset(Points.parse(X, metric)), params)

    def clusters(k):
        with contextlib.suppress(NoPartitionError):
            return naive.clusters_of(cut(k).labels)

    return clusters


def assert_follows_definition(name, X, metric="euclidean", **params):
    distances = cdist(X, X, metric) * (1 - np.eye(len(X)))
    ours, expected = started(name, X, metric, **params), getattr(naive, name)(distances, **params)
    for k in [2, 3, 4, 5, 7, 10, 14, 20]:
        try:
            clusters = expected(k)
        except ArithmeticError:  # the definition leaves this split, and so all later ones, open
            assert k > 2
            return
        assert ours(k) == clusters, f"k = {k}"


def rings(n=400, seed=0):
    rng = np.random.default_rng(seed)
    labels, angles = np.arange(n) % 2, rng.permutation(np.linspace(0, 2 * np.pi, n // 2)).repeat(2)
    radii = 1 + labels + rng.normal(0, 0.03, n)
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), labels


@every_method
def test_follows_its_definition_on_awkward_data(name, case):
    assert_follows_definition(name, case.points, **{} if name == "ctcehc" else {"n_neighbors": 4})


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("ctcehc", {}),
        ("nthc", {}),
        ("nthc", {"n_neighbors": 3, "outlier_share": 0.0, "overlap": 0.3}),
        ("smknn", {}),
        ("smknn", {"n_neighbors": 3, "threshold": 1.05}),
        ("ddc", {}),
        ("ddc", {"n_neighbors": 6, "core_ratio": 0.75}),
    ],
)
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
def test_follows_its_definition_without_clear_clusters(name, params, metric):
    X = np.random.default_rng(len(metric)).normal(size=(110, 3))
    assert_follows_definition(name, X, metric, **params)


@pytest.mark.parametrize("name", ["ctcehc", "nthc", "ddc"])
@pytest.mark.parametrize("seed", range(3))
def test_breaks_exact_ties_as_defined(name, seed):
    X = np.random.default_rng(seed).permutation(130)[:90, None].astype(float)
    params = {
        "ctcehc": {},
        "nthc": {"n_neighbors": 4, "outlier_share": 0},
        "ddc": {"n_neighbors": 3},
    }
    assert_follows_definition(name, X, **params[name])


def test_smknn_halves_a_large_part_at_its_waist():
    X = np.array([(x, y) for x in range(60) for y in range(10)], float)
    labels = cv.cluster(X, "smknn", k=2, threshold=0.1).labels
    assert labels.tolist() == [0] * 300 + [1] * 300


@every_method
def test_separates_rings_in_any_unit_or_from_their_distances(name):
    X, truth = rings()
    for points in (X, X * 1e-9, X * 1e200, X + 1.7e9):
        assert cv.cluster(points, name, k=2).labels.tolist() == truth.tolist()
    from_matrix = cv.cluster(cdist(X, X), name, k=2, metric="precomputed")
    assert from_matrix.labels.tolist() == truth.tolist()


@every_method
def test_a_cut_does_not_depend_on_earlier_ones(name):
    X = np.random.default_rng(0).normal(size=(300, 5))
    reused = started(name, X)
    for k in [9, 2, 12, 5]:
        assert reused(k) == started(name, X)(k)


@every_method
@pytest.mark.parametrize(
    "X",
    [[[0.0]], [[0.0], [1.0]], [[0.0], [1.0], [5.0]], np.ones((30, 2)), np.eye(12), np.arange(40.0)],
    ids=["one row", "two rows", "three rows", "identical", "equidistant", "even line"],
)
def test_gives_k_clusters_or_none_on_degenerate_data(name, X):
    with contextlib.suppress(NoPartitionError):
        cut = CLUSTERERS[name].fit(Dataset(Points.parse(X)))
        for k in range(2, len(X) + 1):
            assert set(cut(k)) == set(range(k))


@every_method
def test_says_when_k_is_out_of_reach(name, blobs):
    with pytest.raises(cv.InputError, match=rf"{name} .* only \d+ (sub)?clusters"):
        cv.cluster(blobs(n=60)[0], name, k=59)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("nthc", "n_neighbors", 0),
        ("nthc", "outlier_share", 1),
        ("nthc", "overlap", 65),
        ("smknn", "threshold", 0),
        ("ddc", "n_neighbors", "5"),
        ("ddc", "core_ratio", np.nan),
    ],
)
def test_refuses_a_bad_option(name, option, value, blobs):
    with pytest.raises(cv.InputError, match=option):
        cv.cluster(blobs()[0], name, k=2, **{option: value})


def test_ddc_keeps_the_copies_of_a_much_repeated_row_together():
    X = np.repeat([0, 1, 10, 11], [30, 20, 30, 20])
    assert cv.cluster(X, "ddc", k=2).labels.tolist() == [0] * 50 + [1] * 50


@pytest.mark.parametrize(
    "X",
    [np.random.default_rng(0).integers(top, size=(200, 2)) for top in (3, 12)] + [np.eye(40)],
    ids=["many copies", "some copies", "equidistant"],
)
def test_neighborhoods_hold_every_tied_row_up_to_a_limit(X, monkeypatch):
    links = neighborhoods.tied_neighborhoods(Dataset(Points.parse(X)), 3)
    found = dict(enumerate(map(set, np.split(links.targets, links.offsets[1:-1]))))
    assert found == naive.neighborhoods(cdist(X, X), range(len(X)), 3)
    monkeypatch.setattr(neighborhoods, "MAX_TIED_LINKS", 100)
    with pytest.raises(cv.InputError, match="Equal distances add"):
        cv.cluster(X, "nthc", k=2)


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev"])
def test_mean_linkage_continues_average_linkage(metric):
    X = np.random.default_rng(0).normal(size=(300, 4))
    tree = linkage(pdist(X, metric), "average")
    start = Clustering.of(Dataset(Points.parse(X, metric)), fcluster(tree, 40, "maxclust"))
    merges = mean_linkage(start)
    for k in range(2, 40):
        expected = naive.clusters_of(fcluster(tree, k, "maxclust"))
        assert naive.clusters_of(merges.cut(k)[start.labels]) == expected


def on_paper_set(reference, name, key, k):
    X = reference.points(f"papers/ancv-{key}")
    return cv.cluster(X, name, k=k, scale="minmax", **parameters(name, key))


@pytest.mark.parametrize(
    ("name", "key", "sizes"),
    [
        ("ctcehc", "ds11", [100, 71, 69, 60, 56, 44]),
        ("ctcehc", "ds07", [654, 86, 62, 61]),
        ("ctcehc", "r05", [24, 19, 19, 5, 5]),
        ("nthc", "r05", [29, 19, 12, 5, 4, 2, 1]),
        ("nthc", "r04", [101, 50, 12, 12, 10, 8, 6, 6, 3, 3, 3]),
        ("smknn", "ds11", [132, 100, 100, 68]),
        ("smknn", "ds08", [200, 181, 154, 109]),
        ("ddc", "ds11", [122, 100, 86, 78, 14]),
        ("ddc", "ds07", [420, 295, 72, 62, 9, 5]),
        ("ddc", "r07", [58, 49, 30, 23, 18, 17, 13]),
    ],
)
def test_gives_the_sizes_that_the_authors_code_does(name, key, sizes, reference):
    assert sorted(on_paper_set(reference, name, key, len(sizes)).sizes, reverse=True) == sizes


@every_method
@pytest.mark.parametrize("key", ["ds01", "ds03", "ds04", "ds06", "ds09", "ds10", "ds11"])
def test_recovers_the_synthetic_sets(name, key, reference):
    truth = reference.labels(f"papers/ancv-{key}")
    assert cv.agreement(truth, on_paper_set(reference, name, key, len(set(truth)))) > 0.99


# On the twelve synthetic sets, then r02 to r05 and r08. None is a pick that depends on ties.
ANCV_PICKS = {
    "ctcehc": [3, 4, 6, 4, 2, 4, 4, 3, 3, 2, 3, 2, 15, 2, 6, 3, 4],
    "nthc": [3, 4, 6, 4, 2, 4, 3, 4, 3, 2, 3, 2, 2, 2, 11, 3, 3],
    "smknn": [3, 4, 6, 4, 2, 4, 3, 2, 3, 2, 3, 2],
    "ddc": [3, None, 6, 4, 2, 4, 4, 4, 3, 2, 3, 2],
}


@every_method
def test_ancv_picks_what_the_paper_does(name, reference):
    keys = [*SETS[:12], "r02", "r03", "r04", "r05", "r08"]
    expected = {key: k for key, k in zip(keys, ANCV_PICKS[name]) if k}

    def pick(key):
        X = reference.points(f"papers/ancv-{key}")
        ks = range(2, int(np.ceil(len(X) ** 0.5)) + 1)
        found = cv.sweep(X, name, ks, ["ancv"], scale="minmax", **parameters(name, key))
        return found.best("ancv").k

    assert {key: pick(key) for key in expected} == expected


def test_the_command_sweeps_with_ctcehc_and_ancv(command, tmp_path):
    np.savetxt(path := tmp_path / "rings.csv", rings()[0], delimiter=",", header="x,y", comments="")
    result = command("sweep", path, "--algorithm", "ctcehc", "--index", "ancv", "--json").json
    assert result["best"]["ancv"] == 2


def test_k_may_be_a_numpy_integer():
    points = np.random.default_rng(0).normal(size=(60, 2))
    assert cv.cluster(points, "spectral", np.int64(3)).k == 3
