"""From a table to a matrix ready for clustering."""

import tempfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, blobs, memory_row, seconds, timed
from benchmarks.shapes import survey
from clustval.tables import encode, read_table

LIMIT = 1
LEVELS = (40, 45, 50, 55, 60)
LIBRARY_MB, COMMAND_MB = 1000, 1500  # a command also holds the file and its table


def rows():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(blobs(1_000_000, 20, 8)[0]).add_prefix("m")
    yield reading("numbers at full precision", numbers)
    numbers = numbers.round(4)
    yield reading("numbers with four decimals", numbers)
    mixed = numbers.assign(
        m0=[f"C{row:07}" for row in range(len(numbers))],
        m1=rng.choice(["North", "South", "East"], len(numbers)),
        m2=rng.choice(["yes", "no"], len(numbers)),
    )
    yield reading("an identifier, two categories and numbers", mixed)
    yield reading("the same with 5% gaps to fill", mixed.mask(rng.random(mixed.shape) < 0.05))
    yield from many_categories()


def many_categories():
    frame, labels = survey(1_000_000, LEVELS)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.01).assign(group=labels)
    with tempfile.TemporaryDirectory() as folder:
        whole, few, out = (str(Path(folder, f"{name}.csv")) for name in ("whole", "few", "out"))
        frame.to_csv(whole, index=False)
        frame[:1000].to_csv(few, index=False)
        frame.to_pickle(saved := Path(folder, "frame.pickle"))
        score = "['score', X, '--labels', 'group', '--index', 'calinski_harabasz']"
        for work, statement in {
            "`choose`": "cv.choose(X, n_jobs=1)",
            "`score`": "cv.score(X, 'group', 'calinski_harabasz', n_jobs=1)",
            "`clustval choose`": f"assert not run(['choose', X, '--labels-out', {out!r}])",
            "`clustval score`": f"assert not run({score})",
        }.items():
            is_command = "run(" in statement
            small, large = (repr(few), repr(whole)) if is_command else ("F[:1000]", "F")
            setup = (
                "import pandas as pd, clustval as cv; from clustval.cli import run\n"
                f"F = pd.read_pickle({str(saved)!r}); X = {small}\n{statement}\nX = {large}"
            )
            work += ", 1,000,000 x 20 columns of 40 to 60 categories, 1% gaps"
            yield memory_row(work, setup, statement, COMMAND_MB if is_command else LIBRARY_MB)


def one_reading_thread():
    """Since 3.1, pandas reads a large file on several."""
    has_threads = hasattr(pd.options.mode, "max_threads")
    return pd.option_context("mode.max_threads", 1) if has_threads else nullcontext()


def reading(contents, frame):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        frame.to_csv(path, index=False)
        ours, _ = timed(lambda: len(encode(read_table(path)).values), patience=4)
        with one_reading_thread():
            peer, _ = timed(lambda: len(pd.read_csv(path)), patience=3)
    return Row(
        f"read and prepare 1,000,000 x 20: {contents}",
        seconds(ours),
        f"pandas.read_csv, {seconds(peer)}",
        f"{ours / peer:.2f} times as long",
        f"at most {LIMIT}",
        ours <= LIMIT * peer,
    )
