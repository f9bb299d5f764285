"""The pickles that commit 569d68b wrote, by write_pickles.py, open as what they were."""

import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clustval as cv

ARCHIVE = zipfile.ZipFile(Path(__file__).with_name("pickles.zip"))
EXPECTED = json.loads(ARCHIVE.read("expected.json"))
pytestmark = pytest.mark.skipif(
    int(pd.__version__.split(".")[0]) < 3, reason="pandas 2 cannot read the frames of pandas 3"
)


@pytest.fixture
def loaded(tmp_path):
    def load(name):
        (tmp_path / name).write_bytes(ARCHIVE.read(name))
        return cv.load(tmp_path / name)

    return load


def named(*starts):
    return [name for name in EXPECTED if name.startswith(starts)]


@pytest.mark.parametrize("name", named("auto", "fuzzy", "linear", "tree"))
def test_estimators_predict_as_they_did(loaded, name):
    estimator, rows = loaded(name), np.array(EXPECTED[name]["rows"])
    given = pd.DataFrame(rows, columns=["a", "b"]) if "frame" in name else rows
    assert estimator.predict(given) == pytest.approx(EXPECTED[name]["predicted"], rel=1e-12)


@pytest.mark.parametrize("name", named("partition"))
def test_partitions_keep_labels_and_memberships(loaded, name):
    partition, old = loaded(name), EXPECTED[name]
    assert partition.labels.tolist() == old["labels"]
    assert partition.sizes.sum() == sum(label != -1 for label in old["labels"])
    if old["soft"]:
        assert partition.memberships == pytest.approx(np.array(old["soft"]), abs=1e-12)


@pytest.mark.parametrize("name", named("table"))
def test_tables_keep_their_cells_and_can_be_clustered(loaded, name):
    table = loaded(name)
    assert table.used == EXPECTED[name]["used"]
    assert table.source.verbatim().to_csv() == EXPECTED[name]["cells"]
    assert cv.cluster(table, "kmeans", k=3).sizes.tolist() == [20, 20, 20]


KEPT = {
    "evaluation": ["scores"],
    "comparison": ["best"],
    "robustness": ["k"],
    "study": [],
    "verdict": ["k", "confidence", "levels", "runner_up", "best", "explanation"],
}


@pytest.mark.parametrize("name", named(*KEPT))
def test_results_say_what_they_said(loaded, name):
    result, kind = loaded(name), name.split("-")[0]
    assert type(result) is getattr(cv, kind.capitalize())
    new, old = result.to_dict(), EXPECTED[name]
    assert new.keys() >= old.keys()
    for key in KEPT[kind] or old.keys() - {"notes"}:
        assert new[key] == old[key]
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("name", ["verdict-frame", "evaluation-gower", "comparison-sklearn"])
def test_results_write_their_page(loaded, tmp_path, name):
    assert "<img" in loaded(name).report(tmp_path / "page.html").read_text(encoding="utf-8")


def test_stability_is_kept_or_worked_out(loaded):
    stored = [each["stability"] for each in EXPECTED["verdict-used"]["clusters"]]
    assert vars(loaded("verdict-used"))["stability"].tolist() == stored
    assert loaded("verdict").stability.min() > 0.9


def test_an_estimator_becomes_a_saved_model(loaded, tmp_path):
    estimator = loaded("auto")
    model = cv.load(estimator.verdict_.save(tmp_path / "model"))
    assert model.predict(estimator.verdict_.data.points.original).tolist() == list(
        estimator.labels_
    )
    with pytest.raises(cv.InputError, match="Call choose again"):
        loaded("verdict").predict([[0, 0]])


def test_a_candidate_can_cluster_again(loaded):
    candidate = loaded("candidate")
    assert (candidate.k, candidate.asked_k) == (3, 3)
    assert candidate.method(loaded("evaluation").data)(3).sizes.tolist() == [20, 20, 20]


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: [{"a": x}], lambda x: pd.Series([x])])
def test_nothing_else_is_run(tmp_path, wrap):
    (path := tmp_path / "other.pkl").write_bytes(pickle.dumps(wrap(MakesFolder(tmp_path / "ran"))))
    with pytest.raises(cv.InputError, match=r"it holds \w+\.mkdir"):
        cv.load(path)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_or_missing_file_is_named(tmp_path):
    (path := tmp_path / "cut.pkl").write_bytes(ARCHIVE.read("verdict")[:3000])
    with pytest.raises(cv.InputError, match=r"cut\.pkl: it is damaged"):
        cv.load(path)
    with pytest.raises(cv.InputError, match="Cannot read"):
        cv.load(tmp_path / "absent")
