"""Varied clusterings of a landscape, made cheaply from its graph and its tree."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.kmeans import kmeans
from clustval.clusterers.hierarchical.linkage_merges import linkage_merges
from clustval.geometry.union_find import components
from clustval.judge.measuring import graph_kernels as ridges
from clustval.judge.measuring.density_graph import GAUSSIAN_AXES, Landscape, Relief
from clustval.judge.proposing.mixtures import Mixture
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError

KMEANS, MIXTURE, WARD, GRAPH, DENSITY, GAPS = FAMILIES = (
    *("k-means", "Gaussian mixture", "Ward"),
    *("graph linkage", "density basins", "spanning tree"),
)
MAX_K, ROWS_PER_CLUSTER = 120, 7
MAX_COMPONENTS = 24


class Proposal(NamedTuple):
    labels: Ints
    family: str


def propose(landscape: Landscape) -> Iterator[Proposal]:
    """Yield some two hundred clusterings, many of them more than once."""
    n = landscape.n_rows
    most = min(MAX_K, n - 1, max(4, n // ROWS_PER_CLUSTER))
    by_means = dict(kmeans_fits(landscape, _ladder(most, every=16, growth=1.12)))
    yield from (Proposal(labels, KMEANS) for labels in by_means.values())
    yield from (Proposal(labels, MIXTURE) for labels in _mixtures(landscape, by_means))
    ks = _ladder(most, every=8, growth=1.35)
    for family, (first, second) in _hierarchies(landscape):
        for k in ks if family in (WARD, GRAPH, DENSITY) else [k for k in ks if k < 30]:
            yield Proposal(components(n, first[: n - k], second[: n - k]), family)


def kmeans_fits(landscape: Landscape, ks: list[int]) -> Iterator[tuple[int, Ints]]:
    fit = kmeans(landscape.data, n_init=1, max_iter=30, tol=2e-3)
    for k in ks:
        try:
            yield k, np.asarray(fit(k))
        except NoPartitionError:
            return


def _ladder(most: int, every: int, growth: float) -> list[int]:
    """Each k up to `every`, and then ever wider steps."""
    ks = list(range(2, min(every, most) + 1))
    while ks and (k := round(ks[-1] * growth)) <= most and k > every:
        ks.append(k)
    return ks


def _mixtures(landscape: Landscape, by_means: dict[int, Ints]) -> Iterator[Ints]:
    n, d = landscape.values.shape
    # On few axes too, since with many a full covariance needs more rows than there are.
    for g in sorted({min(d, GAUSSIAN_AXES), min(d, 3) if d > 4 else min(d, GAUSSIAN_AXES)}):
        values = landscape.values[:, :g]
        affordable = [k for k in by_means if k <= min(MAX_COMPONENTS, max(3, n / (10 + 4 * g)))]
        yield from Mixture(values, by_means[affordable[-1]]).descend()
        yield from (Mixture(values, by_means[k]).fit(rounds=30) for k in affordable[:4])


def _hierarchies(landscape: Landscape) -> Iterator[tuple[str, tuple[Ints, Ints]]]:
    """Yield the edges of trees over the rows, those to cut first coming last."""
    ward = linkage_merges(landscape.data, "ward")
    yield WARD, (ward.first, ward.second)
    for linkage in (landscape.linkage(1.0, 1.0), landscape.linkage(1.0, 0.2), landscape.necks):
        yield GRAPH, (linkage.first, linkage.second)
    fine, medium, coarse = map(_Saddles, landscape.reliefs)
    gaps = _Saddles(landscape.gaps)
    yield DENSITY, fine.by(fine.mean_depths * np.log(fine.sizes))
    yield DENSITY, medium.by(medium.depths)
    yield DENSITY, medium.by(medium.volumes)
    yield DENSITY, coarse.by(coarse.volumes)
    yield GAPS, gaps.by(gaps.heights - 1e3 * (gaps.sizes < 3))
    yield GAPS, gaps.by(gaps.heights + landscape.dimension * np.log(gaps.sizes) / 4)
    yield GAPS, fine.by(fine.heights - 1e3 * (fine.sizes < max(5, landscape.n_rows / 60)))


class _Saddles:
    """The tree along which a relief's basins fill, and what each of its edges separates."""

    def __init__(self, relief: Relief) -> None:
        n = len(relief.levels)
        joined, saddles = np.empty(n - 1, np.int64), np.empty((n - 1, 4))
        ridges.flood(*relief, np.zeros(n, np.int64), joined, saddles)
        self.first, self.second, self.heights = (each[joined] for each in relief[:3])
        self.sizes, self.depths, self.volumes, self.mean_depths = saddles.T

    def by(self, importance: Floats) -> tuple[Ints, Ints]:
        order = importance.argsort(kind="stable")
        return self.first[order], self.second[order]
