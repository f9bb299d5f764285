import numpy as np
import pandas as pd
import pytest

import clustval.tables


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, and return the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: clustval.tables.read_table(saved(content), **options)


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "customer_id": [f"{row:04}" for row in range(40)],
            "name": [f"Zoé Müller-{row}" for row in range(40)],
            "joined": pd.date_range("2024-01-03", periods=40, freq="5D").strftime("%Y-%m-%d"),
            "income": rng.normal(30_000, 9000, 40).round(2),
            "visits": rng.poisson(9, 40),
            "balance": rng.normal(0, 1500, 40).round(1),
            "plan": rng.choice(["Basic", "Première", "Plus"], 40),
            "country": "DE",
        }
    )
    frame.loc[[0, 7], "income"] = np.nan
    frame.loc[39, "plan"] = np.nan
    return frame
