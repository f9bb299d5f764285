"""The GPU's values against the CPU's. `test_gpu.py` runs these in a process of their own."""

import sys
from collections import Counter

import numba
import numpy as np
import pytest
from scipy import sparse

import clustval as cv
from clustval.api.options import open_data
from clustval.geometry.gpu import kernels
from clustval.geometry.gpu import launches as device
from clustval.geometry.neighbors import search
from clustval.geometry.neighbors.graph import nearest_rows, neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.statistics.fuzzy import pull
from clustval.statistics.pairs.pair_blocks import PairBlocks, scan

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
SCALE = 1 if SIMULATED else 150  # the simulator measures some thousands of pairs a second
SMALL_BLOCKS = {
    "THREADS": 4,
    "QUERIES": 8,
    "ROWS": 6,
    "AXES": 2,
    "_QUERY_STRIDE": 8,
    "_ROW_STRIDE": 6,
}


@pytest.fixture(autouse=True)
def launches(monkeypatch):
    """Count the launches of each kernel, and send even the smallest search to the GPU."""
    counts, launch = Counter(), device._launch

    def counting(kernel, *arguments):
        counts[kernel.py_func.__name__] += 1
        launch(kernel, *arguments)

    monkeypatch.setattr(device, "_launch", counting)
    monkeypatch.setattr(search, "LEAST_DEVICE_PAIRS", 1)
    return counts


@pytest.fixture(autouse=True)
def stricter_simulator(monkeypatch):
    """Switch threads often, so that a missing barrier shows, and spoil fresh shared memory."""
    if not SIMULATED:
        yield
        return
    from numba.cuda.simulator.kernelapi import FakeCUDAShared

    def shared_array(self, shape, dtype):
        spoiled = np.full(shape, np.nan if str(dtype) == "float64" else 2**40)
        return self._allocations.setdefault(sys._getframe(1).f_lineno, spoiled)

    monkeypatch.setattr(FakeCUDAShared, "array", shared_array)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.fixture
def small_blocks(monkeypatch):
    """Let the simulator's few rows span several blocks, tiles and stages."""
    for name, value in SMALL_BLOCKS.items() if SIMULATED else ():
        monkeypatch.setattr(kernels, name, value)


def blobs(n, d, k=3):
    rng = np.random.default_rng(n)
    labels = rng.permutation(np.arange(n * SCALE) % k)
    return rng.normal(0, 3, (k, d))[labels] + rng.normal(size=(len(labels), d)), labels


def tied(n, d=5):
    """Rows with duplicates and equal distances, whose products round badly."""
    return 0.1 * np.random.default_rng(n).integers(2, size=(n * SCALE, d)) + 30.7


def on_both(X, **options):
    return [open_data(X, options | {"device": name})[0] for name in ("cpu", "cuda")]


def assert_same(expected, found):
    for one, other in zip(expected, found, strict=True):
        np.testing.assert_array_equal(other, one)


def near(data, cells):
    found = scan(PairBlocks(data.points, cells, 3), data.settings, lambda _, block: [block])
    return np.concatenate([block for _, (block,) in found], axis=2)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_pair_sums_and_extremes(metric, small_blocks, launches, monkeypatch):
    monkeypatch.setattr(device, "MAX_QUERIES", 13 * SCALE)
    monkeypatch.setattr(device, "LAUNCH_WORK", 1)  # a tile for each launch
    X, labels = blobs(19, 3)
    X[1] = X[0]
    cells = np.sort(np.r_[labels[1:], 3])
    weights = np.random.default_rng(0).uniform(1, 3, len(X))
    cpu, gpu = on_both(X + 1000 * (metric == "euclidean"), metric=metric, sample_weight=weights)
    np.testing.assert_allclose(near(gpu, cells), near(cpu, cells), rtol=1e-9)
    assert launches["reduce_pairs"] > 2


def test_indices_of_several_clusterings_share_a_launch(small_blocks, launches):
    X, labels = blobs(17, 3)
    runs, names = {"a": labels, "b": labels % 2}, ["silhouette", "dunn", "mcclain_rao"]
    cpu, gpu = (cv.compare(X, runs, names, device=name).table[names] for name in ("cpu", "cuda"))
    np.testing.assert_allclose(gpu, cpu, rtol=1e-9, equal_nan=False)
    assert launches == {"reduce_pairs": 1}


