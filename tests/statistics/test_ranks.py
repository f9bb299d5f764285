"""The order of the distances stays exact when they do not fit in memory."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import clustval as cv
from clustval.data.points import Points
from clustval.runtime.settings import Settings
from clustval.statistics.ranks import pair_ranks as ranks
from clustval.statistics.ranks.distance_bins import DistanceBin, cut_into_bins, whole_range

N = 700  # 2 MB of distances, against a budget of 1 MB
SHAPES = {
    "overlapping": lambda noise, labels: noise + labels[:, None],
    "apart": lambda noise, labels: noise + 50 * labels[:, None],
    "few values": lambda noise, labels: (noise > 0) + (labels[:, None] > 1.0),
    "grid": lambda noise, labels: (3 * noise).round() + labels[:, None],
    "outlier": lambda noise, labels: noise + 1e12 * (np.arange(N) == 7)[:, None],
    "mostly copies": lambda noise, labels: noise * (np.arange(N) % 10 == 0)[:, None],
}


def counted_directly(points, labels, metric):
    distances, is_apart = pdist(points, metric), pdist(labels[:, None]) > 0
    within, between, ordered = (
        distances[~is_apart],
        np.sort(distances[is_apart]),
        np.sort(distances),
    )
    smaller = (len(between) - between.searchsorted(within, "right")).sum()
    larger = between.searchsorted(within, "left").sum()
    least, greatest = ordered[: len(within)].sum(), ordered[-len(within) :].sum()
    return smaller, larger, (np.sort(within).sum() - least) / (greatest - least)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("shape", SHAPES)
def test_counts_are_exact_in_little_memory(shape, metric):
    rng = np.random.default_rng(0)
    labelings = [rng.integers(3, size=N), rng.integers(200, size=N), (np.arange(N) > 4) * 1]
    points = SHAPES[shape](rng.normal(size=(N, 2)), labelings[0]).astype(float)
    data = cv.Dataset(Points.parse(points, metric), Settings(memory="1MB"))
    clusterings = [cv.Clustering.of(data, labels) for labels in labelings]
    assert len(cut_into_bins(data, labelings, whole_range(labelings))) > 1
    ranks.Ranks.prepare(clusterings, [ranks.Ranks])
    for clustering, labels in zip(clusterings, labelings):
        found = ranks.Ranks.of(clustering)
        smaller, larger, c_index = counted_directly(points, labels, metric)
        assert (found.concordant, found.discordant) == (smaller, larger)
        assert found.excess / found.greatest_excess == pytest.approx(c_index, rel=1e-9, abs=0)


def test_memory_stays_within_the_budget():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(2000, 3)), rng.integers(2, size=2000)
    expected = cv.score(points, labels, "gamma")
    cv.score(points[:N], labels[:N], "gamma", memory="1MB")  # compiles
    tracemalloc.start()
    found = cv.score(points, labels, "gamma", memory="8MB", n_jobs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == expected
    assert peak < 8 * 2**20


def test_counts_pass_two_to_the_63():
    many = 10**10
    tally = ranks.RankCounts(n_pairs=2 * many, n_within=many)
    tally.add_unsorted(DistanceBin(1.0, 1.0, many, 1.0 * many, [many]), many)
    tally.add_unsorted(DistanceBin(2.0, 2.0, many, 2.0 * many, [0]), 0)
    assert (tally.concordant, tally.discordant, tally.excess) == (10**20, 0, 0)


def test_too_many_rows_are_refused_at_once():
    rows = np.arange(ranks.MAX_ROWS + 1)
    with pytest.raises(cv.UndefinedIndexError, match="sample_size"):
        cv.score(rows, rows % 2, "gamma")


def test_too_many_passes_are_refused(monkeypatch):
    monkeypatch.setattr(ranks, "MAX_VISITS", 10**5)
    with pytest.raises(cv.UndefinedIndexError, match="raise the keyword 'memory'"):
        cv.score(np.arange(N), np.arange(N) % 2, "gamma", memory="1MB")
