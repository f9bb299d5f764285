"""`choose`: accuracy, honesty and speed."""

from functools import cache

import numpy as np
import pandas as pd
from hdbscan import HDBSCAN
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import clustval as cv
from benchmarks.harness import Row, blobs, data_folder, memory_row, race

FRESH_SEED = 3_000_000  # training uses other seeds
NULLS = {
    "uniform": lambda rng, shape: rng.random(shape),
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "stretched": lambda rng, shape: rng.normal(size=shape) @ rng.normal(size=(shape[1],) * 2),
    "skewed": lambda rng, shape: rng.lognormal(0, rng.uniform(0.3, 1), shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(rng.uniform(2.5, 6), shape),
}


def rows():
    if folder := data_folder():
        yield from accuracy(folder)
    yield false_claims()
    yield from calibration()
    yield from speed()


def kmeans_fits(X):
    return [KMeans(k, n_init=1, random_state=0).fit_predict(X) for k in range(2, 21)]


def by_silhouette(X):
    return max(kmeans_fits(X), key=lambda labels: metrics.silhouette_score(X, labels))


def by_bic(X):
    fits = (GaussianMixture(k, random_state=0).fit(X) for k in range(1, 13))
    return min(fits, key=lambda fit: fit.bic(X)).predict(X)


def tuned_hdbscan(X):
    """The cluster size with the best estimate of DBCV, and noise given to the nearest cluster."""
    fits = [HDBSCAN(size, gen_min_span_tree=True).fit(X) for size in (5, 10, 15, 25, 50)]
    labels = max(fits, key=lambda fit: np.nan_to_num(fit.relative_validity_, nan=-1)).labels_
    if labels.max() < 0:
        return labels
    return KNeighborsClassifier(1).fit(X[labels >= 0], labels[labels >= 0]).predict(X)


PEERS = {"k-means": by_silhouette, "mixture": by_bic, "tuned HDBSCAN": tuned_hdbscan}


@cache
def measure(path, method, most_rows):
    """Return the agreement with the nearest reference, and whether k is that of any reference."""
    table = pd.read_csv(path)
    table = table.sample(most_rows, random_state=0) if len(table) > most_rows else table
    X = table.filter(regex=r"^x\d+$").to_numpy(float)
    if method == "choose":
        labels = cv.choose(X, n_jobs=1).labels
    else:
        labels = PEERS[method](scale(X) if X.shape[1] > 3 else X)
    references = table.filter(regex="^label").to_numpy().T
    apart = np.where(labels < 0, labels.max() + 1 + np.arange(len(X)), labels)
    agreement = max(cv.agreement(each[each >= 0], apart[each >= 0]) for each in references)
    return agreement, any(len(set(each) - {-1}) == len(set(labels) - {-1}) for each in references)


def accuracy(folder):
    def means(paths, method):
        return np.mean([measure(path, method, 2000) for path in paths], axis=0)

    def listing(scores, column, form):
        return "; ".join(f"{name} {scores[name][column]:{form}}" for name in PEERS)

    sizes = {path: len(pd.read_csv(path)) for path in sorted(folder.glob("suite/*.csv.gz"))}
    suite = [path for path, size in sizes.items() if size <= 10_000]
    scores = {method: means(suite, method) for method in ("choose", *PEERS)}
    agreement, right_k = scores["choose"]
    work = f"mean agreement, {len(suite)} public sets of up to 2,000 rows"
    yield Row(work, f"{agreement:.3f}", listing(scores, 0, ".2f"), "", "0.84", agreement >= 0.84)
    yield Row("right k", f"{right_k:.0%}", listing(scores, 1, ".0%"), "", "70%", right_k >= 0.7)
    whole = [measure(path, "choose", 2000 if sizes[path] <= 2000 else 10_000) for path in suite]
    full, full_k = np.mean(whole, axis=0)
    ours = f"{full:.3f}, right k {full_k:.0%}"
    yield Row("the same sets at full size", ours, "", "", "no worse", full >= agreement)
    tables = sorted(folder.glob("papers/uci-*.csv.gz"))
    scores = {method: means(tables, method) for method in ("choose", *PEERS)}
    ours, is_ahead = scores["choose"][0], max(scores, key=lambda m: scores[m][0]) == "choose"
    work = f"mean agreement, {len(tables)} real tables"
    yield Row(work, f"{ours:.3f}", listing(scores, 0, ".3f"), "", "ahead of each", is_ahead)


def false_claims(per_kind=30):
    rng, claims = np.random.default_rng(FRESH_SEED), {}
    for name, draw in NULLS.items():
        shapes = np.exp(rng.uniform(np.log([100, 2]), np.log([10_000, 50]), (per_kind, 2)))
        drawn = (draw(rng, tuple(shape)) for shape in shapes.round().astype(int))
        claims[name] = sum(cv.choose(X, n_jobs=1).k > 1 for X in drawn)
    share = sum(claims.values()) / (per_kind * len(NULLS))
    by_kind = ", ".join(f"{name} {count}" for name, count in claims.items())
    work = f"clusters claimed in {per_kind * len(NULLS)} sets that have none"
    return Row(work, f"{share:.1%}", "", by_kind, "at most 5%", share <= 0.05)


def calibration(n_sets=200):
    def judged(seed):
        data = cv.datasets.generate(random_state=seed)
        verdict = cv.choose(data.points, n_jobs=1)
        fits = (cv.agreement(each[each >= 0], verdict.labels[each >= 0]) for each in data.levels)
        return verdict.confidence >= 0.9, max(fits) >= 0.9

    is_sure, is_right = np.array([judged(FRESH_SEED + seed) for seed in range(n_sets)]).T
    sure, right = is_sure.mean(), is_right[is_sure].mean()
    work = f"verdicts with 90% confidence or more, {n_sets} fresh generated sets"
    yield Row(work, f"{sure:.0%}", "", "", "a third", sure >= 1 / 3)
    yield Row("of those, with an agreement of 0.9", f"{right:.0%}", "", "", "85%", right >= 0.85)


def speed():
    for n, peer_name, peer, target in [
        (2000, "k-means and silhouette, k = 2..20", by_silhouette, 0.5),
        (20_000, "the same", by_silhouette, 5),
        (1_000_000, "the k-means fits alone", kmeans_fits, 1),
    ]:
        yield _race(blobs(n, 10, 8)[0], peer_name, peer, target)
    setup = "import clustval as cv; from benchmarks.harness import blobs\n"
    setup += "X, _ = blobs(1_000_000, 10, 8); cv.choose(X[:200])"
    yield memory_row("`choose`, 1,000,000 x 10", setup, "cv.choose(X)", limit_mb=2000)


def _race(X, peer_name, peer, target):
    work = f"`choose`, {len(X):,} x 10"
    return race(work, lambda: cv.choose(X, n_jobs=1), peer_name, lambda: peer(X), target, rtol=None)
