import io
import subprocess
import sys

import numba
import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.cli.first_run import NOTICE, announced_compiling
from clustval.cli.output import tell

DEFAULTS = ["silhouette", "cip", "grid_valley"]


@pytest.fixture(autouse=True)
def table(blobs, tmp_path, monkeypatch):
    """points.csv and labelled.csv, in the working folder."""
    monkeypatch.chdir(tmp_path)
    points, labels = blobs()
    frame = pd.DataFrame(points.round(3), columns=["x", "y"])
    frame.insert(0, "id", [f"{row:05d}" for row in range(len(frame))])
    frame.to_csv("points.csv", index=False)
    frame = frame.assign(good=labels, poor=labels // 2)
    frame.to_csv("labelled.csv", index=False)
    return frame


def test_score_as_json(command, table):
    options = ["--labels", "poor", "--truth", "good", "--json"]
    scores = command("score", "labelled.csv", *options).json["scores"]
    assert list(scores) == [*DEFAULTS, "adjusted_rand"]
    assert scores == pytest.approx(cv.evaluate(table[["x", "y"]], table.poor, truth=table.good))


def test_json_has_null_for_undefined_and_text_for_infinity(command):
    pd.DataFrame({"x": [0.5, 0.5, 7.5, 7.5], "one": 0, "two": [0, 0, 1, 1]}).to_csv("tiny.csv")
    options = ["score", "tiny.csv", "--columns", "x", "--index", "ch", "--json", "--labels"]
    assert command(*options, "one").json["scores"] == {"calinski_harabasz": None}
    assert command(*options, "two").json["scores"] == {"calinski_harabasz": "inf"}


def test_sweep_as_json(command):
    found = command("sweep", "points.csv", "--k", "2:5", "--json").json
    assert (found["k"], found["best"]) == (3, dict.fromkeys(DEFAULTS, 3))
    assert [each["k"] for each in found["candidates"]] == [2, 3, 4, 5]


def test_compare_as_json(command):
    found = command(
        "compare", "labelled.csv", "--labels", "poor", "--labels", "good", "--json"
    ).json
    assert (found["k"], found["best"]) == (3, dict.fromkeys(DEFAULTS, "good"))


def test_compare_takes_one_file_of_all_runs_and_matches_its_rows(command, table):
    table[["id", "poor", "good"]][::-1].to_csv("runs.csv", index=False)
    found = command("compare", "points.csv", "--labels", "runs.csv", "--json").json
    assert [each["name"] for each in found["candidates"]] == ["poor", "good"]
    assert found["best"] == dict.fromkeys(DEFAULTS, "good")


def test_a_run_that_the_indices_pass_over_is_named(command, table):
    table[["good"]].assign(half=table["good"][::2]).to_csv("runs.csv", index=False)
    assert "pass over half" in command("compare", "points.csv", "--labels", "runs.csv").err


def test_named_indices_that_agree_are_the_answer(command):
    options = ["sweep", "points.csv", "--k", "2:5", "--json", "--index", "banfield_raftery"]
    assert command(*options).json["k"] == 5
    assert command(*options, "--index", "cip").json["k"] == 3


@pytest.mark.parametrize("name", ["choose", "sweep"])
def test_labels_and_report_are_written(name, command, table, tmp_path, monkeypatch):
    arguments = [name, "points.csv", "--labels-out", "out.csv", "--report", "a b.html", "--json"]
    monkeypatch.setattr(sys, "argv", ["clustval", *arguments])
    found = command(*arguments).json
    assert found["k"] == found["best"]["silhouette"] == 3
    written = pd.read_csv("out.csv", dtype={"id": str})
    assert list(written) == ["id", "x", "y", "cluster", "certainty"]
    assert written["id"].tolist() == table["id"].tolist()
    assert cv.agreement(table["good"], written["cluster"]) == 1
    assert written["certainty"].min() > 0.9
    page = (tmp_path / "a b.html").read_text(encoding="utf-8")
    assert f"clustval {name} points.csv --labels-out out.csv --report &#39;a b.html&#39;" in page


def test_the_answer_goes_to_standard_output_and_notes_to_standard_error(command):
    outcome = command("choose", "points.csv")
    assert outcome.out.startswith("3 clusters")
    assert "stability" in outcome.out
    assert "Left out: id" in outcome.err
    assert outcome.err.removeprefix(NOTICE + "\n").startswith("\n")  # to part it from the table
    assert "Left out" not in outcome.out
    assert "\x1b" not in outcome.out + outcome.err


def test_a_terminal_gets_colours(command, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[" in command("score", "labelled.csv", "--labels", "good").out


def test_a_stream_that_lacks_block_characters_gets_ascii(command, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", stream)
    assert command("sweep", "points.csv", "--k", "2:4", "--index", "cip").status == 0
    assert b"* #####" in stream.buffer.getvalue()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("choose absent.csv", "absent.csv"),
        ("choose points.csv --sed 1", "--seed"),
        ("choose points.csv --seed -1", "at least 0"),
        ("choose points.csv --columns z", "'z'"),
        ("sweep points.csv --k 9:2", "--k 9:2"),
        ("sweep points.csv --algorithm kmaens", "'kmeans'"),
        ("sweep points.csv --index silhoette", "'silhouette'"),
        ("sweep points.csv --index ancv:neighbours=3", "n_neighbors"),
        ("sweep points.csv --memory lots", "256MB"),
        ("sweep points.csv --grid eps", "name=value"),
        ("score points.csv", "--labels"),
        ("score labelled.csv --labels god", "'good'"),
        ("score labelled.csv --labels good --index adjusted_rand", "--truth"),
        ("compare labelled.csv --labels good", "at least twice"),
    ],
)
def test_bad_input_gives_status_2_and_names_the_cause(command, line, cause):
    outcome = command(*line.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
    assert "Traceback" not in outcome.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("choose points.csv --labels-out points.csv", "it is an input"),
        ("choose points.csv --report ./points.csv", "it is an input"),
        ("sweep points.csv --labels-out out.doc", ".xlsx"),
        ("sweep points.csv --report out.pdf", ".html"),
        ("sweep points.csv --report absent/out.html", "no folder"),
        ("score points.csv --labels labelled.csv:good --report labelled.csv", "it is an input"),
    ],
)
def test_output_paths_are_refused_before_anything_is_read(command, line, cause, monkeypatch):
    monkeypatch.setattr("clustval.tables.read_table", pytest.fail)
    outcome = command(*line.split())
    assert outcome.status == 2
    assert cause in outcome.err


def test_importing_and_help_load_nothing_heavy():
    code = """
import sys, clustval
from clustval.cli import run
for name in ([], ["choose"], ["sweep"], ["score"], ["compare"]):
    assert run([*name, "--help"]) == 0
print("Loaded:", *{"sklearn", "matplotlib", "numba", "pandas", "scipy"} & set(sys.modules))
"""
    out = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "--labels-out" in out
    assert out.splitlines()[-1] == "Loaded:"


def test_choosing_does_not_wait_for_scikit_learn(tmp_path):
    cv.datasets.example().drop(columns="segment").to_csv(tmp_path / "shop.csv", index=False)
    code = """
import sys
from clustval.cli import run
assert run(["choose", sys.argv[1]]) == 0
print("Loaded:", *{"sklearn", "matplotlib"} & set(sys.modules))
"""
    out = subprocess.check_output([sys.executable, "-c", code, tmp_path / "shop.csv"], text=True)
    assert "4 clusters" in out
    assert out.splitlines()[-1] == "Loaded:"


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    double = numba.njit(lambda x: 2 * x)
    for expected in ([NOTICE], []):
        with announced_compiling(tell):
            double(1), double(np.float64(1))
        assert capsys.readouterr().err.splitlines() == expected


def test_several_labelings_may_follow_one_option(command):
    apart = command("compare", "labelled.csv", "--labels", "good", "--labels", "poor")
    assert apart.status == 0
    assert command("compare", "labelled.csv", "--labels", "good,poor").out == apart.out
