"""Timing, memory and data for the suites."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

# On one thread, processor time is the wall time of a quiet machine, and steadier on a busy one.
CLOCK = time.process_time
MERIT_SLACK = 0.01


@dataclass(frozen=True)
class Row:
    """One line of results. `met` is None where there is no target."""

    work: str
    ours: str
    peer: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None


def timed(function, clock=CLOCK, patience=1.0):
    """Return the least time of several calls, and the result. Slow calls are made only once."""
    best, spent, calls = math.inf, 0.0, 0
    while spent < patience and calls < 200:
        start = clock()
        result = function()
        took = clock() - start
        best, spent, calls = min(best, took), spent + took, calls + 1
    return best, result


def race(work, ours, peer_name, peer, target=None, rtol=1e-6, merit=None):
    """Time two functions, check that their values agree (unless rtol is None) and give the ratio.

    Where the two may rightly differ, `merit` rates each result in place of that check.
    Ours is called once beforehand, so that compiling is not timed.
    """
    ours()
    our_time, our_value = timed(ours)
    peer_time, peer_value = timed(peer)
    row = ratio_row(work, our_time, peer_name, peer_time, target)
    if merit is not None:
        worse = shortfall(merit(our_value), merit(peer_value))
        return replace(row, result=row.result + worse, met=row.met and not worse)
    if rtol is not None:
        np.testing.assert_allclose(our_value, peer_value, rtol=rtol, err_msg=work)
    return row


def shortfall(our_merit, peer_merit):
    """Return a remark if our result is the worse one, since its speed then proves little."""
    is_worse = our_merit < peer_merit - MERIT_SLACK
    return f" (but worse: {our_merit:.2f} against {peer_merit:.2f})" * bool(is_worse)


def ratio_row(work, our_time, peer_name, peer_time, target=None):
    ratio = peer_time / our_time
    return Row(
        work,
        seconds(our_time),
        f"{peer_name}, {seconds(peer_time)}",
        f"{ratio:.{0 if ratio >= 20 else 1 if ratio >= 2 else 2}f}x",
        "" if target is None else f"{target:.2g}x" if target < 10 else f"{target:.0f}x",
        None if target is None else ratio >= target,
    )


def megabytes(field):
    """This process's memory now (VmRSS) or at its peak (VmHWM), on Linux."""
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def memory_row(work, setup, statement, limit_mb):
    """Run both snippets in a fresh process, and give the peak that `statement` adds (Linux)."""
    script = (
        f"{setup}\n"
        "import time\n"
        "from benchmarks.harness import megabytes\n"
        "open('/proc/self/clear_refs', 'w').write('5')\n"
        "before, start = megabytes('VmRSS'), time.process_time()\n"
        f"{statement}\n"
        "print(time.process_time() - start, megabytes('VmHWM') - before)"
    )
    output = subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE)
    took, peak = map(float, output.stdout.split()[-2:])
    return Row(work, seconds(took), "", f"{peak:.0f} MB", f"under {limit_mb} MB", peak < limit_mb)


def run_r(script):
    """Run an R script and return the JSON that it prints, or None if R is not installed."""
    if not (rscript := shutil.which("Rscript")):
        return None
    output = subprocess.run(
        [rscript, "-"], input=script, text=True, check=True, stdout=subprocess.PIPE
    )
    return json.loads(output.stdout.strip().splitlines()[-1])


def data_folder():
    """The folder of public benchmark sets given with --data, or None."""
    return Path(folder) if (folder := os.environ.get("CLUSTVAL_DATA")) else None


def blobs(n, d, k, seed=0):
    """Return k Gaussian clusters of about equal size, and their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=n)
    return rng.uniform(-10, 10, (k, d))[labels] + rng.normal(size=(n, d)), labels


def seconds(value):
    return f"{value:.3g} s" if value >= 0.1 else f"{1000 * value:.3g} ms"


def topics(n, d, k, seed=0):
    """Unit vectors in topics whose shares fall as 1 / (rank + 8), about twelve to a family."""
    rng = np.random.default_rng(seed)
    families = rng.normal(size=(k // 12, d))
    centers = 0.6 * families[rng.integers(len(families), size=k)] + 0.8 * rng.normal(size=(k, d))
    shares = 1 / (np.arange(k) + 8)
    labels = rng.choice(k, n, p=shares / shares.sum())
    X = rng.standard_normal((n, d), np.float32)
    for rows in np.array_split(np.arange(n), 1 + n // 10_000):
        block = 1.1 * X[rows] + centers[labels[rows]]
        X[rows] = block / np.linalg.norm(block, axis=1, keepdims=True)
    return X, labels
