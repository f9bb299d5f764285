"""A sample as the judge sees it: main axes, a neighbour graph, and density at three scales."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.judge.measuring.graph_kernels import agglomerate
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings

MAX_AXES = 32
GAUSSIAN_AXES = 8  # those on which a cluster gets a full covariance
GRAPH_NEIGHBORS = 10
SCALES = (4, 12, 40)
CAREFUL_GROUPS = 150
WILD = 30  # times the radius that holds nearly all rows
TINY = 1e-7


class Relief(NamedTuple):
    """Minus the log density at each row (`levels`) and along each edge, lowest edge first."""

    first: Ints
    second: Ints
    heights: Floats
    levels: Floats


class Landscape:
    """Built once for a view, and shared by all the clusterings that are judged in it.

    Attributes
    ----------
    values
        The rows on their principal axes, at unit total variance, with no two alike.
    first, second, lengths, strengths
        The edges to each row's nearest neighbours and those of the spanning tree.
    reliefs, gaps
        The density at each of `SCALES`; and the bare spanning tree as a relief.
    necks
        A hierarchy whose last merges cross the graph's narrowest necks.
    """

    def __init__(self, values: Floats, settings: Settings, flags: Floats | None = None) -> None:
        self._middle = np.median(values, axis=0)
        usual = np.quantile(np.linalg.norm(values - self._middle, axis=1), 0.98, method="lower")
        self._wild = WILD * usual or np.inf
        tamed = self._tamed(values)
        self._origin = tamed.mean(axis=0)
        centered = tamed - self._origin
        unit = np.sqrt(np.square(centered).sum(axis=1).mean()) or 1.0
        self._axes = principal_axes(centered / unit) / unit
        # The sample is small, so its searches gain nothing from threads or devices.
        local = replace(settings, n_jobs=1, progress=False, device="cpu", client=None)
        self.values = _parted(centered @ self._axes, local)
        self.flags = None if flags is None else flags / unit
        self.data = Dataset(Points.of_array(self.values), local)
        self.n_rows, self.n_axes = self.values.shape
        neighbors, distances = neighbor_graph(self.data, SCALES[-1])
        self.neighbors = np.ascontiguousarray(neighbors[:, :GRAPH_NEIGHBORS])
        self.distances = np.maximum(distances, TINY)
        self.dimension = self._local_dimension()
        self.tree = spanning_tree(self.data)
        self.first, self.second, self.lengths = self._edges()
        self.radii = [self._radii(scale) for scale in SCALES]
        self.reliefs = [self._relief(radii, self.first, self.second) for radii in self.radii]
        self.gaps = self._relief(self.distances[:, 0], self.tree.first, self.tree.second)
        reach = self.distances[:, :GRAPH_NEIGHBORS][:, -1]
        closeness = self.lengths**2 / (reach[self.first] * reach[self.second])
        self.strengths = np.exp(-np.minimum(2 * closeness, 6 + np.log1p(closeness)))
        # The link across the middle of an even cloud grows with this power of its size.
        self.section_power = 1 - 1 / max(self.dimension, 1.7)
        self.necks = self.linkage(self.section_power, 0.0)

    def linkage(self, lesser_power: float, greater_power: float) -> Relief:
        """Merge along the strongest links for the groups' sizes. Weaker links are higher."""
        edges = self.first.copy(), self.second.copy(), self.strengths.copy()
        merged, weaknesses = np.empty((2, self.n_rows - 1), np.int64), np.empty(self.n_rows - 1)
        powers = np.array([lesser_power, greater_power])
        agglomerate(*edges, powers, CAREFUL_GROUPS, merged, weaknesses)
        return Relief(merged[0], merged[1], weaknesses + 3, np.zeros(self.n_rows))

    def place(self, values: Floats) -> Floats:
        """Return any rows in the landscape's coordinates."""
        return (self._tamed(values) - self._origin) @ self._axes

    def _tamed(self, values: Floats) -> Floats:
        """Pull in rows so far out, such as codes for "missing", that the rest would be one dot."""
        offsets = values - self._middle
        excess = np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True) / self._wild, 1.0)
        return offsets * ((1 + np.log(excess)) / excess)

    def _local_dimension(self) -> float:
        """Levina and Bickel's (2004) estimate."""
        logs = np.log(self.distances[:, : SCALES[1]])
        slope = np.median((logs[:, -1:] - logs[:, :-1]).mean(axis=1))
        return float(np.clip(1 / max(slope, 1e-3), 1, max(1, min(self.n_axes, 12))))

    def _edges(self) -> tuple[Ints, Ints, Floats]:
        n, width = self.neighbors.shape
        ends = np.concatenate([np.repeat(np.arange(n), width), self.tree.first])
        others = np.concatenate([self.neighbors.ravel(), self.tree.second])
        keys = np.unique(np.minimum(ends, others) * n + np.maximum(ends, others))
        first, second = np.divmod(keys, n)
        lengths = self._lengths(first, second)
        order = lengths.argsort(kind="stable")
        return first[order], second[order], lengths[order]

    def _lengths(self, first: Ints, second: Ints) -> Floats:
        return np.maximum(np.linalg.norm(self.values[first] - self.values[second], axis=1), TINY)

    def _radii(self, scale: int) -> Floats:
        radii = self.distances[:, : max(2, min(scale, self.n_rows // 4))].mean(axis=1)
        if scale == SCALES[0]:
            return radii
        logs = np.log(radii)
        return np.exp((logs + 2 * logs[self.neighbors[:, : scale // 2]].mean(axis=1)) / 3)

    def _relief(self, radii: Floats, first: Ints, second: Ints) -> Relief:
        """An edge is as sparse as its sparser end, or as its length implies if it spans a gap."""
        lengths = self.lengths if first is self.first else self._lengths(first, second)
        spans = np.maximum(np.maximum(radii[first], radii[second]), lengths)
        order = spans.argsort(kind="stable")
        heights, levels = (self.dimension * np.log(each) for each in (spans[order], radii))
        return Relief(first[order], second[order], heights, levels)


def principal_axes(centered: Floats) -> Floats:
    """Return the main axes as columns, without the empty ones and any beyond MAX_AXES."""
    d = centered.shape[1]
    basis = leading_subspace(centered) if d > 8 * MAX_AXES else np.eye(d)
    reduced = centered @ basis
    variances, axes = np.linalg.eigh(reduced.T @ reduced)
    count = np.clip(np.count_nonzero(variances > 1e-12 * variances[-1]), 1, MAX_AXES)
    return basis @ axes[:, : -count - 1 : -1]


def leading_subspace(centered: Floats) -> Floats:
    """Halko, Martinsson and Tropp's (2011) range finder."""
    basis = np.random.default_rng(0).normal(size=(centered.shape[1], 2 * MAX_AXES))
    for _ in range(3):
        basis, _ = np.linalg.qr(centered.T @ (centered @ basis))
    return basis


def _parted(values: Floats, settings: Settings) -> Floats:
    """Scatter the copies of a row around it, as far as distinct rows usually lie apart."""
    _, firsts, owners = np.unique(values.round(9), axis=0, return_index=True, return_inverse=True)
    if len(firsts) == len(values):
        return values
    distances = neighbor_graph(Dataset(Points.of_array(values[firsts]), settings), 2).distances
    reach = distances[:, -1] if distances.size else np.ones(1)
    # Many copies of few rows are clusters in themselves, and stay tight.
    width = np.minimum(reach, np.median(reach)) * min(0.6, len(firsts) / 100)
    noise = settings.rng().normal(size=values.shape) / np.sqrt(values.shape[1])
    noise[firsts] = 0
    return values + noise * width[owners.ravel(), None]
