"""Agglomerative hierarchies. The partition at k is the state after the first n - k merges."""

import numpy as np

from clustval.clusterers.registry import Cut, clusterer
from clustval.data.errors import NoPartitionError
from clustval.data.threads import blocks, stop_if_abandoned
from clustval.kernels.linkage import METHODS, Gaps, merge_nearest
from clustval.kernels.ward import Chain, merge_clusters
from clustval.statistics.all_distances import condensed_distances, require_matrices
from clustval.statistics.base import Dataset, Takes, shared
from clustval.statistics.lloyd import CALL_WORK
from clustval.statistics.merges import Merges
from clustval.statistics.spanning_tree import spanning_tree

MAX_WARD_WORK = 1e13  # rows squared times columns: about an hour
# SciPy breaks ties as users expect, but Ctrl-C cannot stop it, so it gets up to a second's work.
MAX_SCIPY_ROWS = 5000
MERGES_PER_CALL = 100


@clusterer(source="Sneath (1957)", cost="n log n", takes=Takes.DISTANCES)
def single(data: Dataset) -> Cut:
    """Merge the two clusters with the nearest pair of rows."""
    return Merges(*spanning_tree(data)).cut


@clusterer(source="Sokal and Michener (1958)", cost="n² d", takes=Takes.DISTANCES)
def average(data: Dataset) -> Cut:
    """Merge the two clusters with the least mean distance between their rows."""
    return matrix_merges(data, "average").cut


@clusterer(source="Sørensen (1948)", cost="n² d", takes=Takes.DISTANCES)
def complete(data: Dataset) -> Cut:
    """Merge the two clusters whose furthest pair of rows is nearest."""
    return matrix_merges(data, "complete").cut


@clusterer(source="Gower (1967)", cost="n² d")
def median(data: Dataset) -> Cut:
    """Merge the two clusters with the nearest representatives, and take their midpoint."""
    return matrix_merges(data, "median").cut


@clusterer(
    source="Ward (1963)", cost="n² d", metrics=("euclidean", "sqeuclidean", "cosine", "correlation")
)
def ward(data: Dataset) -> Cut:
    """Merge the two clusters that add least to the sum of squares.

    With an angular metric, that of the rows at unit length.
    """
    return ward_merges(data).cut


@shared
def matrix_merges(data: Dataset, method: str) -> Merges:
    """Return the merges of average, complete or median linkage."""
    from scipy.cluster.hierarchy import linkage

    require_matrices(data, f"{method} linkage", 1, instead="'ward' or 'single'")
    if len(data) > MAX_SCIPY_ROWS:
        return _merges_in_spans(data, method)
    is_mergeable = len(data) > 1
    tree = linkage(condensed_distances(data), method) if is_mergeable else np.empty((0, 4))
    return Merges.from_linkage(tree)


def _merges_in_spans(data: Dataset, method: str) -> Merges:
    n, rows = len(data), np.arange(len(data) - 1)
    distances, firsts = condensed_distances(data).copy(), rows * (2 * n - rows - 1) // 2
    least = np.minimum.reduceat(distances, firsts)
    gaps = Gaps(distances, firsts - rows - 1, np.ones(n), least, rows + 1)
    merges = Merges(np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1))
    spans = blocks(n - 1, MERGES_PER_CALL)
    for span in data.settings.track(spans, "Merging", len(spans)):
        stop_if_abandoned()
        merge_nearest(gaps, METHODS.index(method), *(each[span] for each in merges))
    return merges


@shared
def ward_merges(data: Dataset) -> Merges:
    """Return Ward's merges. Their heights are what each adds to the sum of squares."""
    values = data.points.values
    n, d = values.shape
    if n * n * (d + 2) > MAX_WARD_WORK:
        raise NoPartitionError(
            f"ward compares all pairs, which for {n:,} x {d:,} takes hours. "
            "Use 'kmeans', or cluster a sample."
        )
    chain = Chain(np.array(values.T, order="C"), np.ones(n), np.arange(n), np.empty(n, np.int64))
    first, second, costs = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1)
    length, spans = 0, blocks(n - 1, CALL_WORK // values.size)
    for span in data.settings.track(spans, "Merging", len(spans)):
        stop_if_abandoned()
        length = merge_clusters(
            chain, length, n - span.start, first[span], second[span], costs[span]
        )
    order = costs.argsort(kind="stable")
    return Merges(first[order], second[order], costs[order])
