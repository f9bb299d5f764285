"""DDC: clusters from the chains along which density falls."""

from typing import Any

import numpy as np

from clustval.clusterers.graph import ddc_kernels as kernels
from clustval.clusterers.graph.neighborhoods import (
    Links,
    nearest_in_other_groups,
    nearest_neighborhoods,
)
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.data.labels import UNASSIGNED, by_first_appearance
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import NoPartitionError, counted
from clustval.runtime.ranges import require_between


@clusterer(source="Li and Cai (2022)", cost="n log n", takes=Takes.DISTANCES)
def ddc(data: Dataset, *, n_neighbors: int = 10, core_ratio: float = 0.3) -> Cut:
    """Clusters of any shape and density, spread downhill from the peaks of a neighbour graph.

    Rows are joined if each is among the other's `n_neighbors` nearest. A row under `core_ratio`
    times the density of a peak above it is border, and subclusters spread only through the others.
    The k largest subclusters then take in the rest, so there is no partition for a larger k.
    """
    require_between("core_ratio", core_ratio, 0, 1, open_below=True)
    neighbors = nearest_neighborhoods(data, n_neighbors)
    graph = neighbors.where(neighbors.is_mutual() & (neighbors.lengths > 0))
    density = _density(graph, data.points.distance_unit)
    downhill = graph.where(density[graph.targets] < density[graph.sources])
    uphill = graph.where(density[graph.targets] > density[graph.sources])
    centres = np.flatnonzero(uphill.degrees == 0)
    counts, reached = kernels.reach(downhill.offsets, downhill.targets, centres)
    reachers = centres.repeat(counts)
    is_border = np.zeros(len(data), np.bool_)
    is_border[reached[density[reached] < core_ratio * density[reachers]]] = True
    labels = _spread(_steps(graph, downhill, is_border, np.bincount(reached) == 1), centres)
    by_density = np.argsort(-density)
    kernels.label_downhill(uphill.offsets, uphill.targets, uphill.lengths, by_density, labels)
    labels = _ranked(labels[_first_copies(neighbors)], centres)
    by_rows = _counts(labels[reached], labels[reachers])
    by_centres = _counts(labels[reachers], labels[reached])
    count, centre_data = int(labels.max()) + 1, data.take(centres)

    def cut(k: int) -> Ints:
        if k > count:
            raise NoPartitionError(f"ddc finds only {counted(count, 'subcluster')}.")
        mains = np.r_[np.arange(k), np.full(count - k, UNASSIGNED)]
        kernels.assign_minors(by_rows, by_centres, k, mains)
        _assign_by_distance(centre_data, labels[centres], mains)
        return by_first_appearance(mains[labels])

    return cut


def _density(graph: Links, unit: float) -> Floats:
    # The authors add 1e-6, which would swamp the lengths of data in small units.
    offset = min(1e-6 / unit, 1e-3 * np.median(graph.lengths)) if len(graph.lengths) else 1.0
    return graph.degrees**2 / (graph.sums(graph.lengths) + offset)


def _steps(graph: Links, downhill: Links, is_border: Bools, has_one_centre: Bools) -> Links:
    """Return the edges along which a subcluster may spread."""
    to_border, margins = graph.where(is_border[graph.targets]), np.full(graph.n_rows, np.inf)
    np.minimum.at(margins, to_border.sources, to_border.lengths)
    _, upper, lower, lengths = downhill
    is_short = lengths < np.maximum(margins[upper], margins[lower])
    is_uncontested = has_one_centre[upper] & has_one_centre[lower]
    return downhill.where(~is_border[upper] & ~is_border[lower] & (is_short | is_uncontested))


def _spread(steps: Links, centres: Ints) -> Ints:
    """Label the rows that the centres can step to. Spreads that meet share a label."""
    is_reached = np.zeros(steps.n_rows, np.bool_)
    is_reached[kernels.reach(steps.offsets, steps.targets, centres)[1]] = True
    return np.where(is_reached, steps.where(is_reached[steps.sources]).components(), UNASSIGNED)


def _first_copies(neighbors: Links) -> Ints:
    """Map each row to itself or, if its only neighbours are its copies, to the first of them.

    Such rows have no edges, and each would otherwise be a subcluster of its own.
    """
    firsts = np.arange(neighbors.n_rows)
    copies = neighbors.where(neighbors.sums(neighbors.lengths)[neighbors.sources] == 0)
    np.minimum.at(firsts, copies.sources, copies.targets)
    return firsts


def _ranked(labels: Ints, centres: Ints) -> Ints:
    """Renumber the subclusters by falling size, then by their first centre."""
    names, first_centres = np.unique(labels[centres], return_index=True)
    ranks = np.empty(len(labels), np.int64)
    ranks[names[np.lexsort((first_centres, -np.bincount(labels)[names]))]] = np.arange(len(names))
    return ranks[labels]


def _counts(rows: Ints, columns: Ints) -> kernels.Counts:
    from scipy.sparse import csr_array

    table: Any = csr_array((np.ones(len(rows), np.int64), (rows, columns)))
    return kernels.Counts(table.indptr.astype(np.int64), table.indices.astype(np.int64), table.data)


def _assign_by_distance(centres: Dataset, subclusters: Ints, mains: Ints) -> None:
    """Give each subcluster that has no main the main of the centre nearest to one of its own."""
    is_left = mains[subclusters] == UNASSIGNED
    left = np.flatnonzero(is_left)
    nearest, distances = nearest_in_other_groups(centres, is_left.astype(np.int64), left)
    order = np.lexsort((nearest[:, 0], distances[:, 0]))
    minors, firsts = np.unique(subclusters[left[order]], return_index=True)
    mains[minors] = mains[subclusters[nearest[order[firsts], 0]]]
