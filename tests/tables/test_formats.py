"""However a table is saved, it gives the same features."""

import csv
import gzip
import io
import pickle
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from clustval.runtime.errors import InputError
from clustval.tables import read_table

MEASURES = ["income", "visits", "balance"]


def as_csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def written(frame, style, **options):
    measures = {name: frame[name].map(style, na_action="ignore") for name in MEASURES}
    return as_csv(frame.assign(**measures), **options)


def with_line(frame, place, line):
    lines = as_csv(frame).splitlines()
    lines.insert(place, line)
    return "\n".join(lines)


def sums(frame):
    return ",".join(str(round(total, 2)) for total in frame[MEASURES].sum())


def marked(marks):
    return lambda value: f"{value:,}".translate(str.maketrans(",.", marks))


SAVINGS = {
    "clean": as_csv,
    "tabs": lambda f: as_csv(f, sep="\t"),
    "bars": lambda f: as_csv(f, sep="|"),
    "spaces": lambda f: as_csv(f, sep=" ", na_rep="NA"),
    "semicolons": lambda f: as_csv(f, sep=";"),
    "decimal commas": lambda f: as_csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: as_csv(f, decimal=","),
    "padded": lambda f: as_csv(f, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "crlf": lambda f: as_csv(f, lineterminator="\r\n"),
    "cr": lambda f: as_csv(f, lineterminator="\r"),
    "utf-8 with a mark": lambda f: as_csv(f).encode("utf-8-sig"),
    "utf-16": lambda f: as_csv(f, sep="\t").encode("utf-16"),
    "cp1252": lambda f: as_csv(f).encode("cp1252"),
    "gzip": lambda f: gzip.compress(as_csv(f).encode()),
    "n/a": lambda f: as_csv(f, na_rep="n/a"),
    "question marks": lambda f: as_csv(f, na_rep="?"),
    "dashes": lambda f: as_csv(f, na_rep="\u2014"),
    "thousands commas": lambda f: written(f, marked(",.")),
    "thousands points": lambda f: written(f, marked(".,"), sep=";"),
    "thousands spaces": lambda f: written(f, marked("\u202f,"), sep=";"),
    "thousands apostrophes": lambda f: written(f, marked("'.")),
    "typographic minus": lambda f: written(f, lambda v: str(v).replace("-", "\u2212")),
    "accounting minus": lambda f: written(f, lambda v: f"(${-v:,})" if v < 0 else f"${v:,}"),
    "trailing minus": lambda f: written(f, lambda v: f"{-v}-" if v < 0 else str(v)),
    "units in cells": lambda f: written(f, lambda v: f"{v} kg"),
    "title": lambda f: "Customers, 2024\n\n" + as_csv(f),
    "export details": lambda f: "sep=,\nRows,40,,,,,,\nBy,Sales,,,,,,\n" + as_csv(f),
    "group names": lambda f: "Who,Who,When,Money,Use,Money,Other,Other\n" + as_csv(f),
    "units": lambda f: with_line(f, 1, ",,,EUR,per year,EUR,,"),
    "empty line": lambda f: with_line(f, 9, ""),
    "empty row": lambda f: with_line(f, 9, ",,,,,,,"),
    "header again": lambda f: with_line(f, 9, ",".join(f.columns)),
    "total": lambda f: as_csv(f) + f"Total,,,{sums(f)},,\n",
    "unlabelled total": lambda f: as_csv(f) + f",,,{sums(f)},,\n",
    "subtotal": lambda f: with_line(f, 9, "Q1 total,,,5,6,7,,") + f"\nGrand total,,,{sums(f)},,",
    "mean and footnote": lambda f: as_csv(f) + "Mean,,,3.5,9,1,,\n\nSource: the shop's records\n",
    "trailing separators": lambda f: as_csv(f).replace("\n", ",\n"),
    "trailing separators in data": lambda f: as_csv(f).replace("DE\n", "DE,\n"),
    "pandas index": lambda f: as_csv(f, index=True),
    "R row names": lambda f: as_csv(f, index=True, index_label=False, sep=" ", na_rep="NA"),
    "comments": lambda f: "# Made by the shop, in May\n#\n" + with_line(f, 9, "# Q2, so far"),
    "comments and spaces": lambda f: "# a b c\n%d\n" + as_csv(f, sep=" ", na_rep="NA") + "# end",
    "json lines": lambda f: f.to_json(orient="records", lines=True),
    "json pasted": lambda f: f"```json\n// May\n{f.to_json(orient='records', lines=True)}```",
    "json list": lambda f: f.to_json(orient="records", indent=2).encode("utf-16"),
    "markdown": lambda f: with_line(f, 1, ",".join(["---"] * 8)).replace(",", " | "),
}


def assert_same_features(table, customers):
    assert list(table.features) == [*MEASURES, "plan"]
    np.testing.assert_allclose(table.features[MEASURES], customers[MEASURES], rtol=1e-15)
    assert table.features["plan"].tolist()[:-1] == customers["plan"].tolist()[:-1]
    assert table.features["plan"].isna().iloc[-1]


@pytest.mark.parametrize("saving", SAVINGS)
def test_text_gives_the_clean_features(read, customers, saving):
    table = read(SAVINGS[saving](customers))
    assert_same_features(table, customers)
    assert table.frame["customer_id"].str.strip().tolist() == customers["customer_id"].tolist()


def test_workbook_with_a_cover_sheet_margins_and_a_total(tmp_path, customers):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Made by the shop"]}).to_excel(
            book, sheet_name="Cover", index=False
        )
        dated = customers.assign(joined=pd.to_datetime(customers["joined"]))
        dated.to_excel(book, sheet_name="Data", startrow=3, startcol=2, index=False)
        book.sheets["Data"].write_row(44, 2, ["Total", None, None, 1, 2, 3])
        book.sheets["Data"].write(0, 0, "Customers")
    table = read_table(path)
    assert_same_features(table, customers)
    assert "Read the sheet 'Data'" in table.notes[0]
    assert read_table(path, sheet=1).frame["About"].tolist() == ["Made by the shop"]
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read_table(path, sheet="Date")


