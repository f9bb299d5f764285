"""Which rows are data, and what their numbers are."""

import numpy as np
import pytest

from clustval.runtime.errors import InputError
from clustval.tables import read_table

GAP = np.nan


@pytest.mark.parametrize(
    ("text", "names", "first_row"),
    [
        ("1.5,2\n3.5,4\n0.5,9\n", ["column_1", "column_2"], [1.5, 2]),
        ("1,2\n3,4\n0,1\n7,2\n", ["column_1", "column_2"], [1, 2]),
        (",,7\n1,2,3\n4,6,5\n9,0,1\n", ["column_1", "column_2", "column_3"], [GAP, GAP, 7]),
        ("0,1\n3.5,4.5\n0.5,9.1\n", ["0", "1"], [3.5, 4.5]),
        ("2021,2022\n35,45\n5,91\n", ["2021", "2022"], [35, 45]),
        ("town,2021,2022\nA,35,45\nB,5,91\nC,8,2\n", ["2021", "2022"], [35, 45]),
        ("400.5,402.5,404.5\n.3,.2,.1\n.1,.5,.3\n", ["400.5", "402.5", "404.5"], [0.3, 0.2, 0.1]),
        ("# x y\n1.5e+00 2.0e+00\n3.0e+00 1.0e+00\n", ["x", "y"], [1.5, 2]),
        ("   x     y\n 1.5  20.0\n13.0   1.0\n", ["x", "y"], [1.5, 20]),
        ("a,a,\n1,2,3\n6,5,4\n", ["a", "a_2", "column_3"], [1, 2, 3]),
        ("mass,size\nkg,cm\n1,2\n6,5\n", ["mass", "size"], [1, 2]),
        ("By,Sales\nRows,2\n\nmass,size\n1,2\n6,5\n4,4\n", ["mass", "size"], [1, 2]),
        ("Weights\nmass\n1,5\n2,25\n3\n", ["mass"], [1.5]),
        ("mass,size\nabout 3,2\n6,5\n4,4\n1,9\n", ["mass", "size"], [GAP, 2]),
    ],
)
def test_the_header_and_the_first_row(read, text, names, first_row):
    features = read(text).features
    assert list(features) == names
    np.testing.assert_array_equal(features.iloc[0], first_row)


def test_a_first_row_that_may_be_names_or_data(read):
    text = "0,1,2\n2,0,1\n0,2,2\n1,1,0\n"
    with pytest.raises(InputError, match="header=1"):
        read(text)
    assert (len(read(text, header=1)), len(read(text, header=0))) == (3, 4)


def test_a_table_of_words_with_and_without_a_header(read):
    rows = "red,big\nblue,big\nred,small\nblue,small\n"
    assert len(read(rows)) == len(read("colour,size\n" + rows)) == 4


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x,y\n1,2\nNA,NA\n3,4\n", 3),
        ("x,y\n1,\n,\n,4\n5,6\n7,1\n", 5),
        ("x\n1\n\n3\n4\n\n", 4),
        ("id,x,y\nA1,1,2\nA2,5,3\nA3,4,4\nA4,,\n", 4),
        ("firm,x,y\nShell,1,2\nBP,5,3\nEni,4,4\nTotal,3,1\n", 4),
        ("grade,x,y\naverage,1,2\ngood,5,3\ngood,4,4\naverage,3,\n", 4),
        ("who,x,y\nAnn,1,2\nBo,5,3\nCy,4,4\nMax,3,\n", 4),
        ("who,x,y\nAnn,1,2\nBo,5,3\nCy,4,4\nMin,1,2\nMax,5,4\n", 3),
        ("x,y\n1,1\n2,3\n3,4\n", 3),
    ],
)
def test_data_that_looks_like_a_spacer_or_a_total_is_kept(read, text, rows):
    assert len(read(text)) == rows


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('x,y\n"1,234",0.5\n"5,678",1.5\n', [1234, 5678]),
        ("x;y\n1,234;0,5\n5,678;1,5\n", [1.234, 5.678]),
        ("x;y\n1.234;0,5\n5.678;1,5\n", [1234, 5678]),
        ("x,y\n1.234,1\n5.678,7\n", [1.234, 5.678]),
        ("x;y\n39762,78;0.5\n1,5;2.25\n", [39762.78, 1.5]),
        ("x;y\n1.234;1\n850;7\n920;3\n410;5\n", [1234, 850, 920, 410]),
        ("x;y\n1,5;1\n2.5;7\n3,25;3\n", [1.5, 2.5, 3.25]),
        ('x,y\n"12,34,567",1\n45,7\n', [1234567, 45]),
        ("x,y\n45%,1\n7.5%,7\n", [45, 7.5]),
        ("x,y\n\uff11\uff12,1\n3,7\n", [12, 3]),
        ("x,y\n4,1\n-999,7\n5,2\n", [4, GAP, 5]),
        ("x,y\n-800,1\n-999,7\n5,2\n", [-800, -999, 5]),
    ],
)
def test_numbers(read, text, values):
    np.testing.assert_array_equal(read(text).features["x"], values)


@pytest.mark.parametrize(
    ("text", "thousands"), [('x,y\n"1,234",1\n"5,678",7\n', "."), ("x;y\n1.234;1\n5.678;7\n", ",")]
)
def test_a_mark_that_nothing_settles(read, text, thousands):
    with pytest.raises(InputError, match=r"column 'x', 1.234 .* decimal=','"):
        read(text)
    assert read(text, decimal=thousands).features["x"].tolist() == [1234, 5678]
    assert read(text, ignore="x").used == ["y"]


def test_text_far_below_the_first_rows(read):
    rows = [f"{row % 97}.125,{row % 7}" for row in range(600)]
    table = read("\n".join(["x,y", *rows, '"1,200.5",1', "oops,2", "3,4"]))
    np.testing.assert_array_equal(table.features["x"].iloc[[1, -3, -2]], [1.125, 1200.5, GAP])
    assert "'oops' in row 602" in table.notes[-1]


def test_infinity_is_refused_unless_declared_missing(read):
    text = "x,y\n1,2\ninf,3\n4,9\n"
    with pytest.raises(InputError, match="'x' is infinite in row 2"):
        _ = read(text).features
    np.testing.assert_array_equal(read(text, missing="inf").features["x"], [1, GAP, 4])


def test_the_users_own_marks_for_gaps(read):
    table = read("x,kind\n1,a\n99,b\n4,refused\n5,a\n6,b\n", missing=["99", "refused"])
    assert table.features.isna().sum().tolist() == [1, 1]


@pytest.mark.parametrize("row", [512, 513, 514])
def test_a_long_row_is_refused_wherever_the_parser_starts_a_chunk(tmp_path, row):
    width = 1100  # at which pandas takes 512 rows at a time
    lines = [",".join(["7"] * (width + (at == row))) for at in range(1, 520)]
    header = ",".join(f"m{place}" for place in range(width))
    (path := tmp_path / "long.csv").write_text("\n".join([header, *lines]))
    with pytest.raises(InputError, match=f"Row {row:,} of the data has more cells"):
        read_table(path)


@pytest.mark.filterwarnings("error")
def test_a_column_that_turns_to_text_after_the_first_chunk_is_read_whole(tmp_path):
    width = 1100
    lines = [",".join([f"{at}.5"] * width) for at in range(1030)]
    lines[-2] = lines[-2].replace("1028.5", '"$1,028.50"', 1)
    header = ",".join(f"m{place}" for place in range(width))
    (path := tmp_path / "late.csv").write_text("\n".join([header, *lines]))
    assert read_table(path).frame["m0"].tolist() == [at + 0.5 for at in range(1030)]
