"""Data that tempt a clusterer to invent groups, or to lose them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

import clustval as cv
from benchmarks import structureless
from benchmarks.harness import topics
from clustval.api.options import open_data
from clustval.judge.finding import _scatter_of_k
from clustval.judge.preparing.sample import Sample
from clustval.judge.proposing.candidate import Family
from clustval.judge.proposing.pool import CandidatePool

KINDS = structureless.TABLES | structureless.VECTORS


@pytest.fixture(scope="module")
def example():
    frame = cv.datasets.example()
    return frame.drop(columns="segment"), frame["segment"]


@pytest.mark.parametrize("kind", KINDS)
def test_data_without_groups_seldom_get_any(kind):
    drawn = (KINDS[kind](np.random.default_rng(seed), 300) for seed in range(3))
    assert sum(cv.choose(X, n_jobs=1).k > 1 for X in drawn) <= 1


@pytest.mark.parametrize("n_numbers", [0, 1])
def test_independent_categories_are_no_groups_under_gower(n_numbers):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, n_numbers))).add_prefix("x")
    frame = frame.assign(a=rng.choice(list("pq"), 300), b=rng.choice(list("xyz"), 300))
    assert cv.choose(frame, metric="gower").kind == "none"


def test_an_unrelated_price_splits_nothing(example):
    table, truth = example
    verdict = cv.choose(
        table.assign(price=np.random.default_rng(0).choice([0, 9.99, 49], len(table)))
    )
    assert cv.agreement(truth, verdict.labels) > 0.98
    assert any("unrelated" in note and "price" in note for note in verdict.notes)


@pytest.mark.parametrize("seed", range(3))
def test_a_region_code_splits_no_small_table(seed):
    frame = KINDS["a code"](np.random.default_rng(seed), 50)
    assert cv.agreement(frame["extra"] == 9, cv.choose(frame).labels) < 0.3


@pytest.mark.parametrize("n_distinct", [12, 24])
def test_a_few_copies_of_each_of_few_rows_are_no_groups(n_distinct):
    rng, truth = np.random.default_rng(0), np.arange(n_distinct) % 2
    clouds = [rng.normal(size=(n_distinct, 2)).repeat(5, axis=0) for _ in range(16)]
    assert sum(cv.choose(each).k > 1 for each in clouds) <= 5  # so few rows often clump by chance
    verdict = cv.choose(clouds[0] + 12 * truth.repeat(5)[:, None])
    assert cv.agreement(truth.repeat(5), verdict.labels) == 1


def test_many_categories_in_many_rows_get_latent_classes():
    """Each answer says so little that a row's neighbours are hardly of its class."""
    rng, truth = np.random.default_rng(0), np.arange(2500) % 3
    usual, other = rng.integers(5, size=(3, 50))[truth], rng.integers(5, size=(2500, 50))
    answers = np.array(list("abcde"))[np.where(rng.random(other.shape) < 0.25, usual, other)]
    data, _ = open_data(pd.DataFrame(answers), {}, for_model=True)
    sample = Sample.draw(data)
    pool = CandidatePool(sample.columns, sample.spaces(data)[0][0], data.settings, None)
    proposals = pool.mixtures.from_starts({3: rng.integers(3, size=2500)})
    (found,) = (each.labels for each in proposals if each.family is Family.LATENT_CLASSES)
    assert cv.agreement(truth[sample.rows], found) > 0.9


def test_bands_of_a_column_are_set_aside(blobs):
    points, labels = blobs(300)
    frame = pd.DataFrame(points, columns=["age", "income"])
    verdict = cv.choose(frame.assign(age_band=pd.cut(frame["age"], 6).astype(str)))
    assert cv.agreement(labels, verdict.labels) == 1
    assert any("derived" in note and "age_band" in note for note in verdict.notes)


@pytest.mark.parametrize(("n_idle", "seed"), [(20, 0), (117, 0), (117, 2), (600, 0)])
def test_idle_columns_hide_nothing(example, n_idle, seed):
    (table, truth), rng = example, np.random.default_rng(seed)
    idle = pd.DataFrame(rng.normal(size=(len(table), n_idle))).add_prefix("z")
    assert cv.agreement(truth, cv.choose(pd.concat([table, idle], axis=1)).labels) > 0.98


