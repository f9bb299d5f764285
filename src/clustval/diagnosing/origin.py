"""Were the labels found by a search in these rows, or do they come from outside, as classes do?

A search may disagree with a row's neighbours or with a model of the clusters, as it follows one or
the other. It hardly ever puts a row where both disagree. Classes that overlap often do.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clustval.data.dataset import Dataset
from clustval.diagnosing.borders import main_axes
from clustval.judge.measuring.frame import Frame
from clustval.judge.measuring.overlaps import cluster_centers
from clustval.judge.preparing.projections import coordinates_of
from clustval.runtime.arrays import Bools, Floats, Ints

MAX_ROWS, AXES = 3000, 10
OUTVOTED = 6  # a stray has so many times more links to another cluster than to its own
STRAY_SHARE, FEWEST_STRAYS = 0.015, 15  # searches in a UMAP or on main axes leave up to 1%
PRIOR_ROWS = 20  # with the pooled spread, so that a small cluster has one


def is_from_outside(data: Dataset, adjacency: Any, labels: Ints) -> bool:
    """Whether too many rows lie deep in another cluster for a search to have put them there."""
    rows = np.flatnonzero(labels >= 0)[:MAX_ROWS]
    needed = max(FEWEST_STRAYS, STRAY_SHARE * len(rows))
    is_stray = _outvoted(adjacency, labels)[rows]
    if is_stray.sum() < needed:
        return False
    values = coordinates_of(data.points.take(rows))
    values = Frame.around(values).place(values).astype(np.float64)
    codes = np.unique(labels[rows], return_inverse=True)[1]
    likeliest = np.argmin(list(_misfits(values, codes, is_stray)), axis=0)
    return bool((likeliest != codes[is_stray]).all(axis=0).sum() >= needed)


def _outvoted(adjacency: Any, labels: Ints) -> Bools:
    from scipy import sparse

    rows = np.flatnonzero(labels >= 0)
    shape = len(labels), labels.max() + 1
    votes = adjacency @ sparse.csr_array((np.ones(len(rows)), (rows, labels[rows])), shape)
    own = np.zeros(len(labels))
    own[rows] = votes[rows, labels[rows]]
    return np.less(OUTVOTED * own, votes.max(axis=1).toarray().ravel())


def _misfits(values: Floats, labels: Ints, asked: Bools) -> Iterator[list[Floats]]:
    """Yield for each cluster how badly the rows fit it, as k-means and two mixtures would see it.

    One mixture has a variance for each column, and the other a covariance on the main axes.
    """
    axes = main_axes(values, AXES).astype(np.float64)
    members = [labels == cluster for cluster in range(labels.max() + 1)]
    centers, axis_centers = (cluster_centers(each, labels) for each in (values, axes))
    offsets, axis_offsets = values - centers[labels], axes - axis_centers[labels]
    pooled = np.square(offsets).mean(axis=0) + 1e-12
    axis_pooled = axis_offsets.T @ axis_offsets / len(axes) + 1e-12 * np.eye(axes.shape[1])
    values, axes = values[asked], axes[asked]
    for is_own, center, axis_center in zip(members, centers, axis_centers):
        size, squares, away = is_own.sum(), np.square(values - center), axes - axis_center
        variances = np.square(offsets[is_own]).sum(axis=0) + PRIOR_ROWS * pooled
        covariance = axis_offsets[is_own].T @ axis_offsets[is_own] + PRIOR_ROWS * axis_pooled
        variances, covariance = variances / (size + PRIOR_ROWS), covariance / (size + PRIOR_ROWS)
        distances = (away @ np.linalg.pinv(covariance) * away).sum(axis=1)
        yield [
            squares.sum(axis=1),
            squares @ (1 / variances) + np.log(variances).sum() - 2 * np.log(size),
            distances + np.linalg.slogdet(covariance)[1] - 2 * np.log(size),
        ]
