import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import clustval as cv

CLASSES = np.arange(900) % 3
X = np.random.default_rng(0).normal(size=(900, 20)) + 1.6 * np.eye(20)[CLASSES]


def test_classes_that_overlap_are_kept_unless_said_to_be_a_search():
    found = cv.diagnose(X, CLASSES)
    assert found.origin == "outside"
    assert cv.agreement(CLASSES, found.repaired) == 1
    assert found.clusters["reason"].str.contains("shuffled labels").all()
    assert cv.diagnose(X, CLASSES, origin="search").k == 1


def test_a_class_that_is_halved_at_random_is_joined_again():
    halved = np.where((CLASSES == 0) & (np.arange(900) % 2 == 0), 3, CLASSES)
    found = cv.diagnose(X, halved, origin="outside")
    assert found.clusters["advice"].tolist() == ["merge", "keep", "keep", "merge"]


def test_labels_that_mean_nothing_are_merged():
    assert cv.diagnose(X, np.random.default_rng(1).integers(4, size=900)).k == 1


@pytest.mark.parametrize(
    "search",
    [
        lambda rows: cv.cluster(rows, "ward", 4),
        lambda rows: cv.cluster(rows, "leiden"),
        lambda rows: cv.cluster(rows[:, :2], "kmeans", 4),
        GaussianMixture(4, covariance_type="diag", random_state=0).fit_predict,
    ],
)
def test_a_search_still_faces_twins(search):
    cloud = np.exp(0.7 * np.random.default_rng(2).normal(size=(600, 10)))
    found = cv.diagnose(cloud, search(cloud))
    assert (found.origin, found.k) == ("search", 1)


def test_an_unknown_origin_is_named():
    with pytest.raises(cv.InputError, match="outside"):
        cv.diagnose(X, CLASSES, origin="outsde")


def test_labels_that_mean_nothing_are_replaced_by_the_groups():
    groups = X[:, :3] + 12 * np.eye(3)[CLASSES]
    labels = np.random.default_rng(1).integers(2, size=900)
    assert cv.agreement(CLASSES, cv.diagnose(groups, labels).repaired) == 1
