"""Distances that discount the directions in which neighbouring rows differ.

Within a group, real measurements go together, mostly through overall size. That spread can hide
the gaps between the groups, however the columns are scaled. Neighbours are mostly of one group, so
their differences estimate the spread within groups, W. With the total spread T, the metric
1/W - 1/T is the log likelihood ratio of two Gaussians, one for the steps between neighbours and one
for those between any two rows. It gives little weight to a direction that holds only noise.
"""

from dataclasses import replace

import numpy as np

from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.judge.measuring.frame import Frame, plain_dataset
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.runtime.arrays import Floats
from clustval.runtime.settings import Settings

MAX_ROWS, ROUNDS = 1500, 3
NEIGHBOR_SHARE, FEWEST_NEIGHBORS, MAX_NEIGHBORS = 0.08, 5, 40
JUMP = 1.3  # a neighbour so many times farther than the one before lies beyond a small group
# Of the mean variance: a derived column differs by nothing, and must not count for all.
RIDGE = 0.02
LEAST_WEIGHT = 0.05  # so that a row far out in an idle direction is still far


def whitened(preprocessing: Preprocessing, columns: Columns, settings: Settings) -> Preprocessing:
    values = columns.blurred(columns.values[:MAX_ROWS], settings.rng())
    whitening = local_whitening(preprocessing.unwhitened.apply(values), settings.serial())
    return replace(preprocessing, whitening=whitening)


def local_whitening(values: Floats, settings: Settings) -> Floats:
    """Return the symmetric matrix by which to multiply rows like these."""
    rows = Frame.around(values).place(values)
    placed = rows = rows - rows.mean(axis=0)
    n, d = rows.shape
    for _ in range(ROUNDS):
        within = _local_spread(rows, placed, settings)
        within += np.eye(d) * (RIDGE + d / n) * (np.trace(within) / d + 1e-12)
        whitener = _power(within, -0.5)
        placed = rows @ whitener
    ratios, axes = np.linalg.eigh(placed.T @ placed / n)
    weights = np.maximum(1 - 1 / ratios.clip(min=1), LEAST_WEIGHT)
    axes = whitener @ axes
    return _power((axes * weights) @ axes.T, 0.5)


def _local_spread(rows: Floats, placed: Floats, settings: Settings) -> Floats:
    """Return half the mean square of the steps to the neighbours, with the longest ones tamed."""
    from scipy import sparse

    n = len(rows)
    count = int(np.clip(NEIGHBOR_SHARE * n, FEWEST_NEIGHBORS, MAX_NEIGHBORS))
    nearest, distances = neighbor_graph(plain_dataset(placed, settings), count)
    is_near = np.ones(nearest.shape, bool)
    is_near[:, 2:] = np.logical_and.accumulate(distances[:, 2:] <= JUMP * distances[:, 1:-1], 1)
    squares = np.square(distances[is_near]) + 1e-18
    weights = np.minimum(1, 2 * np.median(squares) / squares)
    starts = np.append(0, is_near.sum(axis=1).cumsum())
    links = sparse.csr_array((weights, nearest[is_near], starts), (n, n))
    across = rows.T @ (links @ rows)
    degrees = links.sum(axis=0) + links.sum(axis=1)
    return ((rows.T * degrees) @ rows - across - across.T) / (2 * len(weights))


def _power(matrix: Floats, power: float) -> Floats:
    values, axes = np.linalg.eigh(matrix)
    return (axes * values.clip(min=1e-300) ** power) @ axes.T
