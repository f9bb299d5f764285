"""Bounds on the distances from a row to a cluster, from the cluster's centre and moments.

They say which distances a statistic can do without. Here rows are numbered as sorted by cluster,
and a table of rows against clusters has a line for each cluster. A square from `squares` is off by
less than SLACK times the sum of itself and its row's squared norm, and each test allows for that.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustval.data.points import Points
from clustval.geometry.distances.between import middle
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import blocks
from clustval.statistics.pairs import bound_kernels as kernels
from clustval.statistics.pairs.bound_kernels import SINGLE_ROUNDING, SLACK, Contest, Extents
from clustval.statistics.pairs.pair_blocks import block_order

BLOCK_CELLS = 2**17
MIN_ROWS_PER_COLUMN = 2  # in a smaller cluster, a variance costs about as much as the distances
MAX_SINGLE_ROWS_PER_COLUMN = 8  # longer sums in float32 could lose more than SINGLE_ROUNDING
HOPEFUL_PAIRS, FRONT_ROWS = 4, 24  # where a first guess at the least gap is sought


class _Shape(NamedTuple):
    """E[y y'] and E[y |y|²] over a cluster's rows y about its centre, in units of their RMS."""

    covariance: Floats
    skew: Floats


class SortedClusters:
    """The clusters of Euclidean points, about an `origin` among them."""

    def __init__(self, points: Points, labels: Ints, sizes: Floats, with_shapes: bool) -> None:
        self.points = points.take(slice(None))  # without the X as given, for a Dask worker
        self.sizes, self.order = sizes, block_order(points, labels)
        self.labels, self.counts = labels[self.order], np.bincount(labels)
        self.starts = np.append(0, self.counts.cumsum())
        self.spans = [slice(*ends) for ends in pairwise(self.starts.tolist())]
        self.origin, k = middle(points.values), len(sizes)
        self.centers, self.own_squares = np.empty((k, points.n_columns)), np.empty(len(labels))
        weights = 1.0 if points.weights is None else points.weights[self.order]
        self.shares = weights / sizes[self.labels]
        top_shares = np.ones(k)
        self.shapes: dict[int, _Shape] = {}
        for cluster, span in enumerate(self.spans):
            offsets = self.shifted(span)
            self.centers[cluster] = self.shares[span] @ offsets
            offsets -= self.centers[cluster]
            self.own_squares[span] = _norms(offsets)
            if with_shapes:
                top_shares[cluster] = self._add_shape(cluster, offsets)
        spreads = self._means(self.own_squares)
        radii = np.sqrt(np.maximum.reduceat(self.own_squares, self.starts[:-1]))
        relative = self.own_squares / np.where(spreads > 0, spreads, 1.0)[self.labels]
        unevenness = np.sqrt(self._means((relative - 1) ** 2))
        self.extents = Extents(spreads, radii, unevenness, top_shares)

    def shifted(self, rows: Ints | slice) -> Floats:
        values = self.points.values.take(self.order[rows], axis=0)
        values -= self.origin
        return values

    def squares(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the squared distances from shifted rows to the centres, and each row's slack."""
        lifted = np.empty((len(values), values.shape[1] + 2))
        lifted[:, :-2], lifted[:, -2], lifted[:, -1] = values, 1.0, _norms(values)
        return self._lifted_centers @ lifted.T, SLACK * lifted[:, -1]

    def row_blocks(self) -> list[slice]:
        return blocks(len(self.labels), max(256, BLOCK_CELLS // max(self.centers.shape)))

    @cached_property
    def center_gaps(self) -> Floats:
        return np.array([_lengths(self.centers, each) for each in self.centers])

    @cached_property
    def _lifted_centers(self) -> Floats:
        return np.c_[-2 * self.centers, _norms(self.centers), np.ones(len(self.centers))]

    def _means(self, per_row: Floats) -> Floats:
        return np.add.reduceat(per_row * self.shares, self.starts[:-1])

    def _add_shape(self, cluster: int, offsets: Floats) -> float:
        """Keep the shape if it is worth using, and return its entry of `top_shares`."""
        squares, shares = (each[self.spans[cluster]] for each in (self.own_squares, self.shares))
        if (spread := shares @ squares) == 0:
            return 1.0
        n, d = offsets.shape
        offsets *= np.sqrt(shares / spread)[:, None]
        skew = np.sqrt(shares) * squares / spread @ offsets
        offsets = offsets.astype(np.float32) if n <= MAX_SINGLE_ROWS_PER_COLUMN * d else offsets
        products = offsets.T @ offsets if n > d else offsets @ offsets.T
        if n > MIN_ROWS_PER_COLUMN * d:
            self.shapes[cluster] = _Shape(products.astype(np.float32), skew.astype(np.float32))
        # The fourth powers of the eigenvalues add up to little more than the greatest of them.
        return math.sqrt(np.linalg.norm(products @ products.T)) + SINGLE_ROUNDING * (d + 8)


def may_be_nearest(clusters: SortedClusters, rows: Ints | slice) -> tuple[Bools, int]:
    """Mark the other clusters that may have the least mean distance from each row.

    Return also how many variances had to be computed, where a bound on them left doubt.
    """
    values, extents, n_variances = clusters.shifted(rows), clusters.extents, 0
    (squares, slack), n = clusters.squares(values), len(values)
    contest = Contest(squares, np.zeros(n), np.zeros(squares.shape, bool), np.zeros(n, np.int64))
    kernels.mark_by_extents(contest, clusters.labels[rows], slack, extents)
    places, offsets = np.empty(n, np.int64), np.empty(values.shape, np.float32)
    for other in clusters.shapes.keys() & np.flatnonzero(contest.marks.any(axis=1)).tolist():
        center, unit = clusters.centers[other], math.sqrt(extents.spreads[other])
        count = kernels.list_contested(contest, other, values, center, unit, places, offsets)
        covariance, skew = clusters.shapes[other]
        with np.errstate(all="ignore"):
            products = offsets[:count] @ covariance
        kernels.unmark_by_variance(contest, other, places[:count], offsets, products, skew, extents)
        n_variances += count
    return contest.marks, n_variances


def may_end_diameter(clusters: SortedClusters) -> Ints:
    """Return the rows that may be an end of the longest distance within a cluster."""
    longest = 0.0
    for cluster in clusters.extents.radii.argsort()[-HOPEFUL_PAIRS:]:
        span = clusters.spans[cluster]
        members, lengths = clusters.points.values[clusters.order[span]], clusters.own_squares[span]
        for _ in range(2):
            lengths = _lengths(members, members[lengths.argmax()])
        longest = max(longest, lengths.max())
    reaches = clusters.extents.radii + SLACK * np.sqrt(_norms(clusters.centers))
    is_far = np.sqrt(clusters.own_squares) + reaches[clusters.labels] >= longest * (1 - SLACK)
    return np.flatnonzero(is_far)


def may_have_least_mean(clusters: SortedClusters) -> Bools:
    """Mark the pairs of clusters whose mean distance may be the least."""
    return _may_be_least(clusters, clusters.center_gaps, _root_mean_squares(clusters))


class Fronts:
    """How far each cluster extends along the line to each other centre.

    A row's *lead* towards a cluster is its squared distance to its own centre, less that to the
    other. The leads of two rows towards each other's clusters add up to minus twice the product of
    their distance along that line and the gap between the centres.
    """

    def __init__(self, clusters: SortedClusters) -> None:
        self.clusters, k = clusters, len(clusters.sizes)
        self.front, self.back = np.full((k, k), -np.inf), np.full((k, k), np.inf)
        for rows in clusters.row_blocks():
            leads = self._leads(rows)
            own, firsts = np.unique(clusters.labels[rows], return_index=True)
            self.front[own] = np.maximum(self.front[own], np.maximum.reduceat(leads, firsts, 1).T)
            self.back[own] = np.minimum(self.back[own], np.minimum.reduceat(leads, firsts, 1).T)

    def may_end_gap(self, rows: Ints | slice) -> tuple[Bools, int]:
        """Mark the later clusters to which each row may have the least distance of all."""
        return self._leads(rows) >= self._least_leads[self.clusters.labels[rows]].T, 0

    def may_have_least_greatest(self) -> Bools:
        """Mark the pairs of clusters whose farthest rows may be the nearest of any."""
        clusters = self.clusters
        ceilings = clusters.center_gaps + np.add.outer(
            clusters.extents.radii, clusters.extents.radii
        )
        floors = np.fmax(self._along(self.back), _root_mean_squares(clusters))
        return _may_be_least(clusters, floors, ceilings)

    @cached_property
    def _least_leads(self) -> Floats:
        ceiling = min(self._some_gaps()) * (1 + SLACK)
        least = -2 * self.clusters.center_gaps * ceiling - self.front.T
        least[np.tril_indices_from(least)] = np.inf
        return least

    def _some_gaps(self) -> Iterator[float]:
        """Measure between the foremost rows of the clusters that come closest."""
        clusters, floors = self.clusters, self._along(self.front)
        first, second = np.triu_indices_from(floors, 1)
        for pair in floors[first, second].argsort()[:HOPEFUL_PAIRS]:
            fronts = []
            for own, other in ((first[pair], second[pair]), (second[pair], first[pair])):
                span = clusters.spans[own]
                along = clusters.shifted(span) @ (clusters.centers[own] - clusters.centers[other])
                rows = clusters.order[span][along.argsort()[:FRONT_ROWS]]
                fronts.append(clusters.points.values[rows])
            yield _lengths(fronts[0][:, None], fronts[1]).min()

    @np.errstate(all="ignore")
    def _along(self, leads: Floats) -> Floats:
        return -(leads + leads.T) / (2 * self.clusters.center_gaps)

    def _leads(self, rows: Ints | slice) -> Floats:
        """They are rounded up, which makes every distance seem shorter."""
        squares, slack = self.clusters.squares(self.clusters.shifted(rows))
        squares *= SLACK - 1
        squares += self.clusters.own_squares[rows] * (1 + SLACK) + slack
        return squares


def _root_mean_squares(clusters: SortedClusters) -> Floats:
    spreads = clusters.extents.spreads
    return np.sqrt(clusters.center_gaps**2 + np.add.outer(spreads, spreads))


def _may_be_least(clusters: SortedClusters, floors: Floats, ceilings: Floats) -> Bools:
    sizes = np.sqrt(_norms(clusters.centers)) + clusters.extents.radii
    slack, is_pair = SLACK * np.add.outer(sizes, sizes), ~np.eye(len(sizes), dtype=bool)
    return is_pair & (floors - slack <= (ceilings + slack)[is_pair].min())


def _lengths(first: Floats, second: Floats) -> Floats:
    return np.sqrt(_norms(first - second))


def _norms(values: Floats) -> Floats:
    norms: Floats = np.einsum("...i,...i->...", values, values)
    return norms
