"""The judge's kernels against slow definitions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import clustval as cv
from clustval.judge.measuring.cluster_features import cluster_features
from clustval.judge.measuring.density_graph import DensityGraph
from clustval.judge.model import shipped_judge
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.proposing.candidate import Family, Proposal, agreements
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.ranking.model_fits import RankVariance
from clustval.runtime.settings import Settings
from training.boosting import fit_trees


def test_features_ignore_unit_offset_and_rotation(blobs):
    points, labels = blobs(120, 3)
    turn, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))
    one, other = (
        cluster_features(DensityGraph(each, Settings()), labels).table
        for each in (points, 1e6 * points @ turn + 5)
    )
    np.testing.assert_allclose(one, other, rtol=1e-3, atol=1e-4)


def test_graph_linkage_merges_the_strongest_link_first(blobs):
    graph = DensityGraph(blobs(40)[0], Settings())
    linkage, groups = graph.linkage(1.0, 0.2), np.arange(40)
    for first, second, height in zip(*linkage[:3]):
        links = np.zeros((40, 40))
        np.add.at(links, (groups[graph.first], groups[graph.second]), graph.strengths)
        links = np.triu(links + links.T, 1)
        sizes = np.bincount(groups, minlength=40).clip(min=1)
        merits = links / np.minimum.outer(sizes, sizes) / np.maximum.outer(sizes, sizes) ** 0.2
        assert 3 - height == pytest.approx(np.log(merits.max()))
        groups[groups == groups[second]] = groups[first]
    assert len(set(groups)) == 1


def test_a_break_in_a_curve_is_a_lower_pass_than_the_way_to_the_next_curve():
    along = np.delete(np.arange(200.0), range(100, 105))  # a break of 6, between lines 6 apart
    points = np.column_stack([np.tile(along, 2), np.repeat([0, 6], len(along))])
    graph = DensityGraph(points, Settings())
    pieces, lines = (points[:, 0] > 100).astype(int), (points[:, 1] > 0).astype(int)
    first, second, heights, _ = graph.along
    assert heights[pieces[first] != pieces[second]].min(initial=np.inf) + 1 < np.min(
        heights[lines[first] != lines[second]]
    )


def test_an_odd_value_between_round_ones_leaves_their_step():
    quarters = np.append(np.arange(200) % 5 / 4, [0.1, 0.125, 0.33, 0.4])
    hundredths = np.arange(204) % 40 / 100
    steps = Columns.of_numbers(np.column_stack([quarters, hundredths])).steps
    assert steps == pytest.approx([0.25, 0.01])


def test_rank_gain_follows_the_share_of_rank_variance_between_clusters(blobs):
    points, labels = blobs(150, 3)
    ranks = pd.DataFrame(points.round()).rank()
    explained = (ranks.groupby(labels).transform("mean").var() / ranks.var()).mean()
    measured = RankVariance(Columns.of_numbers(np.exp(points.round())), np.arange(3)).of(labels)
    assert measured["rank gain"] == pytest.approx(-np.log(1 - explained))


def test_candidates_agree_by_the_adjusted_rand_index(blobs):
    points, labels = blobs()
    columns = Columns.of_numbers(points)
    pool = CandidatePool(columns, Preprocessing.plain(columns), Settings(), shipped_judge().cluster)
    halves = (points[:, 0] > 0).astype(int)
    true, cut = pool.add(Proposal(each, Family.GIVEN) for each in (labels, halves))
    assert agreements([true], [true, cut])[0] == pytest.approx([1, cv.agreement(labels, halves)])
    assert true.quality > cut.quality


def test_shipped_form_of_trees_predicts_as_scikit_learn_does():
    table = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    booster = HistGradientBoostingRegressor(max_iter=10)
    trees = fit_trees(booster, list("abc"), table, table[:, 0] * table[:, 2])
    predicted = trees.predict(list("cba"), table[:, ::-1])
    np.testing.assert_allclose(predicted, booster.predict(table), atol=1e-5)
