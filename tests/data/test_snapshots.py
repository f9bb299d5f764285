"""A result stays as it is when its inputs are changed in place."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import clustval as cv
from clustval.data import snapshots


def erase(X):
    if isinstance(X, pd.DataFrame):
        X.iloc[:, :] = 1.0
    elif isinstance(X, pl.DataFrame):
        for place, name in enumerate(X.columns):
            X.replace_column(place, pl.Series(name, np.ones(len(X))))
    elif sparse.issparse(X):
        X.data[:] = 1.0
    else:
        for row in X:
            row[:] = [1.0] * len(row)


FORMS = {
    "array": np.array,
    "single": np.float32,
    "by columns": np.asfortranarray,
    "list": np.ndarray.tolist,
    "pandas": lambda X: pd.DataFrame(X.copy(), copy=False),
    "polars": pl.DataFrame,
    "sparse": sparse.csr_array,
    "distances": lambda X: squareform(pdist(X)),
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_a_comparison_and_its_profiles(blobs, monkeypatch, form, is_large):
    if is_large and form != "pandas":
        monkeypatch.setattr(snapshots, "MAX_COPIED_BYTES", 1000)
    points, truth = blobs()
    metric = "precomputed" if form == "distances" else "euclidean"

    def outcome(changes):
        X, labels, weights = FORMS[form](points), truth.copy(), np.ones(len(truth))
        candidates = {"random": np.arange(len(truth)) % 3, "true": labels}
        comparison = cv.compare(X, candidates, metric=metric, sample_weight=weights)
        evaluation = cv.evaluate(X, labels, "silhouette", metric=metric)
        if changes:
            erase(X)
            labels[:], weights[:] = 0, 0
        summary = evaluation.display().cluster_summary
        return comparison.to_dict(), repr(summary.description), repr(summary.view)

    changed = outcome(changes=True)
    assert changed == outcome(changes=False)
    assert changed[0]["recommended"] == "true"


def test_memberships_and_verdicts(blobs):
    X, _ = blobs()
    expected = (
        cv.cluster(X, "fcm", k=3).memberships,
        repr(cv.choose(X).display().cluster_summary.description),
    )
    soft, swept, verdict = cv.cluster(X, "fcm", k=3), cv.sweep(X, "fcm", [3]), cv.choose(X)
    X[:] = 0
    np.testing.assert_array_equal(soft.memberships, expected[0])
    np.testing.assert_allclose(swept.best("cip").partition.memberships, expected[0])
    assert repr(verdict.display().cluster_summary.description) == expected[1]


def test_large_rows_are_not_doubled_in_memory(blobs, monkeypatch, peak_megabytes):
    X, labels = blobs(20_000, d=100)  # 15 MB
    assert peak_megabytes(lambda: cv.score(X, labels, "calinski_harabasz")) < 4
    monkeypatch.setattr(snapshots, "MAX_COPIED_BYTES", 2**20)
    assert peak_megabytes(lambda: cv.evaluate(X, labels, "calinski_harabasz")) < 4
