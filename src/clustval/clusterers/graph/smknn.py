"""SMKNN: cutting the neighbour graph at its sparse rows, then merging or splitting the parts."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from clustval.clusterers.graph.agglomeration import agglomerate
from clustval.clusterers.graph.border_kernels import Lists, pivot_gaps
from clustval.clusterers.graph.eigenvectors import Solver
from clustval.clusterers.graph.neighborhoods import Links, attachments, tied_neighborhoods
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Clustering, Dataset, Takes
from clustval.data.labels import UNASSIGNED, by_first_appearance, encode_labels
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.geometry.spanning_tree.merges import join_nearest, twin_groups
from clustval.runtime.arrays import Bools, Ints
from clustval.runtime.errors import NoPartitionError, counted
from clustval.runtime.ranges import require_positive


@clusterer(
    source="Wang, Ma, Huang, Wang and Acharjya (2023)", cost="n log n", takes=Takes.DISTANCES
)
def smknn(data: Dataset, *, n_neighbors: int = 10, threshold: float = 1.0) -> Cut:
    """Clusters of any shape, from the parts of the neighbour graph between its sparse rows.

    A row's radius holds its `n_neighbors` nearest. It is a *pivot* if its neighbours' mean radius
    is under `threshold` times its own. The parts left without the pivots merge where the edge
    lengths change least across the pivots between them. If there are fewer than k, parts are halved
    along their Fiedler vector, where the authors use METIS. Partitions are nested.
    """
    require_positive("threshold", threshold)
    graph, seeds = _seeds(tied_neighborhoods(data, n_neighbors), threshold)
    if not len(rows := np.flatnonzero(seeds >= 0)):
        raise NoPartitionError("smknn finds no two neighbours that are not pivots.")

    def least_distance(one: Ints, other: Ints) -> float:
        return float(nearest_rows(data.take(one), data.points.take(other)).distances.min())

    lists = Lists(graph.offsets, graph.targets)
    adjacent = agglomerate(
        seeds, lambda *new: pivot_gaps(lists, graph.lengths, *new), least_distance
    )
    seeds, origins = seeds[rows], attachments(data, rows)
    parts = Clustering.of(data.take(rows), adjacent.cut(adjacent.n_end)[seeds])
    splitter = _halves(graph.matrix()[rows][:, rows], Clustering.of(parts.data, seeds))
    halves: list[Ints] = []

    def split(k: int) -> Ints:
        wanted, labels = k - adjacent.n_start, seeds.copy()
        halves.extend(islice(splitter, max(0, wanted - len(halves))))
        if len(halves) < wanted:
            most = counted(adjacent.n_start + len(halves), "cluster")
            raise NoPartitionError(f"smknn can make only {most}.")
        for label, half in enumerate(halves[:wanted], adjacent.n_start):
            labels[half] = label
        return labels

    def cut(k: int) -> Ints:
        if k < adjacent.n_end:
            labels = join_nearest(parts, k)
        else:
            labels = adjacent.cut(k)[seeds] if k <= adjacent.n_start else split(k)
        return by_first_appearance(labels[origins])

    return cut


def _seeds(neighbors: Links, threshold: float) -> tuple[Links, Ints]:
    """Return the undirected graph, and its parts without the pivots. A lone row is a pivot too."""
    radii = np.zeros(neighbors.n_rows)
    np.maximum.at(radii, neighbors.sources, neighbors.lengths)
    graph = neighbors.undirected()
    # A sum of differences, so that a row among equals is no pivot by rounding.
    is_kept = graph.sums(radii[graph.targets] - threshold * radii[graph.sources]) >= 0
    inner = graph.where(is_kept[graph.sources] & is_kept[graph.targets])
    return graph, encode_labels(np.where(inner.degrees > 0, inner.components(), UNASSIGNED))[0]


def _halves(adjacency: Any, start: Clustering) -> Iterator[Ints]:
    """Yield the rows that each bisection splits off, the one that cuts the fewest edges first."""
    heap: list[tuple[int, int, int, Ints, Ints]] = []
    new = start.members()
    while True:
        for rows in (each for each in new if len(each) >= 3):
            inner = adjacency[rows][:, rows]
            is_off = _bisection(inner, start.data.settings.rng())[
                _first_copies(start.data.take(rows))
            ]
            if is_off.all() or not is_off.any():
                continue
            edges_cut = inner[is_off][:, ~is_off].nnz
            heapq.heappush(heap, (edges_cut, len(rows), rows[0], rows[is_off], rows[~is_off]))
        if not heap:
            return
        new = list(heapq.heappop(heap)[3:])
        yield new[0]


def _first_copies(data: Dataset) -> Ints:
    """Return the first row that is identical to each, so that copies can stay together."""
    groups = twin_groups(data)
    return np.unique(groups, return_index=True)[1][groups]


def _bisection(adjacency: Any, rng: np.random.Generator) -> Bools:
    """Mark a graph's largest component or, if it has but one, half its rows."""
    from scipy.sparse import diags_array
    from scipy.sparse.csgraph import connected_components

    count, parts = connected_components(adjacency, directed=False)
    if count > 1:
        return parts == np.bincount(parts).argmax()
    n, degrees = len(parts), np.diff(adjacency.indptr)
    # The Laplacian, turned over so that its least eigenvalue, 0, becomes the greatest, 1.
    span = 2.0 * degrees.max()
    turned = (adjacency + diags_array(span - degrees)) / span
    values, vectors = Solver(turned, rng.random(n)).leading_pairs(2, tol=1e-12)
    fiedler = vectors[:, values.argmin()].round(9)  # so that rows in equal positions tie
    fiedler *= np.sign(fiedler[np.abs(fiedler).argmax()])
    is_off = np.zeros(n, np.bool_)
    is_off[fiedler.argsort(kind="stable")[: n // 2]] = True
    return is_off
