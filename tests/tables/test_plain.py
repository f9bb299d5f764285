"""The quick screen passes only frames that the full reading would leave as they are."""

import numpy as np
import pandas as pd

from clustval.api.options import open_data
from clustval.data.metric import Metric
from clustval.tables import as_table
from clustval.tables.plain import is_plain_table, is_plainly_measured

N_ROWS = 60
NAMES = ["income", "visits", "size", "x1", "y", "0", "age", "weight", "depth", "price"]


def columns_of_every_kind(rng):
    rows, counts = np.arange(N_ROWS), rng.integers(0, 30, N_ROWS)
    return [
        counts,
        counts + 0.5,
        rng.normal(size=N_ROWS),
        rng.normal(size=N_ROWS).clip(0),
        np.full(N_ROWS, 4),
        rows,
        rows // 20,
        rng.permutation(rows) + 10**6,
        rng.integers(10**9, 2 * 10**9, N_ROWS),
        20240101 + counts % 28,
        np.where(rows < 4, 500, counts),
        np.where(rows < 4, -9, counts % 4 + 1),
    ]


def test_what_passes_the_screen_is_plain():
    rng, passed = np.random.default_rng(0), []
    for _ in range(200):
        kinds, names = columns_of_every_kind(rng), rng.choice(NAMES, 3, replace=False).tolist()
        frame = pd.DataFrame({name: kinds[rng.integers(len(kinds))] for name in names})
        passed.append(is_plainly_measured(frame))
        assert not passed[-1] or is_plain_table(as_table(frame), Metric()), frame
    assert 0.1 < np.mean(passed) < 0.9


def test_counts_pass_the_screen():
    counts = np.random.default_rng(0).poisson(6, (N_ROWS, 3))
    assert is_plainly_measured(pd.DataFrame(counts, columns=["visits", "orders", "returns"]))


def test_a_wide_frame_is_read_at_once_as_its_table_is():
    values = np.random.default_rng(0).normal(size=(12, 130))
    frame = pd.DataFrame(values, range(5, 17), copy=True).add_prefix("gene")
    quick, full = (open_data(X, {}, for_model=True)[0].points for X in (frame, as_table(frame)))
    frame.iloc[:] = 0
    np.testing.assert_array_equal(quick.values, values)
    pd.testing.assert_frame_equal(quick.original, full.original)
    ours, theirs = quick.provenance.encoding, full.provenance.encoding
    assert (ours.schema, ours.features) == (theirs.schema, theirs.features)
    np.testing.assert_array_equal(ours.donors.values, theirs.donors.values)
