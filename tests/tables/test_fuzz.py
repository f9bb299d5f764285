"""Any file gives a table or an InputError, and a well-formed one gives its own numbers."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustval.runtime.errors import InputError
from clustval.tables import encode, read_table, write_labels

pytestmark = pytest.mark.filterwarnings("error")
quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)

NUMBERS = ["0", "1", "2", "-3", "007", "1.5", "1,234", "1.234", "1e400", "1e308", "9" * 20, "inf"]
WORDS = ["NA", "True", "x", "id", "label", "Total", "2024-01-31", "(4)", "$5", "7kg", "é", "=a"]
CELLS = [*NUMBERS, *WORDS, "", "-", ".", "#"]
PIECES = [*CELLS, *',,,;\t |"\n\n\n\r\0\ufeff']
scraps = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
grids = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.sampled_from(CELLS), min_size=width, max_size=width), max_size=9
    ).map(lambda rows: "\n".join(map(";".join, rows)))
)


@quick
@given(st.one_of(scraps.map(str.encode), grids.map(str.encode), st.binary()))
def test_any_file_is_read_and_written_or_refused(content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.csv").write_bytes(content)
        try:
            table = read_table(Path(folder, "in.csv"))
            values = encode(table).values
        except InputError:
            return
        assert len(values) == len(table)
        assert np.isfinite(values).all()
        for name in ("out.csv", "out.parquet", "out.xlsx"):
            write_labels(table, Path(folder, name), {"cluster": np.zeros(len(table), int)})


@quick
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(6, 30), st.integers(1, 4)),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    notes=st.lists(st.text('ab,;"\n\t| 1é', max_size=8).map("n{}".format), min_size=1),
)
def test_numbers_beside_any_text_come_back(seed, shape, separator, decimal, notes):
    values = np.random.default_rng(seed).normal(0, 500, shape).round(2)
    names = [f"m{place}" for place in range(shape[1])]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["note", *names])
    for place, row in enumerate(values):
        writer.writerow([notes[place % len(notes)], *(str(v).replace(".", decimal) for v in row)])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.csv").write_bytes(text.getvalue().encode())
        np.testing.assert_allclose(read_table(Path(folder, "in.csv")).frame[names], values)
