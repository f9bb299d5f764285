import base64
import re

import matplotlib
import numpy as np
import pytest

import clustval as cv
from clustval.tables import as_table

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(scope="package")
def customers():
    """Four segments, with an identifier, a telling and an idle category, and gaps."""
    table, rng = cv.datasets.example(n_rows=300), np.random.default_rng(0)
    table.insert(0, "customer_id", [f"C{row:05d}" for row in range(len(table))])
    table["channel"] = np.where(table["segment"] == "students", "app", "store")
    table["region"] = rng.choice(["north", "south"], len(table))
    table["income"] = table["income"].mask(rng.random(len(table)) < 0.05)
    return table


@pytest.fixture(scope="package")
def evaluation(customers):
    table = as_table(customers, ignore="segment")
    return cv.evaluate(table, customers["segment"], scale="standard")


@pytest.fixture(scope="package")
def verdict(customers):
    return cv.choose(customers.drop(columns="segment"))


@pytest.fixture
def page_of(tmp_path):
    """Return a function that gives a result's page, and the SVG of each of its plots."""

    def write(result):
        page = result.report(tmp_path / "page.html").read_text(encoding="utf-8")
        plots = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
        return page, [base64.b64decode(each).decode() for each in plots]

    return write
