"""Threads, forks, joblib, pickling, Ctrl-C, and a machine that lacks something."""

import gc
import io
import json
import multiprocessing
import os
import pickle
import shlex
import signal
import subprocess
import sys
import threading
import time
import tomllib
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.cli.interrupting import INTERRUPTED
from clustval.runtime.threads import stop_if_abandoned

pytestmark = pytest.mark.filterwarnings("error")
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, forks and resource limits")

LABELS = np.arange(600) % 3
POINTS = np.random.default_rng(0).normal(size=(600, 2)) + 8 * np.eye(3)[LABELS, :2]
RESULTS = {
    "evaluate": lambda: cv.evaluate(POINTS, LABELS, "all", truth=LABELS // 2),
    "sweep": lambda: cv.sweep(POINTS, ["kmeans", "fcm", "gmm"], [2, 3], ["cip", "xie_beni"]),
    "compare": lambda: cv.compare(POINTS, {"a": LABELS, "b": LABELS // 2}),
    "choose": lambda: cv.choose(POINTS[:100]),
    "robustness": lambda: cv.robustness(POINTS, [2, 3], fuzzifiers=[1.5, 2], n_init=1),
    "study": lambda: cv.study("rings", "ward", [2, 3], "cip", n_sets=1, max_rows=100),
}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(POINTS, columns=["x", "größe ń"]).to_csv("points.csv", index=False)


def python(code, **environment):
    arguments = [sys.executable, "-c", code]
    return subprocess.run(arguments, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_survives_pickling_and_is_strict_json(name):
    result = RESULTS[name]()
    stored, text = json.dumps(result.to_dict(), allow_nan=False), repr(result)
    copy = pickle.loads(pickle.dumps(result))
    assert (json.dumps(copy.to_dict()), repr(copy)) == (stored, text)


def swept(seed):
    indices = ["silhouette", "ancv", "gamma", "xie_beni"]
    return cv.sweep(
        POINTS, ["kmeans", "fcm"], [2, 3, 4], indices, random_state=seed, n_jobs=2
    ).table


def on_threads(function, items):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, items))


def after_forks(function, items):
    warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
    results = multiprocessing.get_context("fork").Queue()
    for item in items:
        multiprocessing.get_context("fork").Process(
            target=lambda item=item: results.put(function(item)), daemon=True
        ).start()
        yield results.get(timeout=60)


def under_joblib(function, items):
    return joblib.Parallel(2, timeout=120)(map(joblib.delayed(function), items))


@pytest.mark.parametrize(
    "run", [on_threads, pytest.param(after_forks, marks=on_posix), under_joblib]
)
def test_concurrent_calls_give_what_serial_ones_do(run):
    expected = [swept(seed) for seed in range(4)]
    assert all(a.equals(b) for a, b in zip(run(swept, range(4)), expected, strict=True))


def test_it_runs_with_no_writable_cache_folder():
    found = python(
        """
import tempfile

def refuse(*args, **kwargs):
    raise PermissionError

tempfile.TemporaryFile = refuse  # numba's test of a folder; permissions do not stop root
import clustval as cv
from clustval.data.column_kernels import column_ranges as kernel
from clustval.runtime.kernel_cache import can_keep
print(cv.score([0, 2, 10, 12], [0, 0, 1, 1], "calinski_harabasz"), can_keep(kernel))
"""
    )
    assert (found.stdout, found.stderr) == ("50.0 False\n", "")


@pytest.mark.parametrize(
    "line", ["indices", "indices calinski_harabasz", "sweep points.csv --k=3", "sweep --help"]
)
@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_survives_a_legacy_encoding(line, encoding, command, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    assert command(*line.split()).status == 0
    assert b"cluster" in stream.buffer.getvalue()


@pytest.mark.parametrize(
    ("module", "extra", "call"),
    [
        ("pyarrow", "parquet", lambda: cv.read_table("table.parquet")),
        ("arff", "arff", lambda: cv.read_table("table.arff")),
        ("distributed", "dask", lambda: cv.score(POINTS, LABELS, client="scheduler.json")),
        ("numba_cuda", "cuda", lambda: cv.score(POINTS, LABELS, device="cuda")),
    ],
)
def test_a_missing_extra_gives_the_command_that_installs_it(module, extra, call, monkeypatch):
    Path("table.parquet").write_bytes(b"PAR1\0")
    Path("table.arff").write_text("@relation r\n@attribute x numeric\n@data\n1\n")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(cv.InputError) as raised:
        call()
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    words = shlex.split(str(raised.value).partition("run: ")[2])
    assert words == ["pip", "install", *project["optional-dependencies"][extra]]


@on_posix
@pytest.mark.parametrize(
    "output",
    [
        *(f"--labels-out=a.{end}" for end in ("csv", "xlsx", "parquet")),
        "--report=a.html",
        "--save=a.model",
    ],
)
def test_a_full_disk_is_a_clear_error_and_leaves_the_old_file(output, command):
    import resource

    option, _, name = output.partition("=")
    arguments = ["choose" if option == "--save" else "sweep", "points.csv", "--k=3", output]
    path = Path(name)
    assert command(*arguments).status == 0
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (min(4096, len(before) // 2), limits[1]))
    try:
        with warnings.catch_warnings(action="ignore", category=ResourceWarning):
            outcome = command(*arguments)
            gc.collect()  # xlsxwriter leaves its scratch file open
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.status == 2
    assert f"Cannot write {path}" in outcome.err
    assert (set(os.listdir()), path.read_bytes()) == ({"points.csv", path.name}, before)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_a_clear_error():
    with open("/dev/full", "w") as full:
        arguments = [sys.executable, "-m", "clustval", "--help"]
        found = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (found.returncode, found.stderr) == (2, "clustval: No space left on device.\n")


@pytest.fixture
def interruptible():
    """A shell starts its background jobs with Ctrl-C ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@on_posix
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_stops_the_workers_and_leaves_no_file(command):
    def press_and_work_on(item):
        if item == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(6000):
            stop_if_abandoned()
            time.sleep(0.01)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "clustval.results.display.comparisons.refitted_stability",
            lambda data, _: list(data.settings.map(press_and_work_on, range(2))),
        )
        threads = set(threading.enumerate())
        outcome = command("sweep", "points.csv", "--k=3", "--report=a.html", "--n-jobs=2")
    assert (outcome.status, os.listdir()) == (INTERRUPTED, ["points.csv"])
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)
        assert not thread.is_alive()


STUBBORN_WORK = {
    "a long compiled call": "timer.start(); hashlib.pbkdf2_hmac('sha1', b'', b'', 2**30)",
    "a busy thread": "threading.Thread(target=time.sleep, args=[600]).start(); press()",
    "a callback that swallows it": "ctypes.CFUNCTYPE(None)(press)(); time.sleep(600)",
    "an error that follows": "ctypes.CFUNCTYPE(None)(press)(); raise RuntimeError",
}


@on_posix
@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("work", STUBBORN_WORK)
def test_ctrl_c_ends_the_command_quietly_despite(work):
    code = f"""
import ctypes, hashlib, signal, threading, time
from clustval import cli

def press():
    signal.raise_signal(signal.SIGINT)

def stubborn():
    timer = threading.Timer(0.05, press)
    {STUBBORN_WORK[work]}

cli.app.command(stubborn)
cli.main(["stubborn"])
"""
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (found.returncode, found.stderr) == (INTERRUPTED, b"")


def test_files_are_written_though_the_reader_of_the_answer_has_left(command, monkeypatch):
    def refuse(*_, **__):
        raise BrokenPipeError

    monkeypatch.setattr("builtins.print", refuse)
    command("sweep", "points.csv", "--k=3", "--report=a.html", "--labels-out=a.csv")
    assert set(os.listdir()) == {"points.csv", "a.html", "a.csv"}
