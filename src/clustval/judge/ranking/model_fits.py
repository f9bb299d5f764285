"""How much a clustering explains under simple models of the rows, the columns and the links.

Each gain is in nats per row. It is net of the labels' entropy, so that a mere cut gains nothing.
"""

from collections.abc import Sequence

import numpy as np

from clustval.judge.measuring.density_graph import DensityGraph
from clustval.judge.measuring.overlaps import cluster_centers
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.proposing.candidate import COMPARED_ROWS
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.contingency import shared_rows

MAX_TIED_AXES, ROWS_PER_AXIS = 24, 5
MAX_MEASURED_COLUMNS, BINS = 250, 4
LEAST_ENTROPY = 0.1  # or trimming a fringe would explain the most for its cost
NEAR = 3  # neighbours


def measured_columns(preprocessings: Sequence[Preprocessing]) -> Ints:
    used = np.unique(np.concatenate([each.used for each in preprocessings]))
    return used[:: len(used) // (MAX_MEASURED_COLUMNS + 1) + 1]


class GaussianFits:
    """Clusters as Gaussians that share one covariance, a sphere or any other."""

    def __init__(self, graph: DensityGraph) -> None:
        self.values = graph.values
        self.total = float(np.square(self.values).sum())
        axes = self.values[:, : min(MAX_TIED_AXES, max(1, graph.n_rows // ROWS_PER_AXIS))]
        self.deviations = axes.std(axis=0) + 1e-9
        self.whitened = axes[:COMPARED_ROWS] / self.deviations

    def of(self, labels: Ints) -> dict[str, float]:
        centers, sizes = cluster_centers(self.values, labels), np.bincount(labels)
        n, k, own = len(labels), len(sizes), labels[:COMPARED_ROWS]
        squares = np.square(centers).sum(axis=1)
        unexplained = max(1 - squares @ sizes / self.total, 1e-9)
        rows = self.values[:COMPARED_ROWS]
        distances = squares - 2 * rows @ centers.T + np.einsum("ij,ij->i", rows, rows)[:, None]
        inner, outer = np.sqrt(_own_and_least(distances, own).clip(min=1e-18))
        return self._tied(centers, sizes / n, own) | {
            "log unexplained": np.log(unexplained),
            "log Calinski-Harabasz": np.log(1e-9 + (1 / unexplained - 1) * max(1, n - k) / (k - 1)),
            "centre margin": np.mean((outer - inner) / np.maximum(outer, inner)),
            "nearer another centre": np.mean(outer < inner),
        }

    def _tied(self, centers: Floats, shares: Floats, labels: Ints) -> dict[str, float]:
        (n, _), (k, d) = self.values.shape, (len(shares), len(self.deviations))
        means = centers[:, :d] / self.deviations
        within = (1 + 1e-4) * np.eye(d) - (means.T * shares) @ means
        slopes = np.linalg.solve(within, means.T)
        costs = (means * slopes.T).sum(axis=1) / 2 - np.log(shares) - self.whitened @ slopes
        own, rival = _own_and_least(costs, labels)
        gain = -np.linalg.slogdet(within)[1] / 2 - _entropy(shares)
        return {
            "tied gain": gain,
            "penalised tied gain": gain - (k - 1) * (d + 1) * np.log(n) / (2 * n),
            "tied gain over entropy": gain / _entropy(shares),
            "tied doubt": np.mean(1 - np.tanh((rival - own) / 2)) / 2,
            "tied errors": np.mean(rival < own),
            "tied median margin": np.median(rival - own),
        }


class ColumnInformation:
    """Clusters as latent classes over bins of the columns. No preprocessing changes the bins."""

    def __init__(self, columns: Columns, used: Ints) -> None:
        cells, owners = columns.binned(used, BINS)
        self.cells = cells[:COMPARED_ROWS].astype(np.float32)
        sources, owners = np.unique(owners, return_inverse=True)
        self.belongs = np.equal.outer(owners, np.arange(len(sources))).astype(np.float32)
        self.is_coarse = np.isin(sources, columns.sources[columns.is_coarse])
        self.freedom = self.belongs.sum(axis=0) - 1
        self.entropies = self._entropies(self.cells.sum(axis=0, keepdims=True))

    def of(self, labels: Ints) -> dict[str, float]:
        labels = labels[:COMPARED_ROWS]
        n, shares = len(labels), np.bincount(labels) / len(labels)
        members = np.equal.outer(np.arange(len(shares)), labels).astype(np.float32)
        chance = (len(shares) - 1) * self.freedom / (2 * n)  # Miller's (1955) bias
        information = self.entropies - self._entropies(members @ self.cells) - chance
        entropy, total = _entropy(shares) + 1e-6, information.sum()
        return {
            "information gain": total - entropy,
            "penalised information gain": total - entropy - chance.sum() * np.log(n),
            "information over entropy": total / entropy,
            "information per column": total / len(information),
            "best column's information": information.max() / entropy,
            "best coarse column's information": (information * self.is_coarse).max() / entropy,
            "informative columns": total**2 / (information @ information + 1e-9),
        }

    def _entropies(self, counts: Floats) -> Floats:
        """Return each source's entropy within the clusters, given their counts in each bin."""
        totals = counts @ self.belongs
        cells, wholes = ((each * np.log(each + 1e-9)).sum(axis=0) for each in (counts, totals))
        return (wholes - cells @ self.belongs) / len(self.cells)


class RankVariance:
    """Clusters as shifts in the columns' ranks, which no unit, logarithm or whitening changes."""

    def __init__(self, columns: Columns, used: Ints) -> None:
        few = columns.take(slice(COMPARED_ROWS))
        ranks = np.array([few.doubled_ranks(column) for column in used])
        ranks = ranks - ranks.mean(axis=1, keepdims=True)
        squares, owners = np.square(ranks).sum(axis=1), np.unique(few.sources[used], False, True)[1]
        totals = np.bincount(owners, squares)  # so that a category counts as one column
        self.ranks = (ranks / np.sqrt(len(totals) * totals[owners, None] + 1e-9)).T.copy()

    def of(self, labels: Ints) -> dict[str, float]:
        labels = labels[:COMPARED_ROWS]
        sizes = np.bincount(labels)
        explained = np.square(cluster_centers(self.ranks, labels)).sum(axis=1) @ sizes
        gain = -np.log(max(1 - explained, 1e-3))
        return {
            "rank gain": gain,
            "rank gain over entropy": gain / (_entropy(sizes / len(labels)) + LEAST_ENTROPY),
        }


def link_features(graph: DensityGraph, labels: Ints) -> dict[str, float]:
    """Measure how the links leave the clusters, from the nearest neighbours to the farthest.

    The pull of two clusters is the resolution below which Leiden would merge them.
    """
    k, own = labels.max() + 1, labels[:COMPARED_ROWS]
    others, shares = labels[graph.nearest[:COMPARED_ROWS]], np.bincount(labels) / len(labels)
    leaving = (others != own[:, None]).mean(axis=0) + 1 / others.size
    near, far = leaving[:NEAR].mean(), leaving[len(leaving) // 2 :].mean()
    links = shared_rows(own.repeat(others.shape[1]), k, others.ravel(), k) / others.size
    pulls = (links + links.T) / 2 / np.outer(shares, shares)
    np.fill_diagonal(pulls, 0)
    pulls = np.log(pulls.max(axis=1) + 1e-3)
    return {
        "near modularity": 1 - near - shares @ shares,
        "wide modularity": 1 - far - shares @ shares,
        "near kappa": 1 - near / (1 - shares @ shares),
        "wide kappa": 1 - far / (1 - shares @ shares),
        "growth of cut": np.log(far / near),
        "mean pull": pulls @ shares,
        "greatest pull": pulls.max(),
    }


def _own_and_least(costs: Floats, labels: Ints) -> Floats:
    """Return each row's cost in its own cluster, and the least in another. It spoils `costs`."""
    cells = np.arange(len(labels)), labels
    own = costs[cells]
    costs[cells] = np.inf
    return np.array([own, costs[cells[0], costs.argmin(axis=1)]])


def _entropy(shares: Floats) -> float:
    return float(-shares @ np.log(shares + 1e-300))
