import numpy as np
import pandas as pd
import pytest

from clustval.api.options import open_data
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.relations import Relations
from clustval.judge.preparing.sample import Sample
from clustval.judge.twins.copula import Copula

NO_MODES = np.empty(0, np.int64)


def columns_of(frame):
    return Sample.draw(open_data(frame, {}, for_model=True)[0]).columns


def twin_of(columns, modal=NO_MODES):
    copula = Copula(columns, Preprocessing.plain(columns), modal, columns.values[:, 0])
    return copula.draw(np.random.default_rng(1))


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(2000, 1)) + 0.7 * rng.normal(size=(2000, 4))
    return pd.DataFrame(
        {
            "spend": np.exp(hidden[:, 0] / 2),
            "rating": np.digitize(hidden[:, 1], [-1, 0, 1]),
            "agrees": hidden[:, 2] > 0.8,
            "plan": np.array(list("cab"))[np.digitize(hidden[:, 3], [-0.5, 1])],
        }
    )


def test_a_twin_keeps_the_margins_and_the_correlations_of_tied_columns(survey):
    columns = columns_of(survey)
    twin = twin_of(columns)
    assert (np.sort(twin, axis=0) == np.sort(columns.values, axis=0)).all()
    assert (twin != columns.values).any(axis=1).mean() > 0.99
    np.testing.assert_allclose(np.corrcoef(twin.T), np.corrcoef(columns.values.T), atol=0.08)


def test_a_twin_has_no_groups_even_if_one_column_shows_them():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 2)) + np.arange(600)[:, None] % 2 * [12, 0]
    twin = twin_of(columns_of(values), modal=np.array([0]))
    assert np.mean(np.abs(twin[:, 0] - 6) < 2) > 0.2 > np.mean(np.abs(values[:, 0] - 6) < 2)


def test_exact_relations_are_recognised_and_imposed():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(100 * rng.dirichlet([1, 1, 1], 400), columns=["food", "rent", "fun"])
    frame["visits"], frame["price"] = 3 + rng.poisson(6, 400), rng.lognormal(size=400)
    frame["revenue"] = frame["visits"] * frame["price"]
    frame["rate"] = rng.binomial(frame["visits"], 0.3) / frame["visits"]
    columns = columns_of(frame)
    relations = Relations.among(columns, np.arange(7))
    assert (relations.products, relations.rates) == ([5], [(6, 3, 1.0)])
    twin = relations.imposed(twin_of(columns), columns.values)
    np.testing.assert_allclose(twin[:, :3].sum(axis=1), 100)
    np.testing.assert_allclose(twin[:, 6] * twin[:, 3], (twin[:, 6] * twin[:, 3]).round())


@pytest.mark.parametrize("n_rows", [500, 2000])
@pytest.mark.parametrize("mean_visits", [4, 9, 14])
def test_a_rate_is_recognised_however_common_its_simple_fractions_are(n_rows, mean_visits):
    rng = np.random.default_rng(0)
    visits = 1 + rng.poisson(mean_visits, n_rows)
    frame = pd.DataFrame({"visits": visits, "rate": rng.binomial(visits, 0.2) / visits})
    assert columns_of(frame).rates == [(1, 0, 1.0)]
