"""`choose` with a brief, other numbers of clusters, and numbers that follow an earlier fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clustval as cv
from clustval.judge.segmenting import cutting

CORNERS = 12 * np.array([[0, 0], [1, 0], [0, 1], [1, 1], [3, 3]])


def groups(sizes, seed=0, centers=CORNERS):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return centers[labels] + np.random.default_rng(seed).normal(size=(len(labels), 2)), labels


def spending(n=300, seed=0):
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(n, 1)) + rng.normal(0, 0.7, (n, 3))
    return pd.DataFrame(np.exp(logs) * [100, 5, 2000], columns=["food", "trips", "rent"])


@pytest.fixture(scope="module")
def segments():
    return cv.choose(spending(), k=range(3, 6), min_size=0.1)


def test_one_skewed_cloud_is_cut_into_usable_segments(segments):
    assert segments.kind == "segments"
    assert 3 <= segments.k <= 5
    assert segments.partition.sizes.min() >= 30
    assert (np.diff(segments.partition.sizes) <= 0).all()
    assert segments.stability.mean() > 0.6
    assert 0.5 <= segments.certainty.min() < 0.7 < np.median(segments.certainty)
    assert "segments" in segments.headline


def test_no_clusters_points_to_segments():
    verdict = cv.choose(np.random.default_rng(0).normal(size=(200, 2)), k=range(1, 4))
    assert verdict.kind == "none"
    assert "k=range(3, 7)" in verdict.explanation[-1]
    assert (verdict.at(3).kind, verdict.at(3).k) == ("segments", 3)


def test_natural_groups_that_fit_are_taken():
    X, truth = groups([90, 60, 40, 30])
    verdict = cv.choose(X, k=range(3, 7), min_size=0.1)
    assert verdict.kind in ("clear", "levels")
    assert verdict.labels.tolist() == truth.tolist()


@pytest.mark.parametrize("k", [None, 3])
def test_a_natural_group_that_is_too_small_is_not_returned(k):
    verdict = cv.choose(groups([100, 100, 15])[0], k=k, min_size=30)
    assert verdict.partition.sizes.min() >= 30


@pytest.mark.parametrize("options", [{}, {"metric": "manhattan"}, {"sample_size": 60}])
def test_sizes_are_met_with_no_row_to_spare(options):
    X = spending(120)
    verdict = cv.choose(X, k=4, min_size=0.25, **options)
    assert verdict.partition.sizes.tolist() == [30] * 4
    assert verdict.predict(X).tolist() == verdict.labels.tolist()


def test_sizes_count_weights():
    weights = np.where(np.arange(120) < 20, 6.0, 1.0)
    verdict = cv.choose(spending(120), k=3, min_size=60, sample_weight=weights)
    assert np.bincount(verdict.labels, weights).min() >= 60


@pytest.mark.parametrize(
    ("brief", "message"),
    [
        ({"k": 6, "min_size": 0.2}, "cannot make 6 clusters of at least 20% .* room for 5"),
        ({"k": 3, "min_size": 0.2}, "identical"),
        ({"min_size": 2.5}, "share between 0 and 1 or a whole number"),
        ({"k": 1}, "nothing to choose"),
        ({"like": "file"}, "like takes a Verdict"),
    ],
)
def test_a_brief_that_cannot_be_met_says_why(brief, message):
    X = np.vstack([np.zeros((80, 2)), groups([20])[0] + 9])
    with pytest.raises(cv.InputError, match=message):
        cv.choose(X, **brief)


def test_a_least_size_in_rows_is_set_against_all_rows_and_not_the_sample(monkeypatch):
    monkeypatch.setattr("clustval.api.verdicts.natural.NATURAL_FROM", 2)
    verdict = cv.choose(groups([500, 500, 500])[0], k=3, min_size=200, sample_size=150)
    assert "may have 3 groups of their own" in verdict.explanation[0]


def test_the_numbers_do_not_depend_on_the_order_of_the_rows(segments):
    order = np.random.default_rng(1).permutation(300)
    shuffled = cv.choose(spending().iloc[order], k=range(3, 6), min_size=0.1)
    assert shuffled.labels.tolist() == segments.labels[order].tolist()


def test_at_keeps_the_least_size_also_after_pickling(segments):
    other = pickle.loads(pickle.dumps(segments)).at(8)
    assert other.k == 8
    assert other.partition.sizes.min() >= 30
    assert segments.at(segments.k) is segments


def test_evaluate_scores_in_the_prepared_space(segments):
    rows = segments.comparison
    expected = cv.score(rows.data.points.values, rows.recommended.labels, "silhouette")
    assert segments.evaluate(["silhouette", "cip"])["silhouette"] == pytest.approx(expected)
    assert "silhouette" in repr(segments.evaluate())


def test_a_refit_keeps_the_numbers_and_tells_what_is_new_and_gone():
    earlier = cv.choose(groups([90, 60, 40, 30])[0])
    X, truth = groups([30, 0, 60, 90, 45], seed=1)
    verdict = cv.choose(X, like=earlier)
    assert verdict.labels.tolist() == verdict.predict(X).tolist() == truth.tolist()
    assert (verdict.lineage.kept, verdict.lineage.new, verdict.lineage.gone) == (
        (0, 2, 3),
        (4,),
        (1,),
    )
    assert verdict.clusters["size"].to_dict() == {0: 30, 2: 60, 3: 90, 4: 45}
    assert "4 is new; the earlier 1 is gone" in verdict.explanation[-1]


def test_a_refit_tells_what_has_split_and_merged():
    X, _ = groups([90, 60, 40], centers=np.array([[0, 0], [10, 0], [60, 60]]))
    coarse, fine = cv.choose(X, k=2), cv.choose(X, k=3)
    assert cv.choose(X, k=3, like=coarse).lineage.split == {0: (0, 2)}
    merged = cv.choose(X, k=2, like=fine)
    assert merged.lineage.merged == {0: (0, 1)}
    assert set(merged.labels) == {0, 2}


def test_the_estimator_takes_a_brief_and_columns_in_any_order(segments):
    X = spending()
    model = cv.AutoCluster(k=range(3, 6), min_size=0.1).fit(X)
    assert model.labels_.tolist() == segments.labels.tolist()
    assert model.predict(X.iloc[:, ::-1].assign(note="a")).tolist() == model.labels_.tolist()


def test_a_dask_frame_is_cut_and_recut():
    dd = pytest.importorskip("dask.dataframe")
    X = spending(120)
    verdict = cv.choose(dd.from_pandas(X, 3), k=3, min_size=30)
    assert np.bincount(verdict.labels.compute()).min() >= 30
    local = cv.choose(X, k=3, min_size=30).at(2)
    assert adjusted_rand_score(verdict.at(2).labels.compute(), local.labels) == 1


@pytest.mark.parametrize(("of_three", "k"), [([0.79, 0.79], 3), ([0.2, 1.0], 5)])
def test_a_near_tie_goes_to_fewer_segments_but_not_to_an_erratic_cut(of_three, k, monkeypatch):
    agreements = {3: of_three, 5: [0.7, 0.9]}

    def agreement(values, k, share, settings, split):
        return agreements[k][split % 2]

    monkeypatch.setattr(cutting, "_agreement", agreement)
    monkeypatch.setattr(cutting.Trial, "merit", cutting.Trial.reproducibility)
    monkeypatch.setattr(cutting, "MAX_SPLITS", cutting.FIRST_SPLITS)
    assert cv.choose(np.random.default_rng(0).normal(size=(200, 3)), k=[3, 5]).k == k