def test_parquet_with_an_index_and_embeddings(tmp_path, customers):
    customers.set_index("customer_id").to_parquet(tmp_path / "a.parquet")
    assert_same_features(read_table(tmp_path / "a.parquet"), customers)
    vectors = np.random.default_rng(0).normal(size=(40, 3))
    customers[["name"]].assign(v=list(vectors)).to_parquet(tmp_path / "b.parquet")
    np.testing.assert_array_equal(read_table(tmp_path / "b.parquet").features, vectors)


def test_arff(read):
    table = read(
        "% Weights\n@RELATION r\n@attribute 'größe' numeric\n@attribute kind {1,2}\n"
        "@data\n1.5,1\n?,2\n3,1\n4,2\n"
    )
    np.testing.assert_array_equal(table.features["größe"], [1.5, np.nan, 3, 4])
    assert table.features["kind"].tolist() == ["1", "2", "1", "2"]


@pytest.mark.parametrize("dtype", ["f2", ">f8", "u1"])
def test_npy(tmp_path, dtype):
    array = np.arange(60).reshape(2, 30).T.astype(dtype)
    np.save(tmp_path / "a.npy", array)
    np.testing.assert_array_equal(read_table(tmp_path / "a.npy").features, array)


def test_standard_input(monkeypatch, customers):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_csv(customers).encode())))
    assert_same_features(read_table("-"), customers)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["€", "°C", "µg", "#", "\u201cprix\u201d"])
def test_symbols_do_not_mislead_the_decoder(read, name, encoding):
    table = read(f"{name},b\n€779,1\n€42,5\n".encode(encoding))
    assert table.frame[name].tolist() == [779, 42]


def test_a_named_encoding(read):
    table = read("wiek;łączna długość\n1;2\n5;4\n".encode("cp1250"), encoding="cp1250")
    assert table.used == ["wiek", "łączna długość"]


