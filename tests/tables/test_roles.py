"""Which columns enter distances."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from clustval.runtime.errors import InputError
from clustval.tables import as_table, gap_codes, read_table
from clustval.tables.roles import Role

ROWS = np.arange(100)
SCATTERED = np.random.default_rng(0).choice(800_000, 100, replace=False) + 100_000
LABELLINGS = (
    "Class species leiden_1 leiden_0.5 louvain hdb_10 km_40 KMeans5 seurat_clusters cell_type "
    "RNA_snn_res.0.8 segment group Type ClusterID kmeans_labels"
)
COUNTS = "n_clusters class_size classes_taken number_of_species km rating cluster_size"
DATES = pd.Series(pd.date_range("2023-01-01", periods=100, freq="3D"))


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("east", SCATTERED, Role.NUMBER),
        ("income", np.sort(SCATTERED), Role.NUMBER),
        ("year", ROWS + 1920, Role.NUMBER),
        ("x1", ROWS, Role.NUMBER),
        ("number_of_visits", ROWS % 7, Role.NUMBER),
        ("order", ROWS % 7, Role.NUMBER),
        ("paid", SCATTERED, Role.NUMBER),
        ("days_since_joined", ROWS * 7, Role.NUMBER),
        ("revenue", SCATTERED**2, Role.NUMBER),
        ("wait", pd.to_timedelta(SCATTERED % 50, unit="m"), Role.NUMBER),
        ("price", [f"€{value}" for value in SCATTERED], Role.NUMBER),
        ("CustomerID", SCATTERED, Role.IDENTIFIER),
        ("account_no", SCATTERED, Role.IDENTIFIER),
        ("pupil", ROWS * 3 + ROWS % 2 + 5000, Role.IDENTIFIER),
        ("contact", SCATTERED + 4_910_000_000, Role.IDENTIFIER),
        ("area", [f"{value % 20_000:05}" for value in SCATTERED], Role.IDENTIFIER),
        ("who", [f"C{value}" for value in SCATTERED], Role.IDENTIFIER),
        ("whatever", ROWS + 1, Role.ROW_NUMBER),
        ("IDNumber", SCATTERED * 100, Role.IDENTIFIER),
        ("customer_no", SCATTERED[ROWS % 80], Role.IDENTIFIER),
        *((name, ROWS % 3 + 1, Role.LABELS) for name in LABELLINGS.split()),
        *((name, ROWS % 3 + 1, Role.NUMBER) for name in COUNTS.split()),
        ("species", ["cat", "dog"] * 50, Role.LABELS),
        ("group", ["cat", "dog"] * 50, Role.CATEGORY),
        ("Region", ROWS % 3 + 1, Role.CATEGORY),
        ("sex", ROWS % 2, Role.NUMBER),
        ("target", ROWS % 3, Role.LABELS),
        ("ground_truth", ["cat", "dog"] * 50, Role.LABELS),
        ("target", ROWS % 5 * 1000, Role.NUMBER),
        ("store_id", ROWS % 4, Role.CATEGORY),
        ("active", ROWS % 2 == 0, Role.CATEGORY),
        ("children", ["0", "1", "2", "3+"] * 25, Role.CATEGORY),
        ("town", [f"T{row % 70}" for row in ROWS], Role.MANY_CATEGORIES),
        ("seen", DATES, Role.DATE),
        ("seen", DATES.dt.date, Role.DATE),
        ("seen", DATES.dt.strftime("%d %b %Y"), Role.DATE),
        ("seen", DATES.dt.strftime("%m/01/%Y"), Role.DATE),
        ("seen", DATES.dt.strftime("%Y%m%d").astype(int), Role.DATE),
        ("signup_date", 45_000 + ROWS % 30, Role.DATE),
        ("said", [f"asked about parcel {row} twice" for row in ROWS], Role.TEXT),
        ("label", ROWS % 3, Role.LABELS),
        ("country", ["DE"] * 99 + ["de"], Role.CONSTANT),
        ("fee", [2.5] * 99 + [None], Role.CONSTANT),
        ("fax", [None] * 100, Role.EMPTY),
        ("bonus", np.where(ROWS < 9, ROWS / 7, np.nan), Role.SPARSE),
    ],
)
def test_roles(name, values, role):
    table = as_table(pd.DataFrame({name: values, "other": np.sin(ROWS)}))
    assert table.columns[name].role is role
    assert (name in table.features) == (role in (Role.NUMBER, Role.CATEGORY))
    assert name in table.frame


def test_notes_account_for_every_column(customers):
    assert as_table(customers).notes == [
        "Used as numbers: income, visits and balance.",
        "Used as categories: plan.",
        "Left out: customer_id (an identifier), name (an identifier), joined (dates or times) "
        "and country (constant).",
    ]
    assert repr(as_table(customers)).startswith("Table: 40 rows and 8 columns\n  Used as")


def test_options_override_roles(customers):
    table = as_table(customers, categorical="visits", numeric="customer_id")
    assert table.features["visits"].dtype == "category"
    assert table.features["customer_id"].tolist() == list(range(40))
    assert table.select(["Joined"]).features["joined"].tolist()[:2] == [19725, 19730]
    assert table.select(ignore="plan").select(ignore=["visits", "customer_id"]).used == [
        "income",
        "balance",
    ]
    with pytest.raises(InputError, match="Did you mean 'income'"):
        table.select(["incme"])


def test_spellings_of_one_category_are_merged():
    cells = ["Café", "café ", "Cafe\u0301", "Café", "Café.", "None", "n/a", "None"]
    column = as_table(pd.DataFrame({"shop": cells})).features["shop"]
    assert column.cat.codes.tolist() == [0, 0, 0, 0, 0, 1, -1, 1]
    assert list(column.cat.categories) == ["Café", "None"]


@pytest.mark.parametrize("levels", [["NA", "EU", "APAC"], ["AA", "Aa", "aa"], ["+", "-"]])
def test_categories_that_look_like_gaps_or_each_other(read, levels):
    table = read("kind,x\n" + "".join(f"{level},{x}\n" for x in (1, 5, 2) for level in levels))
    assert table.features["kind"].tolist() == levels * 3


def test_frames_of_any_library_agree_and_are_left_alone(customers):
    before = customers.copy()
    expected = as_table(customers).features
    for frame in (customers.convert_dtypes(), pl.from_pandas(customers)):
        pd.testing.assert_frame_equal(as_table(frame).features, expected)
    pd.testing.assert_frame_equal(customers, before)


def test_a_frame_keeps_its_index(customers):
    frame = customers.set_axis([7, 3] * 20)
    assert as_table(frame).features.index.equals(frame.index)


def test_a_lone_run_of_integers_is_the_data():
    assert as_table(pd.DataFrame({"position": ROWS})).used == ["position"]


def test_nothing_to_measure(customers):
    with pytest.raises(InputError, match="No column is left"):
        _ = as_table(customers[["name", "joined"]]).features


def test_integer_coordinates_without_a_header(saved):
    rows = "".join(f"{x},{y}\n" for x, y in zip(np.sort(SCATTERED), SCATTERED))
    assert read_table(saved(rows)).features.shape == (100, 2)


def test_a_sorted_class_and_long_codes_without_a_header():
    rng = np.random.default_rng(0)
    codes = rng.integers(1_000_000, 1_400_000, 100)[ROWS % 93]
    table = as_table(np.column_stack([codes, rng.integers(1, 11, (100, 3)), ROWS // 34 + 1]))
    assert table.used == ["column 1", "column 2", "column 3"]


def test_lattices_prices_and_map_coordinates_without_a_header():
    rng = np.random.default_rng(0)
    lattice = np.column_stack([ROWS % 10, ROWS // 10])
    prices = np.column_stack([SCATTERED // 1000 * 10_000, rng.random(100)])
    metres = np.column_stack([SCATTERED + 5_000_000, SCATTERED[::-1]])
    assert [len(as_table(each).used) for each in (lattice, prices, metres)] == [2, 2, 2]


NORMAL = np.random.default_rng(0).normal(size=100)


@pytest.mark.parametrize(
    ("values", "marks", "are_gaps"),
    [
        (ROWS % 5 + 1, [99] * 3, True),
        (ROWS % 5 + 1, [98, 98, 99, 99, -9, -9], True),
        (ROWS % 2, [99] * 20, True),
        (NORMAL, [9999], True),
        (NORMAL + 170, [0] * 4, True),
        (ROWS % 20 + 30, [-1] * 3, True),
        (ROWS % 20 + 1, [-1] * 3, False),
        (SCATTERED, [-999] * 2, True),
        (ROWS % 2 + 20, [500] * 5, False),  # one of a few prices
        (NORMAL, [500] * 50, False),  # a group's own value
        (NORMAL, [500], False),  # an outlier
        (ROWS % 90, [99] * 9, False),
        (NORMAL * 500, [-999] * 3, False),
        (np.exp(NORMAL), [0] * 50, False),
    ],
)
def test_a_value_repeated_far_outside_its_column_is_a_gap(values, marks, are_gaps):
    frame = pd.DataFrame({"x": np.append(values, marks)})
    assert as_table(frame).features["x"].isna().sum() == len(marks) * are_gaps
    assert not as_table(frame, numeric="x").features["x"].hasnans


def test_the_screen_of_long_columns_loses_no_gap_code(monkeypatch):
    rng, columns = np.random.default_rng(0), []
    for code in (-999, -99, -9, -1, 0, 99, 9999, 123456):
        for scale, low in ((1, 0), (1, 5), (10, 20), (100, 0), (1000, -5)):
            values = (low + scale * rng.beta(1, 3, 9000)).round(2)
            values[rng.choice(9000, 4)] = code
            columns.append(values)
    screened = [gap_codes.gap_codes(values, is_wide=False) for values in columns]
    monkeypatch.setattr(gap_codes, "SAMPLE", 9000)
    assert screened == [gap_codes.gap_codes(values, is_wide=False) for values in columns]
    assert 10 < sum(map(bool, screened)) < 30
