"""A sample as the judge sees it: main axes, a neighbour graph, and density at three scales."""

from typing import NamedTuple

import numpy as np

from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.geometry.union_find import join_groups
from clustval.judge.measuring.frame import Frame, plain_dataset, row_keys
from clustval.judge.measuring.graph_kernels import agglomerate
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.settings import Settings

MAX_AXES = 64
GAUSSIAN_AXES = 8  # those on which a cluster gets a full covariance
GRAPH_NEIGHBORS = 10
SCALES = (4, 12, 40)  # neighbours behind a fine, a medium and a coarse estimate of density
CAREFUL_GROUPS = 150  # below this many, a linkage merges one pair at a time
MAX_DIMENSION = 12  # of the densities: beyond it, estimates from neighbours are mostly noise
LEAST_DIMENSION = 1.7  # in the size of a cut, since real curves have some width
GAUSSIAN_DECAY = 6  # the logarithm by which a link weakens fast with its length
LINK_OFFSET = 3  # keeps the heights of a linkage above 0, the level of its rows
COPY_SCATTER, MANY_DISTINCT = 0.6, 100  # of the spacing, and less with fewer distinct rows
CURVE_AXES, HEADING_NEIGHBORS = 3, 6
STRAIGHT_STEP = 0.2  # of its length, if an edge continues a straight line at both ends
TINY = 1e-7


class EdgeLevels(NamedTuple):
    """Minus the log density at each row (`levels`) and along each edge, lowest edge first."""

    first: Ints
    second: Ints
    heights: Floats
    levels: Floats


