"""Every index and clusterer: growth, memory, awkward shapes and the fastest peer."""

import ctypes
import logging
import math
import warnings
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import clustval as cv
from benchmarks.harness import Row, megabytes, seconds, shortfall, timed
from benchmarks.peers import CLUSTERER_RACES, INDEX_RACES, radius
from benchmarks.shapes import SHAPES, case
from clustval.clusterers.registry import CLUSTERERS
from clustval.data.dataset import Takes
from clustval.indices.registry import INDICES

PATIENCE = 0.02
LEEWAY = 1.5  # ten times the rows no longer fit the same cache
SURVEY_ROWS = 2000
GAP_REFERENCES = 2
RESAMPLING = {"algorithm": "kmeans", "n_splits": 1, "n_resamples": 2, "max_parts": 2}
SHORTEST_RACE = 1e-3  # seconds, below which a call is mostly the checking of its input
# What calls on 200 x 4 may take, in milliseconds: a fifth more than in version 0.1.0.
SMALL_CALLS = {
    "silhouette": 0.43,
    "calinski_harabasz": 0.26,
    "davies_bouldin": 0.36,
    "dunn": 0.39,
    "adjusted_rand": 0.077,
    "single": 0.29,
    "ward": 0.24,
    "silhouette of a frame": 1.08,
}

case = cache(case)


class Growth(NamedTuple):
    factor: float
    name: str
    time: float
    megabytes: float


def rows():
    warnings.simplefilter("ignore")
    logging.getLogger("clustval").setLevel(logging.ERROR)
    yield from index_growth()
    yield from clusterer_growth()
    yield from slowest_indices()
    yield from races()
    yield small_calls()


def index_growth():
    groups = defaultdict(list)
    for index in INDICES:
        groups[index.cost, index.kind].append(index)
    for (cost, kind), indices in sorted(groups.items()):
        n = 400 if cost.startswith("n²") else 4000 if "log n" in cost else 10_000
        found = [growth(each.name, partial(scoring, each), n) for each in indices]
        what = indices[0].name if len(indices) == 1 else f"{len(indices)} {kind} indices"
        yield growth_row(what, cost, n, found)


def clusterer_growth():
    for clusterer in CLUSTERERS:
        n = 100 if "per round" in clusterer.cost else 300 if "n²" in clusterer.cost else 2000
        found = growth(clusterer.name, partial(clustering, clusterer), n)
        yield growth_row(clusterer.name, clusterer.cost, n, [found])


def growth(name, prepare, n):
    small, large = (prepare(case("narrow", size)) for size in (n, 10 * n))
    first = warm_time(small)
    peak, (second, _) = with_peak(lambda: timed(large, patience=PATIENCE))
    return Growth(second / first, name, second, peak)


def growth_row(what, cost, n, found):
    declared = 100 if "n²" in cost else 10
    if "log n" in cost:
        declared *= math.log(10 * n) / math.log(n)
    worst, slowest = max(found), max(found, key=lambda each: each.time)
    largest = max(found, key=lambda each: each.megabytes)

    def by(each):
        return f" ({each.name})" if len(found) > 1 else ""

    return Row(
        f"{what}, {n:,} to {10 * n:,} x 2",
        f"{seconds(slowest.time)}{by(slowest)}, {largest.megabytes:.0f} MB{by(largest)}",
        result=f"grows {worst.factor:.0f}-fold{by(worst)}",
        target=f"{cost}: {declared:.0f}-fold",
        met=worst.factor <= LEEWAY * declared,
    )


def slowest_indices():
    for shape in SHAPES[2:]:
        data = case(shape, SURVEY_ROWS)
        fitting = [
            each
            for each in INDICES
            if each.kind in ("internal", "external")
            and (shape != "sparse" or Takes.SPARSE in each.takes)
        ]
        found = [(warm_time(scoring(each, data)), each.name) for each in fitting]
        slowest = ", ".join(f"{name} {seconds(time)}" for time, name in sorted(found)[:-4:-1])
        median = seconds(np.median([time for time, _ in found]))
        yield Row(
            f"{len(found)} indices, {shape}, {size(data)}",
            f"median {median}",
            "",
            f"slowest: {slowest}",
        )


