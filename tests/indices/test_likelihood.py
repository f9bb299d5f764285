"""BIC and ICL, against their definitions and scikit-learn."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import entr, logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

import clustval as cv

FAMILIES = ["spherical", "diag", "tied", "full"]


def naive_floor(column):
    second, first = sorted(Counter(column).values())[-2:]
    spike = np.sqrt(4 * np.pi * column.var()) * ((first - second) / len(column)) ** 2
    step = max(spike, np.median(np.diff(sorted(set(column)))))
    return max(step**2 / 12, 1e-6 * column.var())


def naive(X, shares, covariance, category=None):
    (n, d), k = X.shape, shares.shape[1]
    own = [np.cov(X.T, aweights=each, bias=True) for each in shares.T]
    matrices, count = {
        "spherical": ([np.eye(d) * np.trace(each) / d for each in own], k),
        "diag": ([np.eye(d) * each for each in own], k * d),
        "tied": ([np.average(own, 0, shares.sum(axis=0))] * k, d * (d + 1) / 2),
        "full": (own, k * d * (d + 1) / 2),
    }[covariance]
    logs, ridge = np.empty((n, k)), np.diag([naive_floor(column) for column in X.T])
    for c, (held, matrix) in enumerate(zip(shares.T, matrices)):
        gaussian = multivariate_normal(np.average(X, 0, held), matrix + ridge)
        logs[:, c] = np.log(held.mean()) + gaussian.logpdf(X)
        if category is not None:
            chosen = pd.get_dummies(category).to_numpy(float)
            counts = held @ chosen + chosen.sum(axis=0) / chosen.sum()
            logs[:, c] += chosen @ np.log(counts / counts.sum())
            count += chosen.shape[1] - 1
    penalty = (count + k * d + k - 1) * np.log(n)
    return penalty - 2 * logsumexp(logs, axis=1).sum(), penalty - 2 * (shares * logs).sum()


def both(X, labels, options, **shared):
    return [cv.score(X, labels, name, **options, **shared) for name in ("bic", "icl")]


@pytest.fixture
def touching(blobs):
    points, labels = blobs(n=300, d=3)
    return points + np.random.default_rng(1).normal(size=(300, 3)) * (2 + labels[:, None]), labels


@pytest.mark.parametrize("covariance", FAMILIES)
@pytest.mark.parametrize("kind", ["hard", "soft", "one cluster"])
@pytest.mark.parametrize("has_category", [False, True])
def test_the_definition(touching, covariance, kind, has_category):
    X, labels = touching
    X[:, 1], X[:, 2] = X[:, 1].round(), X[:, 2].clip(0)
    labels = labels * (kind != "one cluster")
    shares, table, category = np.eye(labels.max() + 1)[labels], X, None
    if kind == "soft":
        labels = cv.Partition(memberships=(shares := 0.7 * shares + 0.1))
    if has_category:
        category = pd.Series(np.random.default_rng(0).choice(["ash", "elm", "oak", None], 300))
        table = pd.DataFrame(X, columns=list("xyz")).assign(tree=category)
    found = both(table, labels, {"covariance": covariance}, scale=False)
    assert found == pytest.approx(naive(X, shares, covariance, category), rel=1e-10)


@pytest.mark.parametrize("covariance", FAMILIES)
def test_the_posteriors_of_a_fitted_mixture_have_its_bic(touching, covariance):
    X = touching[0]
    options = {"covariance_type": covariance, "tol": 1e-10, "max_iter": 999, "random_state": 0}
    peer = GaussianMixture(3, **options).fit(X)
    shares = peer.predict_proba(X)
    bic, icl = both(X, cv.Partition(memberships=shares), {"covariance": covariance})
    assert bic == pytest.approx(peer.bic(X), rel=1e-6)
    assert icl == pytest.approx(bic + 2 * entr(shares).sum(), rel=1e-6)


def test_the_default_is_the_best_family_that_ignores_units(touching):
    families = ["factor", "diag", "tied", "full"]
    values = [both(*touching, {"covariance": each}) for each in families]
    assert both(*touching, {}) == np.min(values, axis=0).tolist()
    units = np.array([1e-4, 1, 1e7])
    shift = 2 * 300 * np.log(units).sum()
    rescaled = both(touching[0] * units + 5, touching[1], {})
    assert rescaled == pytest.approx(np.min(values, axis=0) + shift, rel=1e-10)


def test_one_stretched_cloud_is_one_cluster_and_touching_groups_are_found(touching):
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(500, 6)) @ rng.normal(size=(6, 6))
    for X, k in ((cloud, 1), (touching[0], 3)):
        result = cv.sweep(X, "gmm", range(1, 7), ["bic", "icl"])
        assert [result.best(name).k for name in ("bic", "icl")] == [k, k]


def test_more_columns_than_rows():
    labels = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 300)) + 3 * labels[:, None]
    candidates = {"one": 0 * labels, "true": labels, "finer": np.arange(40) % 4}
    assert cv.compare(X, candidates, "bic").best("bic").name == "true"
    reason = cv.evaluate(X, labels, [cv.index("bic", covariance="full")]).details
    assert "fewer than the 301 points" in next(iter(reason.values())).reason


def test_soft_rows_of_weight_zero_are_left_out(touching):
    X, kept = touching[0], np.arange(300) % 5 > 0
    fitted = cv.cluster(X, "gmm", 3)
    weighted = both(X, fitted, {}, sample_weight=kept)
    rest = cv.Partition(memberships=fitted.memberships[kept])
    assert weighted == pytest.approx(both(X[kept], rest, {}), rel=1e-10)
