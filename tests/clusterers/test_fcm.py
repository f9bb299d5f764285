import pickle
import tracemalloc

import numpy as np
import pytest
from indices import naive_fuzzy as naive
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

import clustval as cv
from clustval.clusterers.centers import cmeans
from clustval.statistics.fuzzy import pull

SHAPELESS = np.random.default_rng(0).normal(size=(200, 40))


@pytest.mark.parametrize("m", [1.4, 2, 2.5])
def test_a_fit_is_a_fixed_point_of_both_updates(case, m):
    fit = cv.cluster(case.points, "fcm", 3, fuzzifier=m, tol=1e-11, max_iter=5000, n_init=2)
    shares = naive.memberships(case.points, fit.centers, m)
    distances = np.square(case.points[:, None] - fit.centers).sum(axis=2)
    assert fit.memberships == pytest.approx(shares, abs=1e-8)
    assert fit.centers == pytest.approx(naive.centers_of(case.points, shares, m), rel=0, abs=1e-7)
    assert fit.info["objective"] == pytest.approx((shares**m * distances).sum())
    assert list(fit.labels) == list(shares.argmax(axis=1))


def test_each_round_is_the_textbook_round(blobs):
    points, _ = blobs(300, 7)
    first, second = (
        cv.cluster(points, "fcm", 5, fuzzifier=1.7, n_init=1, max_iter=n, tol=0) for n in (3, 4)
    )
    assert second.centers == pytest.approx(naive.centers_of(points, first.memberships, 1.7))
    assert second.info["n_iter"] == 4


def test_points_on_centres_are_crisp():
    fit = cv.cluster([0.1] * 3 + [0.7] * 7, "fcm", 2, fuzzifier=3)
    assert fit.memberships.tolist() == [[1, 0]] * 3 + [[0, 1]] * 7
    assert fit.info["objective"] == 0


def test_a_point_on_two_centres_is_shared():
    shares = cmeans.CenterMemberships(np.zeros((1, 1)), np.array([[0.0], [1], [0]]), 1.5)
    assert shares[:].tolist() == [[0.5, 0, 0.5]]


def test_a_fuzzifier_near_one_gives_k_means(blobs):
    points, _ = blobs()
    assert (
        cv.agreement(cv.cluster(points, k=3), cv.cluster(points, "fcm", 3, fuzzifier=1.0001)) == 1
    )


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_units_and_offsets_change_nothing(blobs, unit, offset):
    points, _ = blobs()
    plain, moved = cv.cluster(points, "fcm", 3), points * unit + offset
    assert cv.cluster(moved, "fcm", 3).memberships == pytest.approx(plain.memberships, abs=1e-5)
    model = cv.FuzzyCMeans(3).fit(moved)
    assert model.predict_proba(moved) == pytest.approx(plain.memberships, abs=1e-5)


def test_centres_are_in_the_users_columns(blobs):
    points, labels = blobs()
    points = np.column_stack([points * [1, 1000], np.full(150, 7)])
    means = np.array([points[labels == each].mean(axis=0) for each in range(3)])
    centers = cv.cluster(points, "fcm", 3, scale="minmax").centers
    assert centers == pytest.approx(means[means[:, 0].argsort()], rel=0.02, abs=30)
    assert list(centers[:, 2]) == [7] * 3


def test_weights_count_rows(blobs):
    points, _ = blobs()
    weights = np.random.default_rng(0).integers(4, size=150)
    repeated = cv.cluster(np.repeat(points, weights, axis=0), "fcm", 3, tol=1e-10)
    weighted = cv.cluster(points, "fcm", 3, tol=1e-10, sample_weight=weights)
    assert weighted.centers == pytest.approx(repeated.centers)


def test_blocks_merge_whatever_the_threads(blobs, monkeypatch):
    points, _ = blobs(700)
    whole = cv.cluster(points, "fcm", 4, n_init=1)
    monkeypatch.setattr(pull, "BLOCK_WORK", 1)
    one, three = (cv.cluster(points, "fcm", 4, n_init=1, n_jobs=n) for n in (1, 3))
    assert one.memberships == pytest.approx(whole.memberships, abs=1e-9)
    assert np.array_equal(one.memberships, three.memberships)


def test_memberships_wait_until_they_are_asked_for(blobs):
    points, _ = blobs(100_000, 2, 50)
    cv.score(points[:99], cv.cluster(points[:99], "fcm", 3), "xie_beni")
    tracemalloc.start()
    cv.score(points, cv.cluster(points, "fcm", 50, n_init=1, max_iter=2), "xie_beni", n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000 * 50 * 8 / 3


def test_memberships_outlive_a_change_to_the_data(blobs):
    points, _ = blobs()
    expected, fit = cv.cluster(points, "fcm", 3).memberships, cv.cluster(points, "fcm", 3)
    points[:] = 0
    assert np.array_equal(pickle.loads(pickle.dumps(fit)).memberships, expected)


def test_many_rows_keep_their_rare_distinct_ones():
    points = np.r_[np.zeros(60_000), 1, 2]
    assert cv.cluster(points, "fcm", 3).centers.ravel().tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2, "fuzzifier": 1}, "greater than 1"),
        ({"k": 2, "tol": -1}, "tol"),
        ({"k": 2, "n_init": 0}, "n_init"),
        ({"k": 3}, "2 distinct rows"),
        ({"k": 2, "metric": "manhattan"}, "manhattan"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(cv.InputError, match=message):
        cv.cluster([0, 0, 1, 1], "fcm", **options)


def test_a_fit_that_does_not_settle_says_so(blobs):
    points, _ = blobs()
    fit = cv.cluster(points, "fcm", 5, max_iter=2)
    assert not fit.info["converged"]
    assert "did not converge in 2 rounds" in repr(fit)
    assert "did not converge" in " ".join(cv.sweep(points, "fcm", 5, "kwon", max_iter=2).notes)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        cv.FuzzyCMeans(5, max_iter=2).fit(points)


def test_collapsed_fits_are_passed_over_unless_kept():
    sweep = cv.sweep(SHAPELESS, "fcm", [2, 3], "hy")
    assert all(each.partition.info["collapsed"] for each in sweep.candidates)
    assert "collapsed" in " ".join(sweep.notes)
    with pytest.raises(cv.UndefinedIndexError, match="fuzzifier below 2"):
        sweep.best("hy")
    assert cv.sweep(SHAPELESS, "fcm", [2, 3], "hy", keep_collapsed=True).best("hy").k == 2
    with pytest.warns(ConvergenceWarning, match="collapsed"):
        assert cv.cluster(SHAPELESS, cv.FuzzyCMeans(), 2).flaw


def test_the_estimator_places_new_rows(blobs):
    points, labels = blobs()
    model = cv.FuzzyCMeans(3, fuzzifier=1.5).fit(points[:100])
    expected = naive.memberships(points[100:], model.cluster_centers_, 1.5)
    assert model.predict_proba(points[100:]) == pytest.approx(expected)
    assert cv.agreement(labels, [*model.labels_, *model.predict(points[100:])]) == 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_estimator_passes_scikit_learns_checks():
    results = check_estimator(cv.FuzzyCMeans(n_init=2), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