def races():
    for name, race in INDEX_RACES.items():
        index = INDICES[name]
        arguments = labelings if index.kind == "external" else tuple
        sample = case("narrow", 1000)
        for peer in race.peers.values() if name != "dbcv" else ():  # its ties go another way
            ours, theirs = scoring(index, sample)(), peer(*arguments(sample))
            np.testing.assert_allclose(ours, theirs, rtol=1e-6, err_msg=name)
        yield race_row(name, race, partial(scoring, index), arguments)
    for name, race in CLUSTERER_RACES.items():
        ours = partial(clustering, CLUSTERERS[name], **race.options)
        yield race_row(name, race, ours, lambda data: (data.X, data.k), race.merit)


def race_row(name, race, prepare, arguments, merit=None):
    """Give the ratio to the fastest peer on each shape, and the times where it is least."""
    results = []
    for shape in (each for each in SHAPES if each not in race.skips):
        data = case(shape, race.rows)
        calls = {
            peer: partial(function, *arguments(data))
            for peer, function in race.peers.items()
            if shape != "sparse" or peer.startswith("scikit-learn")
        }
        ours = warm_time(our_call := prepare(data))
        theirs, peer = min((warm_time(call), peer) for peer, call in calls.items())
        if max(ours, theirs) < SHORTEST_RACE:
            continue
        worse = merit and shortfall(merit(data, our_call().codes), merit(data, calls[peer]()))
        peer = f"{peer}, {seconds(theirs)}"
        results.append((theirs / ours, shape, worse or "", size(data), ours, peer))
    least, shape, _, dimensions, ours, peer = min(results)
    ratios = ", ".join(f"{each} {times(ratio)}{worse}" for ratio, each, worse, *_ in results)
    work, is_as_good = f"{name}; at worst {shape}, {dimensions}", not any(e[2] for e in results)
    return Row(work, seconds(ours), peer, ratios, "2x", least >= 2 and is_as_good)


def small_calls():
    data = case("small", 0)
    frame = pd.DataFrame(data.X, columns=list("abcd"))
    calls = {name: scoring(INDICES[name], data) for name in SMALL_CALLS if name in INDEX_RACES}
    calls |= {name: clustering(CLUSTERERS[name], data) for name in ("single", "ward")}
    calls["silhouette of a frame"] = partial(cv.score, frame, data.labels, n_jobs=1)
    took = {name: 1000 * timed(calls[name], patience=0.2)[0] for name in SMALL_CALLS}
    slower = [name for name, most in SMALL_CALLS.items() if took[name] > most]
    return Row(
        f"calls too short to race, {size(data)}",
        ", ".join(f"{name} {time:.2g} ms" for name, time in took.items()),
        result=f"slower: {', '.join(slower)}" if slower else "none is slower",
        target="as in 0.1.0, within a fifth",
        met=not slower,
    )


def scoring(index, data):
    """Return a call that computes the index. One that needs a series includes making it."""
    X, labels = data
    if index.kind == "external":
        return partial(cv.agreement, *labelings(data), index.name)
    if index.kind == "series":
        options = {"n_refs": GAP_REFERENCES} if "n_refs" in index.defaults else {}
        request = cv.index(index.name, **options)
        return partial(cv.sweep, X, "kmeans", [3, 4], [request], n_init=1, n_jobs=1)
    if index.kind == "fuzzy":
        labels = cv.cluster(X, "fcm", data.k, n_init=1, max_iter=2)
    options = {name: value for name, value in RESAMPLING.items() if name in index.defaults}
    request = cv.index(index.name, **options) if "algorithm" in options else index.name

    def score():
        with suppress(cv.UndefinedIndexError):
            return cv.score(X, labels, request, n_jobs=1)

    return score


def clustering(clusterer, data, **options):
    k = data.k if clusterer.k == "required" else None
    if "eps" in clusterer.defaults:
        options["eps"] = radius(data.X)
    return partial(cv.cluster, data.X, clusterer.name, k, n_jobs=1, **options)


def labelings(data):
    """The labels, and a copy in which every third row has that of another."""
    other = data.labels.copy()
    other[::3] = other[::3][::-1]
    return data.labels, other


def times(ratio):
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.2g}x"


def size(data):
    return "{:,} x {:,}".format(*data.X.shape)


def warm_time(function):
    """Twice, or one collection of garbage could decide a race."""
    function()
    return min(timed(function, patience=PATIENCE)[0] for _ in range(2))


def with_peak(function):
    """Return the megabytes that a call adds to the process at its peak (Linux), and its result."""
    ctypes.CDLL(None).malloc_trim(0)  # or it could use freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")
    before, result = megabytes("VmRSS"), function()
    return megabytes("VmHWM") - before, result
