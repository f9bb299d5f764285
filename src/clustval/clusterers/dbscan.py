"""DBSCAN, from the neighbour graph and, at several radii, one mutual-reachability tree."""

import numpy as np

from clustval.clusterers.registry import Cut, clusterer
from clustval.data.arrays import Bools, Floats, Ints
from clustval.data.errors import InputError, NoPartitionError, listed
from clustval.data.labels import UNASSIGNED, by_first_appearance
from clustval.data.partition import Partition
from clustval.data.ranges import require_between, require_positive, require_whole
from clustval.statistics.base import Dataset, Takes, shared
from clustval.statistics.merges import components
from clustval.statistics.neighborhoods import linked_within
from clustval.statistics.neighbors import neighbor_graph
from clustval.statistics.spanning_tree import spanning_tree

N_RADII = 100
FIRST_LINKS = 8  # neighbours of each core row that are linked before any search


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
    is_core = _core_distances(data, min_samples) <= radius
    if not is_core.any():
        return np.full(len(data), UNASSIGNED)
    # The tree serves every radius, but takes several times as long as one.
    if data.cache.setdefault((dbscan_labels, min_samples), radius) == radius:
        labels = _link_cores(data, is_core, radius, min_samples)
    else:
        first, second, lengths = spanning_tree(data, min_samples)
        count = lengths.searchsorted(radius, side="right")
        labels = components(len(data), first[:count], second[:count])
    others = np.flatnonzero(~is_core)
    labels[others] = UNASSIGNED
    if len(others):
        # Fewer than min_samples rows lie within the radius of these, so the graph lists them all.
        neighbors, distances = (each[others] for each in neighbor_graph(data, min_samples - 1))
        reached = is_core[neighbors] & (distances <= radius)
        border = np.flatnonzero(reached.any(axis=1))
        labels[others[border]] = labels[neighbors[border, reached[border].argmax(axis=1)]]
    return by_first_appearance(labels)


def _link_cores(data: Dataset, is_core: Bools, radius: float, min_samples: int) -> Ints:
    """Label the core rows by their cluster. The others' labels mean nothing."""
    cores, places = np.flatnonzero(is_core), is_core.cumsum() - 1
    graph = neighbor_graph(data, min(max(min_samples - 1, 4), FIRST_LINKS))
    neighbors, distances = (each[cores] for each in graph)
    is_link = is_core[neighbors] & (distances <= radius)
    groups = components(len(cores), is_link.nonzero()[0].copy(), places[neighbors[is_link]])
    return linked_within(data.take(cores), groups, radius)[places]


@shared
def _core_distances(data: Dataset, min_samples: int) -> Floats:
    """Return the least radius at which each row is a core row."""
    if not 1 < min_samples <= len(data):
        return np.full(len(data), 0.0 if min_samples == 1 else np.inf)
    return neighbor_graph(data, min_samples - 1).distances[:, -1].copy()


@shared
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