class DensityGraph:
    """Built once for a preprocessing, and shared by all the clusterings that are judged in it.

    Attributes
    ----------
    values
        The rows on their principal axes, at unit total variance, with no two alike.
    nearest, distances
        Each row's nearest others, in all columns. `neighbors` has the first few.
    first, second, lengths, strengths
        The edges to each row's nearest neighbours and those of the spanning tree.
    densities, gaps
        The density at each of `SCALES`; and that along the bare spanning tree.
    along
        The fine density as the eye follows a curve, bridging its breaks. Only a map has curves.
    necks
        A hierarchy whose last merges cross the graph's narrowest necks.
    """

    def __init__(self, values: Floats, settings: Settings, flags: Floats | None = None) -> None:
        local = settings.serial()
        self.frame = Frame.around(values)
        unparted = self.frame.place(values)
        placed = _parted(unparted, local)
        self.has_distinct_rows = placed is unparted
        self.values = placed @ principal_axes(placed - placed.mean(axis=0))
        self.values -= self.values.mean(axis=0)
        self.flags = None if flags is None else flags / self.frame.unit
        self.data = plain_dataset(self.values, local)
        self.n_rows, self.n_axes = self.values.shape
        whole = plain_dataset(placed, local) if placed.shape[1] > MAX_AXES else self.data
        self.nearest, distances = neighbor_graph(whole, SCALES[-1])
        self.neighbors = np.ascontiguousarray(self.nearest[:, :GRAPH_NEIGHBORS])
        self.distances = np.maximum(distances, TINY)
        self.dimension = self._local_dimension()
        self.tree = spanning_tree(self.data)
        steps = placed[self.tree.first] - placed[self.tree.second]
        self.tree_lengths = np.maximum(np.linalg.norm(steps, axis=1), TINY)
        self.first, self.second, self.lengths = self._edges()
        self.radii = [self._radii(scale) for scale in SCALES]
        self.densities = [
            self._edge_levels(radii, self.first, self.second, self.lengths) for radii in self.radii
        ]
        self.gaps = self._edge_levels(self.distances[:, 0], *self.tree[:2], self.tree_lengths)
        self.along = self._along_curves() if self.n_axes <= CURVE_AXES else self.densities[0]
        # Weights fall like a Gaussian's, and then slowly, so that a long edge still links.
        reach = self.distances[:, :GRAPH_NEIGHBORS][:, -1]
        closeness = self.lengths**2 / (reach[self.first] * reach[self.second])
        self.strengths = np.exp(-np.minimum(2 * closeness, GAUSSIAN_DECAY + np.log1p(closeness)))
        # The link across the middle of an even cloud grows with this power of its size.
        self.section_power = 1 - 1 / max(self.dimension, LEAST_DIMENSION)
        self.necks = self.linkage(self.section_power, 0.0)

    def linkage(self, lesser_power: float, greater_power: float) -> EdgeLevels:
        """Merge along the strongest links for the groups' sizes. Weaker links are higher."""
        edges = self.first.copy(), self.second.copy(), self.strengths.copy()
        merged, weaknesses = np.empty((2, self.n_rows - 1), np.int64), np.empty(self.n_rows - 1)
        powers = np.array([lesser_power, greater_power])
        agglomerate(*edges, powers, CAREFUL_GROUPS, merged, weaknesses)
        return EdgeLevels(merged[0], merged[1], weaknesses + LINK_OFFSET, np.zeros(self.n_rows))

    def _local_dimension(self) -> float:
        """Levina and Bickel's (2004) estimate."""
        logs = np.log(self.distances[:, : SCALES[1]])
        slope = np.median((logs[:, -1:] - logs[:, :-1]).mean(axis=1))
        return float(np.clip(1 / max(slope, 1e-3), 1, max(1, min(self.n_axes, MAX_DIMENSION))))

    def _edges(self) -> tuple[Ints, Ints, Floats]:
        n, width = self.neighbors.shape
        ends = np.concatenate([np.repeat(np.arange(n), width), self.tree.first])
        others = np.concatenate([self.neighbors.ravel(), self.tree.second])
        keys = np.minimum(ends, others) * n + np.maximum(ends, others)
        keys, places = np.unique(keys, return_index=True)
        first, second = np.divmod(keys, n)
        lengths = np.append(self.distances[:, :width], self.tree_lengths)[places]
        order = lengths.argsort(kind="stable")
        return first[order], second[order], lengths[order]

    def _radii(self, scale: int) -> Floats:
        radii = self.distances[:, : max(2, min(scale, self.n_rows // 4))].mean(axis=1)
        if scale == SCALES[0]:
            return radii
        logs = np.log(radii)
        return np.exp((logs + 2 * logs[self.neighbors[:, : scale // 2]].mean(axis=1)) / 3)

    def _along_curves(self) -> EdgeLevels:
        values, ends, fine = self.values, np.array([self.first, self.second]), self.radii[0]
        headings = values[self.neighbors[:, :HEADING_NEIGHBORS]] - values[:, None]
        headings /= self.distances[:, :HEADING_NEIGHBORS, None]
        moments = headings.transpose(0, 2, 1) @ headings / headings.shape[1]
        steps = (values[self.first] - values[self.second]) / self.lengths[:, None]
        aligned = np.einsum("ei,seij,ej->se", steps, moments[ends], steps).min(axis=0).clip(max=1)
        spans = np.maximum(self.lengths, fine[ends].max(axis=0))
        spans *= np.sqrt(1 - aligned + STRAIGHT_STEP**2)
        radii = np.full(self.n_rows, np.inf)
        np.minimum.at(radii, ends.ravel(), np.tile(spans, 2))
        return self._edge_levels(radii, self.first, self.second, spans)

    def _edge_levels(self, radii: Floats, first: Ints, second: Ints, lengths: Floats) -> EdgeLevels:
        """An edge is as sparse as its sparser end, or as its length implies if it spans a gap."""
        spans = np.maximum(np.maximum(radii[first], radii[second]), lengths)
        order = spans.argsort(kind="stable")
        order = order[_in_lowest_forests(first[order], second[order], self.n_rows)]
        heights, levels = (self.dimension * np.log(each) for each in (spans[order], radii))
        return EdgeLevels(first[order], second[order], heights, levels)


def principal_axes(centered: Floats) -> Floats:
    """Return the main axes as columns, without the empty ones and any beyond MAX_AXES."""
    d = centered.shape[1]
    basis = leading_subspace(centered) if d > 4 * MAX_AXES else None
    reduced = centered if basis is None else centered @ basis
    variances, axes = np.linalg.eigh(reduced.T @ reduced)
    count = np.clip(np.count_nonzero(variances > 1e-12 * variances[-1]), 1, MAX_AXES)
    axes = axes[:, : -count - 1 : -1]
    return axes if basis is None else basis @ axes


def leading_subspace(centered: Floats) -> Floats:
    """Halko, Martinsson and Tropp's (2011) range finder."""
    single = centered.astype(np.float32)
    basis = np.random.default_rng(0).normal(size=(centered.shape[1], 2 * MAX_AXES))
    for _ in range(3):
        basis, _ = np.linalg.qr((single.T @ (single @ basis.astype(np.float32))).astype(np.float64))
    return basis


def _in_lowest_forests(first: Ints, second: Ints, n: int) -> Bools:
    """Mark the edges of the first two spanning forests. Others seldom join anything in a flood."""
    is_kept = np.zeros(len(first), bool)
    for _ in range(2):
        rest = np.flatnonzero(~is_kept)
        is_needed = np.zeros(len(rest), np.bool_)
        join_groups(first[rest], second[rest], np.arange(n), is_needed)
        is_kept[rest[is_needed]] = True
    return is_kept


def _parted(values: Floats, settings: Settings) -> Floats:
    """Scatter the copies of a row around it, as far as distinct rows usually lie apart."""
    _, firsts, owners = np.unique(row_keys(values).round(11), True, True)
    if len(firsts) == len(values):
        return values
    distances = neighbor_graph(plain_dataset(values[firsts], settings), 2).distances
    reach = distances[:, -1] if distances.size else np.ones(1)
    # Many copies of few rows are clusters in themselves, and stay tight.
    width = np.minimum(reach, np.median(reach)) * min(COPY_SCATTER, len(firsts) / MANY_DISTINCT)
    noise = settings.rng().normal(size=values.shape) / np.sqrt(values.shape[1])
    noise[firsts] = 0
    return values + noise * width[owners, None]