def test_a_table_survives_pickling(read, customers):
    table = pickle.loads(pickle.dumps(read(as_csv(customers))))
    assert_same_features(table, customers)
    assert table.source.verbatim().iloc[1, 0] == "0001"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n".encode("utf-16-le"), "keyword 'encoding'"),
        ("a,b\n", "no rows"),
        ('{"a": {"0": 1, "1": 2}}', "not a list of rows"),
        ('{"a": 1}\n{"a": 2,\n', "not valid JSON.*line [23]"),
        ("<html><table>", "not CSV"),
        ("<stata_dta><header><release>118", "Stata"),
        (b"$FL2@(#) cut short", "SPSS"),
        ("3 2\na 1 2\nb 3\nc 4 5\n", "not all vectors of 2"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"PAR1\x15 cut short", "Parquet"),
        (b"\x93NUMPY\x01\x00\x08\x00{'a': (\n", "NumPy"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "ended before"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Row 2 .* more cells"),
        ("a,b\n" + "1,2\n" * 500 + "3,4,5\n", "Row 501 .* more cells"),
        ('a,b\n1,2\n"3,4\n5,6\n7,8\n', "stray quote"),
        ('a,b,c,d\n1,x,2,3\n4,"y,5,6\n7,z,8,9\n1,6",2,3\n4,w,5,6\n', "quote in row 2"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "Row 2 .* fewer cells"),
    ],
)
def test_unreadable_files_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=rf"Cannot read .*table\.csv.*{message}"):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_first_accent_may_come_at_the_end_of_a_large_file(read, encoding):
    text = "town,note\n" + f"Bonn,{'x' * 10_000}\n" * 1700 + "Köln,x\n"
    assert read(text.encode(encoding)).frame["town"].iloc[-1] == "Köln"


def test_an_archive_of_arrays_is_not_taken_for_a_workbook(read):
    np.savez(archive := io.BytesIO(), vectors=np.eye(3))
    with pytest.raises(InputError, match="Save it as one of those"):
        read(archive.getvalue())


NUMBERS = "1.5 2.5 7\n3.5 0.5 2\n4.5 9.5 4\n2.5 1.5 9\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "comment",
    ["# comment", "# two words", "# one, two; three four", "#tight", "% Octave", "# 4 3", '# 5"'],
)
def test_comments_among_numbers(read, comment, end):
    lines = NUMBERS.splitlines()
    table = read(end.join([comment] * 200 + lines[:2] + [comment] + lines[2:] + [comment]))
    np.testing.assert_array_equal(table.features, np.loadtxt(lines))
    assert "Skipped 202 lines of comments." in table.notes


def test_the_last_comment_may_name_the_columns(read):
    assert read(f"# made in May\n# a b c\n{NUMBERS}").used == ["a", "b", "c"]
    assert read(f"# made in May\na b c\n{NUMBERS}").used == ["a", "b", "c"]
    assert read(f"# note\n# more\na b c\n{NUMBERS}# end", header=3).used == ["a", "b", "c"]
    assert read("# note\n# size\n1.5\n# note\n2.5\n0.5\n").frame["size"].tolist() == [1.5, 2.5, 0.5]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("# of visits,b\n3,1\n5,2\n4,7\n", [3, 5, 4]),
        ("a,b,c\n#f00,1,2\nred,4,3\n#0f0,2\nblue,7,1\n", ["#f00", "red", "#0f0", "blue"]),
        ("a b c\n#1 1 2\nx 4 3\n#3 2 8\n", ["#1", "x", "#3"]),
        ('a,b\n"x\n# y\nz",1\nw,4\nv,2\n', ["x\n# y\nz", "w", "v"]),
    ],
)
def test_rows_may_start_with_a_hash(read, text, first):
    assert read(text).source.body.iloc[:, 0].tolist() == first


@pytest.mark.parametrize(
    ("counts", "width"), [("7 2\n", 2), ("7 3\n", 3), ("99 25\n", 25), ("", 25)]
)
def test_word_vectors(read, counts, width):
    words = ["the", '"', "#", "NA", ",", "a\xa0b", "total"]
    vectors = np.random.default_rng(0).normal(size=(7, width))
    lines = [f"{word} {' '.join(map(str, row))} \n" for word, row in zip(words, vectors)]
    table = read(counts + "".join(lines))
    np.testing.assert_array_equal(table.features, vectors)
    assert table.source.verbatim()["id"].tolist() == words


