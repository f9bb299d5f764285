"""Whole commands, start-up included."""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import Row, blobs, ratio_row, seconds, timed
from clustval.cli import COMMANDS
from clustval.cli.first_run import NOTICE
from clustval.runtime.settings import usable_cores

ROWS = 300
# A third and 40% of what 0.1.0 takes on two cores of the machine of the published figures.
FIRST_RUN_SECONDS = {"score": 2.3, "choose": 7.5}
ARGUMENTS = {
    "choose": "points.csv",
    "assign": "model points.csv",
    "diagnose": "labelled.csv --labels label",
    "clusterability": "points.csv",
    "sweep": "points.csv",
    "score": "labelled.csv --labels label",
    "compare": "compared.csv --labels label --labels halves",
    "robustness": "points.csv --k 2:6",
    "study": "rings --sets 1 --k 2:6 --index silhouette --index cip",
    "indices": "",
    "compile": "",
}
# What a user of scikit-learn would write. Like the command, it gives three indices.
SCRIPT = """
import pandas as pd
from sklearn import metrics

X = pd.read_csv("labelled.csv")
labels = X.pop("label")
for name in ("silhouette", "calinski_harabasz", "davies_bouldin"):
    print(name, getattr(metrics, f"{name}_score")(X, labels))
"""


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(folder)
        python(folder, *call("choose"), "--save", "model")
        yield Row("`clustval --help`", seconds(warm_time(folder, "-m", "clustval", "--help")))
        for name in (each.__name__ for each in COMMANDS if each.__name__ != "compile"):
            work, took = f"`{shlex.join(call(name)[1:])}`", warm_time(folder, *call(name))
            if name == "score":
                script = warm_time(folder, "-c", SCRIPT)
                yield ratio_row(f"{work}, {ROWS} x 4", took, "pandas and scikit-learn", script, 1)
            else:
                yield Row(work, seconds(took))
        yield from (first_run(folder, name) for name in ("score", "choose", "compile"))


def write_tables(folder):
    X, y = blobs(ROWS, 4, 3)
    table = pd.DataFrame(X, columns=list("abcd"))
    table.to_csv(folder / "points.csv", index=False)
    table.assign(label=y).to_csv(folder / "labelled.csv", index=False)
    table.assign(label=y, halves=y // 2).to_csv(folder / "compared.csv", index=False)


def first_run(folder, name):
    """It compiles in several processes, so this is the time on the wall."""
    cache, start = folder / f"{name}-cache", time.perf_counter()
    python(folder, *call(name), NUMBA_CACHE_DIR=str(cache))
    took, compiled = time.perf_counter() - start, len(list(cache.rglob("*.nbc")))
    work = f"the first `clustval {name}`, elapsed on {usable_cores()} cores"
    row, limit = Row(work, seconds(took), "", f"{compiled} kernels"), FIRST_RUN_SECONDS.get(name)
    return replace(row, target=seconds(limit), met=took <= limit) if limit else row


def call(name):
    return "-m", "clustval", name, *ARGUMENTS[name].split()


def warm_time(folder, *arguments):
    """The least time of a few runs, which are repeated if the last one had to compile."""
    run = partial(python, folder, *arguments)
    took, said = timed(run, children_clock, patience=2)
    return timed(run, children_clock, patience=2)[0] if NOTICE in said else took


def python(folder, *arguments, **variables):
    """Run Python in the folder, and return what it wrote to standard error."""
    variables["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    command, environment = [sys.executable, *arguments], os.environ | variables
    run = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    )
    return run.stderr


def children_clock():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
