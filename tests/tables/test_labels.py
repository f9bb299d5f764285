import numpy as np
import pytest

from clustval.runtime.errors import InputError
from clustval.tables import read_labels

TABLE = "id,x,run,kind\n001,1.5,0,a\n002,2.5,0,A\n003,9.5,1,\n004,8.5,,-1\n"


def listed(labels):
    return labels.astype(object).where(labels.notna(), None).tolist()


def test_labels_from_a_column(read):
    table = read(TABLE)
    assert listed(read_labels(table, "Run")) == [0, 0, 1, None]
    assert listed(read_labels(table, "kind")) == ["a", "A", None, -1]
    assert read_labels(table, "Run").name == "run"


def test_a_rare_word_among_numbers_is_a_label(read):
    table = read("x,run\n" + "".join(f"{row / 2},{row % 2}\n" for row in range(50)) + "9,2b\n")
    assert listed(read_labels(table, "run"))[-2:] == ["1", "2b"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0\n0\n1\n1\n", [0, 0, 1, 1]),
        ("cluster\n0\n0\n1\n-1\n", [0, 0, 1, -1]),
        ("0\n5\n5\n1\n1\n", [5, 5, 1, 1]),
        ("0.0e+00\n0.0e+00\n1.0e+00\n1.0e+00\n", [0, 0, 1, 1]),
        ("odd\nb\nb\nb\n", ["odd", "b", "b", "b"]),
        ("Cluster 1\nCluster 1\nCluster 2\nCluster 2\n", ["Cluster 1"] * 2 + ["Cluster 2"] * 2),
        ('g\n0\n\n1\n""\n', [0, None, 1, None]),
        (",0\n0,7\n1,7\n2,3\n3,3\n", [7, 7, 3, 3]),
        ('"","x"\n"1",7\n"2",7\n"3",3\n"4",3\n', [7, 7, 3, 3]),
        ("id;group\n004;b\n001;a\n003;b\n009;c\n", ["a", None, "b", "b"]),
        ("who,group\n004,b\n002,a\n003,b\n001,a\n", ["a", "a", "b", "b"]),
        ("ID,group\n4,b\n3,b\n2,a\n1,a\n", ["a", "a", "b", "b"]),
        ("id,x,cluster,certainty\n002,2,0,1\n001,1,0,.5\n003,9,1,1\n004,8,1,1\n", [0, 0, 1, 1]),
    ],
)
def test_labels_from_a_file(read, saved, text, expected):
    labels = read_labels(read(TABLE), saved(text, "kmeans.csv"))
    assert (listed(labels), labels.name) == (expected, "kmeans")


def test_row_numbers_from_r_and_pandas_are_not_matched(read, saved):
    table = read(",x\n0,1.5\n1,2.5\n2,9.5\n3,8.5\n")
    assert listed(read_labels(table, saved(",g\n1,a\n2,a\n3,b\n4,b\n", "r.csv"))) == list("aabb")


def test_weights_stay_numbers(read):
    assert listed(read_labels(read("x;w\n1;0,5\n7;1.200,5\n"), "w")) == [0.5, 1200.5]


def test_labels_from_npy(read, tmp_path):
    np.save(tmp_path / "run.npy", [3, 3, 1, 1])
    assert listed(read_labels(read(TABLE), tmp_path / "run.npy")) == [3, 3, 1, 1]


def test_a_named_column_and_key(read, saved):
    path = saved("x,a,b\n8.5,1,5\n1.5,0,6\n2.5,0,7\n9.5,1,7\n", "runs.csv")
    labels = read_labels(read(TABLE), f"{path}:b", on="x")
    assert (listed(labels), labels.name) == ([6, 7, 7, 5], "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\n1\n1\n", "3 labels for 4 rows.*keyword 'on'"),
        ("1\n1\n2\n2\n2\n", "5 labels for 4 rows"),
        ("a,b\n0,1\n0,1\n1,0\n1,1\n", "runs.csv:COLUMN"),
        ("id,g\n001,a\n001,b\n002,a\n003,a\n", "'001' more than one label"),
        ("id,g\nK1,a\nK2,a\nK3,b\nK4,b\n", "No id of the table"),
    ],
)
def test_labels_that_do_not_fit(read, saved, text, message):
    with pytest.raises(InputError, match=message):
        read_labels(read(TABLE), saved(text, "runs.csv"))


def test_neither_a_column_nor_a_file(read):
    with pytest.raises(InputError, match="Did you mean 'kind'"):
        read_labels(read(TABLE), "knd")


def test_labels_that_differ_only_in_a_final_zero_stay_apart(read):
    table = read("x,sub\n1,1.1\n5,1.10\n2,1.1\n7,1.10\n")
    assert read_labels(table, "sub").tolist() == ["1.1", "1.10"] * 2
