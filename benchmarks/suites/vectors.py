"""`choose` on embeddings and cells."""

import random
import warnings

import igraph
import numpy as np
from evoc import EVoC
from hdbscan import HDBSCAN
from sklearn.neighbors import kneighbors_graph
from umap import UMAP

import clustval as cv
from benchmarks import real, structureless
from benchmarks.harness import Row, data_folder, memory_row, race, ratio_row, timed, topics
from benchmarks.held_out import judge_without
from benchmarks.verdicts import (
    false_claims,
    held_out_verdicts,
    mean_over_seeds,
    with_noise_assigned,
)

FIELDS = ("text", "image", "cell")
RESOLUTIONS = (0.1, 0.2, 0.4, 0.7, 1, 1.5, 2.5, 4, 8, 16)


def rows():
    warnings.filterwarnings("ignore", module="umap")
    if folder := data_folder():
        judged = held_out_verdicts(folder, *FIELDS)
        yield from accuracy(judged)
        yield pick_of_resolutions([each for each, _, _ in judged])
        X = max((each.X for each, _, _ in judged if each.field == "text"), key=len)
        work = f"`choose`, {len(X):,} x {X.shape[1]} of real text"
        yield race(
            work, lambda: cv.choose(X, n_jobs=1), "UMAP and HDBSCAN", lambda: bertopic(X), 2, None
        )
    yield from many_topics()
    yield false_claims("sets of vectors", structureless.VECTORS)


def leiden(X, resolutions=(1,)):
    """As scanpy does it, on an unweighted graph of 15 neighbours."""
    links = kneighbors_graph(X, 15)
    graph = igraph.Graph(len(X), np.column_stack(links.nonzero()).tolist()).simplify()
    random.seed(0)
    found = (graph.community_leiden("modularity", resolution=each) for each in resolutions)
    return [np.array(each.membership) for each in found]


def bertopic(X):
    reduced = UMAP(15, 5, min_dist=0.0, metric="cosine", random_state=0).fit_transform(X)
    return with_noise_assigned(reduced, HDBSCAN(10, core_dist_n_jobs=1).fit_predict(reduced))


def evoc(X):
    return EVoC(random_state=0).fit_predict(X.astype(np.float32))


PEERS = {
    "Leiden": lambda X: leiden(X)[0],
    "UMAP and HDBSCAN": bertopic,
    "EVoC": lambda X: with_noise_assigned(X, evoc(X)),
}


def accuracy(judged):
    fields, ours = np.array([each.field for each, _, _ in judged]), np.array([j[2] for j in judged])
    theirs = {
        name: np.array(
            [real.agreement(e.levels, peer(e.X.astype(np.float32))) for e, _, _ in judged]
        )
        for name, peer in PEERS.items()
    }
    for field in ("", *FIELDS):
        sets = np.char.startswith(fields, field)
        mean, means = ours[sets].mean(), {name: fits[sets].mean() for name, fits in theirs.items()}
        peers = "; ".join(f"{name} {each:.2f}" for name, each in means.items())
        target, bar = ("ahead of each", max(means.values())) if field else ("0.63", 0.63)
        work = f"agreement, {sets.sum()} real {field or 'vector'} sets"
        figure, spread = mean_over_seeds(ours[sets])
        yield Row(work, figure, peers, spread, target, mean >= bar)


def pick_of_resolutions(sets):
    picked, plain = [], []
    for each in sets:
        runs = dict(zip(RESOLUTIONS, leiden(each.X.astype(np.float32), RESOLUTIONS)))
        with judge_without(each.name):
            best = cv.compare(each.X, runs, ["cip"], n_jobs=1).best()
        picked.append(real.agreement(each.levels, best.labels))
        plain.append(real.agreement(each.levels, runs[1]))
    mean, peer = np.mean(picked), f"always 1: {np.mean(plain):.2f}"
    return Row(
        "`compare`'s pick among ten Leiden resolutions",
        f"{mean:.3f}",
        peer,
        "",
        "0.60",
        mean >= 0.6,
    )


def many_topics():
    X, truth = topics(100_000, 384, 500)
    cv.choose(X[:12_000], n_jobs=1), evoc(X[:3000])  # so that compiling is not timed
    our_time, verdict = timed(lambda: cv.choose(X, n_jobs=1))
    peer_time, labels = timed(lambda: evoc(X))
    ours, theirs = (
        real.agreement([truth], e) for e in (verdict.labels, with_noise_assigned(X, labels))
    )
    work = "100,000 x 384 in 500 generated topics"
    yield Row(f"agreement, {work}", f"{ours:.3f}", f"EVoC {theirs:.2f}", "", "0.95", ours >= 0.95)
    yield ratio_row("time for those", our_time, "EVoC", peer_time, 2)
    setup = "import clustval as cv; from benchmarks.harness import topics\n"
    setup += "X, _ = topics(1_000_000, 384, 500); cv.choose(X[:12_000])"
    yield memory_row(
        "`choose`, 1,000,000 x 384 float32, beyond its 1,465 MB", setup, "cv.choose(X)", 1465
    )
