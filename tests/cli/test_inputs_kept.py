"""No command writes over a file that it reads, by any of that file's names."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.studies.store import SAVED_FILES

STUDY = "--k=2:3 --index=silhouette"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    labels = np.arange(30) % 2
    points = np.random.default_rng(0).normal(size=(30, 2)) + 9 * labels[:, None]
    table = pd.DataFrame(points, columns=["x", "y"]).assign(label=labels)
    for folder in ("tables", "linked", "out"):
        Path(folder).mkdir()
    for name in ("a.csv", "a.html", "tables/picks.csv"):
        table.to_csv(name, index=False)
    Path("plugin.html").write_text("pass")
    try:
        Path("soft.csv").symlink_to("a.csv")
        Path("linked/a.csv").symlink_to("../tables/picks.csv")
        Path("out/summary.png").symlink_to("../a.csv")
        os.link("a.csv", "hard.csv")
    except OSError:
        pytest.skip("needs links")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "line",
    [
        "choose a.csv --labels-out tables/../a.csv",
        "choose a.csv --labels-out soft.csv",
        "choose soft.csv --labels-out a.csv",
        "choose a.csv --labels-out hard.csv",
        "choose ~/a.csv --labels-out a.csv",
        "choose - --labels-out a.csv",
        "sweep a.html --sample-weight a.csv:label --labels-out a.csv",
        "robustness a.html --report a.html",
        "score a.csv --labels label --truth a.html:label --report a.html",
        "compare a.csv --labels label --labels a.html:label --report a.html",
        "study tables --out tables",
        "study tables/picks.csv --out new/../tables",
        "study linked --out tables",
        "study a.csv --out out",
        "study a.html --report a.html",
        "study a.csv --plugin plugin.html --report plugin.html",
    ],
)
def test_an_input_is_refused_as_an_output_before_any_work(command, line, monkeypatch):
    before = contents()
    with open("a.csv") as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        outcome = command(*line.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert "it is an input" in outcome.err
    assert contents() == before


def test_a_study_may_be_saved_beside_its_input(command):
    before = {*os.listdir(), ".cache", ".config"}  # matplotlib makes these in a new home folder
    assert command("study", "a.csv", "--out", ".", *STUDY.split()).status == 0
    assert {"picks.csv", "summary.png"} < set(os.listdir()) - before <= {*SAVED_FILES, "progress"}


def test_a_study_in_python_keeps_its_inputs_too():
    study, before = cv.study("tables", k=[2, 3], indices="silhouette"), contents()
    with pytest.raises(cv.InputError, match="it is an input"):
        study.save("tables")
    assert contents() == before