def test_json_lines_with_lists_and_nested_objects(read):
    table = read(
        '{"id": "007", "v": [0.1, 2], "at": {"x": 1.23e-18}}\n\n'
        '{"id": "008", "v": [3, 0.30000000000000004], "at": {"x": 2}}\n'
        '{"id": "009", "v": [5, 1]}\n'
    )
    found = table.features[["v_1", "v_2", "at.x"]]
    np.testing.assert_array_equal(found, [[0.1, 2, 1.23e-18], [3, 0.1 + 0.2, 2], [5, 1, np.nan]])
    assert read("[1.5, 2]\n[3, 4.5]\n").features.to_numpy().tolist() == [[1.5, 2], [3, 4.5]]


SURVEY = pd.DataFrame(
    {"income": [1.5, 2.5, 9, 4], "sex": [1, 2, 2, 1], "mood": [1, 3, 5, 2], "rank": [1, 2, 2, 1]}
)
VALUE_LABELS = {"sex": {1: "f", 2: "m"}, "mood": {1: "low", 5: "high"}}


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(tmp_path, version):
    SURVEY.to_stata(tmp_path / "a", write_index=False, value_labels=VALUE_LABELS, version=version)
    expected = SURVEY.assign(sex=list("fmmf"))
    assert read_table(tmp_path / "a").features.to_dict("list") == expected.to_dict("list")


@pytest.mark.parametrize("compress", [False, True])
def test_spss(tmp_path, compress):
    pyreadstat.write_sav(
        SURVEY.astype(float),
        tmp_path / "a",
        compress=compress,
        variable_value_labels=VALUE_LABELS | {"rank": {1: "first", 2: "second"}},
        variable_measure={"rank": "ordinal"},
        missing_ranges={"income": [9]},
    )
    table = read_table(tmp_path / "a")
    expected = SURVEY.assign(sex=list("fmmf")).to_dict("list")
    assert table.source.verbatim().to_dict("list") == expected
    expected["income"][2] = -1
    assert table.features.fillna({"income": -1}).to_dict("list") == expected


def test_arff_with_ranges_and_dates(read):
    table = read(
        "@relation r\n@attribute a integer [0, 1]\n@attribute\t'b c' REAL[0.0,9.5]\n"
        "@attribute kind{x, y}\n@attribute day date 'yyyy-MM-dd'\n@inputs a\n@data\n"
        "0, 1.5, x, 2024-01-31\n1, 9.5, y, 2024-02-01\n0.5, 2, x, 2024-02-02\n"
    )
    expected = {"a": [0, 1, 0.5], "b c": [1.5, 9.5, 2], "kind": list("xyx")}
    assert table.features.to_dict("list") == expected


def test_a_declared_charset_is_only_text(read):
    table = read("page,town,n\ncharset=windows-1252,Köln,1\nx,Köln,5\n")
    assert table.frame["town"].tolist() == ["Köln", "Köln"]


def test_binary_data_is_refused_whatever_the_encoding(read):
    with pytest.raises(InputError, match="not CSV"):
        read(b"ARROW1\0\0\xff\xff\n1,2\n3,4\n", encoding="latin-1")


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_every_digit_counts(read, separator, mark):
    cells = ["0.00000000000000000123", "0.30000000000000004", "123456.78901234567"]
    lines = [f"{cell.replace('.', mark)}{separator}{row % 2}" for row, cell in enumerate(cells)]
    assert read("\n".join([f"a{separator}b", *lines])).frame["a"].tolist() == list(
        map(float, cells)
    )


def test_merged_cells_and_a_wide_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AE201"] = "Read me", "The end"
    sheet = book.create_sheet("Data")
    sheet.append(["Sales by region"])
    sheet.append(["region", "spend", "visits"])
    for row in range(12):
        sheet.append([["North", "South", "West"][row // 4], row**2 + 0.5, row % 5])
    for cells in ("A1:C1", "A3:A6", "A7:A10", "A11:A14"):
        sheet.merge_cells(cells)
    sheet["E4"], sheet["AE201"] = "ask Ann", "checked"
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx")
    assert table.source.verbatim().iloc[:, 3:].stack().dropna().tolist() == ["ask Ann"]
    assert table.used == ["region", "spend", "visits"]
    assert table.features["region"].tolist() == ["North"] * 4 + ["South"] * 4 + ["West"] * 4
