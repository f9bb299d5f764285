"""What makes clusters settles their scale, unless that would undo something that the user gave."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import clustval as cv

CUSTOMERS = cv.datasets.example().drop(columns="segment")


def is_rescaled(X, *args, **keywords):
    return "rescaled" in " ".join(cv.sweep(X, *args, **keywords).notes)


def test_mixed_units_are_standardised_and_said_to_be():
    found = cv.sweep(CUSTOMERS)
    assert found.best().k == 4
    assert "scale=False keeps their units" in " ".join(found.notes)
    assert cv.robustness(CUSTOMERS, range(2, 7), "xie_beni", fuzzifiers=[2]).k == 4
    study = cv.study([(cv.datasets.example(), "segment")], k=range(2, 7), indices="silhouette")
    assert study.picks["k"].tolist() == [4]
    assert "rescaled" in " ".join(study.notes)


def test_lengths_and_angles_keep_the_units():
    assert not is_rescaled(CUSTOMERS, "dbscan", grid={"eps": [500, 900]})
    assert not is_rescaled(CUSTOMERS, [DBSCAN(eps=700), "ward"], [2, 3])
    assert not is_rescaled(CUSTOMERS, k=[2, 3], metric="cosine")
    assert is_rescaled(CUSTOMERS, KMeans(n_init=1), [2, 3])


def test_a_pipeline_gets_the_columns_as_they_are():
    pipeline = make_pipeline(FunctionTransformer(np.log), StandardScaler(), KMeans(n_init=3))
    assert cv.sweep(CUSTOMERS, pipeline, range(2, 7)).best().k == 4


@pytest.mark.parametrize("k", [2, 5, 8])
def test_a_column_that_is_wide_for_its_groups_is_left_alone(k):
    X = np.random.default_rng(0).normal(size=(60 * k, 3))
    X[:, 0] += 30 * np.repeat(np.arange(k), 60)
    assert cv.sweep(X, k=range(2, 11)).best().k == k


def test_principal_components_are_left_alone():
    X = np.random.default_rng(0).normal(size=(500, 40)) / np.arange(1, 41)
    assert not is_rescaled(X, k=[2, 3])
    assert is_rescaled(X[:, ::-1], k=[2, 3])


def test_only_a_range_that_the_sweep_chose_is_called_too_short():
    many = np.repeat(np.arange(12) * 50, 4) + np.arange(48) % 4
    assert "too short" in " ".join(cv.sweep(many, indices="silhouette").notes)
    assert cv.sweep(many, k=range(2, 7), indices="silhouette").notes == [
        "The choice of silhouette is the largest k tried, 6."
    ]
    assert cv.sweep([0, 10, 20, 30] * 4, indices="silhouette").notes == []
