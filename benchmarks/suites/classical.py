"""The classical catalogue."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn import metrics

import clustval as cv
from benchmarks.harness import Row, blobs, memory_row, race, ratio_row, run_r, seconds, timed

NBCLUST = """
    kl ch hartigan ccc scott marriot trcovw tracew friedman rubin cindex db silhouette duda pseudot2
    beale ratkowsky ball ptbiserial frey mcclain gamma gplus tau dunn hubert sdindex dindex sdbw
"""
NBCLUST_REFERENCES = 10  # for the gap statistic, its thirtieth index
NBCLUST_PATIENCE = 40  # seconds; its time grows faster than the square of the rows
# Where the peer computes what we do. The others are listed under "Elsewhere" in docs/indices.md.
SAME_IN_CLUSTERCRIT = """
    ball_hall banfeld_raftery c_index calinski_harabasz davies_bouldin dunn gdi11 gdi13 gdi21 gdi23
    gdi31 gdi33 gdi41 gdi43 log_ss_ratio mcclain_rao pbm ray_turi sd_scat sd_dis silhouette trace_w
    trace_wib wemmert_gancarski xie_beni
"""
SAME_IN_NBCLUST = {"KL": "krzanowski_lai", "CH": "calinski_harabasz", "Gamma": "gamma"}


def rows():
    yield cluster_crit()
    yield nbclust(100)
    yield nbclust(1000)
    yield adjusted_mutual_info()
    yield exact_gamma(50_000, "ten clusters", "y")
    yield exact_gamma(20_000, "random labels, the worst case", "y[::-1]")


def in_r(X, y, call, result):
    """Return the processor time of an R call on X and y, and `result`. None without R."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        np.savetxt(path, np.column_stack([y + 1, X]), delimiter=",")
        return run_r(
            f"table <- as.matrix(read.csv('{path.as_posix()}', header = FALSE))\n"
            "X <- table[, -1]; y <- as.integer(table[, 1]); pdf(NULL)\n"
            "for (package in c('clusterCrit', 'NbClust')) loadNamespace(package)\n"
            f"took <- system.time(found <- {call})\n"
            f"cat('\\n', jsonlite::toJSON(list(sum(took[1:2]), {result}), digits = NA, "
            "auto_unbox = TRUE))"
        )


def cluster_crit():
    X, y = blobs(4000, 8, 5)
    X += np.random.default_rng(1).normal(0, 3, X.shape)  # so that the clusters overlap
    work = "clusterCrit's 42 indices, 4,000 x 8"
    if (peer := in_r(X, y, "clusterCrit::intCriteria(X, y, 'all')", "found")) is None:
        return Row(work, "", "R is not installed")
    peer_time, theirs = peer
    indices = {name: cv.index(f"clusterCrit.{name}") for name in theirs}
    cv.evaluate(X, y, indices.values(), n_jobs=1)
    our_time, ours = timed(lambda: cv.evaluate(X, y, indices.values(), n_jobs=1))
    assert len(ours) == 42
    assert not ours.reasons
    for name in SAME_IN_CLUSTERCRIT.split():
        np.testing.assert_allclose(ours[str(indices[name])], theirs[name], rtol=1e-6, err_msg=name)
    return ratio_row(work, our_time, "clusterCrit", peer_time, target=10)


def nbclust(n):
    X, y = blobs(n, 4, 5)
    work = f"NbClust's 30 indices, Ward, {n:,} x 4, k = 2..10"
    indices = [f"NbClust.{name}" for name in NBCLUST.split()]
    indices.append(cv.index("gap", n_refs=NBCLUST_REFERENCES))
    cv.sweep(X, "ward", range(2, 11), indices, scale=False, n_jobs=1)
    our_time, ours = timed(
        lambda: cv.sweep(X, "ward", range(2, 11), indices, scale=False, n_jobs=1).table
    )
    call = (
        f"tryCatch({{setTimeLimit(cpu = {NBCLUST_PATIENCE}, transient = TRUE); "
        "NbClust::NbClust(X, min.nc = 2, max.nc = 10, method = 'ward.D2', index = 'alllong')}, "
        "error = function(e) if (grepl('time limit', e$message)) list() else stop(e))"
    )
    if (peer := in_r(X, y, call, "as.list(as.data.frame(found$All.index))")) is None:
        return Row(work, seconds(our_time), "R is not installed")
    peer_time, theirs = peer
    if not theirs:
        row = ratio_row(work, our_time, "NbClust, stopped unfinished", peer_time, target=20)
        return replace(row, result=f"over {row.result}")
    for their_name, name in SAME_IN_NBCLUST.items():
        np.testing.assert_allclose(ours[name], theirs[their_name], atol=1e-4, err_msg=name)
    return ratio_row(work, our_time, "NbClust", peer_time, target=20)


def adjusted_mutual_info():
    first, second = np.random.default_rng(0).integers(20, size=(2, 1_000_000))
    second[::2] = first[::2]
    return race(
        "adjusted mutual information, 1,000,000 labels",
        lambda: cv.agreement(first, second, "adjusted_mutual_info"),
        "scikit-learn",
        lambda: metrics.adjusted_mutual_info_score(first, second),
        target=10,
    )


def exact_gamma(n, description, labels):
    return memory_row(
        f"exact Gamma, {n:,} x 8, {description}",
        "import clustval as cv; from benchmarks.harness import blobs\n"
        f"X, y = blobs({n}, 8, 10); cv.score(X[:999], y[:999], 'gamma', memory='1MB')",
        f"cv.score(X, {labels}, 'gamma', n_jobs=1)",
        limit_mb=1024,
    )
