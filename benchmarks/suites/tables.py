"""From a CSV file to a matrix ready for clustering, against parsing alone."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, blobs, seconds, timed
from clustval.tables import encode, read_table

LIMIT = 1.5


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


def reading(contents, frame):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        frame.to_csv(path, index=False)
        ours, _ = timed(lambda: len(encode(read_table(path)).values), patience=4)
        peer, _ = timed(lambda: len(pd.read_csv(path)), patience=3)
    return Row(
        f"read and prepare 1,000,000 x 20: {contents}",
        seconds(ours),
        f"pandas.read_csv, {seconds(peer)}",
        f"{ours / peer:.2f} times as long",
        f"at most {LIMIT}",
        ours <= LIMIT * peer,
    )