def test_blocks_of_full_size(launches):
    X, labels = blobs(67, 9, k=2)
    assert cv.score(X, labels, device="cuda") == pytest.approx(cv.score(X, labels), rel=1e-9)
    assert launches == {"reduce_pairs": 1}


def test_neighbours_break_ties_alike(small_blocks, launches, monkeypatch):
    monkeypatch.setattr(device, "LEAST_PART", 8 * SCALE)
    monkeypatch.setattr(device, "MAX_QUERIES", 15 * SCALE)
    cpu, gpu = on_both(tied(21))
    assert_same(neighbor_graph(cpu, 3), neighbor_graph(gpu, 3))
    assert launches == {"search_rows": 2}


def test_nearest_rows_to_new_points(small_blocks, launches, monkeypatch):
    monkeypatch.setattr(device, "LAUNCH_WORK", 1)
    cpu, gpu = on_both(blobs(15, 5)[0], metric="cosine")
    queries = cpu.points.like(blobs(5, 5)[0])
    assert_same(nearest_rows(cpu, queries, 3), nearest_rows(gpu, queries, 3))
    assert launches["search_rows"] > 1


@pytest.mark.parametrize(("min_samples", "ties"), [(1, "coordinates"), (3, "rows")])
def test_spanning_tree(min_samples, ties, small_blocks, launches):
    X = tied(28)
    X[::2] += 5  # too far for the lists of neighbours, so the last edge needs a search
    cpu, gpu = on_both(X)
    assert_same(spanning_tree(cpu, min_samples, ties), spanning_tree(gpu, min_samples, ties))
    lists = min_samples > 1  # else these rows' nearest are looked up on their lattice
    assert launches["search_rows"] > lists


def test_ancv_uploads_its_rows_once(small_blocks, launches, monkeypatch):
    uploads, rows = [], device.DeviceRows
    monkeypatch.setattr(device, "DeviceRows", lambda points: uploads.append(1) or rows(points))
    X, labels = blobs(24, 5, k=2)
    expected = cv.score(X, labels, "ancv")
    assert cv.score(X, labels, "ancv", device="cuda") == pytest.approx(expected, rel=1e-9)
    assert launches["search_rows"] > len(uploads) == 1


@pytest.mark.parametrize("fuzzifier", [2.0, 1.3])
def test_fuzzy_round(fuzzifier, small_blocks, launches, monkeypatch):
    monkeypatch.setattr(pull, "DEVICE_BLOCK_CELLS", 7 * 13 * SCALE)
    X, _ = blobs(19, 3)
    cpu, gpu = on_both(X, sample_weight=np.arange(1, len(X) + 1))
    centers = cpu.points.values[[0, 0, 1, 2, 3, 4, 5]]  # on rows, and two of them together
    expected, found = (pull.total_pull(data, centers, fuzzifier) for data in (cpu, gpu))
    for one, other in zip(expected, found):
        np.testing.assert_allclose(other, one, rtol=1e-9)
    assert launches == {"weigh_rows": 2, "sum_pulls": 2}


def test_fuzzy_fit_from_several_threads(small_blocks, launches):
    X, _ = blobs(12, 2)
    options = {"n_init": 2, "max_iter": 3, "n_jobs": 2}
    cpu, gpu = (cv.cluster(X, "fcm", 3, device=name, **options) for name in ("cpu", "cuda"))
    np.testing.assert_allclose(gpu.memberships, cpu.memberships, rtol=1e-9)
    assert launches["sum_pulls"] > 2


def test_searches_of_few_columns_keep_to_the_tree(launches):
    cpu, gpu = on_both(blobs(20, 4)[0])
    assert_same(spanning_tree(cpu), spanning_tree(gpu))
    assert not launches


def test_what_the_kernels_cannot_take_is_refused():
    X, labels = blobs(12, 2)
    with pytest.raises(cv.InputError, match="manhattan metric does not run on a GPU"):
        cv.score(X, labels, metric="manhattan", device="cuda")
    wide = sparse.random_array((5000, 50_000), density=1e-4, format="csr", rng=0)
    with pytest.raises(cv.InputError, match="Sparse rows do not run on a GPU"):
        cv.score(wide, np.arange(5000) % 2, device="cuda")
