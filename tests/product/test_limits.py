"""Past each limit of docs/limits.md the refusal comes before the memory is taken."""

import sys
from pathlib import Path

import numpy as np
import pytest

import clustval as cv

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")


@pytest.fixture(autouse=True)
def memory_cap():
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 3 * 2**29, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, limits)


def noise(n_rows, n_columns=1):
    return np.random.default_rng(0).random((n_rows, n_columns))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        *((name, (23_200, 1)) for name in ("average", "complete", "diana")),
        ("kernel_kmeans", (19_000, 1)),
        ("affinity_propagation", (13_400, 1)),
        ("density_peaks", (116_000, 1)),
        ("ward", (1_600_000, 2)),
        ("gmm", (10, 2001)),
    ],
)
def test_a_clusterer_gives_the_cost_and_an_alternative(name, shape):
    with pytest.raises(cv.NoPartitionError, match=r"(GB|hours|matrix).* Use '"):
        cv.cluster(noise(*shape), name, 2, n_jobs=1)


@pytest.mark.parametrize(
    ("names", "shape", "k", "alternative"),
    [
        (["gamma", "c_index", "tau", "g_plus"], (200_001, 1), 2, "sample_size"),
        (["ssdd"], (200_001, 1), 2, "ancv"),
        (["pac"], (200_001, 1), 2, "silhouette"),
        (["prediction_strength"], (6002, 1), 3001, "silhouette"),
        (["stadion"], (100_001, 1), 1000, "silhouette"),
        (["dbcv"], (1_010_000, 1), 2, "ancv"),
        (["det_ratio", "trace_wib"], (5003, 5001), 2, "calinski_harabasz"),
        (["s_dbw", "cdbw"], (6002, 1), 3001, "silhouette"),
        (["pbm", "dual_center"], (15_002, 1), 15_001, "silhouette"),
        (["davies_bouldin"], (100_002, 1), 100_001, "calinski_harabasz"),
    ],
)
def test_an_index_gives_the_limit_and_an_alternative(names, shape, k, alternative):
    found = cv.evaluate(noise(*shape), np.arange(shape[0]) % k, names, n_jobs=1)
    for name in names:
        assert "the limit is" in found.reasons[name]
        assert alternative in found.reasons[name]


def test_a_matching_of_too_many_overlapping_clusters_is_refused():
    rows = np.arange(20_004)
    with pytest.raises(cv.UndefinedIndexError, match="adjusted_rand has no such limit"):
        cv.agreement(rows // 2, (rows + 1) // 2, "pair_sets_index")


def test_weights_that_make_too_many_rows_are_refused():
    with pytest.raises(cv.InputError, match=r"over 20,000,000.*kmeans"):
        cv.cluster(noise(4), "single", 2, sample_weight=[1e9] * 4)


@pytest.mark.parametrize(
    ("n_rows", "brief", "message"),
    [
        (20, {"k": range(2, 10**9)}, "over 100,000 clusterings"),
        (900, {"k": 700, "sample_size": 50}, "sample of 50 rows, which cannot make 700"),
    ],
)
def test_segments_out_of_reach_are_refused(n_rows, brief, message):
    with pytest.raises(cv.InputError, match=message):
        cv.choose(noise(n_rows, 2), **brief)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_WORK", "half an hour"), ("MATRIX_BYTES", "GB")]
)
def test_segments_that_cost_too_much_are_refused(limit, message, monkeypatch):
    monkeypatch.setattr(f"clustval.judge.segmenting.segments.{limit}", 100)
    with pytest.raises(cv.InputError, match=message):
        cv.choose(noise(20_000) ** 3, k=4, min_size=0.249, sample_size=100, memory="1MB")


def test_a_diagnosis_of_too_many_clusters_is_refused():
    with pytest.raises(cv.InputError, match="3,001 clusters, and the limit is 3,000"):
        cv.diagnose(noise(3001), np.arange(3001))


def test_a_huge_file_that_is_no_model_is_not_read(tmp_path):
    with open(path := tmp_path / "rows.csv", "wb") as file:
        file.truncate(2**32)
    with pytest.raises(cv.InputError, match="neither a saved model nor a pickle"):
        cv.load(path)
    path.unlink()


def test_a_file_that_save_must_not_replace_is_refused_before_the_work(
    command, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cv, "choose", None)
    Path("notes.txt").write_text("mine")
    assert "it is not a saved model" in command("choose", "points.csv", "--save=notes.txt").err
