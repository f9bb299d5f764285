"""The engine of expectation-maximisation, against its definition and scikit-learn."""

import numpy as np
import pytest
from scipy.special import logsumexp, xlogy
from scipy.stats import multivariate_normal, norm
from sklearn.decomposition import FactorAnalysis

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.statistics.mixtures import model as models
from clustval.statistics.mixtures.columns import mixture_columns
from clustval.statistics.mixtures.em import fit_mixture, flat_background, score_partition
from clustval.statistics.mixtures.gaussians import COVARIANCES, gaussians
from clustval.statistics.mixtures.latent_classes import NUMBER, LatentClasses


def overlapping(n=240, d=4, k=3):
    rng = np.random.default_rng(d)
    labels = np.arange(n) % k
    noise = rng.normal(size=(n, 2)) @ rng.normal(size=(2, d)) + rng.normal(size=(n, d))
    return 1000 + noise + 3 / d**0.5 * rng.normal(size=(k, d))[labels], labels


def one_hot(labels):
    return np.equal.outer(np.arange(labels.max() + 1), labels).astype(float)


def naive_logs(X, shares, weights, covariance, ridge, shrink=False):
    held, d = shares * weights, X.shape[1]
    sizes = held.sum(axis=1)
    own = [np.cov(X.T, aweights=line, bias=True).reshape(d, d) for line in held]
    logs = []
    for line, size, matrix in zip(held, sizes, own):
        sphere = np.trace(matrix) / d * np.eye(d)
        matrix = {
            "full": matrix + shrink * sphere * min(1, 0.15 * (d - 1) ** 1.5 / size),
            "tied": np.average(own, axis=0, weights=sizes),
            "diag": np.diag(np.diag(matrix)),
            "spherical": sphere,
        }[covariance]
        gaussian = multivariate_normal(line @ X / size, matrix + ridge * np.eye(d))
        logs.append(np.log(size / weights.sum()) + gaussian.logpdf(X))
    return np.array(logs)


