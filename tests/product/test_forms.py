"""The same points in another type, layout, unit or place give the same answers."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.clusterers.registry import CLUSTERERS
from clustval.indices.registry import INDICES

pytestmark = pytest.mark.filterwarnings("error")

LABELS = np.arange(84) % 3
_rng = np.random.default_rng(3)
_cloud = np.array([[0, 0], [9, 0], [3, 8]])[LABELS] + _rng.normal(size=(84, 2)) + 4
POINTS = {
    "real": _cloud,
    "whole": (16 * _cloud).round(),
    "binary": (_rng.random((84, 9)) < 0.1 + 0.8 * np.eye(3).repeat(3, axis=1)[LABELS]) * 1.0,
}


def read_only(points, _):
    points = points.copy()
    points.flags.writeable = False
    return points


def mapped(points, folder):
    np.save(folder / "points.npy", points)
    return np.load(folder / "points.npy", mmap_mode="r")


FORMS = {
    "int64": ("whole", lambda points, _: points.astype(np.int64)),
    "uint8": ("whole", lambda points, _: points.astype(np.uint8)),
    "float16": ("whole", lambda points, _: points.astype(np.float16)),
    "big-endian": ("real", lambda points, _: points.astype(">f8")),
    "boolean": ("binary", lambda points, _: points.astype(bool)),
    "nullable": ("whole", lambda points, _: pd.DataFrame(points).astype("Int64")),
    "writable": ("real", lambda points, _: points.copy()),
    "read-only": ("real", read_only),
    "memory-mapped": ("real", mapped),
    "strided": ("real", lambda points, _: points[::-1].repeat(2, axis=1)[::-1, ::2]),
    "by columns": ("real", lambda points, _: np.asfortranarray(points)),
    "constant column": ("real", lambda points, _: np.insert(points, 1, 1e9, axis=1)),
}
MOVES = {"tiny": (1e-170, 0), "huge": (1e160, 0), "offset": (1, 1e9)}


def scores(X):
    return cv.sweep(X, "ward", range(2, 5), "all", scale=False).details


def partitions(X):
    def labels(clusterer):
        try:
            return cv.cluster(X, clusterer.name, None if clusterer.k == "ignored" else 3).labels
        except cv.NoPartitionError:
            return np.empty(0)

    return {each.name: labels(each).tolist() for each in CLUSTERERS}


def values(details):
    return {(name, k): each.value for name in details for k, each in enumerate(details[name], 2)}


@cache
def expected(function, kind):
    return function(POINTS[kind].copy())


@pytest.fixture(params=FORMS)
def form(request, tmp_path):
    kind, convert = FORMS[request.param]
    X = convert(POINTS[kind], tmp_path)
    before = np.array(X)
    yield kind, X
    assert np.array_equal(X, before)


def test_every_index_takes_any_form(form):
    kind, X = form
    assert values(scores(X)) == pytest.approx(values(expected(scores, kind)), nan_ok=True)


def test_every_clusterer_takes_any_form(form):
    kind, X = form
    assert partitions(X) == expected(partitions, kind)


def test_choose_takes_any_form(form):
    kind, X = form
    assert cv.agreement(cv.choose(X).labels, expected(cv.choose, kind).labels) == 1


@pytest.mark.parametrize("move", MOVES)
def test_every_index_follows_a_unit_or_says_that_it_cannot(move):
    unit, offset = MOVES[move]
    found, restored, plain = scores(POINTS["real"] * unit + offset), {}, expected(scores, "real")
    for name, column in found.items():
        for k, score in enumerate(column, 2):
            if unit == 1 or "rescale" not in (score.reason or ""):
                degree = (INDICES[name].degree or 0) if 0 < abs(score.value) < np.inf else 0
                restored[name, k] = score.value / unit**degree
    assert {name for name in found if INDICES[name].degree == 0} <= {name for name, _ in restored}
    wanted = {key: value for key, value in values(plain).items() if key in restored}
    assert restored == pytest.approx(wanted, rel=1e-4, nan_ok=True)


@pytest.mark.parametrize("move", MOVES)
def test_no_partition_depends_on_a_unit_or_an_offset(move):
    unit, offset = MOVES[move]
    X = POINTS["real"] * unit + offset
    assert partitions(X) == expected(partitions, "real")
    assert cv.agreement(cv.choose(X).labels, expected(cv.choose, "real").labels) == 1


def test_a_far_row_leaves_the_others_their_digits_or_is_named():
    def silhouette(far):
        return cv.score(np.vstack([POINTS["real"], [0, far]]), [*LABELS, 3])

    assert silhouette(np.finfo(np.float32).min) == pytest.approx(silhouette(-1000))
    for far in (1e200, np.finfo(np.float64).min):
        with pytest.raises(cv.InputError, match=r"row 84, column 1 .* too large"):
            silhouette(far)


@pytest.mark.slow
def test_a_large_mapped_file_is_used_where_it_lies(tmp_path, monkeypatch):
    monkeypatch.setattr("clustval.data.matrix.MAX_COPIED_BYTES", 0)
    X = mapped(POINTS["real"], tmp_path)
    assert np.shares_memory(cv.evaluate(X, LABELS).data.points.values, X)
    assert values(scores(X)) == pytest.approx(values(expected(scores, "real")), nan_ok=True)
    assert partitions(X) == expected(partitions, "real")


@pytest.mark.parametrize(
    "call",
    [
        cv.score,
        cv.evaluate,
        lambda X, column: cv.evaluate(X, LABELS, truth=column),
        lambda X, column: cv.compare(X, {"a": column}),
        lambda X, column: cv.compare(X, column.to_frame()),
        lambda X, column: cv.agreement(pd.Series(LABELS, X.index), column),
        lambda X, column: cv.cluster(X, k=3, sample_weight=column),
        lambda X, column: cv.sweep(X, sample_weight=column),
        lambda X, column: cv.choose(X, sample_weight=column),
        lambda X, column: cv.evaluate(X, cv.Partition(column)),
        lambda X, column: cv.study([(X, column)]),
    ],
)
def test_rows_in_another_order_are_refused(call):
    with pytest.raises(cv.InputError, match="row index"):
        call(pd.DataFrame(POINTS["real"]), pd.Series(LABELS).sort_values())
