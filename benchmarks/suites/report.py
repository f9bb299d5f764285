"""The time and size of the page, against the analysis that it reports."""

import copy
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import clustval as cv
from benchmarks.harness import Row, blobs, seconds, timed
from clustval.describing.description import Describer

MAX_BYTES = 2_000_000
OF_CHOOSE, OF_ONE_PASS = 0.25, 1.5


def rows():
    reporting("a first call, which imports and compiles", lambda: cv.choose(blobs(200, 2, 3)[0]))
    for n, d, k in ((800, 6, 4), (5000, 384, 150), (1_000_000, 20, 8)):
        points = blobs(n, d, k)[0]
        work = f"choose, {n:,} x {d} in {k} clusters"
        yield reporting(work, lambda X=points: with_stability(cv.choose(X)), OF_CHOOSE)
    points, labels = blobs(50_000, 10, 8)
    yield reporting("score, 50,000 x 10", lambda: cv.evaluate(points, labels))
    yield reporting("sweep over k = 2..20, 50,000 x 10", lambda: settled(points))
    yield keywords(100_000, 50)


def with_stability(verdict):
    """The command prints the stability with or without a page, so it is part of the analysis."""
    verdict.stability.mean()
    return verdict


def settled(points):
    sweep = cv.sweep(points, k=range(2, 21), scale=False)
    sweep.best()
    return sweep


def reporting(work, analyse, most=1):
    analysis, result = timed(analyse)
    with tempfile.TemporaryDirectory() as folder:
        # A copy each time, since a verdict keeps its description.
        ours, path = timed(lambda: copy.copy(result).report(Path(folder, "page.html")))
        size = path.stat().st_size
    return Row(
        f"the page of {work}",
        seconds(ours),
        f"the analysis, {seconds(analysis)}",
        f"{ours / analysis:.2f} times as long, {size / 1000:,.0f} kB",
        f"under {most}, and under 2 MB",
        ours < most * analysis and size < MAX_BYTES,
    )


def keywords(n, k):
    """Each text has ten words by Zipf's law, and two of its own cluster's."""
    (points, labels), rng = blobs(n, 2, k), np.random.default_rng(0)
    words = np.column_stack(
        [
            k + rng.zipf(1.2, (n, 10)) % 30_000,
            40_000 + 5 * labels[:, None] + rng.integers(5, size=(n, 2)),
        ]
    )
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    data = cv.evaluate(points, labels, "cip", describe=texts).data
    ours, found = timed(lambda: Describer(data, labels, list(map(str, range(k)))).description())
    theirs, _ = timed(lambda: CountVectorizer().fit_transform(texts))
    planted = [f"w{40_000 + 5 * cluster}" for cluster in range(k)]
    are_found = all(word in " ".join(c.keywords) for word, c in zip(planted, found.clusters))
    return Row(
        f"keywords of {n:,} short texts in {k} clusters, from a sample",
        seconds(ours),
        f"one pass of CountVectorizer, {seconds(theirs)}",
        f"{ours / theirs:.2f} times as long" + ", but wrong" * (not are_found),
        f"under {OF_ONE_PASS}",
        are_found and ours < OF_ONE_PASS * theirs,
    )
