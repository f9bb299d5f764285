"""The time and size of the page, against the analysis that it reports."""

import tempfile
from pathlib import Path

import clustval as cv
from benchmarks.harness import Row, blobs, seconds, timed

MAX_BYTES = 2_000_000


def rows():
    reporting("a first call, which imports and compiles", lambda: cv.choose(blobs(200, 2, 3)[0]))
    for n, d, k in ((800, 6, 4), (1_000_000, 20, 8)):
        points = blobs(n, d, k)[0]
        yield reporting(f"choose, {n:,} x {d}", lambda X=points: with_stability(cv.choose(X)))
    points, labels = blobs(50_000, 10, 8)
    yield reporting("score, 50,000 x 10", lambda: cv.evaluate(points, labels))
    yield reporting("sweep over k = 2..20, 50,000 x 10", lambda: settled(points))


def with_stability(verdict):
    """The command prints the stability with or without a page, so it is part of the analysis."""
    verdict.stability.mean()
    return verdict


def settled(points):
    sweep = cv.sweep(points, k=range(2, 21), scale=False)
    sweep.best()
    return sweep


def reporting(work, analyse):
    analysis, result = timed(analyse)
    with tempfile.TemporaryDirectory() as folder:
        ours, path = timed(lambda: result.report(Path(folder, "page.html")))
        size = path.stat().st_size
    return Row(
        f"the page of {work}",
        seconds(ours),
        f"the analysis, {seconds(analysis)}",
        f"{ours / analysis:.2f} times as long, {size / 1000:,.0f} kB",
        "under 1, and under 2 MB",
        ours < analysis and size < MAX_BYTES,
    )
