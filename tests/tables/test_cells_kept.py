"""Writing labels keeps every cell as it was, from each format to each."""

import csv
import datetime
import json
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import python_calamine

from clustval.tables import read_table, write_labels

TARGETS = ["csv", "xlsx", "parquet"]
SIZES = [1.5, 7.25, 3.5]


def written(source, target, **options):
    """Add labels to a file of three rows. Return its first column, as another reader sees it."""
    path = source.with_name(f"out.{target}")
    write_labels(read_table(source, **options), path, {"cluster": [0, 1, 0]})
    if target == "parquet":
        return pq.read_table(path).column(0).to_pylist()
    if target == "xlsx":
        book = python_calamine.load_workbook(path)
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    else:
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file))
    return [None if row[0] == "" else row[0] for row in rows[1:]]


def text_file(folder, cells):
    with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["a", "size"], *zip(cells, SIZES)])
    return folder / "in.csv"


def shown_as(path):
    return openpyxl.load_workbook(path).active["A2"].number_format


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "cells",
    [
        ["250.10", "250.1", "401.9"],
        ["10E1", "250", "3"],
        ["5E3", "1E2", "4E1"],
        ["00501", "12345", "99950"],
        ["+4930123", "+331", "+12"],
        ["0.12345678901234567890123", "1", "2"],
        ["1" * 25, "2" * 25, "3" * 25],
        ["1e400", "2", "3"],
        ["a\rb", "c\r\nd", "e\nf"],
        ["<r>x</r>", "_x000D_", " y "],
    ],
)
def test_text_that_no_number_could_stand_for(tmp_path, cells, target):
    assert written(text_file(tmp_path, cells), target, columns="size") == cells


@pytest.mark.parametrize("target", ["xlsx", "parquet"])
@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0.30000000000000004", "5.0", ""], [0.1 + 0.2, 5, None]),
        (["12.50", "3", "-.25"], [12.5, 3, -0.25]),
        (["1,234.5", "2", "3"], [1234.5, 2, 3]),
        (["1.234,50", "2,00", "3,25"], [1234.5, 2, 3.25]),
        (["1.000000000000000056e-01", "1E+05", "2e3"], [0.1, 1e5, 2000]),
    ],
)
def test_measurements_are_numbers(tmp_path, cells, numbers, target):
    assert written(text_file(tmp_path, cells), target) == numbers


def test_prices_keep_their_zeros_and_categories_their_spelling(tmp_path):
    path = text_file(tmp_path, ["250.10", "250.20", "401.90"])
    assert written(path, "xlsx") == [250.1, 250.2, 401.9]
    assert shown_as(tmp_path / "out.xlsx") == "0.00"
    assert written(path, "xlsx", categorical="a") == ["250.10", "250.20", "401.90"]


@pytest.mark.parametrize("cells", [["250.10", "250.1", "250.10"], ["10E1", "100", "10E1"]])
def test_categories_are_told_apart_by_their_spelling(tmp_path, cells):
    assert read_table(text_file(tmp_path, cells), categorical="A").features["a"].tolist() == cells


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", ["csv", "jsonl", "parquet"])
def test_long_identifiers_beside_a_gap(tmp_path, source, target):
    ids, path = [2**60 + 1, None, 2**60 + 3], tmp_path / f"in.{source}"
    if source == "parquet":
        pq.write_table(pa.table({"id": ids, "size": SIZES}), path)
    elif source == "jsonl":
        path.write_text("\n".join(json.dumps({"id": a, "size": b}) for a, b in zip(ids, SIZES)))
    else:
        text_file(tmp_path, ids)
    found = written(path, target)
    assert [each and str(each) for each in found] == [each and str(each) for each in ids]


MOMENT = datetime.datetime(2024, 1, 31, 8, 30)
ARROW_CELLS = [
    (pa.date32(), datetime.date(1899, 12, 31), "1899-12-31", "1899-12-31"),
    (pa.timestamp("us"), datetime.datetime(1899, 5, 3, 4, 5), *["1899-05-03 04:05:00"] * 2),
    (pa.timestamp("us"), MOMENT, "2024-01-31 08:30:00", MOMENT),
    (pa.timestamp("us"), MOMENT.replace(microsecond=7), *["2024-01-31 08:30:00.000007"] * 2),
    (pa.timestamp("us", "+01:00"), MOMENT, *["2024-01-31 09:30:00+01:00"] * 2),
    (pa.float32(), 0.1, "0.1", 0.1),
    (pa.uint64(), 2**64 - 1, *["18446744073709551615"] * 2),
    (pa.decimal128(5, 2), Decimal("2.50"), "2.50", 2.5),
    (pa.decimal128(20, 2), Decimal("123456789012345678.91"), *["123456789012345678.91"] * 2),
    (pa.bool_(), True, "True", True),
    (pa.list_(pa.string()), ["é", "b"], *['["é", "b"]'] * 2),
    (pa.struct({"n": pa.string()}), {"n": "x"}, *['{"n": "x"}'] * 2),
]


@pytest.mark.parametrize(("kind", "cell", "as_text", "in_sheet"), ARROW_CELLS)
def test_the_types_of_parquet(tmp_path, kind, cell, as_text, in_sheet):
    table = pa.table({"a": pa.array([cell, None, cell], kind), "size": SIZES})
    pq.write_table(table, path := tmp_path / "in.parquet")
    assert written(path, "csv") == [as_text, None, as_text]
    assert written(path, "xlsx") == [in_sheet, None, in_sheet]
    written(path, "parquet")
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("cluster").equals(table)


def test_an_index_of_names_is_kept(tmp_path):
    frame = pd.DataFrame({"size": SIZES}, index=["TP53", "MYC", "EGFR"])
    frame.to_parquet(path := tmp_path / "in.parquet")
    assert written(path, "csv") == list(frame.index)
    written(path, "parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").drop(columns="cluster").equals(frame)


@pytest.mark.parametrize(
    ("cell", "style", "as_text", "in_sheet", "in_parquet"),
    [
        (501, "00000", "00501", 501, "00501"),
        (1234567, '"No. "00\\-000', "No. 1234-567", 1234567, "No. 1234-567"),
        (0.25, "0%", "0.25", 0.25, 0.25),
        ("#DIV/0!", "General", *["#DIV/0!"] * 3),
        (-1, "yyyy-mm-dd", "1899-12-29", "1899-12-29", datetime.date(1899, 12, 29)),
        (0, "d/m/yyyy", "1899-12-30", "1899-12-30", datetime.date(1899, 12, 30)),
        (0.5, "h:mm", "12:00:00", datetime.time(12), datetime.time(12)),
    ],
)
def test_the_cells_of_a_workbook(tmp_path, cell, style, as_text, in_sheet, in_parquet):
    book = openpyxl.Workbook()
    book.active["B2"], book.active["C2"] = "a", "size"
    for row, size in enumerate(SIZES, 3):
        book.active.cell(row, 2, cell).number_format = style
        book.active.cell(row, 3, size)
    book.save(path := tmp_path / "in.xlsx")
    assert [written(path, target)[0] for target in TARGETS] == [as_text, in_sheet, in_parquet]
    assert shown_as(tmp_path / "out.xlsx") == ("General" if isinstance(in_sheet, str) else style)
    assert read_table(path).used == ["size"]
