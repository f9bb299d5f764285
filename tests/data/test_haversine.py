import dask.array as da
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as theirs

import clustval as cv
from clustval import metrics
from clustval.clusterers.registry import CLUSTERERS
from clustval.data.dataset import Takes
from clustval.data.sphere import EARTH_RADIUS_KM


@pytest.fixture
def towns():
    """Three towns in degrees, the first of them on the 180th meridian."""
    labels = np.arange(150) % 3
    places = np.array([[-17.0, 180], [60, 10], [-30, -60]])[labels]
    places += np.random.default_rng(0).normal(0, 2, (150, 2))
    places[:, 1] = (places[:, 1] + 180) % 360 - 180
    return places, labels


def kilometres(places):
    return theirs.pairwise.haversine_distances(np.radians(places)) * EARTH_RADIUS_KM


def test_every_index_gives_what_the_matrix_gives(towns):
    places, labels = towns
    found = cv.evaluate(places, labels, "all", metric="haversine")
    expected = dict(cv.evaluate(kilometres(places), labels, "all", metric="precomputed"))
    expected["dbcv"] = cv.score(kilometres(places), labels, "dbcv", metric="precomputed", d=2)
    assert len(found) - len(found.reasons) > 20
    assert dict(found) == pytest.approx(expected, rel=1e-9, nan_ok=True)
    assert "kilometres" in found.notes[0]


@pytest.mark.parametrize("name", [e.name for e in CLUSTERERS if Takes.ANY_METRIC in e.takes])
def test_every_clusterer_gives_what_the_matrix_gives(towns, name):
    places, _ = towns
    k = None if CLUSTERERS[name].k == "ignored" else 3 if name == "ddc" else 5
    options = {"eps": 120} if name == "dbscan" else {"k": k}
    found = cv.cluster(places, name, metric="haversine", **options)
    expected = cv.cluster(kilometres(places), name, metric="precomputed", **options)
    assert cv.agreement(expected, found) == 1


def test_units_and_order_are_recognised(towns):
    places, labels = towns
    expected = theirs.silhouette_score(np.radians(places), labels, metric="haversine")
    frame = pd.DataFrame(places[:, ::-1], columns=["pickup_lon", "pickup_lat"])
    for X in (
        places,
        np.radians(places),
        np.column_stack([places[:, 0], places[:, 1] % 360]),
        frame,
    ):
        assert cv.score(X, labels, metric="haversine") == pytest.approx(expected)
    found = metrics.silhouette_score(np.radians(places), labels, metric="haversine")
    assert found == pytest.approx(expected)
    lazy = da.from_array(places, (40, 2))
    assert cv.score(lazy, labels, metric="haversine", sample_size=200) == pytest.approx(expected)


def test_choose_keeps_the_town_on_the_meridian_whole(towns):
    places, labels = towns
    for X in (places, pd.DataFrame(places, columns=["latitude", "longitude"])):
        verdict = cv.choose(X, metric="haversine")
        assert cv.agreement(labels, verdict.labels) == 1
        assert "3 clusters" in repr(verdict)


def test_what_is_no_place_is_refused(towns):
    places, labels = towns
    with pytest.raises(cv.InputError, match=r"latitude in row 0 is 179\.\d+, beyond 90"):
        cv.score(places[:, ::-1], labels, metric="haversine")
    with pytest.raises(cv.InputError, match="X has 4 columns"):
        cv.score(np.hstack([places, places]), labels, metric="haversine")
    with pytest.raises(cv.InputError, match="scale='standard' cannot be used"):
        cv.score(places, labels, metric="haversine", scale="standard")