def test_nearly_constant_columns_hide_nothing():
    """The pixels at the edge of scikit-learn's digits are blank in all but a few rows."""
    pixels, digits = load_digits(return_X_y=True)
    assert cv.agreement(digits, cv.choose(scale(pixels)).labels) > 0.7


@pytest.mark.parametrize(("n_rows", "sample_size"), [(1500, None), (1500, 500), (9000, 500)])
def test_ten_far_rows_are_a_cluster_and_fewer_are_outliers(blobs, n_rows, sample_size):
    points, labels = blobs(n_rows, 3)
    points[:24] = points[24] + np.random.default_rng(0).normal(size=(24, 3))
    points[:18, 2] += 30
    points[18:24, 2] -= 30
    verdict = cv.choose(points, sample_size=sample_size)
    assert verdict.k == 4
    assert np.flatnonzero(verdict.labels == 3).tolist() == list(range(18))
    assert cv.agreement(labels[24:], verdict.labels[24:]) > 0.99
    assert verdict.outliers[18:24].all()
    assert not verdict.outliers[:18].any()


@pytest.mark.parametrize("n_columns", [2, 6])
@pytest.mark.parametrize("n_small", [0, 40])
def test_a_small_group_beside_a_large_one_is_found_and_a_mere_tail_is_not(n_small, n_columns):
    truth, centers = np.repeat([0, 1, 2], [800, 400, n_small]), np.zeros((3, n_columns))
    centers[0, 0], centers[2, 1:] = 20, 6 / np.sqrt(n_columns - 1)
    noises = (np.random.default_rng(s).standard_t(8, (len(truth), n_columns)) for s in range(5))
    verdicts = [cv.choose(centers[truth] + noise, n_jobs=1) for noise in noises]
    ks = [each.k for each in verdicts if cv.agreement(truth, each.labels) > 0.97]
    assert ks.count(3) >= 3 if n_small else ks == [2] * 5


@pytest.mark.parametrize("seed", [1, 11, 21, 25])
def test_chance_clumps_in_the_tail_of_a_line_are_no_clusters(seed):
    rng = np.random.default_rng(seed)
    waits = rng.exponential(size=2000) + 30 * rng.integers(2, size=2000)
    assert cv.choose(waits[:, None]).k == 2


def test_a_few_far_rows_in_an_idle_column_are_outliers(blobs):
    points, _ = blobs(600, 3)
    points[:4, 2] += 30
    verdict = cv.choose(points)
    assert verdict.k == 3
    assert verdict.outliers[:4].all()


def test_strays_are_no_cluster_in_any_rival():
    points = np.random.default_rng(0).standard_t(1.5, (600, 4))
    verdict = cv.choose(points)
    rivals = [verdict.runner_up, *verdict.comparison.candidates]
    assert min(each.partition.sizes.min() for each in rivals) >= 10


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.poisson(3, (n, 3)),
        lambda rng, n: rng.integers(1, 6, (n, 4)),
        lambda rng, n: rng.normal(size=(n, 2)).round(1),
        lambda rng, n: rng.lognormal(0, 1.5, (n, 3)).round(1),
    ],
    ids=["counts", "ratings", "rounded", "skewed"],
)
def test_tied_rows_beyond_the_sample_are_no_groups(draw):
    assert cv.choose(draw(np.random.default_rng(0), 30_000), sample_size=800).k == 1


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_groups_are_found_and_called_so(seed):
    rng, truth = np.random.default_rng(seed), np.arange(600) % 2
    verdict = cv.choose(rng.normal(size=(600, 2)) + truth[:, None] * [2.1, -1.55])
    assert (verdict.k, verdict.kind) == (2, "overlapping")
    assert verdict.confidence == pytest.approx(cv.agreement(truth, verdict.labels), abs=0.2)
    assert "overlap" in verdict.headline


