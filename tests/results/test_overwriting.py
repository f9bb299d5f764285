"""A result replaces an earlier one of its kind, and never the table that it came from."""

import numpy as np
import pandas as pd
import pytest

import clustval as cv

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)) + 20 * np.eye(2).repeat(20, 0))


@pytest.fixture(scope="module")
def verdict():
    return cv.choose(TABLE)


@pytest.mark.parametrize("method", ["report", "save"])
@pytest.mark.parametrize(("name", "write"), [("t.csv", TABLE.to_csv), ("t.xlsx", TABLE.to_excel)])
def test_a_table_is_not_replaced(verdict, tmp_path, method, name, write):
    write(path := tmp_path / name)
    before = path.read_bytes()
    with pytest.raises(cv.InputError, match="may be an input"):
        getattr(verdict, method)(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("method", ["report", "save"])
def test_an_empty_file_and_an_earlier_result_are(verdict, tmp_path, method):
    (path := tmp_path / "result").touch()
    for _ in range(2):
        assert getattr(verdict, method)(path).stat().st_size > 0
