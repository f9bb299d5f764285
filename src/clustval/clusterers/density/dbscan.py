"""DBSCAN at one radius, or at many from one mutual-reachability tree."""

from typing import NamedTuple

import numpy as np

from clustval.clusterers.density.radius import linked_within, scan_within
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes, cached_on_data
from clustval.data.labels import UNASSIGNED, by_first_appearance
from clustval.data.partition import Partition
from clustval.geometry.neighbors.graph import NeighborGraph, needs_all_pairs, neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import InputError, NoPartitionError, listed
from clustval.runtime.ranges import require_between, require_positive, require_whole

N_RADII = 100
FIRST_LINKS = 4  # neighbours of each core row that are linked before any search


class _Cores(NamedTuple):
    """Labels that hold for the core rows, and a graph of min_samples - 1 neighbours or more."""

    labels: Ints
    is_core: Bools
    graph: NeighborGraph


@clusterer(
    source="Ester, Kriegel, Sander and Xu (1996)",
    cost="n log n",
    k="optional",
    sets_k=frozenset(["eps"]),
    takes=Takes.DISTANCES,
)
def dbscan(
    data: Dataset, *, eps: float | None = None, min_samples: int = 5, max_noise: float = 0.2
) -> Cut:
    """Link the core rows: those with `min_samples` rows within `eps`, counting themselves.

    Any other row joins its nearest core row within `eps`, or gets the label -1. Given k in place of
    `eps`, it tries 100 radii and keeps the largest that gives k clusters and leaves at most the
    share `max_noise` of the rows unassigned. `info` has that `eps`.
    """
    require_whole("min_samples", min_samples, least=1)
    require_between("max_noise", max_noise, 0, 1)
    if eps is not None:
        require_positive("eps", eps)
    unit = data.points.distance_unit

    def cut(k: int | None) -> Partition:
        if eps is not None:
            return Partition(dbscan_labels(data, eps / unit, min_samples), info={"eps": eps})
        if k is None:
            raise InputError("dbscan needs eps or k; 'hdbscan' needs neither.")
        radii = _radius_by_k(data, min_samples, max_noise)
        if k not in radii:
            found = f"only {listed(sorted(radii))}" if radii else "nor any other number"
            raise NoPartitionError(f"No eps gives {k} clusters with little noise, {found}.")
        return Partition(dbscan_labels(data, radii[k], min_samples), info={"eps": radii[k] * unit})

    return cut


def dbscan_labels(data: Dataset, radius: float, min_samples: int) -> Ints:
    """Return DBSCAN's labels at a radius in working units."""
    if min_samples > len(data) or len(data) == 1:
        return np.full(len(data), 0 if min_samples == 1 else UNASSIGNED)
    # The tree serves every radius, but takes longer than the first alone.
    if data.cache.setdefault((dbscan_labels, min_samples), radius) != radius:
        link = _link_by_tree
    else:
        link = _link_by_scan if needs_all_pairs(data) else _link_by_search
    labels, is_core, graph = link(data, radius, min_samples)
    others = np.flatnonzero(~is_core)
    labels[others] = UNASSIGNED
    # Fewer than min_samples rows lie within the radius of these, so the graph lists them all.
    neighbors, distances = (each[others] for each in graph)
    reached = is_core[neighbors] & (distances <= radius)
    border = np.flatnonzero(reached.any(axis=1))
    labels[others[border]] = labels[neighbors[border, reached[border].argmax(axis=1)]]
    return by_first_appearance(labels)


def _link_by_tree(data: Dataset, radius: float, min_samples: int) -> _Cores:
    first, second, lengths = spanning_tree(data, min_samples)
    count = lengths.searchsorted(radius, side="right")
    labels = components(len(data), first[:count], second[:count])
    is_core = _core_distances(data, min_samples) <= radius
    return _Cores(labels, is_core, neighbor_graph(data, max(min_samples - 1, 1)))


def _link_by_search(data: Dataset, radius: float, min_samples: int) -> _Cores:
    graph = neighbor_graph(data, max(min_samples - 1, FIRST_LINKS))
    is_core = _core_distances(data, min_samples) <= radius
    labels = _linked(neighbor_graph(data, FIRST_LINKS), is_core, radius)
    if len(cores := np.flatnonzero(is_core)):
        groups = by_first_appearance(labels[cores])
        labels[cores] = linked_within(data.take(cores), groups, radius)
    return _Cores(labels, is_core, graph)


def _link_by_scan(data: Dataset, radius: float, min_samples: int) -> _Cores:
    graph, partners = scan_within(data, radius, max(min_samples - 1, 1))
    is_core = (graph.distances[:, -1] <= radius) | (min_samples == 1)
    groups = _linked(graph, is_core, radius)
    return _Cores(components(len(data), groups, groups[partners])[groups], is_core, graph)


def _linked(graph: NeighborGraph, is_core: Bools, radius: float) -> Ints:
    """Label the parts that the graph's edges between core rows, within the radius, connect."""
    rows = np.arange(len(is_core))[:, None]
    is_link = is_core[rows] & is_core[graph.rows] & (graph.distances <= radius)
    targets = np.where(is_link, graph.rows, rows)
    return components(len(rows), rows.repeat(targets.shape[1]), targets.ravel())


@cached_on_data
def _core_distances(data: Dataset, min_samples: int) -> Floats:
    """Return the least radius at which each row is a core row."""
    if not 1 < min_samples <= len(data):
        return np.full(len(data), 0.0 if min_samples == 1 else np.inf)
    return neighbor_graph(data, min_samples - 1).distances[:, -1].copy()


@cached_on_data
def _radius_by_k(data: Dataset, min_samples: int, max_noise: float) -> dict[int, float]:
    """Try radii on a log scale, from the median core distance to the tree's longest edge."""
    lengths = spanning_tree(data, min_samples).lengths
    cores = assigned_from = _core_distances(data, min_samples)
    if min_samples > len(data) or not lengths.any():
        return {}
    if min_samples > 1:
        neighbors, distances = neighbor_graph(data, min_samples - 1)
        assigned_from = np.minimum(cores, np.maximum(distances, cores[neighbors]).min(axis=1))
    # Where every core distance is 0, the radii that matter start just below the shortest edge.
    low = np.median(cores[cores > 0]) if cores.any() else lengths[lengths > 0][0] / 2
    radii = low * (lengths[-1] / low) ** ((np.arange(N_RADII) + 0.5) / N_RADII)
    n_cores, n_edges, n_assigned = (
        np.sort(each).searchsorted(radii, side="right") for each in (cores, lengths, assigned_from)
    )
    kept = len(data) - n_assigned <= max_noise * len(data)
    return dict(zip((n_cores - n_edges)[kept].tolist(), radii[kept].tolist()))
