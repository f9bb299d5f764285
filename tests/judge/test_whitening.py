"""Distances that discount the spread within groups, and the choice of spaces to search."""

import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.api.options import open_data
from clustval.judge.preparing.sample import Sample
from clustval.judge.preparing.whitening import local_whitening
from clustval.runtime.settings import Settings


def animals(seed, n=400, k=4):
    """Species that differ a little in shape, while their members differ a lot in size."""
    rng, species = np.random.default_rng(seed), np.arange(n) % k
    shapes = 5 * np.eye(8)[species]
    return 60 + rng.normal(0, 7, (n, 1)) + shapes + rng.normal(size=(n, 8)), species


def spaces(X, **options):
    data, _ = open_data(X, options, for_model=True)
    return Sample.draw(data).spaces(data)[0]


def test_size_counts_less_than_shape():
    X, _ = animals(0)
    size, shape = np.ones(8) / 8**0.5, (np.eye(8)[0] - np.eye(8)[1]) / 2**0.5
    whitening = local_whitening(X, Settings())
    assert np.linalg.norm(shape @ whitening) > 2 * np.linalg.norm(size @ whitening)


def test_whitening_turns_with_the_rows_and_loses_no_direction():
    X, _ = animals(1)
    X = np.column_stack([X, X.sum(axis=1)])
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(9, 9)))[0]
    whitening = local_whitening(X, Settings())
    turned = local_whitening(1000 * X @ turn + 5, Settings())
    assert turned == pytest.approx(turn.T @ whitening @ turn, abs=1e-6)
    assert np.linalg.cond(whitening) < 100


@pytest.mark.parametrize("seed", range(3))
def test_groups_hidden_by_size_are_found_and_new_rows_join_them(seed, tmp_path):
    (X, species), (new, new_species) = animals(seed), animals(seed + 10)
    verdict = cv.choose(X)
    assert cv.agreement(species, verdict.labels) > 0.95
    assert any("count less" in note for note in verdict.notes)
    loaded = cv.load(verdict.save(tmp_path / "animals.model"))
    assert np.array_equal(loaded.predict(new), verdict.predict(new))
    assert cv.agreement(new_species, loaded.predict(new)) > 0.9


def test_preparations_with_the_same_neighbours_are_searched_once():
    X, _ = animals(0)
    assert len(spaces(X * np.linspace(1, 1.7, 8))) == 1
    noisy = np.random.default_rng(0).normal(size=(400, 8)) + X[:, :1] / 8
    assert len(spaces(noisy * [6, 6, 1, 1, 1, 1, 1, 1])) == 2


def test_maps_flags_and_the_users_own_scale_are_not_whitened():
    X, _ = animals(0)
    flags = pd.DataFrame(X > 60).add_prefix("q")
    for found in (spaces(X[:, :3]), spaces(flags), spaces(X, scale="standard")):
        assert [each.whitening for each in found] == [None] * len(found)


@pytest.mark.parametrize(("n", "d", "k"), [(20, 60, 4), (200, 10, 20), (300, 30, 30)])
def test_small_groups_far_apart_are_all_found(n, d, k):
    rng, labels = np.random.default_rng(0), np.arange(n) % k
    X = rng.normal(size=(n, d)) + 4 * rng.normal(size=(k, d))[labels]
    assert cv.agreement(labels, cv.choose(X).labels) > 0.95


def test_other_answers_look_where_the_verdict_found_its_clusters():
    X, species = animals(0)
    diagnosis = cv.diagnose(X, species)
    assert any("whitened" in note for note in diagnosis.notes)
    assert diagnosis.clusters["stability"].min() > 0.9
    assert "whitened" in " ".join(str(cv.evaluate(X, species)).split())


def test_plain_standardising_is_named_where_it_is_enough():
    rng, labels = np.random.default_rng(0), np.arange(400) % 4
    X = (12 * np.eye(4)[labels] + rng.normal(size=(400, 4))) * [1, 1, 1, 1000]
    for answer in (cv.diagnose(X, labels), cv.evaluate(X, labels)):
        assert "standardised" in str(answer)
        assert "whitened" not in str(answer)


@pytest.mark.parametrize("code", [1e160, -1e300])
def test_a_row_too_far_to_square_joins_the_cluster_on_its_side(code):
    X, _ = animals(0)
    verdict, far, farther = cv.choose(X), X[:8].copy(), X[:8].copy()
    np.fill_diagonal(far, 1e30 * np.sign(code))
    np.fill_diagonal(farther, code)
    assert np.array_equal(verdict.predict(farther), verdict.predict(far))
