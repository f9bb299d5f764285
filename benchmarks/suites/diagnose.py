"""`diagnose` and `kmedoids`."""

import warnings
from functools import partial
from importlib.util import find_spec
from itertools import product

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture

import clustval as cv
from benchmarks import real
from benchmarks.harness import Row, blobs, data_folder, race

CLOUDS = {
    "Gaussian": lambda values: values,
    "stretched": lambda values: values / np.arange(1, values.shape[1] + 1),
    "skewed": lambda values: np.exp(0.7 * values),
}
COLUMNS = (2, 3, 5, 10, 50, 384)
APART = ("round", "stretched", "skewed", "heavy_tailed", "solids", "uneven", "high_dimensional")
CURVED = ("rings", "arcs", "scene")
SEEDS = range(200, 212)

diagnose = partial(cv.diagnose, n_jobs=1)


def rows():
    yield one_cloud("k-means or Leiden", usual_cuts, (200, 1000, 2000), "at most 5%")
    yield one_cloud("Ward, HDBSCAN or a Gaussian mixture", other_cuts, (700,))
    if find_spec("umap"):
        yield one_cloud("k-means or HDBSCAN in its UMAP", cuts_in_map, (700,))
        yield mistaken_origin()
    yield from groups("generated groups that stand apart", APART, 0.95)
    yield from groups("generated rings, arcs and scenes", CURVED, None)
    if data_folder():
        yield from real_vectors(sorted(data_folder().glob("real/*.npz")))
    X, y = blobs(20_000, 50, 30)
    peer = "scikit-learn's silhouette", partial(silhouette_score, X, y)
    yield race("diagnose, 20,000 x 50, 30 clusters", partial(diagnose, X, y), *peer, 1, rtol=None)
    if find_spec("kmedoids"):
        yield medoids()


def kmeans(X, k):
    return cv.cluster(X, "kmeans", k, n_init=1, repair=False).labels


def at_least(work, values, target):
    mean = np.mean(values)
    return Row(
        work, f"{mean:.3f}", "", "", *(() if target is None else (str(target), mean >= target))
    )


def usual_cuts(X, k):
    return kmeans(X, k), cv.cluster(X, "leiden").labels


def other_cuts(X, k):
    mixture = GaussianMixture(k, covariance_type="diag", random_state=0).fit_predict(X)
    return cv.cluster(X, "ward", k).labels, cv.cluster(X, "hdbscan").labels, mixture


def cuts_in_map(X, k):
    from umap import UMAP

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        drawn = UMAP(n_epochs=200, random_state=0, n_jobs=1).fit_transform(X)
    return kmeans(drawn, k), cv.cluster(drawn, "hdbscan").labels


def one_cloud(methods, cuts, sizes, target=""):
    rng, upheld = np.random.default_rng(201), []
    for shape, d, n in product(CLOUDS.values(), COLUMNS, sizes):
        X = shape(rng.normal(size=(n, d)))
        found = cuts(X, int(rng.integers(2, 11)))
        upheld += [diagnose(X, labels).k > 1 for labels in found if labels.max() > 0]
    work = f"one cloud, {len(upheld)} cuts by {methods}: a cut is upheld"
    met = np.mean(upheld) <= 0.05 if target else None
    return Row(work, f"{np.mean(upheld):.1%}", "", "", target, met)


def mistaken_origin():
    mistaken = []
    for kind, seed in product((*APART, "embedding", "table"), SEEDS[:2]):
        made = cv.datasets.generate(kind, n_rows=900, random_state=seed)
        X, k = made.points, 2 * int(made.labels.max() + 1)
        found = (each for cuts in (usual_cuts, other_cuts, cuts_in_map) for each in cuts(X, k))
        runs = {str(number): each for number, each in enumerate(found) if each.max() > 0}
        diagnosis = diagnose(X, runs)
        mistaken += [diagnosis.of(name).origin == "outside" for name in runs]
    work = f"generated groups, {len(mistaken)} results of those searches: taken for known classes"
    return Row(work, f"{np.mean(mistaken):.1%}")


def groups(name, kinds, target):
    kept, cut, paired = [], [], []
    for kind, seed in product(kinds, SEEDS):
        made = cv.datasets.generate(kind, n_rows=900, random_state=seed)
        X, truth = made.points, made.levels[0]
        kept.append((diagnose(X, truth).clusters["advice"] == "keep").all())
        for scores, labels in ((cut, kmeans(X, 3 * (truth.max() + 1))), (paired, truth // 2)):
            scores.append(real.agreement(made.levels, diagnose(X, labels).repaired))
    yield at_least(f"{len(kept)} sets of {name}, true labels: every cluster is kept", kept, target)
    yield at_least("the same, cut into three times as many: agreement after repair", cut, target)
    yield at_least("the same, merged in pairs: agreement after repair", paired, target)


def real_vectors(paths):
    before, cut, true, told = [], [], [], []
    for _, X, levels in map(real.read, paths):
        labels = kmeans(X, 3 * (levels[0].max() + 1))
        both = diagnose(X, {"cut": labels, "true": levels[0]})
        before.append(real.agreement(levels, labels))
        cut.append(real.agreement(levels, both.of("cut").repaired))
        true.append(real.agreement(levels, both.of("true").repaired))
        told.append(real.agreement(levels, diagnose(X, levels[0], origin="outside").repaired))
    work = (
        f"{len(paths)} real vector sets, k-means at three times the true k ({np.mean(before):.2f})"
    )
    yield at_least(f"{work}: agreement after repair", cut, 0.58)
    yield at_least("the same, true labels: agreement after repair", true, 0.85)
    yield at_least('the same, with `origin="outside"`', told, None)


def medoids():
    from kmedoids import fasterpam

    X, _ = blobs(5000, 10, 10)

    def ours():
        return cv.cluster(X, "kmedoids", 10, n_jobs=1).info["cost"]

    def peer():
        return fasterpam(pairwise_distances(X), 10, random_state=0, n_cpu=1).loss

    work = "kmedoids, 5,000 x 10, ten clusters, at an equal cost"
    return race(work, ours, "kmedoids' FasterPAM", peer, target=1)
