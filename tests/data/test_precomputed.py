import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import clustval as cv

POINTS, LABELS = np.array([[0.0], [1], [2], [10], [11], [13]]), [0, 0, 0, 1, 1, 1]
MATRIX = squareform(pdist(POINTS))


def changed(matrix, value, *cells):
    matrix = matrix.copy()
    for cell in cells:
        matrix[cell] = value
    return matrix


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (MATRIX + np.eye(6), "row 0 to itself is 1"),
        (changed(MATRIX, 3, (1, 4)), "row 1 to row 4 is 3, and that back is 10"),
        (np.triu(MATRIX), "not symmetric"),
        (changed(MATRIX, -2, (1, 4), (4, 1)), "rows 1 and 4 is -2"),
        (changed(MATRIX, np.nan, (2, 3)), "rows 2 and 3 is nan"),
        (changed(MATRIX, np.inf, (2, 3), (3, 2)), "rows 2 and 3 is inf"),
        (changed(pdist(POINTS), -1, 7), "rows 1 and 4 is -1"),
        (changed(pdist(POINTS), np.nan, 14), "rows 4 and 5 is nan"),
        (pdist(POINTS)[1:], r"shape \(14,\)"),
        (MATRIX[:, :5], r"shape \(6, 5\)"),
        (sparse.csr_array(MATRIX), "cannot be sparse"),
    ],
)
def test_a_bad_matrix_is_refused_with_the_cell(matrix, message):
    with pytest.raises(cv.InputError, match=message):
        cv.score(matrix, LABELS, metric="precomputed")


@pytest.mark.parametrize(
    "matrix",
    [
        MATRIX + 1e-7 * np.eye(6),
        MATRIX - 1e-7 * np.eye(6),
        MATRIX * (1 + 1e-15 * np.tri(6)),
        np.asfortranarray(MATRIX),
        MATRIX.astype(int).tolist(),
        pd.DataFrame(MATRIX),
        pdist(POINTS).astype(np.float32),
    ],
)
@pytest.mark.parametrize("indices", [["silhouette"], ["silhouette", "dunn"]])
def test_rounding_and_layout_change_nothing(matrix, indices):
    found = cv.evaluate(matrix, LABELS, indices, metric="precomputed")
    assert dict(found) == pytest.approx(dict(cv.evaluate(POINTS, LABELS, indices)), rel=1e-12)


def test_one_wrong_cell_is_found_in_a_large_matrix(blobs):
    points, labels = blobs(1500)
    matrix = squareform(pdist(points))
    matrix[1400, 700] += 0.01
    with pytest.raises(cv.InputError, match="row 700 to row 1400"):
        cv.score(matrix, labels, metric="precomputed")


@pytest.mark.parametrize(
    "form", [np.asarray, squareform, lambda d: squareform(d).T, lambda d: squareform(np.float32(d))]
)
def test_the_matrix_is_not_copied(blobs, peak_megabytes, form):
    points, labels = blobs(3000)
    matrix = form(pdist(points))  # 34 MB or more
    assert peak_megabytes(lambda: cv.score(matrix, labels, metric="precomputed", n_jobs=1)) < 6


def test_dbcv_needs_the_dimension():
    with pytest.raises(cv.UndefinedIndexError, match="give it as d"):
        cv.score(MATRIX, LABELS, "dbcv", metric="precomputed")
