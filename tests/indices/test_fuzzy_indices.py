import math

import numpy as np
import pytest
from indices import naive_fuzzy as naive

import clustval as cv
from clustval.statistics.fuzzy import kernels
from clustval.statistics.fuzzy import scatter as statistic

NAMES = list(naive.indices(np.eye(3), np.eye(3), np.eye(3), 2))


def soft(points, centers, m=2.0):
    shares = naive.memberships(points, centers, m)
    return cv.Partition(memberships=shares, centers=centers, fuzzifier=m)


def scores(points, partition, **options):
    return dict(cv.evaluate(points, partition, NAMES, **options))


@pytest.mark.parametrize("m", [1.3, 2, 3.5])
def test_indices_match_their_definitions(case, m):
    centers = case.points[[0, 5, 9, 14]] + [[0], [0.25], [-0.5], [1]]
    partition = soft(case.points, centers, m)
    expected = naive.indices(case.points, partition.memberships, centers, m)
    assert scores(case.points, partition) == pytest.approx(expected, rel=1e-9)


def test_missing_centres_follow_from_the_memberships(case):
    points = case.points - case.points[0]
    shares = np.random.default_rng(0).dirichlet([0.4] * 3, len(points))
    expected = naive.indices(points, shares, naive.centers_of(points, shares, 1.7), 1.7)
    found = scores(case.points, cv.Partition(memberships=shares, fuzzifier=1.7))
    assert found == pytest.approx(expected, rel=1e-9)


def test_crisp_labels_are_memberships_of_zero_and_one(case):
    points, shares = case.points - case.points[0], np.eye(case.labels.max() + 1)[case.labels]
    expected = naive.indices(points, shares, naive.centers_of(points, shares, 2), 2)
    assert scores(case.points, case.labels) == pytest.approx(expected, rel=1e-9)
    assert scores(case.points, cv.Partition(memberships=shares)) == pytest.approx(expected)


def test_ecs_matches_its_definition(blobs):
    points, _ = blobs(60)
    fits = {k: soft(points, points[:k] + 0.1, 1.6) for k in range(2, 6)}
    expected = naive.ecs(points, [(f.memberships, f.centers) for f in fits.values()], 1.6)
    assert cv.compare(points, fits, "ecs").table["ecs"].to_numpy() == pytest.approx(expected)
    with pytest.raises(cv.UndefinedIndexError, match="two or more"):
        cv.score(points, fits[2], "ecs")


def test_a_flawed_candidate_does_not_set_the_scale_of_ecs(blobs):
    points, _ = blobs(60)
    fits = {k: soft(points, points[:k] + 0.1) for k in (2, 3, 4)}
    flawed = cv.Partition(memberships=soft(points, points[:2] / 99).memberships, flaw="poor")
    with_flawed = cv.compare(points, fits | {"flawed": flawed}, "ecs").table["ecs"]
    assert list(with_flawed[:3]) == list(cv.compare(points, fits, "ecs").table["ecs"])


def test_oracle(reference):
    for case in reference.oracle("fuzzy"):
        points, index = reference.points(case["data"]), case["index"]
        if "sweep_centres" in case:
            fits = [soft(points, np.array(each), case["m"]) for each in case["sweep_centres"]]
            details = cv.compare(points, fits, index).details[index]
            score = details[case["sweep_centres"].index(case["centres"])]
            assert score.parts == pytest.approx(case["parts"], rel=1e-9)
            value = score.value
        else:
            partition = soft(points, np.array(case["centres"]), case["m"])
            value = cv.score(points, partition, index, scale=False, **case.get("params", {}))
        assert value == reference.expected(case), (index, case["data"])


def test_partition_coefficient_spans_one_over_k_to_one():
    even = cv.Partition(memberships=[[0.5, 0.5]] * 4)
    assert cv.score([0, 1, 10, 11], even, "partition_coefficient") == 0.5
    assert cv.score([0, 1, 10, 11], even, "partition_entropy") == pytest.approx(math.log(2))
    assert cv.score([0, 1, 10, 11], [0, 0, 1, 1], "partition_coefficient") == 1


def test_coinciding_centres_are_the_worst_for_xie_beni_and_kwon():
    found = scores([0, 1, 10, 11], cv.Partition(memberships=[[0.5, 0.5]] * 4))
    assert found["xie_beni"] == found["kwon"] == math.inf
    assert found["hy"] == pytest.approx(50.75)


@pytest.mark.parametrize("partition", [[0] * 4, cv.Partition(memberships=[[1]] * 4)])
def test_one_cluster_is_undefined(partition):
    reasons = cv.evaluate([0, 1, 10, 11], partition, NAMES).reasons
    assert reasons == dict.fromkeys(NAMES, "there is only one cluster")


def test_a_cluster_without_members_has_no_centre():
    partition = cv.Partition(memberships=np.eye(3)[[0, 0, 2, 2]])
    found = cv.evaluate([0, 1, 10, 11], partition, [*NAMES, "silhouette"])
    assert {"xie_beni", "imi", "bensaid"} <= found.reasons.keys()
    assert found["partition_coefficient"] == 1
    assert found["silhouette"] == cv.score([0, 1, 10, 11], [0, 0, 1, 1])


def test_hy_exposes_its_two_parts(blobs):
    points, _ = blobs()
    score = cv.evaluate(points, soft(points, points[:3]), "hy").details["hy"]
    assert score.value == score.parts["compactness"] / score.parts["separation"]


@pytest.mark.parametrize("has_centers", [True, False])
def test_weights_count_rows(blobs, has_centers):
    points, _ = blobs(50)
    weights = np.random.default_rng(0).integers(4, size=50)
    shares = naive.memberships(points, points[:3] + 0.5, 2)
    centers = points[:3] + 0.5 if has_centers else None
    rows = np.repeat(np.arange(50), weights)
    repeated = scores(points[rows], cv.Partition(memberships=shares[rows], centers=centers))
    partition = cv.Partition(memberships=shares, centers=centers)
    assert scores(points, partition, sample_weight=weights) == pytest.approx(repeated, rel=1e-9)


def test_centres_are_scaled_with_the_data(blobs):
    points, _ = blobs()
    partition = soft(points, points[:3] + 0.5)
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    moved = (partition.centers - low) / span
    expected = naive.indices((points - low) / span, partition.memberships, moved, 2)
    assert scores(points, partition, scale="minmax") == pytest.approx(expected, rel=1e-9)


def test_blocks_merge_whatever_the_threads(blobs, monkeypatch):
    points, _ = blobs(700, 5)
    partition = cv.Partition(memberships=cv.cluster(points, "fcm", 4).memberships)
    whole = scores(points, partition)
    monkeypatch.setattr(statistic, "BLOCK_WORK", 1)
    assert scores(points, partition, n_jobs=1) == pytest.approx(whole, rel=1e-11)
    assert scores(points, partition, n_jobs=1) == scores(points, partition, n_jobs=3)


def test_the_series_for_log_and_power_are_exact_to_rounding():
    rng = np.random.default_rng(0)
    for x in [*rng.random(500), *np.logspace(-30, -1, 99), *(1 - np.logspace(-15, -1, 50))]:
        assert kernels.log(x) == pytest.approx(math.log(x), rel=1e-15, abs=0)
        assert kernels.power(x, 1.7) == pytest.approx(x**1.7, rel=1e-13, abs=0)
    assert [kernels.power(x, 1e4) for x in (0.0, 0.5, 1.0)] == [0, 0, 1]
    assert kernels.power(0.0, 0.01) == 0
