"""What holds for the hierarchies, the density methods and the models alike."""

import numpy as np
import pytest

import clustval as cv

QUADRATIC = ["average", "complete", "median", "diana", "affinity_propagation", "density_peaks"]
BY_K = [*QUADRATIC, "single", "ward", "dbscan", "gmm", "spectral"]
BY_K += ["leiden", "latent_classes"]
ORACLE_NAMES = {"median_linkage": "median", "dbscan_sweep": "dbscan"}


@pytest.mark.parametrize("name", BY_K)
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-150, 0), (1e150, 0), (1, 1.7e9)])
def test_separate_blobs_are_found_in_any_unit(name, unit, offset, blobs):
    points, labels = blobs(n=90)
    options = {"dc": 2 * unit} if name == "density_peaks" else {}
    assert cv.agreement(labels, cv.cluster(points * unit + offset, name, 3, **options)) == 1


@pytest.mark.parametrize("name", [*BY_K, "hdbscan"])
def test_awkward_data_give_candidates_and_stay_unchanged(name, case):
    given = case.points.copy()
    result = cv.sweep(given, [name, "single"], range(2, 5), "cip")
    assert len(result.candidates) > 3 or name in ("dbscan", "hdbscan")
    assert np.array_equal(given, case.points)


@pytest.mark.parametrize("name", BY_K)
def test_identical_rows_are_never_split(name):
    points = np.repeat([[0.0, 1], [5, 1], [20, 1]], 12, axis=0)
    assert cv.cluster(points, name, 3).labels.tolist() == [0] * 12 + [1] * 12 + [2] * 12
    with pytest.raises(cv.InputError, match=r"3 distinct rows|No eps"):
        cv.cluster(points, name, 4)
    with pytest.raises(cv.InputError, match=r"1 distinct row|No eps"):
        cv.cluster(points[:12], name, 2)
    assert cv.cluster(points[:1], name, 1).k == 1


@pytest.mark.parametrize("name", [*QUADRATIC, "ward"])
def test_too_many_rows_are_refused_with_the_cost_and_an_alternative(name):
    with pytest.raises(cv.InputError, match=r"(GB|hours).* Use '"):
        cv.cluster(np.arange(2_000_000), name, 2)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("dbscan", {}, "needs eps or k"),
        ("dbscan", {"eps": -1}, "eps must be"),
        ("dbscan", {"k": 2, "max_noise": 20}, "max_noise must be"),
        ("hdbscan", {"min_cluster_size": 1}, "min_cluster_size must be"),
        ("density_peaks", {"k": 2, "kernel": "gauss"}, "Did you mean 'gaussian'"),
        ("affinity_propagation", {"preference": "low"}, "preference must be"),
        ("gmm", {"k": 2, "covariance_type": "diagonal"}, "Did you mean 'diag'"),
        ("median", {"k": 2, "metric": "manhattan"}, "cannot use the manhattan metric"),
    ],
)
def test_bad_options_are_named(name, options, message, blobs):
    with pytest.raises(cv.InputError, match=message):
        cv.cluster(blobs()[0], name, **options)


@pytest.mark.parametrize("oracle", ["cip", "grid"])
def test_oracles(oracle, reference):
    cases = [each for each in reference.oracle(oracle) if each.get("kind") == "clusterer"]
    assert cases
    for case in cases:
        points, labels = reference.inputs(case)
        found = cv.cluster(points, ORACLE_NAMES.get(case["index"], case["index"]), **case["params"])
        assigned = found.labels >= 0
        assert cv.agreement(labels[assigned], found.labels[assigned]) == 1, case["index"]
        assert np.count_nonzero(~assigned) == case.get("n_noise", 0)
        for length in case.keys() & {"eps", "dc"}:
            assert found.info[length] == reference.expected(case, case[length])


@pytest.mark.parametrize("name", ["sipu-spiral", "graves-ring", "fcps-lsun", "wut-circles"])
def test_the_dbscan_sweep_offers_the_true_shapes(name, reference):
    result = cv.sweep(reference.points(f"suite/{name}"), "dbscan", range(2, 21), "cip")
    truth = reference.labels(f"suite/{name}")
    assert max(cv.agreement(truth, each.labels) for each in result.candidates) == 1
