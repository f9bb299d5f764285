"""The manual's command lines run, on small files of the names that they use."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import clustval as cv
from clustval.indices.registry import INDICES

ROOT = Path(__file__).parents[2]
# A line of a block, or a whole command between backticks, which has more than options.
COMMAND = re.compile(r"^(?:\$ )?(clustval [a-z]+ .*)$|`(clustval [a-z]+ [^-`][^`]*)`", re.M)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
TEXTS = {
    page.name: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if page.name != "performance.md"  # the benchmarks run its commands
}
STAND_INS = {"FILE": "soft.csv", "NAME": "silhouette", "cuda": "cpu"}


def commands_in(text):
    lines = "\n".join(code for language, code in BLOCK.findall(text) if language != "python")
    found = COMMAND.findall(lines) + [each for each in COMMAND.findall(text) if each[1]]
    return list(dict.fromkeys(map("".join, found)))


PAGES = {name: lines for name, text in TEXTS.items() if (lines := commands_in(text))}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = cv.datasets.example(n_rows=100)
    customers, segments = known.drop(columns="segment"), known["segment"]
    runs = pd.DataFrame({"run_a": segments, "run_b": customers["age"] > 40})
    vectors = (customers / customers.std()).to_numpy()
    shares = pd.DataFrame(
        np.random.default_rng(0).dirichlet([1, 1, 1], 100), columns=["u1", "u2", "u3"]
    )
    Path("my-tables").mkdir()
    tables = {
        "customers": customers.join(runs),
        "data": customers.assign(cluster=segments),
        "export": customers,
        "iris": load_iris(as_frame=True).data[::3],
        "known": segments,
        "my-tables/first": customers.assign(label=segments),
        "runs": runs,
        "soft": customers.join(shares),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
    customers.to_excel("customers.xlsx", index=False)
    np.save("embeddings.npy", vectors)
    (plugin,) = (code for _, code in BLOCK.findall(TEXTS["study.md"]) if "def nearest_gap" in code)
    Path("nearest_gap.py").write_text(plugin, encoding="utf-8")


@pytest.fixture(autouse=True)
def small_studies(monkeypatch):
    """Generate few sets of few rows, and forget a plugin's index afterwards."""
    monkeypatch.setattr(
        "clustval.studies.sources.generate",
        lambda kind, **seed: cv.datasets.generate(kind, n_rows=50, **seed),
    )
    monkeypatch.setattr("clustval.api.study.CLUSTERED_KINDS", ["round"])
    monkeypatch.setattr(
        "clustval.studies.sources.case_study",
        lambda name, **seed: cv.datasets.case_study(name, **seed)[:12],
    )
    monkeypatch.setattr(INDICES, "_entries", {each.name: each for each in INDICES})


@pytest.mark.parametrize("page", PAGES)
def test_commands_run(page, command):
    for line in PAGES[page]:
        _, *arguments = (STAND_INS.get(word, word) for word in shlex.split(line))
        outcome = command(*arguments)
        assert outcome.status == 0, f"{line}\n{outcome.err}"
        assert outcome.out


def test_the_output_that_is_shown_is_what_the_command_prints(command):
    (shown,) = (code for _, code in BLOCK.findall(TEXTS["reports.md"]) if code.startswith("$ "))
    line, _, output = shown.partition("\n")
    cv.datasets.example().drop(columns="segment").to_csv("customers.csv", index=False)
    assert command(*shlex.split(line)[2:]).out == output
