"""Data and labels at the edge of what can be clustered or scored, through every entry point."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.clusterers.registry import CLUSTERERS
from clustval.indices.registry import INDICES

pytestmark = pytest.mark.filterwarnings("error")

_rng = np.random.default_rng(0)
HALVES = np.repeat([0, 1], 12)
LINE = _rng.normal(size=24) + 9 * HALVES
PLANE = np.column_stack([LINE, _rng.normal(size=24)])
TWO_PLACES = np.array([[0.5, 1.5], [2.5, 3.5]])
POINTS = {
    "identical rows": np.full((24, 2), 0.5),
    "two places": TWO_PLACES[HALVES],
    "two places, mixed": TWO_PLACES[np.arange(24) % 2],
    "heavy ties": _rng.integers(3, size=(24, 2)) + 0.5,
    "equal distances": np.eye(24) / 2,
    "one column": LINE[:, None],
    "collinear": np.outer(LINE, [1, 0.1, 3.3]),
    "wide": _rng.normal(size=(24, 60)) + 3 * HALVES[:, None],
    "unlike units": PLANE * [1e160, 1e-170],
    "nearly overflowing": (PLANE - 4.5) * 1e299,
    "subnormal": PLANE * 1e-320,
    "three rows": PLANE[[0, 1, 12]],
    "one row": PLANE[:1],
}
LABELINGS = {
    "halves": HALVES,
    "one cluster": np.zeros(24, int),
    "singletons": np.arange(24),
    "pairs": np.arange(24) // 2,
    "one and two apart": np.r_[2, 3, 3, HALVES[3:]],
    "no row assigned": np.full(24, -1),
}
DEPENDABLE = ["kmeans", "single", "average", "complete", "ward", "diana"]
EXTERNAL = [each for each in INDICES if each.kind == "external"]


@pytest.fixture(params=POINTS)
def points(request):
    return POINTS[request.param]


def test_every_index_gives_a_value_in_range_or_its_own_reason(points):
    labelings = {name: labels[: len(points)] for name, labels in LABELINGS.items()}
    result = cv.compare(points, labelings, "all")
    for name, scores in result.details.items():
        low, high = INDICES[name].bounds
        for score in scores:
            assert math.isnan(score.value) if score.reason else low <= score.value <= high, name
    vague = [name for name, reasons in result.reasons.items() if "0/0" in str(reasons)]
    assert vague == []
    stored = json.dumps(result.to_dict(), allow_nan=False)
    assert json.dumps(pickle.loads(pickle.dumps(result)).to_dict()) == stored


@pytest.mark.parametrize("index", EXTERNAL, ids=lambda each: each.name)
def test_every_external_index_gives_a_value_in_range_or_its_own_reason(index):
    low, high = index.bounds
    for reference in LABELINGS.values():
        for labels in LABELINGS.values():
            score = cv.evaluate(LINE, labels, index.name, truth=reference).details[index.name]
            assert "0/0" not in score.reason if score.reason else low <= score.value <= high


@pytest.mark.parametrize("k", [1, 2, 3, 24])
def test_every_clusterer_gives_k_clusters_of_distinct_rows_or_says_why_not(points, k):
    n_distinct = len(np.unique(points, axis=0))
    for clusterer in CLUSTERERS:
        finds_k = clusterer.k == "ignored"
        try:
            found = cv.cluster(points, clusterer.name, None if finds_k else k)
        except cv.NoPartitionError as error:
            assert clusterer.name not in DEPENDABLE or k > n_distinct, error  # noqa: PT017
        else:
            assert finds_k or found.k == k, clusterer.name
            assert found.k <= n_distinct, clusterer.name


@pytest.mark.parametrize(
    "line",
    [
        "choose --labels-out out.csv",
        "choose --k 2 --min-size 1 --save model",
        "diagnose --labels pairs.csv --labels halves.csv --labels-out out.csv",
        "diagnose --labels singletons.csv",
        "clusterability",
        "sweep --algorithm ward --k 2:3 --index all --labels-out out.csv",
        "robustness --k 2:3 --fuzzifiers 1.5,2 --n-init 1",
        "compare --labels halves.csv --labels pairs.csv --labels singletons.csv",
        "score --labels pairs.csv --truth halves.csv --index all",
        "study --algorithm ward --k 1:3 --index silhouette,cip,dbcv",
    ],
    ids=lambda line: line.split()[0],
)
def test_every_command_answers_or_names_the_cause(points, line, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(points).add_prefix("x")
    table.assign(label=HALVES[: len(points)]).to_csv("points.csv", index=False)
    for name, labels in LABELINGS.items():
        pd.Series(labels[: len(points)], name="cluster").to_csv(f"{name}.csv", index=False)
    name, *options = line.split()
    outcome = command(name, "points.csv", *options)
    if outcome.status:
        assert len(points) < 6 or len(np.unique(points, axis=0)) == 1, outcome.err
        assert (outcome.status, outcome.out) == (2, "")
        assert outcome.err.splitlines()[-1].startswith("clustval: ")
    else:
        assert outcome.out
        assert not {"nan", "None"} & set((outcome.out + outcome.err).split())
        if "--save" in options:
            assert json.loads(command("assign", "model", "points.csv", "--json").out)["holds"]
