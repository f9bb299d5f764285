import errno
import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clustval.runtime.errors import InputError
from clustval.tables import as_table, atomic_path, check_output, read_table, write_labels

TABLE = (
    "id,amount,cluster,note\n"
    '007,1.50,a,"two\nlines, one cell"\n'
    "010,n/a,b,=1+1\n"
    "012,-3e2,a,-\n"
    "013,4,b,@home\n"
)
ADDED = {"cluster": np.array([0, 1, 0, -1]), "certainty": np.array([1, 0.5, 0.25, np.nan])}


def test_cells_stay_as_they_were_but_for_formulas(read, tmp_path):
    names = write_labels(read(TABLE), tmp_path / "out.csv", ADDED)
    assert names == ["cluster_2", "certainty"]
    assert (tmp_path / "out.csv").read_text() == (
        "id,amount,cluster,note,cluster_2,certainty\n"
        '007,1.50,a,"two\nlines, one cell",0,1.0\n'
        "010,n/a,b,'=1+1,1,0.5\n"
        "012,-3e2,a,-,0,0.25\n"
        "013,4,b,'@home,-1,\n"
    )


def test_a_european_file_stays_european(read, tmp_path):
    table = read("Bericht\n\nGröße;=x\n1,5;-2,5\n2,5;1,5\n".encode("cp1252"))
    write_labels(table, tmp_path / "out.csv", {"certainty": [0.5, 1]})
    lines = (tmp_path / "out.csv").read_text("utf-8").splitlines()
    assert lines == ["\ufeffGröße;'=x;certainty", "1,5;-2,5;0,5", "2,5;1,5;1,0"]


def test_gzipped_tabs(read, tmp_path):
    write_labels(read("a,b\n1,2\n4,3\n"), tmp_path / "out.tsv.gz", {"c": [0, 1]})
    text = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode()
    assert text.splitlines() == ["a\tb\tc", "1\t2\t0", "4\t3\t1"]


def test_a_workbook_keeps_text_as_text(read, tmp_path):
    write_labels(read(TABLE), tmp_path / "out.xlsx", ADDED)
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2))
    assert [cell.value for cell in rows[0]] == ["007", 1.5, "a", "two\nlines, one cell", 0, 1]
    assert [cell.value for cell in rows[1]] == ["010", "n/a", "b", "=1+1", 1, 0.5]
    assert rows[1][3].data_type == "s"


@pytest.mark.parametrize("source", ["xlsx", "parquet"])
@pytest.mark.parametrize("target", ["xlsx", "parquet", "csv"])
def test_typed_cells_survive_any_round_trip(tmp_path, customers, source, target):
    customers["joined"] = pd.to_datetime(customers["joined"])
    path = tmp_path / f"in.{source}"
    (customers.to_excel if source == "xlsx" else customers.to_parquet)(path, index=False)
    write_labels(read_table(path), tmp_path / f"out.{target}", {"cluster": np.arange(40) % 3})
    again = read_table(tmp_path / f"out.{target}")
    pd.testing.assert_frame_equal(again.features, read_table(path).features)
    assert again.frame["customer_id"].tolist() == customers["customer_id"].tolist()
    assert pd.to_datetime(again.frame["joined"]).tolist() == customers["joined"].tolist()


def test_labels_go_by_position_whatever_the_index(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2.5], "note": ["=1", "b"]}, index=[9, 4])
    write_labels(as_table(frame), tmp_path / "out.csv", {"cluster": pd.Series([0, 1], [1, 0])})
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == ["1.5,'=1,0", "2.5,b,1"]
    assert frame["note"].tolist() == ["=1", "b"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("table.csv", "it is an input"),
        ("absent/out.csv", "no folder"),
        ("out.doc", "known endings"),
        (".", "a folder"),
    ],
)
def test_outputs_that_are_refused(saved, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, [saved(TABLE), "-"])


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(saved, tmp_path, fault, raised):
    path = saved("old")

    def write_half():
        with atomic_path(path) as scratch:
            scratch.write_text("half")
            raise fault

    with pytest.raises(raised):
        write_half()
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]
