"""A reader that leaves, and Windows' pipes and consoles, which are imitated."""

import errno
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import rich.console

from clustval.cli import run, streams

SWEEP = ["sweep", "points.csv", "--k=2:3", "--index=silhouette"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("points.csv", np.random.default_rng(0).normal(size=(40, 2)), delimiter=",")


@pytest.mark.skipif(os.name != "posix", reason="closes one end of a pipe")
def test_a_reader_that_has_left_both_streams_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "clustval", *SWEEP, "--labels-out=a.csv"]
    assert subprocess.call(arguments, stdout=writer, stderr=writer) == 0
    os.close(writer)
    assert os.path.exists("a.csv")


@pytest.mark.parametrize("extra", [[], ["--json"]])
def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch, extra):
    def refuse(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(streams, "IS_WINDOWS", True)
    with open(os.devnull, "w") as nowhere, pytest.MonkeyPatch.context() as patch:
        pipe = SimpleNamespace(write=refuse, flush=refuse, fileno=nowhere.fileno, isatty=bool)
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", pipe)
        assert run([*SWEEP, *extra, "--labels-out=a.csv"]) == 0
    assert os.path.exists("a.csv")


@pytest.mark.parametrize("arguments", [SWEEP, ["indices", "silhouette"]])
def test_a_legacy_console_gets_calls_and_no_escape_codes(monkeypatch, capfd, arguments):
    drawn = []
    renderer = SimpleNamespace(legacy_windows_render=lambda segments, _: drawn.extend(segments))
    monkeypatch.setitem(sys.modules, "rich._windows_renderer", renderer)
    monkeypatch.setitem(sys.modules, "rich._win32_console", SimpleNamespace(LegacyWindowsTerm=id))
    monkeypatch.setattr(rich.console, "WINDOWS", True)
    monkeypatch.setattr(rich.console, "detect_legacy_windows", lambda: True)
    monkeypatch.setattr(rich.console, "get_fileno", lambda _: 1)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert run(arguments) == 0
    assert "\x1b" not in capfd.readouterr().out + "".join(each.text for each in drawn)
    assert any(each.style and each.style.bold for each in drawn)
