"""The indices that compare two labelings."""

import math

import numpy as np
import pytest
from indices import naive_classical as naive
from indices.test_classical import matches, requests
from sklearn.metrics import adjusted_mutual_info_score

import clustval as cv
from clustval.indices.registry import INDICES

EXTERNAL = [each for each in INDICES if each.kind == "external"]
NOT_ONE_WHEN_EQUAL = {"mcnemar", "mutual_info", "russell_rao", "variation_of_information"}
every_external = pytest.mark.parametrize("index", EXTERNAL, ids=lambda each: each.name)


def labelings(n, n_classes, n_clusters, seed=0):
    rng = np.random.default_rng(seed)
    reference = rng.integers(n_classes, size=n)
    return reference, np.where(rng.random(n) < 0.5, reference, rng.integers(n, size=n)) % n_clusters


@pytest.mark.parametrize("shape", [(12, 2, 2), (60, 3, 5), (60, 6, 2), (90, 5, 5)])
def test_indices_match_their_definitions(shape):
    reference, labels = labelings(*shape)
    expected = naive.of_labelings(reference.tolist(), labels.tolist())
    simplified = expected.pop("pair_sets_index:simplified=True")
    assert cv.agreement(reference, labels, "psi", simplified=True) == matches(simplified)
    assert {str(each): cv.agreement(reference, labels, each) for each in requests(expected)} == (
        matches(expected)
    )
    assert set(expected) >= {each.name for each in EXTERNAL}


@every_external
def test_order_names_and_repeats_change_nothing(index):
    reference, labels = labelings(50, 3, 4)
    rng = np.random.default_rng(1)
    value, order = cv.agreement(reference, labels, index.name), rng.permutation(50)
    renamed = np.array(["z", "a", "m"])[reference[order]], 10**9 - 7 * labels[order]
    assert cv.agreement(*renamed, index.name) == matches(value)
    weights = rng.integers(4, size=50)
    repeated = cv.agreement(reference.repeat(weights), labels.repeat(weights), index.name)
    assert cv.agreement(reference, labels, index.name, sample_weight=weights) == matches(repeated)


@every_external
def test_degenerate_labelings_stay_in_range(index):
    kinds = [[0] * 7, list(range(7)), [0, 0, 0, 1, 1, 2, 2], [0, 1, 2, 0, 1, 0, 1]]
    for reference in kinds:
        for labels in kinds:
            value = cv.agreement(reference, labels, index.name)
            assert index.bounds[0] <= value <= index.bounds[1]
            if reference == labels and index.name not in NOT_ONE_WHEN_EQUAL:
                assert value == 1


@every_external
def test_fractional_weights_give_a_value_in_range_or_a_reason(index):
    reference, labels = labelings(40, 3, 3)
    for size in (0.01, 0.3, 1.7):
        weights = size * np.linspace(0.5, 1.5, 40)
        found = cv.evaluate(labels, labels, [index.name], truth=reference, sample_weight=weights)
        assert found.reasons or index.bounds[0] <= found[index.name] <= index.bounds[1]


@pytest.mark.parametrize("shape", [(20_000, 3, 4), (3_000, 300, 200)])
def test_adjusted_mutual_info_matches_scikit_learn(shape):
    reference, labels = labelings(*shape)
    expected = adjusted_mutual_info_score(reference, labels)
    assert cv.agreement(reference, labels, "ami") == pytest.approx(expected, rel=1e-9)


def test_products_of_pair_counts_do_not_overflow():
    n = 400_000
    halves, quarters = np.arange(n) % 2, np.arange(n) % 4
    assert cv.agreement(halves, quarters, "phi") == pytest.approx(1 / math.sqrt(3), rel=1e-4)


def test_many_small_clusters_are_matched_without_a_full_table():
    reference = np.arange(90_000) // 3
    labels = reference.copy()
    labels[0] = 1
    assert cv.agreement(reference, labels, "nca") == pytest.approx(1 - 1 / 3 / 29_999)


def test_accuracy_is_negative_only_for_extra_clusters():
    assert cv.agreement([0, 0, 0, 1, 1, 1], range(6), "nca") == pytest.approx(-1 / 3)
    assert cv.agreement(range(6), [0, 0, 0, 1, 1, 1], "nca") == pytest.approx(1 / 5)