def test_latent_classes_of_categories_are_found():
    rng, truth = np.random.default_rng(0), np.arange(450) % 3
    usual = rng.integers(4, size=(3, 14))[truth]
    answers = np.where(rng.random(usual.shape) < 0.7, usual, rng.integers(4, size=usual.shape))
    verdict = cv.choose(pd.DataFrame(np.array(list("abcd"))[answers]).add_prefix("q"))
    assert cv.agreement(truth, verdict.labels) > 0.95


def test_topics_too_small_for_the_sample_are_found():
    X, truth = topics(9000, 256, 180)
    verdict = cv.choose(X, sample_size=900)
    assert verdict.k > 150
    assert cv.agreement(truth, verdict.labels) > 0.95


def test_sparse_counts_yield_their_topics():
    rng, truth = np.random.default_rng(0), np.arange(600) % 4
    own, common = (
        truth[:, None] * 300 + rng.integers(300, size=(600, 25)),
        rng.integers(9000, size=(600, 25)),
    )
    words = np.hstack([own, common])
    counts = sparse.csr_array((np.ones(words.size), (np.arange(600).repeat(50), words.ravel())))
    verdict = cv.choose(sparse.diags_array(rng.integers(1, 6, 600).astype(float)) @ counts)
    assert cv.agreement(truth, verdict.labels) > 0.95


class TestComparisons:
    def test_a_sweep_of_noise_says_that_nothing_fits(self):
        sweep = cv.sweep(np.random.default_rng(0).normal(size=(300, 3)), k=range(2, 6))
        assert "no evidence of clusters" in sweep.doubt
        assert repr(sweep).startswith("Nothing fits")

    def test_random_labels_do_not_beat_chance(self, blobs):
        points, labels = blobs()
        shuffled = {
            name: np.random.default_rng(n).permutation(labels) for n, name in enumerate("ab")
        }
        assert "chance" in cv.compare(points, shuffled).doubt
        comparison = cv.compare(points, shuffled | {"true": labels})
        assert comparison.doubt is None
        assert comparison.merits["true"] > 0.9 > 0.4 > comparison.merits["a"]

    def test_labels_that_are_distinct_in_other_units_are_recommended(self, example):
        table, truth = example
        runs = {"raw": cv.cluster(table, k=4, scale=False), "true": truth}
        assert cv.compare(table, runs).best().name == "true"


def test_rows_between_the_clusters_are_no_cluster():
    hours = np.random.default_rng(0).normal(size=600) + 8 * (np.arange(600) % 3)
    table = pd.DataFrame(
        {"hour": hours.round() % 24, "x": np.random.default_rng(1).normal(size=600)}
    )
    assert cv.choose(table).k == 3


def test_plain_clusters_do_not_hide_their_parts():
    rng, labels = np.random.default_rng(0), np.arange(900) % 9
    centers = 60 * np.eye(6)[labels // 3] + 7 * np.eye(6)[3 + labels % 3]
    verdict = cv.choose(centers + rng.normal(size=centers.shape), scale=False)
    assert sorted(level.k for level in verdict.levels) == [3, 9]


@pytest.mark.parametrize("seed", range(4))
def test_three_uneven_shares_are_no_clusters_unless_they_gather(seed):
    rng, labels = np.random.default_rng(seed), np.arange(400) % 3
    assert cv.choose(100 * rng.dirichlet([0.3] * 3, 500)).k == 1
    gathered = rng.gamma(4 + 30 * np.eye(3)[labels])
    verdict = cv.choose(gathered / gathered.sum(axis=1, keepdims=True))
    assert cv.agreement(labels, verdict.labels) > 0.95


@pytest.mark.parametrize(("rival_merit", "scatter"), [(0.0, np.log(2)), (-2.0, 0.0)])
def test_only_a_believable_rival_casts_doubt_on_the_number_of_clusters(rival_merit, scatter):
    finalists = [SimpleNamespace(candidate=SimpleNamespace(k=k)) for k in (3, 12)]
    merits = np.array([0, rival_merit])
    ranking = SimpleNamespace(finalists=finalists, merits=merits, agreement=np.eye(2))
    assert _scatter_of_k(ranking) == pytest.approx(scatter, abs=1e-4)
