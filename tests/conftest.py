"""Fixtures: awkward generated cases, and the reference material where it is present."""

import json
import os
import tracemalloc
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from clustval.cli import run
from clustval.data.storage.sparse import MAX_DENSE_CELLS

# Public benchmark sets (data/) and values from other implementations (oracles/) are not ours to
# ship. Tests that need them skip unless this folder holds them.
REFERENCE = Path(os.environ.get("CLUSTVAL_REFERENCE", Path(__file__).parents[2] / "shared"))


@dataclass(frozen=True)
class Case:
    points: np.ndarray
    labels: np.ndarray


def _blobs(seed, n, d, k):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(n) % k)
    return rng.normal(0, 3, (k, d))[labels] + rng.normal(size=(n, d)), labels


def _singletons():
    points, labels = _blobs(1, 40, 3, 3)
    labels[:3] = [3, 4, 4]
    return points, labels


def _duplicates():
    points, labels = _blobs(2, 30, 2, 3)
    return np.vstack([points, points[:12]]), np.concatenate([labels, labels[:12]])


def _ties():
    points, labels = _blobs(3, 80, 2, 4)
    points, first_rows = np.unique(points.round(), axis=0, return_index=True)
    return points, labels[first_rows]


def _offset():
    points, labels = _blobs(4, 45, 4, 3)
    return (points * 1024).round() / 1024 + 2**20, labels


CASES = {
    "blobs": lambda: _blobs(0, 60, 2, 3),
    "one column": lambda: _blobs(5, 36, 1, 3),
    "wide": lambda: _blobs(6, 40, 20, 4),
    "singletons": _singletons,
    "duplicates": _duplicates,
    "ties": _ties,
    "offset": _offset,
}


@pytest.fixture(params=CASES)
def case(request):
    """Small labelled points, in turn plain and awkward in several ways."""
    return Case(*CASES[request.param]())


@pytest.fixture
def blobs():
    """Return a function that makes well-separated clusters of equal size, and their labels."""

    def make(n=150, d=2, k=3, seed=0):
        rng = np.random.default_rng(seed)
        labels = rng.permutation(np.arange(n) % k)
        angles = 2 * np.pi * labels / k
        points = rng.normal(size=(n, d))
        points[:, :2] += 3 * k * np.column_stack([np.cos(angles), np.sin(angles)])[:, :d]
        return points, labels

    return make


@pytest.fixture
def widened():
    """Return a function that spreads columns over a sparse matrix too large to be made dense."""

    def widen(points):
        cells = sparse.coo_array(points)
        step = MAX_DENSE_CELLS // points.size + 1
        shape = len(points), step * points.shape[1]
        return sparse.csr_array((cells.data, (cells.row, cells.col * step)), shape)

    return widen


@pytest.fixture
def patchy():
    """Three overlapping clusters in eight columns, with a third of the cells zero."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(60) % 3)
    points = rng.normal(0, 2, (3, 8))[labels] + rng.normal(size=(60, 8))
    return points * (rng.random((60, 8)) > 1 / 3), labels


@pytest.fixture
def peak_megabytes():
    """Return a function that gives the most memory that a call held, once it has been compiled."""

    def measure(function):
        function()
        tracemalloc.start()
        try:
            function()
            return tracemalloc.get_traced_memory()[1] / 2**20
        finally:
            tracemalloc.stop()

    return measure


class Reference:
    @staticmethod
    def path(name):
        return REFERENCE / "data" / f"{name}.csv.gz"

    @staticmethod
    @cache
    def frame(name):
        return pd.read_csv(Reference.path(name))

    def points(self, name):
        return self.frame(name).filter(regex=r"^x\d+$").to_numpy(float)

    def labels(self, name, column="label"):
        return self.frame(name)[column].to_numpy()

    @staticmethod
    @cache
    def oracle(name):
        return json.loads((REFERENCE / "oracles" / f"{name}.json").read_text())

    def inputs(self, case):
        """The points and labels of an oracle case."""
        points = self.points(case["data"]) if "data" in case else np.array(case["points"], float)
        labels = case["labels"]
        if isinstance(labels, str):
            named = self.oracle("classical")["labelings"]
            labels = named[labels] if labels in named else self.labels(case["data"], labels)
        return points, np.array(labels)

    @staticmethod
    def expected(case, value=None):
        """What an oracle case's result should equal, within the case's tolerance."""
        value = case["value"] if value is None else value
        return pytest.approx(value, rel=case.get("rtol", 1e-9), abs=case.get("atol", 0))


@pytest.fixture(scope="session")
def reference():
    if not (REFERENCE / "oracles").is_dir():
        pytest.skip("set CLUSTVAL_REFERENCE to a folder with data/ and oracles/")
    return Reference()


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def command(capsys):
    """Return a function that runs `clustval` with the given arguments."""

    def call(*arguments):
        status = run([str(each) for each in arguments])
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def page_text(tmp_path):
    """Return a function that gives a result's page."""
    return lambda result, **how: result.report(tmp_path / "text.html", **how).read_text("utf-8")
