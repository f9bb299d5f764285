"""The judge's kernels against slow definitions."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.ensemble import HistGradientBoostingRegressor

import clustval as cv
from clustval.judge.measuring.cluster_features import cluster_evidence
from clustval.judge.measuring.density_graph import Landscape
from clustval.judge.proposing.mixtures import Mixture
from clustval.judge.proposing.pool import Hearing
from clustval.judge.proposing.proposals import Proposal
from clustval.judge.search import shipped_judge
from clustval.runtime.settings import Settings
from training.boosting import fit_forest


def test_evidence_ignores_unit_offset_and_rotation(blobs):
    points, labels = blobs(120, 3)
    turn, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))
    one, other = (
        cluster_evidence(Landscape(each, Settings()), labels).table
        for each in (points, 1e6 * points @ turn + 5)
    )
    np.testing.assert_allclose(one, other, rtol=1e-3, atol=1e-4)


def test_graph_linkage_merges_the_strongest_link_first(blobs):
    landscape = Landscape(blobs(40)[0], Settings())
    linkage, groups = landscape.linkage(1.0, 0.2), np.arange(40)
    for first, second, height in zip(*linkage[:3]):
        links = np.zeros((40, 40))
        np.add.at(links, (groups[landscape.first], groups[landscape.second]), landscape.strengths)
        links = np.triu(links + links.T, 1)
        sizes = np.bincount(groups, minlength=40).clip(min=1)
        merits = links / np.minimum.outer(sizes, sizes) / np.maximum.outer(sizes, sizes) ** 0.2
        assert 3 - height == pytest.approx(np.log(merits.max()))
        groups[groups == groups[second]] = groups[first]
    assert len(set(groups)) == 1


def test_mixture_shares_are_posteriors(blobs):
    points, labels = blobs(90, 3)
    points[:, :2] /= 4
    mixture = Mixture(points + np.random.default_rng(0).normal(size=points.shape), labels)
    mixture.fit(rounds=3)
    densities = np.array(
        [
            size / 90 * multivariate_normal(mean, cov).pdf(mixture.columns.T)
            for size, mean, cov in zip(*mixture.parameters)
        ]
    )
    expected = densities / (densities.sum(axis=0) + np.exp(mixture.background))
    np.testing.assert_allclose(mixture.shares, expected, atol=1e-3)


def test_entries_agree_by_the_adjusted_rand_index(blobs):
    points, labels = blobs()
    hearing = Hearing(Landscape(points, Settings()), shipped_judge().cluster)
    halves = (points[:, 0] > 0).astype(int)
    true, cut = hearing.hear([Proposal(labels, ""), Proposal(halves, "")])
    assert true.agreement(cut) == pytest.approx(cv.agreement(labels, halves))
    assert true.quality > cut.quality


def test_shipped_form_of_trees_predicts_as_scikit_learn_does():
    table = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    booster = HistGradientBoostingRegressor(max_iter=10)
    forest = fit_forest(booster, list("abc"), table, table[:, 0] * table[:, 2])
    predicted = forest.predict(list("cba"), table[:, ::-1])
    np.testing.assert_allclose(predicted, booster.predict(table), atol=1e-5)
