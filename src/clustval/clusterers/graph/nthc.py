"""NTHC: linking nearest neighbours, then merging the clusters whose fronts are closest."""

from functools import cache, partial

import numpy as np

from clustval.clusterers.graph import border_kernels as kernels
from clustval.clusterers.graph.agglomeration import Revise, agglomerate
from clustval.clusterers.graph.border_kernels import Lists, Rings
from clustval.clusterers.graph.mean_linkage import mean_distance, mean_linkage
from clustval.clusterers.graph.neighborhoods import Links, attachments, tied_neighborhoods
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Clustering, Dataset, Takes
from clustval.data.labels import by_first_appearance
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError, NoPartitionError, counted
from clustval.runtime.ranges import require_between


@clusterer(source="Wang, Ma and Huang (2021)", cost="n log n", takes=Takes.DISTANCES)
def nthc(
    data: Dataset, *, n_neighbors: int = 10, outlier_share: float = 0.2, overlap: float = 0.65
) -> Cut:
    """Clusters of any shape, merged by the mean distance between the rows along their border.

    The `outlier_share` of rows that are least often among another's `n_neighbors` nearest is set
    aside, and attached at the end. A row starts with its nearest row if that is mutual, or if their
    neighbourhoods share the fraction `overlap`. Partitions are nested, and there is none with more
    clusters than these first ones.
    """
    require_between("overlap", overlap, 0, 1)
    require_between("outlier_share", outlier_share, 0, 1)
    if outlier_share == 1:
        raise InputError("outlier_share must be below 1, or no rows are left to cluster.")
    rows = _body(tied_neighborhoods(data, n_neighbors), outlier_share)
    body = data.take(rows)
    graph = tied_neighborhoods(body, n_neighbors)
    seeds = _strong_links(graph, overlap).components()
    adjacent = agglomerate(seeds, _front_distances(body, graph), partial(mean_distance, body))
    parts = adjacent.cut(adjacent.n_end)
    apart = cache(lambda: mean_linkage(Clustering.of(body, parts[seeds])))
    seed_of_row = seeds[attachments(data, rows)]

    def cut(k: int) -> Ints:
        if k > adjacent.n_start:
            raise NoPartitionError(f"nthc starts from only {counted(adjacent.n_start, 'cluster')}.")
        labels = adjacent.cut(k) if k >= adjacent.n_end else apart().cut(k)[parts]
        return by_first_appearance(labels[seed_of_row])

    return cut


def _body(graph: Links, outlier_share: float) -> Ints:
    """Return the rows that are not outliers."""
    mentions = np.bincount(graph.targets, minlength=graph.n_rows)
    spreads = graph.sums(graph.lengths) / np.maximum(graph.degrees, 1)
    return np.sort(np.lexsort((-spreads, mentions))[int(outlier_share * graph.n_rows) :])


def _strong_links(graph: Links, overlap: float) -> Links:
    """Return the edges to nearest rows that are mutual, or whose ends share enough neighbours."""
    nearest = graph.where(graph.lengths == graph.lengths[graph.offsets[graph.sources]])
    is_strong = nearest.is_mutual()
    first, second = nearest.sources[~is_strong], nearest.targets[~is_strong]
    shared = kernels.shared_neighbors(_lists(graph), first, second)
    is_strong[~is_strong] = 2 * shared / (graph.degrees[first] + graph.degrees[second]) >= overlap
    return nearest.where(is_strong)


def _front_distances(body: Dataset, graph: Links) -> Revise:
    graphs = [_lists(each) for each in (graph, graph.where(graph.is_mutual()), graph.reversed())]
    values, is_squared = body.points.euclidean_values, body.points.metric.name != "euclidean"

    def revise(groups: Rings, joined: Ints) -> tuple[Ints, Floats]:
        others, rows, bounds = kernels.fronts(graphs[0], graphs[1], graphs[2], groups, joined)
        if values is not None and body.points.metric.is_euclidean_power:
            return others, kernels.mean_distances(values, rows, bounds, is_squared)
        runs = np.split(rows, bounds[1:-1])
        return others, np.array([mean_distance(body, *pair) for pair in zip(runs[::2], runs[1::2])])

    return revise


def _lists(graph: Links) -> Lists:
    return Lists(graph.offsets, graph.targets)
