"""What holds for every internal index in the registry, whoever adds one."""

import math

import numpy as np
import pytest

import clustval as cv
from clustval.indices.registry import INDICES

BUILT_IN = [each for each in INDICES if each.formula.__module__.startswith("clustval.")]
INTERNAL = {each.name: each for each in BUILT_IN if each.kind != "external"}
# They cluster again, and have such tests of their own.
NEED_A_SWEEP = {"gap", "ecs", "pac", "prediction_strength", "stadion"}


def series(points, labels):
    """The labels, and three finer ones: each halves the largest cluster of the one before."""
    found = [labels]
    for _ in range(3):
        labels = labels.copy()
        members = labels == np.bincount(labels).argmax()
        column = points[:, points[members].std(axis=0).argmax()]
        labels[members & (column > column[members].mean())] = labels.max() + 1
        found.append(labels)
    return found


def values(points, labelings, names=INTERNAL, **options):
    table = cv.compare(points, labelings, list(names), **options).table
    return {name: table[name].to_numpy() for name in names}


def differing(found, expected):
    """The indices whose values differ, with both values."""
    return {
        name: (found[name].tolist(), expected[name].tolist())
        for name in expected
        if not np.allclose(found[name], expected[name], rtol=1e-9, atol=1e-12, equal_nan=True)
    }


@pytest.fixture
def labelings(case):
    return series(case.points, case.labels)


@pytest.fixture
def plain(case, labelings):
    return values(case.points, labelings)


def test_every_index_takes_part(blobs):
    points, labels = blobs(360)
    found = values(points, series(points, labels))
    assert {name for name, column in found.items() if np.isnan(column).all()} <= NEED_A_SWEEP


def test_values_lie_in_the_declared_range(plain):
    for name, column in plain.items():
        low, high = INTERNAL[name].bounds
        assert all(low <= value <= high for value in column[~np.isnan(column)]), name


def test_row_order_and_label_names_change_nothing(case, labelings, plain):
    rng = np.random.default_rng(0)
    order = rng.permutation(len(case.points))
    renamed = [rng.permutation(list("abcdefghij"))[labels[order]] for labels in labelings]
    assert differing(values(case.points[order], renamed), plain) == {}


def test_an_offset_and_a_constant_column_change_nothing(case, labelings):
    shifted = case.points + 1.7e9
    expected = values(shifted - 1.7e9, labelings)  # the same points, since adding rounds them
    assert differing(values(np.insert(shifted, 1, 5.0, axis=1), labelings), expected) == {}


@pytest.mark.parametrize("power", [-30, 150])
def test_a_unit_acts_by_the_declared_degree(case, labelings, plain, power):
    degrees = {name: each.degree for name, each in INTERNAL.items() if each.degree is not None}
    found = values(case.points * 2.0**power, labelings, degrees)
    restored = {name: found[name] / 2.0 ** (power * degree) for name, degree in degrees.items()}
    assert differing(plain, restored) == {}


def test_a_choice_depends_on_the_unit_only_where_a_scale_is_declared(case, labelings):
    names = [name for name, each in INTERNAL.items() if each.degree is None and not each.scale]

    def chosen(unit):
        choices = cv.compare(case.points * unit, labelings, names).choices
        return {name: each and each.name for name, each in choices.items()}

    assert chosen(1 / 64) == chosen(64)


def test_weights_equal_repeated_rows(case, labelings):
    weights = np.random.default_rng(0).choice([0, 1, 1, 2, 3], len(case.points))
    repeated = values(case.points.repeat(weights, 0), [each.repeat(weights) for each in labelings])
    assert differing(values(case.points, labelings, sample_weight=weights), repeated) == {}


def test_a_value_is_the_same_alone_as_in_a_batch(case, labelings, plain):
    alone = {}
    for name, index in INTERNAL.items():
        if index.kind == "series" or index.across:
            alone |= values(case.points, labelings, [name])
        else:
            alone[name] = np.array([cv.evaluate(case.points, labelings[1], [name])[name]])
            plain[name] = plain[name][1:2]
    assert differing(alone, plain) == {}


def test_equivalent_indices_choose_alike(case, labelings):
    pairs = [(name, each.same_as) for name, each in INTERNAL.items() if each.same_as]
    choices = cv.compare(case.points, labelings, [name for pair in pairs for name in pair]).choices
    assert all(choices[copy] is choices[original] for copy, original in pairs)


HALVES = [0] * 6 + [1] * 6
AWKWARD = {
    "identical rows": (np.ones((12, 2)), HALVES),
    "two places": (np.repeat([[0.0, 1.0], [2.0, 3.0]], 6, axis=0), HALVES),
    "two places, mixed": (np.tile([[0.0, 1.0], [2.0, 3.0]], (6, 1)), HALVES),
    "collinear": (np.outer(np.arange(12.0) ** 2, [1, 2, 3]), HALVES),
    "equal distances": (np.eye(12), HALVES),
    "one cluster": (np.arange(12.0), [0] * 12),
    "one pair": (np.arange(12.0) ** 2, [0, *range(11)]),
    "only singletons": (np.arange(12.0), range(12)),
    "three rows": ([[0, 0], [1, 0], [5, 5]], [0, 0, 1]),
    "no row assigned": (np.arange(12.0), [-1] * 12),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_give_a_value_in_range_or_a_reason(name):
    points, labels = AWKWARD[name]
    labels = np.array(labels)
    finer = np.where(np.arange(len(labels)) == 0, labels.max() + 1, labels)
    result = cv.compare(points, [labels, finer], list(INTERNAL))
    for index, scores in result.details.items():
        low, high = INTERNAL[index].bounds
        for score in scores:
            assert math.isnan(score.value) if score.reason else low <= score.value <= high, index
    assert set(result.choices) == set(INTERNAL)
