from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import clustval as cv
from clustval.indices.gap.references import STREAM

POINTS = np.random.default_rng(0).normal(size=(50, 2)) + 3 * (np.arange(50) % 2)[:, None]


def ward(points, k):
    return cut_tree(linkage(points, "ward"), k).ravel()


def nearest_center(points, labels, others):
    return cdist(others, [points[labels == c].mean(axis=0) for c in set(labels)]).argmin(axis=1)


def shuffled(draw):
    return np.random.default_rng([0, STREAM + 1, draw]).permutation(50)


def score(name, **params):
    return cv.score(POINTS, ward(POINTS, 3), name, algorithm="ward", **params)


def test_prediction_strength_matches_its_definition():
    def strength(train, test):
        own, predicted = ward(test, 3), nearest_center(train, ward(train, 3), test)
        pairs = (combinations(predicted[own == cluster], 2) for cluster in range(3))
        return min(np.mean([a == b for a, b in each] or [0]) for each in pairs)

    splits = [np.split(POINTS[shuffled(draw)], 2) for draw in range(3)]
    expected = np.mean([strength(a, b) + strength(b, a) for a, b in splits]) / 2
    assert score("prediction_strength", n_splits=3) == pytest.approx(expected)


@pytest.mark.parametrize("n_resamples", [12, 70])  # the bits of 70 take two integers
def test_pac_matches_its_definition(n_resamples):
    parts = [shuffled(draw)[:40] for draw in range(n_resamples)]
    runs = [dict(zip(rows, ward(POINTS[rows], 3))) for rows in parts]
    pairs = combinations(range(50), 2)
    votes = [[run[a] == run[b] for run in runs if a in run and b in run] for a, b in pairs]
    expected = np.mean([0.1 < np.mean(each) <= 0.9 for each in votes if each])
    assert score("pac", n_resamples=n_resamples) == pytest.approx(expected)


def test_stadion_matches_its_definition():
    def path(points, labels):
        rng = np.random.default_rng([0, labels.max() + 1, len(points)])
        noise = rng.uniform(-1, 1, points.shape) * np.sqrt(POINTS.var(axis=0).sum())
        moved = (nearest_center(points, labels, points + t * noise) for t in np.linspace(0, 1, 10))
        return np.array([adjusted_rand_score(labels, each) for each in moved])

    labels = ward(POINTS, 3)
    parts = [POINTS[labels == cluster] for cluster in range(3)]
    within = sum(len(part) * path(part, ward(part, k)) for part in parts for k in (2, 3)) / 100
    expected = (path(POINTS, labels) - within).max()
    assert score("stadion", n_resamples=1, max_parts=3) == pytest.approx(expected)


@pytest.mark.parametrize(("k", "expected"), [(2, 0.963655462185), (4, 0.486428571429)])
def test_prediction_strength_is_that_of_fpc(k, expected):
    """From prediction.strength in fpc 2.2.14, with ward.D2 and the same five splits."""
    found = cv.score(POINTS, ward(POINTS, k), "prediction_strength", algorithm="ward", n_splits=5)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("k", "expected"), [(3, 0.065306122449), (6, 0.197551020408)])
def test_pac_is_that_of_a_peer(k, expected):
    """From the consensus matrix of consensusclustering 0.2.4, with the same 30 resamples."""
    found = cv.score(POINTS, ward(POINTS, k), "pac", algorithm="ward", n_resamples=30)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("k", "expected"), [(1, 0.527177596), (2, 0.548654368), (5, 0.366002148)])
def test_stadion_is_that_of_skstab(k, expected):
    """From the formulas of skstab's StadionEstimator at commit 6f12e16, with the same noise."""
    points = POINTS / POINTS.std(axis=0)
    found = cv.score(points, ward(points, k), "stadion", algorithm="ward", max_parts=4)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "min_samples", "expected"),
    [
        (ward(POINTS, 3), 5, 0.162325513761),
        (np.where(np.arange(50) % 9 == 0, -1, ward(POINTS, 3)), 2, 0.206094893485),
        (np.where(np.arange(50) % 9 == 0, -1, 0), 5, -0.369686509268),
        (np.where(np.arange(50) == 7, 3, ward(POINTS, 3)), 5, 0.096761927434),
    ],
)
def test_disco_is_that_of_its_authors(labels, min_samples, expected):
    """From disco_score in ClustPy 0.0.3."""
    assert cv.score(POINTS, labels, "disco", min_samples=min_samples) == pytest.approx(expected)


def test_they_select_the_groups_or_one_cluster():
    rng, names = np.random.default_rng(0), ["prediction_strength", "stadion"]
    groups = rng.normal(size=(150, 3)) + 9 * np.eye(3)[np.arange(150) % 3]
    found = cv.sweep(groups, "ward", range(2, 6), [*names, "pac"])
    assert [each.k for each in found.choices.values()] == [3, 3, 3]
    found = cv.sweep(rng.normal(size=(150, 5)), "ward", range(1, 5), names)
    assert found.best("prediction_strength").k == 1
    with pytest.raises(cv.UndefinedIndexError, match="algorithm"):
        cv.score(groups, np.arange(150) % 3, "pac")


@pytest.mark.parametrize("k", [1, 3])
def test_disco_matches_its_definition(k):
    labels = np.where(np.arange(50) % 9 == 0, -1, ward(POINTS, k))
    cores, is_noise = np.sort(cdist(POINTS, POINTS))[:, 4], labels < 0
    paths = np.maximum(cdist(POINTS, POINTS), np.maximum.outer(cores, cores))
    for via in range(50):
        paths = np.minimum(paths, np.maximum.outer(paths[via], paths[via]))
    np.fill_diagonal(paths, 0)
    rows = np.flatnonzero(~is_noise | (k == 1))
    apart = np.where(is_noise, 10 + np.arange(50), labels)[rows]
    members = silhouette_samples(paths[np.ix_(rows, rows)], apart, metric="precomputed")[apart < 10]
    noise = [
        min(
            (x - cores[labels == c].max()) / max(x, cores[labels == c].max())
            for c in range(k)
            for x in (cores[row], paths[row, labels == c].min())
        )
        for row in np.flatnonzero(is_noise)
    ]
    assert cv.score(POINTS, labels, "disco") == pytest.approx(np.mean([*members, *noise]))
