"""`choose` on tables and shapes: accuracy, honesty and speed."""

from itertools import combinations

import numpy as np
import pandas as pd
from hdbscan import HDBSCAN
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import clustval as cv
from benchmarks import real, structureless
from benchmarks.harness import Row, blobs, data_folder, memory_row, race
from benchmarks.verdicts import (
    SEEDS,
    false_claims,
    held_out_verdicts,
    mean_over_seeds,
    with_noise_assigned,
)
from clustval.judge.measuring.overlaps import best_jaccard

MAX_SHAPE_ROWS = 2000
SMALL_GROUP_DRAWS = 60


def rows():
    if folder := data_folder():
        yield from on_real_tables(folder)
        yield from on_shapes(folder)
    yield false_claims("generated tables", structureless.TABLES)
    yield small_groups()
    if folder:
        yield from calibration(folder)
        yield between_seeds(folder)
    yield from speed()


def kmeans_fits(X):
    return [KMeans(k, n_init=1, random_state=0).fit_predict(X) for k in range(2, 21)]


def by_silhouette(X):
    return max(kmeans_fits(X), key=lambda labels: metrics.silhouette_score(X, labels))


def by_bic(X):
    kind = "full" if X.shape[1] <= 30 else "diag"
    fits = (GaussianMixture(k, covariance_type=kind, random_state=0).fit(X) for k in range(1, 13))
    return min(fits, key=lambda fit: fit.bic(X)).predict(X)


def tuned_hdbscan(X):
    """The cluster size with the best estimate of DBCV."""
    sizes = [size for size in (5, 10, 15, 25, 50) if 2 * size < len(X)]
    fits = [HDBSCAN(size, gen_min_span_tree=True).fit(X) for size in sizes]
    best = max(fits, key=lambda fit: np.nan_to_num(fit.relative_validity_, nan=-1))
    return with_noise_assigned(X, best.labels_)


PEERS = {"k-means": by_silhouette, "mixture": by_bic, "tuned HDBSCAN": tuned_hdbscan}


def for_peers(frame):
    """Standardised numbers with their gaps at the median, and a 0/1 column for each category."""
    numbers = frame.select_dtypes("number")
    parts = [scale(numbers.fillna(numbers.median()))] if numbers.shape[1] else []
    if others := [name for name in frame if name not in numbers]:
        parts.append(pd.get_dummies(frame[others]).to_numpy(float))
    return np.hstack(parts)


def _listing(figures, form):
    return "; ".join(f"{name} {figure:{form}}" for name, figure in figures.items())


def on_real_tables(folder):
    judged = held_out_verdicts(folder, "table", "none")
    fits, claims = {name: [] for name in PEERS}, dict.fromkeys(PEERS, 0)
    for each, _, _ in judged:
        X = for_peers(each.X)
        for name, peer in PEERS.items():
            labels = peer(X)
            if each.field == "table":
                fits[name].append(real.agreement(each.levels, labels))
            else:
                claims[name] += labels.max() > 0
    ours = [fit for each, _, fit in judged if each.field == "table"]
    peers = _listing({name: np.mean(found) for name, found in fits.items()}, ".2f")
    (mean, spread), work = mean_over_seeds(ours), f"agreement, {len(ours)} real tables"
    yield Row(work, mean, peers, spread, "0.70", np.mean(ours) >= 0.7)
    claimed = [[v.k > 1 for v in verdicts] for each, verdicts, _ in judged if each.field == "none"]
    most = np.sum(claimed, axis=0).max()
    work = f"clusters claimed in {len(claimed)} real tables that have none, at the worst seed"
    yield Row(work, str(most), _listing(claims, "d"), "", "at most 1", most <= 1)