@pytest.fixture(params=["one block", "many blocks"])
def _blocks(request, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(models, "KEPT_CELLS", 0)
        monkeypatch.setattr(models, "BLOCK_CELLS", 0)


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("covariance", ["spherical", "diag", "tied", "full"])
@pytest.mark.parametrize(("d", "ridge"), [(1, 1e-6), (4, 1e-6), (4, 1e-14), (20, 1e-6)])
@pytest.mark.parametrize("extras", [False, True])
def test_rounds_match_the_definition(covariance, d, ridge, extras):
    X, labels = overlapping(d=d)
    weights, background = np.ones(len(X)), -np.inf
    if extras:
        weights[::2] = np.random.default_rng(0).uniform(0, 3, len(X) // 2)
        background, labels[:9] = flat_background(X), -1
    model = gaussians(X, covariance, weights=weights, ridge=ridge, shrink=extras)
    fit = fit_mixture(model, labels, rounds=3, tol=0, background=background)
    shares = one_hot(labels)
    for _ in range(4):
        logs = naive_logs(X, shares, weights, covariance, ridge, extras)
        densities = np.logaddexp(logsumexp(logs, axis=0), background)
        shares = np.exp(logs - densities)
    every_share = np.vstack([shares, np.exp(background - densities)])
    assert fit.log_likelihood == pytest.approx(weights @ densities, rel=1e-10)
    assert fit.entropy == pytest.approx(-xlogy(every_share, every_share).sum(axis=0) @ weights)
    np.testing.assert_allclose(fit.shares, shares, atol=1e-9)
    np.testing.assert_allclose(fit.log_densities(), densities, rtol=1e-9)
    np.testing.assert_array_equal(fit.labels, logs.argmax(axis=0))


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("covariance", ["spherical", "diag", "tied", "full"])
@pytest.mark.parametrize("soft", [False, True])
def test_a_partition_is_scored_as_it_is(covariance, soft):
    X, labels = overlapping()
    shares = 0.7 * one_hot(labels) + 0.1 if soft else one_hot(labels)
    model = gaussians(X, covariance, ridge=1e-6)
    score = score_partition(model, shares if soft else labels)
    logs = naive_logs(X, shares, np.ones(len(X)), covariance, 1e-6)
    assert score.log_likelihood == pytest.approx(logsumexp(logs, axis=0).sum(), rel=1e-11)
    assert score.classification_likelihood == pytest.approx((shares * logs).sum(), rel=1e-11)
    assert fit_mixture(model, shares, rounds=0).log_likelihood == score.log_likelihood


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize(("n", "d"), [(240, 1), (240, 8), (60, 150)])
@pytest.mark.parametrize("share", [0, 0.01])
def test_the_likelihood_of_factors_is_that_of_their_covariance(n, d, share):
    X, labels = overlapping(n, d)
    background = flat_background(X, share) if share else -np.inf
    fit = fit_mixture(gaussians(X, "factor"), labels, rounds=5, background=background)
    sizes, means, noise, _, loadings = fit.components
    matrix = loadings @ loadings.T + np.diag(noise)
    logs = [np.log(s / n) + multivariate_normal(m, matrix).logpdf(X) for s, m in zip(sizes, means)]
    densities = np.logaddexp(logsumexp(logs, axis=0), background)
    assert fit.log_likelihood == pytest.approx(densities.sum(), rel=1e-10)
    np.testing.assert_allclose(fit.log_densities(), densities, rtol=1e-9)


@pytest.mark.parametrize(("n", "d"), [(500, 10), (60, 150)])
def test_one_component_with_factors_is_factor_analysis(n, d):
    X, labels = overlapping(n, d, k=1)
    peer = FactorAnalysis(2, tol=1e-6, svd_method="lapack").fit(X).score(X) * n
    model = gaussians(X, "factor")
    assert score_partition(model, labels).log_likelihood == pytest.approx(peer, abs=1)
    fit = fit_mixture(model, labels, rounds=500, tol=1e-10)
    assert fit.log_likelihood == pytest.approx(peer, abs=0.01)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_an_empty_component_and_a_constant_column_stay_finite(covariance):
    X, labels = overlapping()
    X[:, 0] = 5.0
    fit = fit_mixture(gaussians(X, covariance), 2 * labels, rounds=5)
    assert np.isfinite(fit.log_likelihood)
    assert set(fit.labels) == {0, 2, 4}


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("kept", [[0, 1, 2, 3], [0, 1], [2, 3]])
def test_latent_classes_match_the_definition(kept):
    rng = np.random.default_rng(0)
    X, labels = overlapping()
    X[:, 2], X[:, 3] = np.digitize(X[:, 2], [999.5, 1000.5]), X[:, 3] > 1000
    gaps, weights = rng.random(X.shape) < [0, 0.2, 0.2, 0.1], rng.uniform(0.5, 2, len(X))
    values = np.column_stack([X[:, :2], one_hot(X[:, 2].astype(int)).T, X[:, 3]])
    origin, floor = np.array([0, 1, 2, 2, 2, 3]), np.array([3.0, 0.1, 0, 0, 0, 0])
    values[gaps[:, origin]], used = np.nan, np.isin(origin, kept)
    sources = np.where(origin < 2, NUMBER, origin)[used]
    model = LatentClasses(
        values[:, used], sources, gaps=gaps[:, origin[used]], weights=weights, floor=floor[used]
    )
    fit, shares = fit_mixture(model, labels, rounds=2, tol=0), one_hot(labels)
    for _ in range(3):
        logs = np.log(shares @ weights / weights.sum())[:, None] + np.zeros(len(X))
        for c, column in np.ndindex(3, 4):
            seen = ~gaps[:, column]
            x, held = X[seen, column], (shares[c] * weights)[seen]
            if column in kept and column < 2:
                variance = max(np.cov(x, aweights=held, bias=True), floor[column])
                logs[c, seen] += norm(held @ x / held.sum(), variance**0.5).logpdf(x)
            elif column in kept:
                overall = np.bincount(x.astype(int), weights[seen]) / weights[seen].sum()
                counts = np.bincount(x.astype(int), held) + overall
                logs[c, seen] += np.log(counts / counts.sum())[x.astype(int)]
        shares = np.exp(logs - logsumexp(logs, axis=0))
    assert fit.log_likelihood == pytest.approx(weights @ logsumexp(logs, axis=0), rel=1e-10)
    np.testing.assert_allclose(fit.shares, shares, atol=1e-9)
    assert fit.n_parameters == 3 * sum([2, 2, 2, 1][column] for column in kept) + 2


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_columns_least_variance_is_that_of_its_rounding(is_weighted):
    rng = np.random.default_rng(0)
    fine = rng.normal(size=3000)
    X = np.c_[fine, fine.round(1), fine.round(3), fine.clip(0), np.exp(3 * fine)]
    weights = rng.integers(3, size=len(X)) if is_weighted else None
    expected = []
    for column in (X if weights is None else X.repeat(weights, axis=0)).T:
        distinct, counts = np.unique(column, return_counts=True)
        second, first = np.sort(counts)[-2:] / len(column)
        spike = 2 * np.sqrt(np.pi) * column.std() * (first - second) ** 2
        step = max(np.median(np.diff(distinct)), spike)
        expected.append(max(step**2 / 12, 1e-6 * column.var()))
    columns = mixture_columns(Dataset(Points.parse(X, sample_weight=weights)), 0)
    np.testing.assert_allclose(columns.floors, expected, rtol=1e-10)
