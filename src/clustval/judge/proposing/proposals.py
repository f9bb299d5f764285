"""Varied clusterings of a sample, made cheaply from its axes, its graph and its tree."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress

import numpy as np

from clustval.clusterers.centers.kmeans import kmeans
from clustval.clusterers.centers.lloyd import lloyd
from clustval.clusterers.graph.communities import WeightedGraph, communities
from clustval.clusterers.hierarchical.linkage_merges import linkage_merges
from clustval.data.dataset import Dataset
from clustval.data.labels import by_first_appearance
from clustval.geometry.neighbors.links import rank_adjacency
from clustval.geometry.union_find import components
from clustval.judge.measuring import graph_kernels
from clustval.judge.measuring.density_graph import DensityGraph, EdgeLevels
from clustval.judge.measuring.frame import plain_dataset
from clustval.judge.measuring.overlaps import cluster_centers
from clustval.judge.proposing.candidate import Family, Proposal
from clustval.judge.proposing.mixtures import Mixtures
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError

ROWS_PER_CLUSTER = 7  # the fewest that a cluster has on average
MAX_KMEANS = 120  # finer clusterings come from the graph and the trees, which cost less
MAX_TREE_CUTS = 30  # of the bare spanning tree, whose further cuts only peel off crumbs
LINKED_NEIGHBORS = 15
RESOLUTIONS, STRIDE = 0.04 * 1.45 ** np.arange(27), 4
FEW_AXES = 4  # up to here, neighbours are reliable and need no averaging
MANY_AXES = 30  # from here, gaps between single rows show no groups
WHITENED_AXES, WHITENED_KS = 6, [2, 3, 4, 6]


class Proposer:
    """Makes the proposals a range of k at a time, so that hopeless ranges cost nothing."""

    def __init__(self, graph: DensityGraph, mixtures: Mixtures) -> None:
        self.graph, self.mixtures, n = graph, mixtures, graph.n_rows
        self.most = min(n - 1, max(4, n // ROWS_PER_CLUSTER))
        self._adjacency = rank_adjacency(graph.nearest[:, : min(LINKED_NEIGHBORS, max(2, n // 6))])
        self._weighted = WeightedGraph.of(self._adjacency)
        self._by_step: dict[int, Ints] = {}
        self._hierarchies = list(_hierarchies(graph))
        self._kmeans = _Ladder(graph.data, min(self.most, MAX_KMEANS), every=16, growth=1.12)
        self._lightly_smoothed = self._smoothed_kmeans = None
        if graph.n_axes >= MANY_AXES:
            self._kmeans = _Ladder(graph.data, min(self.most, MAX_KMEANS // 4), 10, 1.3)
        if graph.n_axes > FEW_AXES:
            once, settings = self._averaged(graph.values), graph.data.settings
            self._lightly_smoothed = plain_dataset(once + graph.values / 2, settings)
            twice = plain_dataset(self._averaged(once), settings)
            self._smoothed_kmeans = _Ladder(twice, min(self.most, 2 * MAX_KMEANS), 10, 1.3)

    def communities(self, every: int = 1, first: int = 0) -> Iterator[Proposal]:
        """Yield Leiden at rising resolutions, which shows every level at little cost."""
        for step in range(first, len(RESOLUTIONS), every):
            before = step - step % STRIDE
            ends = self._leiden(before), self._leiden(min(before + STRIDE, len(RESOLUTIONS) - 1))
            # What holds at two resolutions holds between them.
            labels = ends[0] if np.array_equal(*ends) else self._leiden(step)
            if labels.max() >= self.most:
                return
            yield Proposal(labels, Family.LEIDEN)

    def between(self, ks: range, found: Sequence[Proposal]) -> Iterator[Proposal]:
        """Yield the others with k in a range, given `communities`. Ask for rising ranges."""
        starts = dict(self._kmeans.fits(ks))
        yield from (Proposal(labels, Family.KMEANS) for labels in starts.values())
        yield from self.mixtures.from_starts(starts)
        if 2 in ks and self.graph.n_axes > 1:
            yield from self._from_whitened()
        if self._smoothed_kmeans and self._lightly_smoothed:
            fits = self._smoothed_kmeans.fits(ks)
            yield from (Proposal(labels, Family.SMOOTHED_KMEANS) for _, labels in fits)
            for each in found:
                if each.labels.max() + 1 in ks:
                    labels = kmeans_from(self._lightly_smoothed, each.labels, rounds=5)
                    yield Proposal(labels, Family.REFINED_LEIDEN)
        yield from self._cuts([k for k in _steps(self.most, every=8, growth=1.35) if k in ks])

    def around(self, labels: Ints) -> Iterator[Proposal]:
        """Yield what each method makes of plain clusters, and cuts for the other levels."""
        k = labels.max() + 1
        start = kmeans_from(self.graph.data, labels, rounds=10)
        yield Proposal(start, Family.KMEANS)
        yield from self.mixtures.refitted(start)
        if self._smoothed_kmeans and self._lightly_smoothed:
            for data, family in (
                (self._smoothed_kmeans.data, Family.SMOOTHED_KMEANS),
                (self._lightly_smoothed, Family.REFINED_LEIDEN),
            ):
                yield Proposal(kmeans_from(data, labels, rounds=5), family)
        ks = {*_steps(k, every=8, growth=1.35), k, min(k + 1, self.most)}
        yield from self._cuts(sorted(ks))

    def _cuts(self, cuts: Sequence[int]) -> Iterator[Proposal]:
        n = self.graph.n_rows
        for family, (first, second) in self._hierarchies:
            for k in cuts:
                if family is not Family.GAPS or k < MAX_TREE_CUTS:
                    yield Proposal(components(n, first[: n - k], second[: n - k]), family)

    def _from_whitened(self) -> Iterator[Proposal]:
        """A main axis such as overall size can hide the groups from k-means."""
        axes = self.graph.values[:, : min(WHITENED_AXES, self.mixtures.n_tied_axes)]
        whitened = plain_dataset(axes / axes.std(axis=0), self.graph.data.settings)
        for _, labels in kmeans_fits(whitened, [k for k in WHITENED_KS if k <= self.most]):
            yield self.mixtures.tied(labels)

    def _leiden(self, step: int) -> Ints:
        if step not in self._by_step:
            rng, n_iter = self.graph.data.settings.rng(step), 1 + (self.graph.n_axes >= MANY_AXES)
            labels = communities(self._weighted, RESOLUTIONS[step], rng, n_iter)
            self._by_step[step] = by_first_appearance(labels)
        return self._by_step[step]

    def _averaged(self, values: Floats) -> Floats:
        return self._adjacency @ values / self._weighted.volumes[:, None]


class _Ladder:
    """k-means at rising k, of which each fit may start from the one before."""

    def __init__(self, data: Dataset, most: int, every: int, growth: float) -> None:
        self.data, self.ks = data, _steps(most, every, growth)
        self._fit = kmeans(data, n_init=1, max_iter=30, tol=2e-3)

    def fits(self, ks: Container[int]) -> Iterator[tuple[int, Ints]]:
        with suppress(NoPartitionError):
            yield from ((k, np.asarray(self._fit(k))) for k in self.ks if k in ks)


def kmeans_fits(data: Dataset, ks: list[int]) -> Iterator[tuple[int, Ints]]:
    return _Ladder(data, max(ks, default=0), every=max(ks, default=0), growth=1).fits(ks)


def kmeans_from(data: Dataset, labels: Ints, rounds: int) -> Ints:
    return lloyd(data, cluster_centers(data.points.values, labels), max_iter=rounds).labels


def _steps(most: int, every: int, growth: float) -> list[int]:
    """Each k up to `every`, and then ever wider steps."""
    ks = list(range(2, min(every, most) + 1))
    while ks and (k := round(ks[-1] * growth)) <= most and k > every:
        ks.append(k)
    return ks


def _hierarchies(graph: DensityGraph) -> Iterator[tuple[Family, tuple[Ints, Ints]]]:
    """Yield the edges of trees over the rows, those to cut first coming last."""
    for linkage in (graph.linkage(1.0, 1.0), graph.linkage(1.0, 0.2), graph.necks):
        yield Family.GRAPH, (linkage.first, linkage.second)
    medium = _Saddles(graph.densities[1])
    yield Family.DENSITY, medium.by(medium.volumes)
    if graph.n_axes >= MANY_AXES and graph.n_rows > 500:
        return
    ward = linkage_merges(graph.data, "ward")
    yield Family.WARD, (ward.first, ward.second)
    fine = _Saddles(graph.densities[0])
    is_crumb = fine.sizes < max(5, graph.n_rows / 60)
    yield Family.GAPS, fine.by(np.where(is_crumb, -np.inf, fine.heights))
    yield Family.DENSITY, fine.by(fine.mean_depths * np.log(fine.sizes))
    if graph.n_axes > FEW_AXES:  # the further ways to cut differ only on shapes
        return
    coarse, gaps = map(_Saddles, (graph.densities[2], graph.gaps))
    yield Family.DENSITY, medium.by(medium.depths)
    yield Family.DENSITY, coarse.by(coarse.volumes)
    yield Family.GAPS, gaps.by(np.where(gaps.sizes < 3, -np.inf, gaps.heights))
    yield Family.GAPS, gaps.by(gaps.heights + graph.dimension * np.log(gaps.sizes) / 4)
    along = _Saddles(graph.along)
    yield Family.GAPS, along.by(np.where(along.sizes < 5, -np.inf, along.heights))


class _Saddles:
    """The tree along which the basins of density fill, and what each of its edges separates."""

    def __init__(self, edges: EdgeLevels) -> None:
        n = len(edges.levels)
        joined, saddles = np.empty(n - 1, np.int64), np.empty((n - 1, 4))
        graph_kernels.flood(*edges, np.zeros(n, np.int64), joined, saddles)
        self.first, self.second, self.heights = (each[joined] for each in edges[:3])
        self.sizes, self.depths, self.volumes, self.mean_depths = saddles.T

    def by(self, importance: Floats) -> tuple[Ints, Ints]:
        order = importance.argsort(kind="stable")
        return self.first[order], self.second[order]