def on_shapes(folder):
    methods = {"choose": lambda X: cv.choose(X, n_jobs=1).labels}
    methods |= {
        name: lambda X, peer=peer: peer(scale(X) if X.shape[1] > 3 else X)
        for name, peer in PEERS.items()
    }
    fits, is_right_k = ({name: [] for name in methods} for _ in range(2))
    for path in sorted(folder.glob("suite/*.csv.gz")):
        if len(table := pd.read_csv(path)) > 10_000:
            continue
        table = (
            table.sample(MAX_SHAPE_ROWS, random_state=0) if len(table) > MAX_SHAPE_ROWS else table
        )
        X, levels = table.filter(regex=r"^x\d+$").to_numpy(float), table.filter(regex="^label")
        ks = {len(set(level) - {-1}) for _, level in levels.items()}
        for name, method in methods.items():
            labels = method(X)
            fits[name].append(real.agreement(levels.to_numpy().T, labels))
            is_right_k[name].append(len(set(labels) - {-1}) in ks)
    work = f"agreement, {len(fits['choose'])} public shapes of up to 2,000 rows"
    means, shares = ({name: np.mean(v) for name, v in each.items()} for each in (fits, is_right_k))
    mean, share = means.pop("choose"), shares.pop("choose")
    yield Row(work, f"{mean:.3f}", _listing(means, ".2f"), "", "0.85", mean >= 0.85)
    yield Row("right k on those", f"{share:.0%}", _listing(shares, ".0%"))


def small_groups():
    """A group counts as found if some cluster has a Jaccard index of 0.6 with it."""
    methods, found = {"choose": lambda X: cv.choose(X, n_jobs=1).labels} | PEERS, {}
    for seed in range(SMALL_GROUP_DRAWS):
        X, is_small = _with_small_group(np.random.default_rng([seed, 3]))
        for name, method in methods.items():
            _, jaccard = best_jaccard(is_small.astype(int), method(X), k=2)
            found.setdefault(name, []).append(jaccard >= 0.6)
    shares = {name: np.mean(each) for name, each in found.items()}
    work = "found: a group of 2 to 8% of the rows, 5 to 8 deviations from a large one, generated"
    return Row(work, f"{shares.pop('choose'):.0%}", _listing(shares, ".0%"))


def _with_small_group(rng):
    """Two to four large groups 20 deviations apart, and a small one by the first."""
    n, d, k = rng.integers(600, 2000), rng.integers(2, 12), rng.integers(2, 5)
    centers, step = np.outer(np.arange(k), np.full(d, 20 / d**0.5)), rng.normal(size=d)
    is_small = rng.random(n) < rng.uniform(0.02, 0.08)
    X = centers[rng.integers(k, size=n)] * ~is_small[:, None]
    X[is_small] = step * rng.uniform(5, 8) / np.linalg.norm(step)
    return X + rng.standard_t(8, (n, d)) * 0.75**0.5, is_small


def calibration(folder):
    judged = held_out_verdicts(folder, "table", "none", "text", "image", "cell")
    pairs = (pair for _, verdicts, fits in judged for pair in zip(verdicts, fits))
    claims = [(v.confidence, v.kind == "clear", fit) for v, fit in pairs if v.k > 1]
    confidences, is_clear, fits = map(np.array, zip(*claims))
    miss, constant = (np.abs(fits - each).mean() for each in (confidences, np.median(fits)))
    work = f"distance of `confidence` from the agreement, {len(fits)} real verdicts with clusters"
    yield Row(work, f"{miss:.3f}", f"the best constant {constant:.3f}", "", "0.18", miss <= 0.18)
    clear, right = is_clear.mean(), (fits[is_clear] >= 0.8).mean()
    yield Row("of those verdicts, `clear`", f"{clear:.0%}", "", "", "25%", clear >= 0.25)
    yield Row("of those, with an agreement of 0.8", f"{right:.0%}", "", "", "75%", right >= 0.75)


def between_seeds(folder):
    found = {}
    for path in sorted(folder.glob("jobs/*.?sv")):
        frame = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",")
        if not frame.filter(regex="^leiden").columns.empty:  # labels, and no table
            continue
        runs = []
        for seed in range(SEEDS):
            order = np.random.default_rng(seed).permutation(len(frame))
            verdict = cv.choose(frame.iloc[order], random_state=seed, n_jobs=1)
            runs.append(verdict.labels[order.argsort()])
        found[path.stem] = np.mean([cv.agreement(*pair) for pair in combinations(runs, 2)])
    least, work = min(found.values()), f"agreement between {SEEDS} seeds and row orders, least"
    return Row(work, f"{least:.2f}", "", _listing(found, ".2f"), "0.8", least >= 0.8)


def speed():
    for n, peer_name, peer, target in [
        (2000, "k-means and silhouette, k = 2..20", by_silhouette, 2),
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
